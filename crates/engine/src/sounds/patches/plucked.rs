//! The sounds that are struck or plucked.

use super::super::dsp::formant;
use super::super::ringing::Burst;
use super::super::struck::{Bar, Wire};
use super::{Model, Patch};

const fn wire(level: f32, release: f32, room: f32, wire: Wire) -> Patch {
    Patch::new(Model::Wire(wire), level, release, room)
}

const fn bar(level: f32, release: f32, room: f32, bar: Bar) -> Patch {
    Patch { key_pan: 0.3, ..Patch::new(Model::Bar(bar), level, release, room) }
}

const GRAND: Wire = Wire {
    stiffness: (3.2e-4, 1.25),
    position: 0.122,
    slope: 0.85,
    brightness: [480.0, 3300.0],
    decay: (13.0, 0.62),
    treble_decay: 4.5,
    aftersound: 0.36,
    lowest: 95.0,
    body: &[formant(230.0, 1.2, 0.4), formant(1100.0, 1.5, 0.25)],
    width: 0.4,
    knock: Burst { attack: 0.001, ..Burst::new(70.0, 750.0, 0.4, 0.16) },
};

pub const PIANO: Patch = Patch { touch: 1.35, key_pan: 0.4, wheel: 15.0, ..wire(1.5, 0.38, 0.22, GRAND) };
pub const BRIGHT_PIANO: Patch = Patch { model: Model::Wire(Wire { brightness: [700.0, 4500.0], ..GRAND }), ..PIANO };

const QUILL: Wire = Wire {
    stiffness: (3e-5, 0.8),
    position: 0.09,
    slope: 0.65,
    brightness: [4500.0, 7000.0],
    decay: (7.0, 0.6),
    treble_decay: 4.0,
    knock: Burst::new(900.0, 5000.0, 0.25, 0.03),
    ..GRAND
};

pub const HARPSICHORD: Patch = Patch { touch: 0.7, key_pan: 0.3, ..wire(-1.0, 0.25, 0.22, QUILL) };
const CLAV: Wire = Wire { brightness: [1200.0, 5000.0], aftersound: 0.0, decay: (3.0, 0.4), width: 0.1, ..QUILL };
pub const CLAVINET: Patch = wire(-0.5, 0.08, 0.1, CLAV);

const GUITAR: Wire = Wire {
    stiffness: (2e-5, 0.0),
    position: 0.17,
    slope: 1.05,
    brightness: [1000.0, 3200.0],
    decay: (5.5, 0.5),
    treble_decay: 0.9,
    aftersound: 0.5,
    lowest: 85.0,
    body: &[formant(105.0, 4.0, 0.9), formant(210.0, 3.0, 0.9), formant(420.0, 3.0, 0.4), formant(2600.0, 1.5, 0.6)],
    width: 0.25,
    knock: Burst::new(100.0, 2500.0, 0.25, 0.05),
};
const STEEL: Wire = Wire { position: 0.13, slope: 0.85, brightness: [2000.0, 7500.0], treble_decay: 2.2, ..GUITAR };
const ELECTRIC: Wire = Wire {
    slope: 0.8,
    brightness: [1600.0, 4800.0],
    treble_decay: 2.5,
    aftersound: 0.0,
    body: &[formant(2700.0, 2.0, 1.3)],
    width: 0.1,
    ..GUITAR
};

pub const NYLON_GUITAR: Patch = wire(0.5, 0.3, 0.2, GUITAR);
pub const STEEL_GUITAR: Patch = wire(0.0, 0.3, 0.18, STEEL);
pub const ELECTRIC_GUITAR: Patch = wire(0.0, 0.18, 0.16, ELECTRIC);
pub const MUTED_GUITAR: Patch = wire(-1.0, 0.1, 0.1, Wire { decay: (0.5, 0.3), treble_decay: 0.12, ..ELECTRIC });
const GUT: Wire = Wire { position: 0.36, slope: 1.35, brightness: [900.0, 2800.0], treble_decay: 0.7, ..GUITAR };
pub const HARP: Patch = Patch { key_pan: 0.4, ..wire(0.5, 2.5, 0.3, GUT) };
const PINCHED: Wire = Wire { position: 0.24, slope: 1.1, decay: (0.9, 0.55), treble_decay: 0.2, width: 0.5, ..GUT };
pub const PIZZICATO: Patch = wire(0.0, 0.7, 0.35, PINCHED);

const BASS: Wire = Wire {
    stiffness: (6e-5, 0.0),
    position: 0.19,
    slope: 1.0,
    brightness: [700.0, 2300.0],
    decay: (3.6, 0.45),
    treble_decay: 0.35,
    aftersound: 0.0,
    lowest: 45.0,
    body: &[formant(750.0, 1.2, 0.7)],
    width: 0.0,
    knock: Burst { attack: 0.001, ..Burst::new(150.0, 1600.0, 0.12, 0.04) },
};
const UPRIGHT: Wire = Wire {
    position: 0.23,
    slope: 1.2,
    decay: (1.8, 0.45),
    treble_decay: 0.1,
    body: &[formant(110.0, 2.0, 0.6)],
    ..BASS
};
const PICKED: Wire = Wire { position: 0.13, slope: 0.9, brightness: [1400.0, 5000.0], treble_decay: 0.7, ..BASS };

