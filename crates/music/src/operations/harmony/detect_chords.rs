use schemars::JsonSchema;
use serde::Deserialize;

use super::chords::Heard;
use crate::draft::Draft;
use crate::harmony;
use crate::operation::Operation;
use crate::refusal::Result;
use crate::select::Selection;

/// Fill the harmony lane from the notes
///
/// It listens as chords does, and replaces the lane in those bars. It also sets the key, if the song has none.
#[derive(Deserialize, JsonSchema)]
pub struct DetectChords {
    #[serde(flatten)]
    selection: Selection,
    /// Replace the key too
    #[serde(default)]
    key: bool,
}

impl Operation for DetectChords {
    const NAME: &'static str = "detect-chords";
    const EXAMPLE: &'static str = "--bars 1-16";

    fn run(self, draft: &mut Draft) -> Result<()> {
        let Heard { span, keys, chords } = Heard::new(draft, &self.selection)?;
        let (score, ids) = draft.score_and_ids();
        if self.key || score.keys.is_empty() {
            harmony::set_keys(score, span, &keys.changes, ids);
        }
        harmony::set_chords(score, span, &chords, ids);
        Ok(())
    }
}
