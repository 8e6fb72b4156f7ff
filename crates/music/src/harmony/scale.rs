//! A tonic and a mode, and moving by its steps.

use std::fmt;
use std::ops::RangeInclusive;

use barwright_song::{Id, Key, KeyChange, Mode, NoteName, Ticks};

use super::Classes;
use crate::refusal::{Result, refusal};
use crate::words;

const MODES: [(Mode, &str, [u8; 7]); 9] = [
    (Mode::Major, "major", [0, 2, 4, 5, 7, 9, 11]),
    (Mode::Minor, "minor", [0, 2, 3, 5, 7, 8, 10]),
    (Mode::Dorian, "dorian", [0, 2, 3, 5, 7, 9, 10]),
    (Mode::Phrygian, "phrygian", [0, 1, 3, 5, 7, 8, 10]),
    (Mode::Lydian, "lydian", [0, 2, 4, 6, 7, 9, 11]),
    (Mode::Mixolydian, "mixolydian", [0, 2, 4, 5, 7, 9, 10]),
    (Mode::Locrian, "locrian", [0, 1, 3, 5, 6, 8, 10]),
    (Mode::HarmonicMinor, "harmonic minor", [0, 2, 3, 5, 7, 8, 11]),
    (Mode::MelodicMinor, "melodic minor", [0, 2, 3, 5, 7, 9, 11]),
];

/// A key, in the musician's sense: `Key` is a key of the keyboard.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Scale {
    pub tonic: NoteName,
    pub mode: Mode,
}

impl Scale {
    pub const C_MAJOR: Self = Self { tonic: NoteName(0), mode: Mode::Major };

    /// With the spelling that needs the fewest accidentals.
    pub fn on(pitch_class: i32, mode: Mode) -> Self {
        let offset = i32::from(Self { tonic: NoteName(0), mode }.sharps());
        // Of the keys with six, F# major and Eb minor are the usual ones.
        let flattest = if mode == Mode::Major { -5 } else { -6 } - offset;
        Self { tonic: within(pitch_class.rem_euclid(12) * 7, flattest..=flattest + 11), mode }
    }

    /// Reads such as `Eb`, `F#m`, `c minor`, `B flat major` or `D dorian`.
    pub fn parse(text: &str) -> Result<Self> {
        let plain = words::plain(text.trim());
        let folded = words::folded(&plain).replace(['-', '_'], " ").replace(" flat", "b").replace(" sharp", "#");
        let read = || {
            let (tonic, rest) = split_name(&folded)?;
            let mode = match rest.replace(' ', "").as_str() {
                "m" if plain.ends_with('M') => Mode::Major,
                "" if plain.ends_with('-') => Mode::Minor,
                "" | "maj" | "ionian" => Mode::Major,
                "m" | "min" | "aeolian" | "naturalminor" => Mode::Minor,
                name => MODES.iter().find(|known| name.len() > 2 && known.1.replace(' ', "").starts_with(name))?.0,
            };
            Some(Self { tonic, mode })
        };
        read().ok_or_else(|| {
            let modes = MODES.map(|known| known.1).join(", ");
            refusal!("\"{}\" is not a key; write such as Eb major, with one of {modes}", text.escape_debug())
        })
    }

    pub fn of(change: &KeyChange) -> Self {
        Self { tonic: change.tonic, mode: change.mode }
    }

    /// As an entry for the key lane.
    pub fn placed(self, id: Id, at: Ticks) -> KeyChange {
        KeyChange { id, at, tonic: self.tonic, mode: self.mode }
    }

    pub fn sharps(self) -> i8 {
        self.placed(Id(0), Ticks::ZERO).sharps()
    }

    pub fn classes(self) -> Classes {
        Classes::of(self.entry().2).transposed(self.tonic.pitch_class())
    }

    pub fn contains(self, key: Key) -> bool {
        self.classes().contains(key)
    }

    pub fn transposed(self, semitones: i32) -> Self {
        match semitones.rem_euclid(12) {
            0 => self,
            by => Self::on(i32::from(self.tonic.pitch_class()) + by, self.mode),
        }
    }

    /// `key` moved up or down the scale, unless that leaves MIDI's range.
    ///
    /// A note outside the scale counts as the degree that it is a sharp or a flat of, so G# in A minor is the seventh.
    /// It lands in the scale, except that whole octaves keep it as it is.
    pub fn step(self, key: Key, steps: i32) -> Option<Key> {
        if steps % 7 == 0 {
            return key.transposed((steps / 7).checked_mul(12)?);
        }
        let degree = self.degree(key).checked_add(steps)?;
        let within_octave = self.entry().2[degree.rem_euclid(7) as usize] + self.tonic.pitch_class();
        Key::new(i64::from(degree.div_euclid(7)) * 12 + i64::from(within_octave))
    }

    /// Steps above the tonic in MIDI's lowest octave.
    pub fn degree(self, key: Key) -> i32 {
        let (above, intervals) = (i32::from(key.number()) - i32::from(self.tonic.pitch_class()), self.entry().2);
        let below = intervals.iter().filter(|&&interval| i32::from(interval) <= above.rem_euclid(12)).count() as i32;
        let is_flat = !self.contains(key) && self.name(key.number()).0 < self.sharps().saturating_add(2);
        above.div_euclid(12) * 7 + below - 1 + i32::from(is_flat)
    }

    /// How a pitch class is spelt in this key. In C major and A minor, the black keys are C#, Eb, F#, G# and Bb.
    pub fn name(self, pitch_class: u8) -> NoteName {
        let flattest = i32::from(self.sharps()) - 3;
        within(i32::from(pitch_class) * 7, flattest..=flattest + 11)
    }

    fn entry(self) -> (Mode, &'static str, [u8; 7]) {
        MODES.into_iter().find(|known| known.0 == self.mode).unwrap_or(MODES[0])
    }
}

impl fmt::Display for Scale {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{} {}", self.tonic, self.entry().1)
    }
}

/// The name at `fifths`, or its nearest enharmonic in `range`, which holds at least twelve.
pub(super) fn within(fifths: i32, range: RangeInclusive<i32>) -> NoteName {
    let (low, high) = range.into_inner();
    NoteName(match fifths {
        _ if fifths < low => low + (fifths - low).rem_euclid(12),
        _ if fifths > high => high - (high - fifths).rem_euclid(12),
        _ => fifths,
    } as i8)
}

/// A letter with its accidentals, and the text after them.
pub(super) fn split_name(text: &str) -> Option<(NoteName, &str)> {
    let letter = "FCGDAEB".find(text.chars().next()?.to_ascii_uppercase())? as i8 - 1;
    let signs = [("##", 2), ("bb", -2), ("#", 1), ("b", -1), ("♮", 0), ("", 0)];
    signs.into_iter().find_map(|(sign, sharps)| Some((NoteName(letter + 7 * sharps), text[1..].strip_prefix(sign)?)))
}
