use schemars::JsonSchema;
use serde::Deserialize;

use crate::draft::Draft;
use crate::operation::Operation;
use crate::refusal::Result;
use crate::rework::passage::{Landing, Passage, Source, Whither};
use crate::select::NoteSelection;

/// Move notes in time, or to another track
///
/// They join the notes that are there, unless replace is set. On another track they take its channel.
#[derive(Deserialize, JsonSchema)]
pub struct Move {
    #[serde(flatten)]
    whither: Whither,
    #[serde(flatten)]
    selection: NoteSelection,
    #[serde(flatten)]
    landing: Landing,
}

impl Operation for Move {
    const NAME: &'static str = "move";
    const EXAMPLE: &'static str = "--track Keys --bars 9-12 --by 1/8";

    fn run(self, draft: &mut Draft) -> Result<()> {
        let passage = Passage::select(draft, &self.selection)?;
        let (spot, track) = self.whither.resolve(draft, &passage)?;
        passage.put(draft, &[spot], track.as_ref(), Source::Taken, self.landing)
    }
}
