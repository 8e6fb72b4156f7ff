//! The sounds that are bowed, blown, sung or electronic.

use super::super::dsp::{Formant, formant};
use super::super::held::Held;
use super::super::waves::Wave;
use super::{Model, Patch};

const fn held(level: f32, release: f32, room: f32, held: Held) -> Patch {
    Patch { touch: 1.3, ..Patch::new(Model::Held(held), level, release, room) }
}

const STEADY: Held = Held {
    wave: Wave::Saw,
    players: 1,
    detune: 0.0,
    spread: 0.0,
    attack: 0.008,
    sustain: (1.0, 1.0),
    cutoff: (4000.0, 0.4),
    q: 0.7,
    bite: 1.4,
    bloom: 0.0,
    sweep: (0.0, 1.0),
    plain: 1.0,
    body: &[],
    noise: 0.0,
    vibrato: 0.0,
    drift: 0.0,
    scoop: 0.0,
};

const DRAWBARS: Held = Held {
    wave: Wave::Drawbars,
    players: 2,
    detune: 5.0,
    spread: 0.5,
    sustain: (0.85, 0.6),
    cutoff: (2600.0, 0.6),
    vibrato: 5.0,
    ..STEADY
};
const PIPES: Held = Held { wave: Wave::Pipes, detune: 3.0, attack: 0.06, vibrato: 0.0, noise: 0.01, ..DRAWBARS };
const BELLOWS: Held =
    Held { wave: Wave::Reed, detune: 11.0, spread: 0.3, attack: 0.04, cutoff: (3600.0, 0.3), vibrato: 0.0, ..DRAWBARS };

pub const DRAWBAR_ORGAN: Patch = Patch { touch: 0.6, tremolo: 0.15, ..held(-1.0, 0.07, 0.15, DRAWBARS) };
pub const PIPE_ORGAN: Patch = Patch { touch: 0.6, ..held(-1.0, 0.5, 0.4, PIPES) };
pub const ACCORDION: Patch = held(-1.0, 0.12, 0.18, BELLOWS);

const CABINET: &[Formant] = &[formant(130.0, 1.4, 0.35), formant(850.0, 1.3, 1.5), formant(2500.0, 2.2, 3.0)];
const DRIVEN: Held = Held {
    players: 2,
    detune: 7.0,
    spread: 0.6,
    sustain: (0.3, 9.0),
    cutoff: (3000.0, 0.1),
    q: 1.0,
    bite: 0.9,
    bloom: 0.5,
    plain: 0.25,
    body: CABINET,
    noise: 0.03,
    drift: 3.0,
    ..STEADY
};
pub const DRIVEN_GUITAR: Patch = Patch { touch: 0.9, wheel: 45.0, ..held(0.0, 0.12, 0.12, DRIVEN) };

const THUMP: Held =
    Held { attack: 0.004, sustain: (0.8, 1.5), cutoff: (800.0, 0.5), q: 1.2, sweep: (2.0, 0.7), ..STEADY };
pub const SYNTH_BASS: Patch = Patch { touch: 1.0, ..held(5.0, 0.08, 0.02, THUMP) };

const VIOLIN_BODY: &[Formant] =
    &[formant(285.0, 5.0, 1.1), formant(490.0, 4.0, 1.5), formant(1080.0, 4.0, 0.7), formant(2650.0, 2.2, 1.7)];
const CELLO_BODY: &[Formant] =
    &[formant(105.0, 4.0, 0.8), formant(200.0, 3.5, 1.5), formant(430.0, 4.0, 1.0), formant(1550.0, 2.2, 1.4)];
const SECTION_BODY: &[Formant] =
    &[formant(230.0, 2.0, 0.5), formant(480.0, 3.0, 0.9), formant(1050.0, 2.5, 0.65), formant(2600.0, 2.0, 0.9)];
const BOWED: Held = Held {
    attack: 0.13,
    cutoff: (3800.0, 0.3),
    bloom: 0.9,
    plain: 0.5,
    body: VIOLIN_BODY,
    noise: 0.02,
    vibrato: 16.0,
    drift: 3.0,
    scoop: 10.0,
    ..STEADY
};
const SECTION: Held = Held {
    players: 6,
    detune: 9.0,
    spread: 0.9,
    attack: 0.26,
    cutoff: (3300.0, 0.35),
    q: 0.6,
    body: SECTION_BODY,
    noise: 0.012,
    vibrato: 11.0,
    drift: 5.0,
    scoop: 0.0,
    ..BOWED
};

pub const VIOLIN: Patch = held(1.5, 0.35, 0.28, BOWED);
pub const CELLO: Patch =
    held(1.5, 0.4, 0.25, Held { cutoff: (3000.0, 0.35), body: CELLO_BODY, vibrato: 13.0, ..BOWED });
pub const STRINGS: Patch = Patch { wheel: 18.0, ..held(-1.5, 0.8, 0.36, SECTION) };
pub const SLOW_STRINGS: Patch = Patch { model: Model::Held(Held { attack: 0.65, ..SECTION }), release: 1.3, ..STRINGS };

const AAH: &[Formant] =
    &[formant(330.0, 2.0, 0.2), formant(700.0, 5.0, 1.6), formant(1120.0, 7.0, 1.3), formant(2850.0, 8.0, 0.9)];
