//! The sounds, and which General MIDI program gets which.

mod plucked;
mod sustained;

use super::held::Held;
use super::struck::{Bar, Wire};

#[derive(Clone, Copy)]
pub enum Model {
    Wire(Wire),
    Bar(Bar),
    Held(Held),
}

#[derive(Clone, Copy)]
pub struct Patch {
    pub model: Model,
    /// In decibels. The models make every key and patch equally loud, so this only says how far forward it sits.
    pub level: f32,
    /// The level goes as the velocity to this power.
    pub touch: f32,
    /// The decay once it is let go.
    pub release: f32,
    /// How much of it goes to the room.
    pub room: f32,
    /// How far the top keys are to the right, and the bottom keys to the left.
    pub key_pan: f32,
    /// How far it swings from side to side.
    pub tremolo: f32,
    /// Cents of vibrato with the modulation wheel right up.
    pub wheel: f32,
}

impl Patch {
    const fn new(model: Model, level: f32, release: f32, room: f32) -> Self {
        Self { model, level, touch: 1.5, release, room, key_pan: 0.0, tremolo: 0.0, wheel: 25.0 }
    }
}

/// `program` counts from 0.
pub fn patch(program: u8) -> &'static Patch {
    use plucked::*;
    use sustained::*;
    match program {
        0 => &PIANO,
        1..=3 => &BRIGHT_PIANO,
        4 => &TINE_PIANO,
        5 => &GLASS_PIANO,
        6 => &HARPSICHORD,
        7 => &CLAVINET,
        8 | 10 | 108 => &CELESTA,
        9 | 98 | 112 | 124 => &GLOCKENSPIEL,
        11 => &VIBRAPHONE,
        12 => &MARIMBA,
        13 | 113 | 115 => &XYLOPHONE,
        14 => &TUBULAR_BELLS,
        15 | 25 | 104..=107 => &STEEL_GUITAR,
        16..=18 => &DRAWBAR_ORGAN,
        19 => &PIPE_ORGAN,
        20..=23 | 109 => &ACCORDION,
        24 => &NYLON_GUITAR,
        26 | 27 | 31 => &ELECTRIC_GUITAR,
        28 | 120 => &MUTED_GUITAR,
        29 | 30 => &DRIVEN_GUITAR,
        32 => &UPRIGHT_BASS,
        33 | 35 => &FINGER_BASS,
        34 | 36 | 37 => &PICKED_BASS,
        38 | 39 => &SYNTH_BASS,
        40 | 41 | 110 => &VIOLIN,
        42 | 43 => &CELLO,
        44 | 48 => &STRINGS,
        45 => &PIZZICATO,
        46 => &HARP,
        47 | 116..=118 | 127 => &TIMPANI,
        49 => &SLOW_STRINGS,
        50 | 51 | 90 => &POLYSYNTH,
        52..=54 | 85 | 91 => &CHOIR,
        55 | 61..=63 => &BRASS_SECTION,
        56 | 59 => &TRUMPET,
        57 | 58 => &TROMBONE,
        60 => &HORN,
        64..=67 => &SAXOPHONE,
        68 | 69 | 111 => &OBOE,
        70 => &BASSOON,
        71 => &CLARINET,
        72..=74 | 78 | 79 | 123 => &FLUTE,
        75..=77 | 82 | 83 => &PAN_PIPES,
        80 => &SQUARE_LEAD,
        81 | 84 | 86 | 87 => &SAW_LEAD,
        88 | 92 | 93 | 96 | 100 | 103 => &GLASS_PAD,
        89 | 94 | 95 | 97 | 99 | 101 | 102 => &WARM_PAD,
        114 => &STEEL_DRUM,
        _ => &WIND,
    }
}
