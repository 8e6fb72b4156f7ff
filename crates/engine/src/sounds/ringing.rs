//! Something that was hit and is left to ring: decaying sines, and bursts of noise.

use std::f32::consts::TAU;

use wide::f32x8;

use super::dsp::{CHUNK, Chunk, HIGHEST, Hiss, INAUDIBLE, Strike, audibility, fall, flushed};

const LANES: usize = 8;
const GROUPS: usize = 12;
pub const MOST_MODES: usize = LANES * GROUPS;

/// One decaying sine.
#[derive(Clone, Copy)]
pub struct Mode {
    pub hertz: f32,
    pub level: f32,
    pub decay: f32,
    /// In turns.
    pub phase: f32,
    /// How much of it differs between left and right, from -1 to 1.
    pub side: f32,
}

/// Modes side by side, so that they vectorise. Each is a point that spirals in towards zero.
#[derive(Clone, Copy, Default)]
struct Group {
    x: [f32; LANES],
    y: [f32; LANES],
    /// What the point is multiplied by in each frame, as a complex number.
    turn: [[f32; LANES]; 2],
    side: [f32; LANES],
    /// In turns a frame, before any bend.
    frequency: [f32; LANES],
    keep: [f32; LANES],
}

impl Group {
    fn tune(&mut self, pitch: f32) {
        for lane in 0..LANES {
            let frequency = self.frequency[lane] * pitch;
            let keep = if frequency < HIGHEST { self.keep[lane] } else { 0.9 };
            let (sin, cos) = (TAU * frequency.min(HIGHEST)).sin_cos();
            (self.turn[0][lane], self.turn[1][lane]) = (keep * cos, keep * sin);
        }
    }

    /// Returns the power that is left.
    fn add_to(&mut self, mid: &mut [f32x8; CHUNK], side: &mut [f32x8; CHUNK]) -> f32 {
        let [mut x, mut y, cos, sin, width] = [self.x, self.y, self.turn[0], self.turn[1], self.side].map(f32x8::from);
        for (mid, side) in mid.iter_mut().zip(side) {
            *mid += y;
            *side += x * width;
            (x, y) = (x * cos - y * sin, x * sin + y * cos);
        }
        (self.x, self.y) = (x.to_array().map(flushed), y.to_array().map(flushed));
        (x * x + y * y).reduce_add()
    }
}

/// A burst of noise.
#[derive(Clone, Copy)]
pub struct Burst {
    pub band: [f32; 2],
    /// RMS, at its start.
    pub level: f32,
    pub decay: f32,
    /// Seconds.
    pub attack: f32,
    /// How many more times it starts, and the seconds between.
    pub repeats: (u32, f32),
}

impl Burst {
    pub const fn new(low: f32, high: f32, level: f32, decay: f32) -> Self {
        Self { band: [low, high], level, decay, attack: 0.0002, repeats: (0, 0.0) }
    }
}

struct Noise {
    hiss: Hiss,
    peak: f32,
    level: f32,
    keep: f32,
    /// Follows `level`, at the pace of the attack.
    heard: f32,
    pace: f32,
    repeats: u32,
    gap: u32,
    wait: u32,
}

impl Noise {
    fn add_to(&mut self, [left, right]: &mut Chunk) {
        for ((left, right), hiss) in left.iter_mut().zip(right).zip(self.hiss.chunk()) {
            if self.repeats > 0 && self.wait == 0 {
                (self.level, self.wait, self.repeats) = (self.peak, self.gap, self.repeats - 1);
            }
            self.wait = self.wait.saturating_sub(1);
            self.level *= self.keep;
            self.heard += (self.level - self.heard) * self.pace;
            let sample = hiss * self.heard;
            *left += sample;
            *right += sample;
        }
        self.level = flushed(self.level);
    }

    fn is_over(&self) -> bool {
        self.repeats == 0 && self.level.max(self.heard) < INAUDIBLE
    }
}

pub struct Ringing {
    rate: f32,
    groups: [Group; GROUPS],
    modes: usize,
    noises: [Option<Noise>; 2],
    /// The factor that the groups are tuned to.
    pitch: f32,
    /// How far sharp it is, as a drum's skin is when hit, and what is left of that after a chunk.
    sharp: (f32, f32),
    /// How far it has faded in, and how much further it goes in a frame.
    onset: (f32, f32),
    /// Its power over the first moments, as the ear counts it.
    loudness: f32,
}

