//! The names of keys.

use barwright_song::{Key, NoteName, Score, Ticks};

use crate::refusal::{Result, refusal};
use crate::words;

/// How keys are named in one place.
#[derive(Clone, Copy, Debug)]
pub struct Spelling {
    /// The octave number of middle C: 4 in scientific pitch, and 3 in most DAWs.
    middle_c: i32,
    /// The flattest of the twelve names in use.
    flattest: i8,
}

impl Spelling {
    /// Follows the key signature at `at`. With none, the black keys are C#, Eb, F#, Ab and Bb.
    pub fn at(score: &Score, at: Ticks, middle_c: i8) -> Self {
        let sharps = score.keys.before(at + Ticks(1)).or(score.keys.first()).map_or(0, |key| key.sharps());
        // Held where no white key takes an accidental, so that an octave number always follows its letter.
        Self { middle_c: middle_c.into(), flattest: sharps.saturating_sub(4).clamp(-6, -1) }
    }

    pub fn class_name(self, key: Key) -> NoteName {
        let fifths = i32::from(key.number()) * 7;
        NoteName(self.flattest + (fifths - i32::from(self.flattest)).rem_euclid(12) as i8)
    }

    pub fn name(self, key: Key) -> String {
        format!("{}{}", self.class_name(key), i32::from(key.number()) / 12 - 5 + self.middle_c)
    }

    /// Reads a name or a MIDI number. A name with no octave is the nearest one `above`.
    pub fn parse(self, text: &str, above: Option<Key>) -> Result<Key> {
        let text = words::plain(text.trim());
        let out_of_range = || {
            let (low, high) = (self.name(Key::from_bits(0)), self.name(Key::from_bits(127)));
            refusal!("{text} is beyond MIDI's range, which is {low} to {high}")
        };
        if let Ok(number) = text.parse::<i64>() {
            return Key::new(number).ok_or_else(out_of_range);
        }
        let not_a_note = || refusal!("\"{text}\" is not a note; write a letter and an octave, such as C4, F#3 or Bb2");
        let (semitone, octave) = split_class(&text).ok_or_else(not_a_note)?;
        let number = match (octave, above) {
            ("", Some(below)) => {
                i32::from(below.number()) + 1 + (semitone - i32::from(below.number()) - 1).rem_euclid(12)
            }
            ("", None) => return Err(refusal!("{text} needs an octave, such as {text}{}", self.middle_c)),
            _ => semitone + 12 * (i32::from(octave.parse::<i8>().map_err(|_| not_a_note())?) + 5 - self.middle_c),
        };
        Key::new(number).ok_or_else(out_of_range)
    }
}

/// The semitones above C that a letter and its accidentals name, and the text after them.
fn split_class(text: &str) -> Option<(i32, &str)> {
    let letter = "C D EF G A B".find(text.chars().next().filter(char::is_ascii_alphabetic)?.to_ascii_uppercase())?;
    let rest = text[1..].trim_start_matches(['#', 'b', 'B', '♮']);
    let signs = text[1..text.len() - rest.len()].chars().take(12);
    let shift: i32 = signs.map(|sign| i32::from(sign == '#') - i32::from(sign.eq_ignore_ascii_case(&'b'))).sum();
    Some((letter as i32 + shift, rest))
}
