//! The modes of strings, tines and bars, for a key and how hard it is played.

use std::f32::consts::PI;

use fastrand::Rng;

use super::dsp::{Formant, Strike, body_power, either_way};
use super::ringing::{Burst, Mode, Ringing};

/// A struck or plucked string. What varies with the key is given for middle C.
#[derive(Clone, Copy)]
pub struct Wire {
    /// The inharmonicity coefficient, and the octaves that it gains in an octave.
    pub stiffness: (f32, f32),
    /// Where it is hit, as a share of its length. Partials with a node there are weak.
    pub position: f32,
    /// Partials fall as their number to this power.
    pub slope: f32,
    /// Where the hammer or finger rolls off the treble, for the softest note and the hardest.
    pub brightness: [f32; 2],
    /// Of the fundamental, and the octaves that this loses in an octave.
    pub decay: (f32, f32),
    /// Of a partial at 3 kHz.
    pub treble_decay: f32,
    /// The level of a second, slower and slightly detuned vibration: a piano's other strings.
    pub aftersound: f32,
    /// The body radiates little below this.
    pub lowest: f32,
    pub body: &'static [Formant],
    pub width: f32,
    /// The hammer or the pick itself, where the note's level is 1.
    pub knock: Burst,
}

/// A tine, bar, bell or skin.
#[derive(Clone, Copy)]
pub struct Bar {
    /// Each mode's frequency, level when hit hardest, and decay, all as shares of the first one's.
    pub modes: &'static [[f32; 3]],
    /// As [`Wire::decay`].
    pub decay: (f32, f32),
    /// How much the upper modes depend on velocity.
    pub hardness: f32,
    pub knock: Burst,
}

const MOST_PARTIALS: u16 = 68;
/// Higher partials are gone before an aftersound could be heard.
const LINGERING_PARTIALS: u16 = 24;

impl Wire {
    pub fn strike(&self, level: f32, strike: &mut Strike) -> Ringing {
        let (hertz, octaves) = (strike.hertz(), strike.octaves());
        let stiffness = self.stiffness.0 * (self.stiffness.1 * octaves.max(-1.5)).exp2();
        let [soft, hard] = self.brightness;
        let brightness = soft * (hard / soft).powf(strike.velocity.powf(1.3)) * (0.3 * octaves).exp2();
        let decay = self.decay.0 * (-self.decay.1 * octaves.max(-2.0)).exp2();
        // A key's own character is the same each time that it is played.
        let mut character = Rng::with_seed(strike.key as u64);
        let mut ringing = Ringing::new(strike.rate, (0.5 / hertz).clamp(0.001, 0.003));
        for number in (1..=MOST_PARTIALS).map(f32::from) {
            let partial = hertz * number * ((1.0 + stiffness * number * number) / (1.0 + stiffness)).sqrt();
            let comb = 0.08 + (PI * number * self.position).sin().abs();
            let hammer = 1.0 / (1.0 + (partial / brightness).powi(2)).powf(1.25);
            let radiated = 1.0 / (1.0 + (self.lowest / partial).powi(2));
            let uneven = (0.45 * either_way(&mut character) * (1.0 - 1.0 / number)).exp2();
            let body = body_power(1.0, self.body, partial).sqrt();
            let loss = (1.0 + 0.07 * (number - 1.0)) / decay + (partial / 3000.0).powf(1.6) / self.treble_decay;
            let mode = Mode {
                hertz: partial,
                level: comb * number.powf(-self.slope) * hammer * radiated * uneven * body,
                decay: 1.0 / loss,
                phase: character.f32() + 0.05 * strike.chance.f32(),
                side: self.width * either_way(&mut character),
            };
            if self.aftersound == 0.0 || number > f32::from(LINGERING_PARTIALS) {
                ringing.add(mode);
                continue;
            }
            let prompt = 1.0 / (loss + (2.6 + character.f32()) / decay);
            ringing.add(Mode { decay: prompt, ..mode });
            ringing.add(Mode {
                hertz: partial * (1.0 + 0.0007 * either_way(&mut character)),
                level: mode.level * self.aftersound,
                side: 1.5 * self.width * either_way(&mut character),
                ..mode
            });
        }
        finish(ringing, level, self.knock, strike)
    }
}

impl Bar {
    pub fn strike(&self, level: f32, strike: &mut Strike) -> Ringing {
        let (hertz, octaves) = (strike.hertz(), strike.octaves());
        let decay = self.decay.0 * (-self.decay.1 * octaves.max(-2.0)).exp2();
        // High bars are small and stiff, and ring more purely.
        let force = (strike.velocity * (-0.3 * octaves).exp2()).min(1.15);
        let mut ringing = Ringing::new(strike.rate, (0.4 / hertz).clamp(0.0006, 0.003));
        for &[ratio, share, lasting] in self.modes {
            ringing.add(Mode {
                hertz: hertz * ratio,
                level: share * force.powf(self.hardness * ratio.log2().clamp(0.0, 3.0)),
                decay: decay * lasting,
                phase: if ratio == 1.0 { 0.0 } else { strike.chance.f32() },
                side: if ratio == 1.0 { 0.0 } else { 0.3 * either_way(&mut strike.chance) },
            });
        }
        finish(ringing, level, self.knock, strike)
    }
}

fn finish(mut ringing: Ringing, level: f32, knock: Burst, strike: &mut Strike) -> Ringing {
    ringing.set_loudness(level);
    ringing.add_burst(Burst { level: knock.level * level * strike.velocity.sqrt(), ..knock }, strike);
    ringing
}
