//! The General MIDI drum kit, as the drummer hears it: hi-hat on the left, floor toms and ride on the right.

use fastrand::Rng;

use super::dsp::{Strike, decibels, either_way};
use super::ringing::{Burst, MOST_MODES, Mode, Ringing};

/// The amplitude of a part whose level is 1, at full velocity, in dBFS.
const KIT_LEVEL: f32 = -14.0;

/// Each mode's frequency, level and decay, as shares of the first one's.
type Modes = &'static [[f32; 3]];
const KICK: Modes = &[[1.0, 1.0, 1.0], [1.9, 0.3, 0.35], [3.1, 0.14, 0.16], [5.3, 0.06, 0.1]];
const SKIN: Modes = &[[1.0, 1.0, 1.0], [1.59, 0.4, 0.55], [2.14, 0.25, 0.4], [2.65, 0.14, 0.3], [3.5, 0.08, 0.2]];
const WOOD: Modes = &[[1.0, 1.0, 1.0], [2.3, 0.45, 0.6], [3.9, 0.2, 0.4]];
const STICK: Modes = &[[1.0, 0.7, 1.0], [2.4, 0.7, 0.8], [3.7, 1.0, 0.7], [5.9, 0.5, 0.5]];
const BELL: Modes = &[[1.0, 1.0, 1.0], [1.48, 0.8, 0.8], [2.7, 0.4, 0.5], [3.9, 0.3, 0.35], [5.6, 0.15, 0.25]];
const ROD: Modes = &[[1.0, 0.4, 1.0], [2.76, 0.8, 0.9], [4.1, 1.0, 0.8], [5.4, 0.8, 0.7], [7.3, 0.5, 0.6]];
const PURE: Modes = &[[1.0, 1.0, 1.0], [2.0, 0.15, 0.7]];

/// Drums with the same number cut each other off.
const HATS: u8 = 0;
const WHISTLES: u8 = 1;
const GUIROS: u8 = 2;
const CUICAS: u8 = 3;
const TRIANGLES: u8 = 4;
const KICKS: u8 = 5;

#[derive(Clone, Copy)]
pub struct Drum {
    modes: Modes,
    /// Of the first mode: frequency, level and decay.
    tone: [f32; 3],
    /// How far sharp it starts, and the decay that brings it home.
    sharp: (f32, f32),
    /// A cloud of unrelated modes: its band, RMS level and decay.
    metal: Option<Burst>,
    noises: [Option<Burst>; 2],
    pub pan: f32,
    pub room: f32,
    pub choke: Option<u8>,
}

impl Drum {
    const SILENT: Self = Self {
        modes: &[],
        tone: [0.0; 3],
        sharp: (0.0, 1.0),
        metal: None,
        noises: [None; 2],
        pan: 0.0,
        room: 0.14,
        choke: None,
    };

    fn tone(modes: Modes, hertz: f32, level: f32, decay: f32) -> Self {
        Self { modes, tone: [hertz, level, decay], ..Self::SILENT }
    }

    fn metal(self, low: f32, high: f32, level: f32, decay: f32) -> Self {
        Self { metal: Some(Burst::new(low, high, level, decay)), ..self }
    }

    fn burst(self, burst: Burst) -> Self {
        Self { noises: [Some(burst), self.noises[0]], ..self }
    }

    fn noise(self, low: f32, high: f32, level: f32, decay: f32) -> Self {
        self.burst(Burst::new(low, high, level, decay))
    }

    fn sharp(self, by: f32, decay: f32) -> Self {
        Self { sharp: (by, decay), ..self }
    }

    fn at(self, pan: f32) -> Self {
        Self { pan, ..self }
    }

    fn choking(self, group: u8) -> Self {
        Self { choke: Some(group), ..self }
    }