pub const FINGER_BASS: Patch = Patch { touch: 1.2, ..wire(5.0, 0.12, 0.02, BASS) };
pub const UPRIGHT_BASS: Patch = Patch { model: Model::Wire(UPRIGHT), release: 0.2, room: 0.08, ..FINGER_BASS };
pub const PICKED_BASS: Patch = Patch { model: Model::Wire(PICKED), level: 4.5, ..FINGER_BASS };

/// A tine is nearly a sine. The pickup adds the harmonics, the more the further it swings, so they die sooner.
const TINE: Bar = Bar {
    modes: &[
        [1.0, 1.0, 1.0],
        [2.0, 0.62, 0.55],
        [3.0, 0.36, 0.36],
        [4.0, 0.2, 0.26],
        [5.0, 0.12, 0.2],
        [6.0, 0.07, 0.16],
        [7.0, 0.04, 0.13],
        [8.0, 0.02, 0.11],
        [7.12, 0.13, 0.07],
        [19.7, 0.05, 0.02],
    ],
    decay: (8.0, 0.55),
    hardness: 0.75,
    knock: Burst { attack: 0.001, ..Burst::new(100.0, 900.0, 0.15, 0.04) },
};
const GLASS: Bar = Bar {
    modes: &[
        [1.0, 1.0, 1.0],
        [1.002, 0.3, 1.0],
        [2.0, 0.45, 0.6],
        [3.003, 0.22, 0.4],
        [4.0, 0.1, 0.3],
        [13.0, 0.1, 0.12],
        [15.0, 0.09, 0.1],
    ],
    hardness: 0.55,
    ..TINE
};

pub const TINE_PIANO: Patch = Patch { tremolo: 0.22, ..bar(0.5, 0.2, 0.16, TINE) };
pub const GLASS_PIANO: Patch = Patch { tremolo: 0.12, ..bar(0.0, 0.3, 0.22, GLASS) };

const fn mallet(modes: &'static [[f32; 3]], decay: f32, knock: f32) -> Bar {
    Bar { modes, decay: (decay, 0.55), hardness: 0.5, knock: Burst::new(400.0, 3500.0, knock, 0.025) }
}

const PLATE: &[[f32; 3]] = &[[1.0, 1.0, 1.0], [2.0, 0.06, 0.5], [4.0, 0.1, 0.2], [6.3, 0.14, 0.1]];
const FREE_BAR: &[[f32; 3]] = &[[1.0, 1.0, 1.0], [2.76, 0.55, 0.4], [5.4, 0.4, 0.2], [8.93, 0.2, 0.1]];
const METAL_BAR: &[[f32; 3]] = &[[1.0, 1.0, 1.0], [4.0, 0.4, 0.22], [10.05, 0.12, 0.06]];
const ROSEWOOD: &[[f32; 3]] = &[[1.0, 1.0, 1.0], [3.98, 0.5, 0.25], [9.9, 0.16, 0.09]];
const HARDWOOD: &[[f32; 3]] = &[[1.0, 1.0, 1.0], [3.0, 0.8, 0.45], [6.2, 0.5, 0.22], [9.8, 0.2, 0.12]];
const TUBE: &[[f32; 3]] =
    &[[1.0, 0.5, 1.0], [1.21, 0.25, 0.9], [2.0, 1.0, 0.8], [2.99, 0.9, 0.6], [4.16, 0.7, 0.4], [5.43, 0.4, 0.25]];
const PAN: &[[f32; 3]] = &[[1.0, 1.0, 1.0], [2.0, 0.8, 0.8], [2.012, 0.3, 0.9], [3.01, 0.4, 0.5], [4.03, 0.2, 0.3]];
const KETTLE: &[[f32; 3]] =
    &[[1.0, 1.0, 1.0], [0.82, 0.6, 0.12], [1.5, 0.6, 0.8], [1.98, 0.4, 0.6], [2.44, 0.22, 0.4], [2.9, 0.12, 0.3]];

pub const CELESTA: Patch = bar(0.0, 1.2, 0.3, mallet(PLATE, 4.0, 0.15));
pub const GLOCKENSPIEL: Patch = bar(-1.0, 2.5, 0.28, mallet(FREE_BAR, 7.0, 0.2));
pub const VIBRAPHONE: Patch = Patch { tremolo: 0.35, ..bar(0.5, 0.6, 0.25, mallet(METAL_BAR, 7.0, 0.1)) };
pub const MARIMBA: Patch = bar(0.5, 1.2, 0.25, mallet(ROSEWOOD, 1.3, 0.25));
pub const XYLOPHONE: Patch = bar(0.0, 0.8, 0.25, mallet(HARDWOOD, 1.1, 0.5));
pub const TUBULAR_BELLS: Patch = bar(0.0, 3.0, 0.3, mallet(TUBE, 8.0, 0.2));
pub const STEEL_DRUM: Patch = bar(0.5, 1.0, 0.25, mallet(PAN, 1.8, 0.15));
pub const TIMPANI: Patch =
    bar(3.0, 2.0, 0.3, Bar { knock: Burst::new(60.0, 700.0, 0.6, 0.12), ..mallet(KETTLE, 1.5, 0.0) });
