//! Faders, pans and switches, fixed or automated.

use std::f64::consts::FRAC_PI_2;
use std::sync::Arc;

use barwright_song::{Id, Parameter, Score};

use crate::audio::Sides;
use crate::clock::Clock;
use crate::lane::Lane;

/// A ramp is worked out on every multiple of this many samples, with straight lines between.
const GRID: i64 = 32;
/// A jump starts on its sample and takes this many seconds, so that it does not click.
const JUMP: f64 = 0.002;
/// 80 dB. More is a damaged file, and could overflow.
const LOUDEST: f64 = 10_000.0;

/// What a parameter's value does to the left and the right.
#[derive(Clone, Copy)]
pub enum Law {
    Volume,
    /// A balance: the near side stays at unity, and the far side falls along a quarter cosine.
    Pan,
    PassWhenOn,
    PassWhenOff,
}

impl Law {
    fn gains(self, parameter: &Parameter, value: f64) -> [f32; 2] {
        let gains = match self {
            Self::Volume => [parameter.gain_of(value).clamp(0.0, LOUDEST); 2],
            Self::Pan => {
                let pan = parameter.pan_of(value);
                [pan, -pan].map(|away| if away > 0.0 { ((1.0 - away) * FRAC_PI_2).sin() } else { 1.0 })
            }
            Self::PassWhenOn => [f64::from(u8::from(value >= 0.5)); 2],
            Self::PassWhenOff => [f64::from(u8::from(value < 0.5)); 2],
        };
        // Anything under -240 dB is silence, which keeps denormals out.
        gains.map(|gain| if gain > 1e-12 { gain as f32 } else { 0.0 })
    }
}

/// What a track's volume, pan and mute do to the left and the right, with no automation.
pub fn fader_gains(track: &barwright_song::Track) -> [f32; 2] {
    let laws = [(Law::Volume, &track.volume), (Law::Pan, &track.pan), (Law::PassWhenOff, &track.mute)];
    [0, 1].map(|side| laws.iter().map(|(law, parameter)| law.gains(parameter, parameter.value)[side]).product())
}

/// The product of any number of parameters.
#[derive(Clone)]
pub struct Gain {
    fixed: [f32; 2],
    moving: Vec<Moving>,
}

impl Gain {
    pub const UNITY: Self = Self { fixed: [1.0; 2], moving: Vec::new() };

    pub fn times(mut self, law: Law, parameter: &Parameter, score: &Score, track: Id, clock: &Arc<Clock>) -> Self {
        match Lane::new(score, track, parameter, clock) {
            Some(lane) => self.moving.push(Moving::new(lane, law, clock.frames(JUMP))),
            None => {
                let [left, right] = law.gains(parameter, parameter.value);
                self.fixed = [self.fixed[0] * left, self.fixed[1] * right];
            }
        }
        self
    }

    pub fn is_always_silent(&self) -> bool {
        self.fixed == [0.0; 2]
    }

    pub fn is_always_unity(&self) -> bool {
        self.fixed == [1.0; 2] && self.moving.is_empty()
    }

    /// `start` is the song's sample, and follows on from the last call.
    pub fn apply(&mut self, start: i64, [left, right]: Sides<'_>) {
        scale(left, self.fixed[0]);
        scale(right, self.fixed[1]);
        self.moving.iter_mut().for_each(|moving| moving.apply(start, [left, right]));
    }
}

fn scale(samples: &mut [f32], gain: f32) {
    if gain != 1.0 {
        samples.iter_mut().for_each(|sample| *sample *= gain);
    }
}

#[derive(Clone)]
struct Moving {
    lane: Lane,
    law: Law,
    jump_frames: i64,
    line: Option<Line>,
    /// The sample on which the last jump is over, and what it adds to the gains for each sample until then.
    jump: (i64, [f32; 2]),
}

#[derive(Clone, Copy)]
struct Line {
    start: i64,
    end: i64,
    from: [f32; 2],
    to: [f32; 2],
}

impl Moving {
    fn new(lane: Lane, law: Law, jump_frames: i64) -> Self {
        Self { lane, law, jump_frames, line: None, jump: (i64::MIN, [0.0; 2]) }
    }

    fn line_at(&mut self, at: i64) -> Line {
        if let Some(line) = self.line.filter(|line| at < line.end) {
            return line;
        }
        let stretch = self.lane.stretch(at);
        let end = if stretch.ramps() { stretch.end().min((at.div_euclid(GRID) + 1) * GRID) } else { stretch.end() };
        let [from, to] = [at, end].map(|sample| self.law.gains(&self.lane.parameter, stretch.value(sample)));
        if let Some(last) = self.line.filter(|last| last.to != from) {
            let left_over = self.jump.0.saturating_sub(at).max(0) as f32;
            let gap = |side: usize| last.to[side] + self.jump.1[side] * left_over - from[side];
            self.jump = (at + self.jump_frames, [0, 1].map(|side| gap(side) / self.jump_frames as f32));
        }
        *self.line.insert(Line { start: at, end, from, to })
    }

    fn apply(&mut self, start: i64, mut sides: Sides<'_>) {
        let (mut at, end) = (start, start + sides[0].len() as i64);
        while at < end {
            let line = self.line_at(at);
            let until = line.end.min(end);
            for (side, samples) in sides.iter_mut().enumerate() {
                let samples = &mut samples[(at - start) as usize..(until - start) as usize];
                if line.from == line.to && self.jump.0 <= at {
                    scale(samples, line.from[side]);
                    continue;
                }
                let slope = (line.to[side] - line.from[side]) / line.end.saturating_sub(line.start) as f32;
                for (now, sample) in (at..).zip(samples) {
                    let jump = self.jump.1[side] * self.jump.0.saturating_sub(now).max(0) as f32;
                    *sample *= line.from[side] + slope * (now - line.start) as f32 + jump;
                }
            }
            at = until;
        }
    }
}
