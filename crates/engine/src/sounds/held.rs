//! Sounds that last while they are bowed, blown or held: one or more players, a low-pass, and a body.

use std::f32::consts::{FRAC_PI_4, SQRT_2, TAU};

use fastrand::Rng;
use wide::f32x4;

use super::channel::Controls;
use super::dsp::{
    CHUNK, Chunk, Filters, Formant, HIGHEST, Hiss, Strike, audibility, body_power, either_way, fall, flushed, ramp,
};
use super::waves::{Wave, Waves};

const MOST_PLAYERS: usize = 6;
const FORMANTS: usize = 4;

#[derive(Clone, Copy)]
pub struct Held {
    pub wave: Wave,
    pub players: usize,
    /// Cents between the middle and the outermost player.
    pub detune: f32,
    /// How far to the sides the outermost sit, from 0 to 1.
    pub spread: f32,
    /// Seconds, at a middling velocity. Harder notes speak sooner.
    pub attack: f32,
    /// The level that it falls to, and the decay that takes it there.
    pub sustain: (f32, f32),
    /// At middle C and a velocity of 100, and the octaves that it rises in an octave.
    pub cutoff: (f32, f32),
    pub q: f32,
    /// Octaves of cutoff between the softest note and the hardest.
    pub bite: f32,
    /// Octaves by which the cutoff follows the level, as an instrument brightens when it swells.
    pub bloom: f32,
    /// Octaves by which the cutoff starts high, and the decay that brings it home.
    pub sweep: (f32, f32),
    /// How much of the sound goes past the body.
    pub plain: f32,
    pub body: &'static [Formant],
    /// Of breath or bow, where the note's level is 1.
    pub noise: f32,
    /// In cents: vibrato, slow wandering, and how flat it starts.
    pub vibrato: f32,
    pub drift: f32,
    pub scoop: f32,
}

impl Held {
    /// The power of one player, as the ear counts it.
    fn loudness(&self, hertz: f32, cutoff: f32) -> f32 {
        let power = |number: usize| {
            let partial = hertz * number as f32;
            let above = (partial / cutoff).powi(2);
            let passed = 1.0 / ((1.0 - above).powi(2) + above / self.q.powi(2));
            self.wave.harmonic(number).powi(2) / 2.0
                * passed
                * body_power(self.plain, self.body, partial)
                * audibility(partial)
        };
        (1..=64).map(power).sum()
    }
}

#[derive(Clone, Copy, Default)]
struct Player {
    phase: u32,
    gains: [f32; 2],
    cents: f32,
    /// Where the vibrato is, in turns, and how fast it goes.
    vibrato: (f32, f32),
    /// Where the wandering is, and where it is heading, from -1 to 1.
    drift: (f32, f32),
}

pub struct Holding {
    patch: &'static Held,
    waves: &'static Waves,
    rate: f32,
    hertz: f32,
    cutoff: f32,
    attack: f32,
    level: f32,
    /// Makes up for what the wave and the filters do to the level of this key.
    trim: f32,
    /// Only ever falls, so that a bend does not flutter between two cycles.
    harmonics: usize,
    chunks: u32,
    envelope: f32,
    /// Octaves of cutoff from the controllers, smoothed.
    opening: Option<f32>,
    players: [Player; MOST_PLAYERS],
    low_pass: Filters,
    body: [Filters; 2],
    body_gains: [f32; FORMANTS],
    hiss: Hiss,
    chance: Rng,
}

impl Holding {
    pub fn new(patch: &'static Held, level: f32, strike: &mut Strike, waves: &'static Waves) -> Self {
        let (hertz, rate) = (strike.hertz(), strike.rate);
        let octaves = patch.cutoff.1 * strike.octaves() + patch.bite * (strike.velocity - 0.79);
        let cutoff = (patch.cutoff.0 * octaves.exp2()).max(1.5 * hertz);
        let (mut body, mut body_gains) = (Filters::default(), [0.0; FORMANTS]);
        for (lane, (formant, gain)) in patch.body.iter().zip(&mut body_gains).enumerate() {
            body.tune(lane..lane + 1, formant.hertz, formant.q, rate);
            *gain = formant.gain / formant.q;
        }
        let mut players = [Player::default(); MOST_PLAYERS];
        let flip = if strike.chance.bool() { 1.0 } else { -1.0 };
        for (index, player) in players.iter_mut().take(patch.players).enumerate() {
            let place = |index: usize| (2 * index + 1) as f32 / patch.players as f32 - 1.0;
            // Neighbours in pitch sit apart, so that neither side is the sharp one.
            let seat = place(index).abs().sqrt() * if index % 2 == 0 { flip } else { -flip };
            let (right, left) = ((1.0 + seat * patch.spread) * FRAC_PI_4).sin_cos();
            // Of two, one leads, so that they can never quite cancel.
            let share = if patch.players == 2 { [0.9, 0.44][index] } else { (patch.players as f32).sqrt().recip() };
            *player = Player {
                phase: if patch.players == 1 { 0 } else { strike.chance.u32(..) },
                gains: [left, right].map(|gain| gain * SQRT_2 * share),
                cents: patch.detune * (place(index) + 0.15 * either_way(&mut strike.chance)),
                vibrato: (strike.chance.f32(), 5.4 + 0.6 * either_way(&mut strike.chance)),
                drift: (0.0, either_way(&mut strike.chance)),
            };
        }
        Self {
            patch,
            waves,
            rate,
            hertz,
            cutoff,
            attack: patch.attack * (1.8 - 1.3 * strike.velocity),
            level,
            trim: patch.loudness(hertz, cutoff).sqrt().recip(),
            harmonics: usize::MAX,
            chunks: 0,
            envelope: 0.0,
            opening: None,
            players,
            low_pass: Filters::default(),
            body: [body; 2],
            body_gains,
            hiss: Hiss::new([(2.0 * hertz).clamp(600.0, 3000.0), 6000.0], strike),
            chance: strike.chance.fork(),
        }
    }