const VOICES: Held = Held { attack: 0.22, plain: 0.03, body: AAH, noise: 0.015, vibrato: 16.0, scoop: 18.0, ..SECTION };
pub const CHOIR: Patch = held(-1.0, 0.7, 0.4, VOICES);

const BRASS: Held = Held {
    attack: 0.05,
    sustain: (0.85, 1.2),
    cutoff: (3300.0, 0.35),
    q: 0.85,
    bite: 2.4,
    bloom: 2.0,
    sweep: (0.4, 0.8),
    plain: 0.08,
    body: &[formant(1300.0, 1.7, 2.2), formant(2300.0, 2.0, 1.5)],
    noise: 0.003,
    vibrato: 5.0,
    drift: 3.0,
    scoop: 35.0,
    ..STEADY
};
const LOW_BELL: &[Formant] = &[formant(600.0, 1.5, 1.8), formant(1300.0, 1.8, 1.1)];
const LOW_BRASS: Held = Held { attack: 0.06, cutoff: (2400.0, 0.5), body: LOW_BELL, ..BRASS };
const HORNS: Held =
    Held { attack: 0.08, cutoff: (1400.0, 0.5), body: &[formant(500.0, 1.6, 1.8)], vibrato: 0.0, scoop: 20.0, ..BRASS };

pub const TRUMPET: Patch = held(2.0, 0.18, 0.26, BRASS);
pub const TROMBONE: Patch = held(2.0, 0.2, 0.26, LOW_BRASS);
pub const HORN: Patch = held(1.5, 0.3, 0.38, HORNS);
pub const BRASS_SECTION: Patch =
    held(0.5, 0.22, 0.28, Held { players: 4, detune: 9.0, spread: 0.7, plain: 0.45, ..BRASS });

const WOODWIND: Held = Held {
    attack: 0.05,
    cutoff: (2800.0, 0.35),
    bloom: 1.0,
    noise: 0.012,
    vibrato: 8.0,
    drift: 2.5,
    scoop: 10.0,
    ..STEADY
};
const SAX_BORE: &[Formant] = &[formant(580.0, 2.2, 1.6), formant(1500.0, 3.0, 1.2), formant(2800.0, 3.5, 1.3)];
const OBOE_BORE: &[Formant] = &[formant(1150.0, 3.0, 2.6), formant(2950.0, 3.5, 1.5)];
const BASSOON_BORE: &[Formant] = &[formant(470.0, 3.0, 2.6), formant(1150.0, 4.0, 0.9)];
const SAX: Held = Held { bite: 2.0, plain: 0.5, body: SAX_BORE, noise: 0.03, vibrato: 13.0, scoop: 35.0, ..WOODWIND };
const AIR: Held =
    Held { wave: Wave::Flute, attack: 0.07, cutoff: (1900.0, 0.5), noise: 0.03, vibrato: 11.0, ..WOODWIND };

pub const SAXOPHONE: Patch = held(2.0, 0.16, 0.22, SAX);
pub const OBOE: Patch = held(1.0, 0.16, 0.28, Held { wave: Wave::Reed, plain: 0.4, body: OBOE_BORE, ..WOODWIND });
pub const BASSOON: Patch =
    held(1.5, 0.16, 0.25, Held { wave: Wave::Reed, cutoff: (1600.0, 0.3), plain: 0.4, body: BASSOON_BORE, ..WOODWIND });
pub const CLARINET: Patch =
    held(1.5, 0.16, 0.28, Held { wave: Wave::Hollow, cutoff: (2100.0, 0.4), vibrato: 0.0, ..WOODWIND });
pub const FLUTE: Patch = held(2.0, 0.2, 0.3, AIR);
pub const PAN_PIPES: Patch =
    held(1.5, 0.25, 0.32, Held { wave: Wave::Hollow, cutoff: (650.0, 0.9), noise: 0.08, ..AIR });

const LEAD: Held = Held { sustain: (0.85, 1.0), q: 0.9, sweep: (0.8, 0.8), ..STEADY };
pub const SQUARE_LEAD: Patch =
    Patch { touch: 1.0, wheel: 50.0, ..held(1.0, 0.12, 0.16, Held { wave: Wave::Square, ..LEAD }) };
pub const SAW_LEAD: Patch =
    Patch { model: Model::Held(Held { players: 3, detune: 9.0, spread: 0.4, ..LEAD }), ..SQUARE_LEAD };

const PAD: Held = Held {
    players: 5,
    detune: 12.0,
    spread: 0.9,
    attack: 0.6,
    cutoff: (1100.0, 0.5),
    bloom: 1.0,
    drift: 4.0,
    ..STEADY
};
const POLY: Held = Held { attack: 0.04, sustain: (0.75, 2.5), cutoff: (2600.0, 0.4), sweep: (0.8, 1.5), ..PAD };

pub const WARM_PAD: Patch = held(-1.5, 1.5, 0.35, PAD);
pub const GLASS_PAD: Patch = held(-1.5, 1.6, 0.4, Held { wave: Wave::Pipes, detune: 8.0, attack: 0.15, ..POLY });
pub const POLYSYNTH: Patch = held(-0.5, 0.6, 0.28, POLY);
/// For General MIDI's sound effects: surf, breath, applause.
pub const WIND: Patch = held(-12.0, 1.0, 0.3, Held { wave: Wave::Flute, attack: 0.7, noise: 1.5, drift: 40.0, ..PAD });
