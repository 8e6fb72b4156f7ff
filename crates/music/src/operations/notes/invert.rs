use barwright_song::Key;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::draft::{Draft, NoteEdit};
use crate::operation::Operation;
use crate::refusal::{Result, refuse};
use crate::rework::overlaps::{self, Yielding};
use crate::rework::repitch::{self, Tonality, semitones};
use crate::rework::{onsets, within};
use crate::select::{NoteSelection, Selected};

/// Turn a melody upside down, or invert chords
///
/// A melody stays in the key, and in its own register unless around is given.
#[derive(Deserialize, JsonSchema)]
pub struct Invert {
    /// The pitch to mirror in, such as E4
    around: Option<String>,
    #[serde(flatten)]
    selection: NoteSelection,
    /// Mirror exact semitones, whatever the key
    #[serde(default)]
    chromatic: bool,
    /// Such as E minor; the song's if left out
    key: Option<String>,
    /// Invert chords instead: 1 puts each one's lowest note on top, -1 its highest underneath
    chords: Option<i32>,
}

impl Operation for Invert {
    const NAME: &'static str = "invert";
    const EXAMPLE: &'static str = "--track Keys --bars 1-4 --voice top";

    fn run(self, draft: &mut Draft) -> Result<()> {
        if self.chords.is_some() && self.around.is_some() {
            refuse!("give around to mirror a melody, or chords to invert chords, not both");
        }
        within("chords", self.chords.map(f64::from), 0.0, -8.0, 8.0)?;
        let (span, is_diatonic) = (self.selection.place.span(draft)?, !self.chromatic && self.chords.is_none());
        let tonality = is_diatonic.then(|| Tonality::new(draft, self.key.as_deref(), span)).transpose()?;
        let axis =
            self.around.as_deref().map(|text| draft.spelling(Default::default()).parse(text, None)).transpose()?;
        let mut edits = Vec::new();
        for Selected { track, notes } in self.selection.pitched(draft, "")? {
            let keys = || notes.iter().map(|each| each.note.key);
            let Some((low, high)) = axis.zip(axis).or(keys().min().zip(keys().max())) else { continue };
            for chord in onsets::chords(&notes).into_iter().map(onsets::by_pitch) {
                let mut keys: Vec<Option<Key>> = chord.iter().map(|each| Some(each.note.key)).collect();
                match (self.chords, &tonality) {
                    (Some(turns), _) => (0..turns.abs()).for_each(|_| turn(&mut keys, turns > 0)),
                    (None, Some(tonality)) => {
                        let scale = tonality.at(onsets::start(&chord));
                        let steps = |key| scale.degree(low) + scale.degree(high) - 2 * scale.degree(key);
                        keys.iter_mut().for_each(|key| *key = key.and_then(|key| scale.step(key, steps(key))));
                    }
                    (None, None) => {
                        keys.iter_mut().for_each(|key| *key = key.and_then(|key| high.transposed(semitones(key, low))))
                    }
                }
                for (old, key) in chord.into_iter().zip(keys) {
                    let key = repitch::playable(draft, &track, &old.note, key)?;
                    edits.push(NoteEdit::change(track.id, old, |note| note.key = key));
                }
            }
        }
        overlaps::store(draft, edits, Yielding::Held);
        Ok(())
    }
}

/// Takes a chord's lowest note by octaves to the top, or its highest to the bottom.
fn turn(keys: &mut [Option<Key>], upwards: bool) {
    let Some((low, high)) = keys.iter().flatten().min().copied().zip(keys.iter().flatten().max().copied()) else {
        return;
    };
    let leap = (semitones(low, high) / 12 + 1) * 12;
    let (moved, by) = if upwards { (low, leap) } else { (high, -leap) };
    if let Some(key) = keys.iter_mut().find(|key| **key == Some(moved) && low != high) {
        *key = moved.transposed(by);
    }
}