    pub fn strike(&self, strike: &mut Strike) -> Ringing {
        let force = strike.velocity;
        let level = decibels(KIT_LEVEL) * force.powf(1.6);
        let mut ringing = Ringing::new(strike.rate, 0.0003);
        let [hertz, loudness, decay] = self.tone;
        for &[ratio, share, lasting] in self.modes {
            // No two hits land on quite the same spot.
            let spot = if ratio == 1.0 { 1.0 } else { force.sqrt() * (1.0 + 0.15 * either_way(&mut strike.chance)) };
            let level = level * loudness * share * spot;
            ringing.add(Mode { hertz: hertz * ratio, level, decay: decay * lasting, phase: 0.0, side: 0.0 });
        }
        if let Some(Burst { band: [low, high], level: loudness, decay, .. }) = self.metal {
            // It is the same cymbal each time, and a hi-hat is the same pair open or closed.
            let (mut shape, count) = (Rng::with_seed(low as u64), MOST_MODES - self.modes.len());
            for index in 0..count {
                let place = (index as f32 + shape.f32()) / count as f32;
                let hump = (4.0 * place * (1.0 - place)).sqrt() * force.powf(0.7 * place);
                ringing.add(Mode {
                    hertz: low + (high - low) * place.powf(1.4),
                    level: level * loudness * hump * (0.4 + shape.f32()) * (3.3 / count as f32).sqrt(),
                    decay: decay * (1.1 - 0.6 * place) * (0.7 + 0.5 * shape.f32()),
                    phase: strike.chance.f32(),
                    side: 0.5 * either_way(&mut shape),
                });
            }
        }
        for burst in self.noises.into_iter().flatten() {
            let band = [burst.band[0], burst.band[1] * (0.7 + 0.3 * force)];
            let decay = burst.decay * (0.8 + 0.2 * force);
            ringing.add_burst(Burst { band, level: burst.level * level, decay, ..burst }, strike);
        }
        ringing.start_sharp(self.sharp.0 * (0.5 + 0.5 * force), self.sharp.1);
        ringing
    }
}

fn kick(hertz: f32, decay: f32) -> Drum {
    let drum = Drum::tone(KICK, hertz, 1.2, decay).sharp(1.9, 0.1).noise(1200.0, 5000.0, 0.22, 0.035);
    Drum { room: 0.04, ..drum.choking(KICKS) }
}

fn snare(hertz: f32, top: f32, decay: f32) -> Drum {
    let shell = Drum::tone(SKIN, hertz, 0.75, 0.25).sharp(0.3, 0.07);
    Drum { room: 0.2, ..shell.noise(1500.0, top, 0.27, decay).noise(400.0, 3500.0, 0.22, 0.11).at(-0.05) }
}

fn tom(hertz: f32, pan: f32) -> Drum {
    Drum::tone(SKIN, hertz, 0.7, 0.35 + 45.0 / hertz).sharp(0.4, 0.35).noise(500.0, 4500.0, 0.12, 0.06).at(pan)
}

fn hand_drum(hertz: f32, decay: f32, pan: f32) -> Drum {
    Drum::tone(SKIN, hertz, 0.5, decay).sharp(0.12, 0.06).noise(800.0, 4500.0, 0.1, 0.03).at(pan)
}

fn hat(level: f32, decay: f32) -> Drum {
    let pair = Drum::SILENT.metal(2300.0, 14_000.0, level, decay).noise(6500.0, 15_000.0, level, decay);
    Drum { room: 0.08, ..pair.noise(1500.0, 9000.0, 0.5 * level, 0.025).at(-0.3).choking(HATS) }
}

fn crash(low: f32, decay: f32, pan: f32) -> Drum {
    let wash = Burst { attack: 0.012, ..Burst::new(3200.0, 9500.0, 0.085, 0.85 * decay) };
    Drum::SILENT.metal(low, 10_000.0, 0.085, decay).burst(wash).noise(700.0, 9000.0, 0.11, 0.2 * decay).at(pan)
}

fn ride(low: f32) -> Drum {
    let cymbal = Drum::SILENT.metal(low, 12_000.0, 0.046, 4.0);
    cymbal.noise(5000.0, 13_000.0, 0.022, 2.0).noise(4000.0, 13_000.0, 0.07, 0.07).at(0.35)
}

fn shaker(low: f32, attack: f32, decay: f32, pan: f32) -> Drum {
    Drum::SILENT.burst(Burst { attack, ..Burst::new(low, 13_000.0, 0.22, decay) }).at(pan)
}

/// A run of clicks, as of a stick over ridges.
fn scrape(low: f32, level: f32, clicks: u32, gap: f32) -> Drum {
    Drum::SILENT.burst(Burst { repeats: (clicks - 1, gap), ..Burst::new(low, 2.4 * low, level, 2.5 * gap) })
}

