use schemars::JsonSchema;
use serde::Deserialize;

use super::part::Part;
use crate::draft::Draft;
use crate::harmony::revoice;
use crate::operation::Operation;
use crate::refusal::Result;
use crate::select::{NoteSelection, felt_start};
use crate::words;

/// Open up chords that are crowded low down
///
/// Below the C under middle C, no two notes of a part stay closer than a fifth. Inner notes go up by octaves, or are
/// dropped if they are doubled and there is no room. The top line, the bass and the pitch classes stay.
#[derive(Deserialize, JsonSchema)]
pub struct ClearMud {
    #[serde(flatten)]
    selection: NoteSelection,
}

impl Operation for ClearMud {
    const NAME: &'static str = "clear-mud";
    const EXAMPLE: &'static str = "--track Keys";

    fn run(self, draft: &mut Draft) -> Result<()> {
        let (meter, mut edits) = (draft.score().meter_map(), Vec::new());
        for selected in self.selection.pitched(draft, "")? {
            let part = Part::around(draft, &selected);
            let (keys, left) = revoice::clear_mud(&part.notes, &part.is_free);
            let mut bars: Vec<String> = left.into_iter().map(|at| meter.bar_at(felt_start(at)).to_string()).collect();
            bars.dedup();
            if !bars.is_empty() {
                draft.say(format!(
                    "{} is still muddy in bar {}, where there is no room under the top line; transpose that up",
                    draft.score().track_label(part.track),
                    words::list(bars, 8)
                ));
            }
            edits.extend(part.retuned(draft.score(), keys));
        }
        draft.edit_notes(edits);
        Ok(())
    }
}