    /// The next chunk, at `pitch` times its own. `wheel` is cents of vibrato, and `fade` is how far its release has
    /// got. Returns the level that it has, or is rising to.
    pub fn render(&mut self, pitch: f32, wheel: f32, fade: f32, controls: &Controls, out: &mut Chunk) -> f32 {
        let (patch, step) = (self.patch, CHUNK as f32 / self.rate);
        self.chunks = self.chunks.saturating_add(1);
        let age = self.chunks as f32 * step;
        self.play(self.hertz * pitch, wheel, age, out);

        let rise = (age / self.attack).min(1.0);
        let rise = 1.0 - (1.0 - rise).powi(3) * (1.0 + 2.0 * rise);
        let settled = patch.sustain.0 + (1.0 - patch.sustain.0) * flushed(fall(age, patch.sustain.1));
        let wanted = 0.6 * controls.modulation + 0.5 * patch.bite * (controls.expression - 1.0);
        let opening = self.opening.get_or_insert(wanted);
        *opening = wanted + flushed(*opening - wanted) * (1.0 - 60.0 * step);
        let swept = patch.sweep.0 * flushed(fall(age, patch.sweep.1));
        let octaves = *opening + swept + patch.bloom * (rise * settled * fade - 1.0);
        self.low_pass.tune(0..2, (self.cutoff * octaves.exp2()).max(self.hertz), patch.q, self.rate);
        self.colour(out);

        let from = std::mem::replace(&mut self.envelope, self.level * rise * settled);
        // There is more breath while the note is finding its pitch.
        let noise = patch.noise * (1.0 + 2.0 * (1.0 - rise));
        let breath = if noise > 0.0 { self.hiss.chunk() } else { [0.0; CHUNK] };
        let gains = ramp(from, self.envelope);
        for side in out {
            for ((sample, breath), gain) in side.iter_mut().zip(breath).zip(gains) {
                *sample = (*sample * self.trim + breath * noise) * gain;
            }
        }
        self.level * settled
    }

    fn play(&mut self, hertz: f32, wheel: f32, age: f32, out: &mut Chunk) {
        let (patch, step) = (self.patch, CHUNK as f32 / self.rate);
        // A semitone is left for vibrato and detuning.
        self.harmonics = self.harmonics.min(((HIGHEST * self.rate).min(22_000.0) / (1.06 * hertz)) as usize);
        let cycle = self.waves.cycle(patch.wave, self.harmonics);
        let depth = wheel.max(patch.vibrato * ((age - 0.12) / 0.4).clamp(0.0, 1.0));
        let scoop = patch.scoop * flushed(fall(age, 0.2));
        // The filters would sink into denormals on pure silence.
        *out = [ramp(0.0, 1e-15); 2];
        for player in self.players.iter_mut().take(patch.players) {
            if self.chance.f32() < 5.0 * step {
                player.drift.1 = either_way(&mut self.chance);
            }
            player.drift.0 += (player.drift.1 - player.drift.0) * 8.0 * step;
            player.vibrato.0 = (player.vibrato.0 + player.vibrato.1 * (1.0 + 0.06 * player.drift.0) * step) % 1.0;
            let cents = player.cents + depth * (TAU * player.vibrato.0).sin() + patch.drift * player.drift.0 - scoop;
            let advance = (hertz * (cents / 1200.0).exp2() / self.rate * 2f32.powi(32)) as u32;
            let wave = cycle.chunk(&mut player.phase, advance);
            for (side, gain) in out.iter_mut().zip(player.gains) {
                side.iter_mut().zip(&wave).for_each(|(sum, sample)| *sum += sample * gain);
            }
        }
    }

    fn colour(&mut self, [left, right]: &mut Chunk) {
        let (mut low_pass, mut body) = (self.low_pass, self.body);
        let (plain, gains) = (self.patch.plain, f32x4::from(self.body_gains));
        let through = |filters: &mut Filters, sample: f32| {
            plain * sample + (filters.next(f32x4::splat(sample)).1 * gains).reduce_add()
        };
        for (left, right) in left.iter_mut().zip(right) {
            let [dull_left, dull_right, ..] = low_pass.next([*left, *right, 0.0, 0.0].into()).0.to_array();
            (*left, *right) = (through(&mut body[0], dull_left), through(&mut body[1], dull_right));
        }
        (self.low_pass, self.body) = (low_pass, body);
    }
}
