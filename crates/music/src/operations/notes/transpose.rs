use schemars::JsonSchema;
use serde::Deserialize;

use crate::draft::{Draft, NoteEdit};
use crate::operation::Operation;
use crate::refusal::{Result, refuse};
use crate::select::{NoteSelection, Selected};

/// Move notes up or down in pitch
#[derive(Deserialize, JsonSchema)]
pub struct Transpose {
    /// Semitones: 12 is an octave up, -12 an octave down
    by: i32,
    #[serde(flatten)]
    selection: NoteSelection,
    /// Move drums too
    #[serde(default)]
    drums: bool,
}

impl Operation for Transpose {
    const NAME: &'static str = "transpose";
    const EXAMPLE: &'static str = "--track Bass --bars 9-16 --by 12";

    fn run(self, draft: &mut Draft) -> Result<()> {
        let selected = if self.drums {
            self.selection.notes(draft)?
        } else {
            self.selection.pitched(draft, "; set drums to move them too")?
        };
        let mut edits = Vec::new();
        for Selected { track, notes } in selected {
            let label = draft.score().track_label(track.id);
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
