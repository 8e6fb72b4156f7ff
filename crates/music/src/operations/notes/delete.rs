use schemars::JsonSchema;
use serde::Deserialize;

use crate::draft::{Draft, NoteEdit};
use crate::operation::Operation;
use crate::refusal::{Result, refuse};
use crate::select::{NoteSelection, Selected};

/// Delete the selected notes
///
/// Controllers, keyswitches and the bars themselves stay.
#[derive(Deserialize, JsonSchema)]
pub struct Delete {
    #[serde(flatten)]
    selection: NoteSelection,
}

impl Operation for Delete {
    const NAME: &'static str = "delete";
    const EXAMPLE: &'static str = "--track Drums --bars 1-4 --pitch hat";

    fn run(self, draft: &mut Draft) -> Result<()> {
        let place = &self.selection.place;
        let names_a_place = place.track.is_some() || !draft.scope().tracks.is_empty() || place.span(draft)?.is_some();
        if !names_a_place && !self.selection.is_narrowed() {
            refuse!("say which track or bars to delete from; for the whole song, give \"all\" as the track");
        }
        let removals = |Selected { track, notes }| notes.into_iter().map(move |old| NoteEdit::remove(track.id, old));
        draft.edit_notes(self.selection.notes(draft)?.into_iter().flat_map(removals));
        Ok(())
    }
}
