use barwright_song::Span;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::draft::{Draft, NoteEdit};
use crate::operation::Operation;
use crate::refusal::{Result, refuse};
use crate::select::{self, Selection};

/// Move notes up or down in pitch
#[derive(Deserialize, JsonSchema)]
pub struct Transpose {
    /// Semitones: 12 is an octave up, -12 an octave down
    by: i32,
    #[serde(flatten)]
    selection: Selection,
    /// Move drums too
    #[serde(default)]
    drums: bool,
}

impl Operation for Transpose {
    const NAME: &'static str = "transpose";
    const EXAMPLE: &'static str = "--track Bass --bars 9-16 --by 12";

    fn run(self, draft: &mut Draft) -> Result<()> {
        let span = self.selection.span(draft)?.unwrap_or(Span::ALL);
        let mut edits = Vec::new();
        for track in self.selection.tracks(draft)? {
            let label = draft.score().track_label(track.id);
            let mut notes = select::notes(draft.score(), track.id, span);
            notes.retain(|old| !track.articulations.as_ref().is_some_and(|map| map.is_keyswitch(old.note.key)));
            let count = notes.len();
            notes.retain(|old| self.drums || !track.plays_drums_on(old.note.channel));
            if notes.len() < count {
                draft.say(format!("{label}: drums were left as they are; set drums to move them too"));
            }
            for old in notes {
                let Some(key) = old.note.key.transposed(self.by) else {
                    let (name, bar) = (
                        draft.spelling(old.note.start).name(old.note.key),
                        draft.score().meter_map().bar_at(old.note.start),
                    );
                    refuse!(
                        "{name} in bar {bar} of {label} would leave MIDI's range; transpose by less than {}",
                        self.by.abs()
                    );
                };
                edits.push(NoteEdit::change(track.id, old, |note| note.key = key));
            }
        }
        draft.edit_notes(edits);
        Ok(())
    }
}
