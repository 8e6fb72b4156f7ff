//! Single cycles, each kept with ever fewer harmonics so that a note can take the richest that will not alias.

use std::f32::consts::{PI, TAU};
use std::sync::LazyLock;

use super::dsp::CHUNK;

const BITS: u32 = 11;
const LENGTH: usize = 1 << BITS;
const MOST_HARMONICS: usize = 400;

#[derive(Clone, Copy)]
pub enum Wave {
    Saw,
    Square,
    /// A narrow pulse, as a double reed makes.
    Reed,
    /// Mostly odd harmonics, as a clarinet's bore gives.
    Hollow,
    Flute,
    Drawbars,
    Pipes,
}

impl Wave {
    const ALL: [Self; 7] =
        [Self::Saw, Self::Square, Self::Reed, Self::Hollow, Self::Flute, Self::Drawbars, Self::Pipes];

    /// The level of harmonic `number`, from 1.
    pub fn harmonic(self, number: usize) -> f32 {
        let (n, is_odd) = (number as f32, number % 2 == 1);
        match (self, number) {
            (Self::Saw, _) => 1.0 / n,
            (Self::Square | Self::Hollow, _) if is_odd => 1.0 / n,
            (Self::Square, _) => 0.0,
            (Self::Hollow, _) => (0.06 * n).min(0.6) / n,
            (Self::Reed, _) => (PI * n * 0.14).sin() / n,
            (Self::Flute, _) => n.powf(-1.7),
            (Self::Drawbars, 1) => 1.0,
            (Self::Drawbars, 2 | 3) => 0.7,
            (Self::Drawbars, 4) => 0.35,
            (Self::Drawbars, 6 | 8) => 0.16,
            (Self::Drawbars, _) => 0.0,
            (Self::Pipes, 1 | 2 | 4 | 8 | 16) => n.powf(-0.55),
            (Self::Pipes, 3 | 6 | 12 | 24) => 0.55 * n.powf(-0.6),
            (Self::Pipes, _) => 0.5 * n.powf(-1.3),
        }
    }
}

pub struct Cycle {
    pub harmonics: usize,
    /// The first comes again at the end.
    samples: [f32; LENGTH + 1],
}

impl Cycle {
    /// Moves `phase` on by `advance` for each frame. A whole turn is 2^32.
    pub fn chunk(&self, phase: &mut u32, advance: u32) -> [f32; CHUNK] {
        let phases: [u32; CHUNK] = std::array::from_fn(|frame| phase.wrapping_add(advance.wrapping_mul(frame as u32)));
        *phase = phase.wrapping_add(advance.wrapping_mul(CHUNK as u32));
        // Looking up comes first, by itself, so that the arithmetic can vectorise.
        let pairs =
            phases.map(|phase| (phase >> (32 - BITS)) as usize).map(|at| [self.samples[at], self.samples[at + 1]]);
        std::array::from_fn(|frame| {
            let between = (phases[frame] & (u32::MAX >> BITS)).cast_signed() as f32 / (1 << (32 - BITS)) as f32;
            pairs[frame][0] + (pairs[frame][1] - pairs[frame][0]) * between
        })
    }
}

/// For each wave, cycles from silence upwards, about a third of an octave apart.
pub struct Waves([Vec<Cycle>; Wave::ALL.len()]);

impl Waves {
    /// The first call works them out, so it is not for the audio thread.
    pub fn shared() -> &'static Self {
        static WAVES: LazyLock<Waves> = LazyLock::new(|| {
            let sine: [f32; LENGTH] = std::array::from_fn(|index| (TAU * index as f32 / LENGTH as f32).sin());
            Waves(Wave::ALL.map(|wave| cycles(wave, &sine)))
        });
        &WAVES
    }

    /// The richest cycle with at most this many harmonics.
    pub fn cycle(&self, wave: Wave, harmonics: usize) -> &Cycle {
        let cycles = &self.0[wave as usize];
        &cycles[cycles.partition_point(|cycle| cycle.harmonics <= harmonics) - 1]
    }
}

fn cycles(wave: Wave, sine: &[f32; LENGTH]) -> Vec<Cycle> {
    let mut samples = [0.0; LENGTH + 1];
    let (mut cycles, mut due) = (vec![Cycle { harmonics: 0, samples }], 1);
    for harmonics in 1..=MOST_HARMONICS {
        let level = wave.harmonic(harmonics);
        if level != 0.0 {
            samples.iter_mut().enumerate().for_each(|(index, sum)| *sum += level * sine[index * harmonics % LENGTH]);
        }
        if harmonics == due {
            cycles.push(Cycle { harmonics, samples });
            due = (due + (due / 4).max(1)).min(MOST_HARMONICS);
        }
    }
    cycles
}