impl Ringing {
    /// Silent, and fading in over `attack` seconds.
    pub fn new(rate: f32, attack: f32) -> Self {
        Self {
            rate,
            groups: [Group::default(); GROUPS],
            modes: 0,
            noises: [None, None],
            pitch: 0.0,
            sharp: (0.0, 0.0),
            onset: (0.0, 1.0 / (attack * rate)),
            loudness: 0.0,
        }
    }

    /// Add them from the longest to the shortest, roughly, so that whole groups end early.
    pub fn add(&mut self, mode: Mode) {
        if self.modes == MOST_MODES || mode.hertz >= (HIGHEST * self.rate).min(20_000.0) {
            return;
        }
        let (group, lane) = (&mut self.groups[self.modes / LANES], self.modes % LANES);
        let (sin, cos) = (TAU * mode.phase).sin_cos();
        (group.x[lane], group.y[lane], group.side[lane]) = (mode.level * cos, mode.level * sin, mode.side);
        group.frequency[lane] = mode.hertz / self.rate;
        // Rounding must never leave it ringing for ever.
        group.keep[lane] = fall(1.0 / self.rate, mode.decay.max(0.01)).min(1.0 - 4.0 * f32::EPSILON);
        self.modes += 1;
        let lasting = 1.0 / (1.0 + 2.5 / mode.decay).min(8.0);
        self.loudness += mode.level.powi(2) / 2.0 * lasting * audibility(mode.hertz);
    }

    /// Scales the modes so far, to be as loud at first as a steady sound with this RMS level.
    pub fn set_loudness(&mut self, level: f32) {
        let scale = level / self.loudness.sqrt().max(1e-9);
        self.groups.iter_mut().flat_map(|group| group.x.iter_mut().chain(&mut group.y)).for_each(|part| *part *= scale);
    }

    /// There is room for two.
    pub fn add_burst(&mut self, burst: Burst, strike: &mut Strike) {
        let Some(free) = self.noises.iter_mut().find(|noise| noise.is_none()) else { return };
        let gap = (burst.repeats.1 * self.rate) as u32;
        *free = Some(Noise {
            hiss: Hiss::new(burst.band, strike),
            peak: burst.level,
            level: burst.level,
            keep: fall(1.0 / self.rate, burst.decay),
            heard: 0.0,
            pace: (1.0 / (burst.attack * self.rate)).min(1.0),
            repeats: burst.repeats.0,
            gap,
            wait: gap,
        });
    }

    pub fn start_sharp(&mut self, by: f32, decay: f32) {
        self.sharp = (by, fall(CHUNK as f32 / self.rate, decay));
    }

    /// The next chunk, at `pitch` times its own. Returns its level, roughly, and nothing once it has ended.
    pub fn render(&mut self, pitch: f32, out: &mut Chunk) -> f32 {
        let groups = &mut self.groups[..self.modes.div_ceil(LANES)];
        let pitch = pitch * (1.0 + self.sharp.0);
        self.sharp.0 = flushed(self.sharp.0 * self.sharp.1);
        if pitch != self.pitch {
            self.pitch = pitch;
            groups.iter_mut().for_each(|group| group.tune(pitch));
        }
        let (mut mid, mut side) = ([f32x8::ZERO; CHUNK], [f32x8::ZERO; CHUNK]);
        let (mut power, mut lasting) = (0.0, 0);
        for (index, group) in groups.iter_mut().enumerate() {
            let left = group.add_to(&mut mid, &mut side);
            power += left;
            // The highest go early, once they lie 70 dB under the rest.
            if left > (INAUDIBLE * INAUDIBLE).max(power * 1e-7) {
                lasting = index + 1;
            }
        }
        self.modes = lasting * LANES;

        for frame in 0..CHUNK {
            let (mid, side) = (mid[frame].reduce_add(), side[frame].reduce_add());
            (out[0][frame], out[1][frame]) = (mid - side, mid + side);
        }
        if self.onset.0 < 1.0 {
            for frame in 0..CHUNK {
                self.onset.0 = (self.onset.0 + self.onset.1).min(1.0);
                let fade = self.onset.0 * self.onset.0 * (3.0 - 2.0 * self.onset.0);
                out.iter_mut().for_each(|side| side[frame] *= fade);
            }
        }
        let mut level = if lasting > 0 { power.sqrt() } else { 0.0 };
        for slot in &mut self.noises {
            slot.take_if(|noise| noise.is_over());
            if let Some(noise) = slot {
                noise.add_to(out);
                level += if noise.repeats > 0 { noise.peak } else { noise.level.max(noise.heard) };
            }
        }
        level
    }
}
