//! The small parts that the sounds share.

use std::f32::consts::{LN_10, PI};

use fastrand::Rng;
use wide::f32x4;

/// The frames that a voice makes at a time. Its envelopes and controllers move once in each.
pub const CHUNK: usize = 32;
/// Left and right.
pub type Chunk = [[f32; CHUNK]; 2];
/// -120 dBFS. Whatever falls below this is ended, long before it could become denormal.
pub const INAUDIBLE: f32 = 1e-6;
/// No partial is made above this share of the sample rate.
pub const HIGHEST: f32 = 0.47;

/// The start of a note.
pub struct Strike {
    pub key: f32,
    /// Above 0, and at most 1.
    pub velocity: f32,
    pub rate: f32,
    pub chance: Rng,
}

impl Strike {
    pub fn hertz(&self) -> f32 {
        440.0 * ((self.key - 69.0) / 12.0).exp2()
    }

    /// Above middle C.
    pub fn octaves(&self) -> f32 {
        (self.key - 60.0) / 12.0
    }
}

/// From -1 to 1.
pub fn either_way(chance: &mut Rng) -> f32 {
    chance.f32() * 2.0 - 1.0
}

pub fn decibels(level: f32) -> f32 {
    (level * LN_10 / 20.0).exp()
}

/// What is left after `seconds` of a sound that falls by 60 dB in `decay` seconds. All decays here are in that unit.
pub fn fall(seconds: f32, decay: f32) -> f32 {
    decibels(-60.0 * seconds / decay)
}

/// A straight line that reaches `to` on a chunk's last frame.
#[inline]
pub fn ramp(from: f32, to: f32) -> [f32; CHUNK] {
    std::array::from_fn(|frame| from + (to - from) * ((frame + 1) as f32 / CHUNK as f32))
}

/// `value`, or nothing once it is too small to matter.
pub fn flushed(value: f32) -> f32 {
    if value.abs() < 1e-9 { 0.0 } else { value }
}

/// How much a partial's power counts towards loudness: close to the K-weighting of ITU-R BS.1770.
pub fn audibility(hertz: f32) -> f32 {
    let (low, high) = ((hertz / 38.0).powi(2), (hertz / 1700.0).powi(3));
    (low / (1.0 + low)).powi(2) * (1.0 + 2.5 * high) / (1.0 + high)
}

/// A resonance of an instrument's body.
#[derive(Clone, Copy)]
pub struct Formant {
    pub hertz: f32,
    pub q: f32,
    /// What it adds at its peak, where the plain sound is 1.
    pub gain: f32,
}

pub const fn formant(hertz: f32, q: f32, gain: f32) -> Formant {
    Formant { hertz, q, gain }
}

/// The power at `hertz` of `plain` parts of a sound, with `formants` of it beside them.
pub fn body_power(plain: f32, formants: &[Formant], hertz: f32) -> f32 {
    let (real, imaginary) = formants.iter().fold((plain, 0.0), |(real, imaginary), formant| {
        let off = formant.q * (hertz / formant.hertz - formant.hertz / hertz);
        let part = formant.gain / (1.0 + off * off);
        (real + part, imaginary - part * off)
    });
    real * real + imaginary * imaginary
}

/// Four two-pole state-variable filters side by side, which stay stable while they are swept.
#[derive(Clone, Copy, Default)]
pub struct Filters {
    coefficients: [f32x4; 3],
    state: [f32x4; 2],
}

impl Filters {
    pub fn tune(&mut self, lanes: std::ops::Range<usize>, hertz: f32, q: f32, rate: f32) {
        let slope = (PI * (hertz / rate).min(HIGHEST)).tan();
        let scale = 1.0 / (1.0 + slope * (slope + 1.0 / q));
        for (row, value) in self.coefficients.iter_mut().zip([scale, slope * scale, slope * slope * scale]) {
            let mut values = row.to_array();
            values[lanes.clone()].fill(value);
            *row = values.into();
        }
    }

    /// The low-pass and the band-pass, whose peak is `q` times the input.
    #[inline]
    pub fn next(&mut self, input: f32x4) -> (f32x4, f32x4) {
        let ([a, b, c], [first, second]) = (self.coefficients, self.state);
        let band = a * first + b * (input - second);
        let low = second + b * first + c * (input - second);
        self.state = [band + band - first, low + low - second];
        (low, band)
    }
}

/// Noise between two frequencies, with an RMS level of about 1 at any sample rate.
pub struct Hiss {
    chance: Rng,
    scale: f32,
    high_pass: Filters,
    low_pass: Filters,
}

impl Hiss {
    const Q: f32 = 0.8;

    pub fn new([low, high]: [f32; 2], strike: &mut Strike) -> Self {
        let [mut high_pass, mut low_pass] = [Filters::default(); 2];
        high_pass.tune(0..4, low.min(0.3 * strike.rate), Self::Q, strike.rate);
        low_pass.tune(0..4, high, Self::Q, strike.rate);
        let scale = (1.5 * strike.rate / (high - 0.7 * low)).sqrt();
        Self { chance: strike.chance.fork(), scale, high_pass, low_pass }
    }

    pub fn chunk(&mut self) -> [f32; CHUNK] {
        let (mut high_pass, mut low_pass, mut out) = (self.high_pass, self.low_pass, [0.0; CHUNK]);
        for sample in &mut out {
            let white = f32x4::splat(either_way(&mut self.chance) * self.scale);
            let (low, band) = high_pass.next(white);
            *sample = low_pass.next(white - band * Self::Q.recip() - low).0.to_array()[0];
        }
        (self.high_pass, self.low_pass) = (high_pass, low_pass);
        out
    }
}
