//! The lanes above the tracks: markers, key and chords.

use serde::{Deserialize, Serialize};

use crate::{Entry, Id, Span, Ticks, is_default};

/// Its section runs to the next marker.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Marker {
    pub id: Id,
    pub at: Ticks,
    pub name: String,
    #[serde(default, skip_serializing_if = "is_default")]
    pub color: Option<[u8; 3]>,
}

/// A pitch class with its spelling, counted along the line of fifths: F is -1, C is 0, G is 1 and B flat is -2.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(transparent)]
pub struct NoteName(pub i8);

impl NoteName {
    /// 0 for C, up to 11 for B.
    pub fn pitch_class(self) -> u8 {
        (i32::from(self.0) * 7).rem_euclid(12) as u8
    }
}

impl std::fmt::Display for NoteName {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let from_f = i32::from(self.0) + 1;
        let (letter, sharps) = (b"FCGDAEB"[from_f.rem_euclid(7) as usize], from_f.div_euclid(7));
        let sign = if sharps < 0 { "b" } else { "#" };
        write!(out, "{}{}", char::from(letter), sign.repeat(sharps.unsigned_abs() as usize))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Mode {
    Major,
    Minor,
    Dorian,
    Phrygian,
    Lydian,
    Mixolydian,
    Locrian,
    HarmonicMinor,
    MelodicMinor,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct KeyChange {
    pub id: Id,
    pub at: Ticks,
    pub tonic: NoteName,
    pub mode: Mode,
}

impl KeyChange {
    /// The key signature: sharps, or flats if negative.
    pub fn sharps(&self) -> i8 {
        self.tonic.0.saturating_add(match self.mode {
            Mode::Lydian => 1,
            Mode::Major => 0,
            Mode::Mixolydian => -1,
            Mode::Dorian => -2,
            Mode::Minor | Mode::HarmonicMinor | Mode::MelodicMinor => -3,
            Mode::Phrygian => -4,
            Mode::Locrian => -5,
        })
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Chord {
    pub id: Id,
    pub span: Span,
    pub root: NoteName,
    /// What follows the root in its symbol, such as `m7b5`. It is empty for a major triad.
    pub quality: String,
    #[serde(default, skip_serializing_if = "is_default")]
    pub bass: Option<NoteName>,
}

impl Entry for Marker {
    fn id(&self) -> Id {
        self.id
    }

    fn span(&self) -> Span {
        Span::instant(self.at)
    }
}

impl Entry for KeyChange {
    fn id(&self) -> Id {
        self.id
    }

    fn span(&self) -> Span {
        Span::instant(self.at)
    }
}

impl Entry for Chord {
    fn id(&self) -> Id {
        self.id
    }

    fn span(&self) -> Span {
        self.span
    }
}