/// Keys 35 to 81 are General MIDI's, and those around them are as in GS. Any other plays the kit's lowest octave.
pub fn drum(key: u8) -> Drum {
    match key {
        27 => Drum::tone(PURE, 300.0, 0.4, 0.1).sharp(8.0, 0.06),
        28 => Drum::SILENT.noise(700.0, 5000.0, 0.25, 0.08),
        29 | 30 => scrape(500.0 + 300.0 * f32::from(key - 29), 0.2, 8, 0.012),
        31..=33 => Drum::tone(WOOD, 1900.0 - 300.0 * f32::from(key - 31), 0.3, 0.05).noise(2000.0, 8000.0, 0.1, 0.02),
        34 => Drum::tone(BELL, 2100.0, 0.15, 0.6),
        35 => kick(47.0, 0.5),
        36 => kick(53.0, 0.4),
        37 => Drum::tone(STICK, 440.0, 0.36, 0.1).noise(1500.0, 7000.0, 0.2, 0.04).at(-0.05),
        38 => snare(185.0, 8500.0, 0.32),
        39 => {
            scrape(950.0, 0.42, 3, 0.01).burst(Burst { attack: 0.02, ..Burst::new(950.0, 4000.0, 0.42, 0.25) }).at(0.1)
        }
        40 => snare(215.0, 11_000.0, 0.26),
        41 => tom(73.0, 0.5),
        42 => hat(0.15, 0.14),
        43 => tom(87.0, 0.35),
        44 => hat(0.1, 0.12).metal(900.0, 8000.0, 0.09, 0.1),
        45 => tom(104.0, 0.2),
        46 => hat(0.075, 1.3),
        47 => tom(123.0, 0.0),
        48 => tom(147.0, -0.15),
        49 => crash(420.0, 3.6, -0.4),
        50 => tom(175.0, -0.3),
        51 => ride(380.0),
        52 => crash(260.0, 1.7, 0.55).noise(1200.0, 5000.0, 0.12, 0.7),
        53 => Drum { modes: ROD, tone: [730.0, 0.06, 1.8], ..ride(380.0) },
        54 => shaker(6000.0, 0.003, 0.2, 0.4).metal(4700.0, 13_000.0, 0.11, 0.4),
        55 => crash(800.0, 1.1, -0.2),
        56 => Drum::tone(BELL, 555.0, 0.3, 0.35).noise(1500.0, 6000.0, 0.06, 0.02).at(0.25),
        57 => crash(340.0, 3.9, 0.4),
        58 => scrape(2200.0, 0.12, 12, 0.028).metal(1700.0, 4200.0, 0.05, 1.0).at(-0.45),
        59 => ride(460.0).at(0.5),
        60 => hand_drum(410.0, 0.16, 0.4),
        61 => hand_drum(300.0, 0.2, 0.3),
        62 => hand_drum(310.0, 0.08, -0.35),
        63 => hand_drum(275.0, 0.35, -0.35),
        64 => hand_drum(195.0, 0.42, -0.45),
        65 => hand_drum(370.0, 0.35, 0.3).metal(900.0, 5000.0, 0.08, 0.25),
        66 => hand_drum(245.0, 0.45, 0.2).metal(700.0, 4000.0, 0.08, 0.3),
        67 => Drum::tone(BELL, 930.0, 0.17, 0.45).at(-0.45),
        68 => Drum::tone(BELL, 700.0, 0.17, 0.5).at(-0.45),
        69 => shaker(5500.0, 0.012, 0.14, -0.4),
        70 => shaker(4500.0, 0.004, 0.08, -0.5),
        71 => Drum::tone(PURE, 2500.0, 0.14, 0.3).at(0.45).choking(WHISTLES),
        72 => Drum::tone(PURE, 2150.0, 0.12, 1.1).at(0.45).choking(WHISTLES),
        73 => scrape(2100.0, 0.17, 6, 0.011).at(0.4).choking(GUIROS),
        74 => scrape(1800.0, 0.15, 18, 0.018).at(0.4).choking(GUIROS),
        75 => Drum::tone(PURE, 2450.0, 0.35, 0.11).at(0.3),
        76 => Drum::tone(WOOD, 1050.0, 0.4, 0.1).at(0.45),
        77 => Drum::tone(WOOD, 760.0, 0.4, 0.12).at(0.45),
        78 => Drum::tone(PURE, 760.0, 0.25, 0.25).sharp(-0.35, 0.25).at(-0.3).choking(CUICAS),
        79 => Drum::tone(PURE, 300.0, 0.3, 0.45).sharp(0.6, 0.6).at(-0.3).choking(CUICAS),
        80 => Drum::tone(ROD, 1480.0, 0.06, 0.15).at(-0.5).choking(TRIANGLES),
        81 => Drum::tone(ROD, 1480.0, 0.05, 2.5).at(-0.5).choking(TRIANGLES),
        82 => shaker(5000.0, 0.018, 0.12, 0.45),
        83 => shaker(6500.0, 0.006, 0.4, 0.5).metal(2600.0, 10_000.0, 0.05, 0.8),
        84 => Drum::SILENT.metal(3800.0, 12_000.0, 0.05, 2.5).at(0.5),
        85 => Drum::tone(WOOD, 1650.0, 0.3, 0.04).noise(1500.0, 6000.0, 0.14, 0.03).at(0.3),
        86 => tom(82.0, -0.25).sharp(0.1, 0.1),
        87 => tom(62.0, -0.25).sharp(0.1, 0.1),
        _ => drum(36 + key % 12),
    }
}
