use schemars::JsonSchema;
use serde::Deserialize;

use crate::draft::Draft;
use crate::operation::Operation;
use crate::refusal::{Result, refuse};
use crate::rework::destination;
use crate::rework::passage::{Landing, Passage, Source, Spot};
use crate::select::NoteSelection;

/// Gather several tracks' notes onto one
///
/// Unisons become one note. Controllers and keyswitches stay where they are.
#[derive(Deserialize, JsonSchema)]
pub struct MergeVoices {
    /// The track to gather them on, made if it is new
    to_track: String,
    #[serde(flatten)]
    selection: NoteSelection,
    /// Leave the notes on their own tracks as well
    #[serde(default)]
    keep: bool,
    /// Merge drums too
    #[serde(default)]
    drums: bool,
}

impl Operation for MergeVoices {
    const NAME: &'static str = "merge-voices";
    const EXAMPLE: &'static str = "--track Bass,Strings --to-track Reduction --keep";

    fn run(self, draft: &mut Draft) -> Result<()> {
        let mut passage = Passage::select(draft, &self.selection)?;
        if !self.drums && !passage.is_drums() {
            passage.parts = self.selection.pitched(draft, "; set drums to merge them too")?;
        }
        let track = destination(draft, &self.to_track, passage.is_drums())?;
        passage.parts.retain(|part| part.track.id != track.id);
        if passage.parts.is_empty() {
            refuse!("those notes are all on that track already; name the tracks to merge, with commas");
        }
        let source = if self.keep { Source::Kept } else { Source::Taken };
        passage.put(
            draft,
            &[Spot::at(passage.span.start)],
            Some(&track),
            source,
            Landing { is_merge: true, ..Landing::default() },
        )
    }
}
