use schemars::JsonSchema;
use serde::Deserialize;

use crate::draft::Draft;
use crate::operation::Operation;
use crate::refusal::{Result, refuse};
use crate::rework::passage::{Landing, Passage, Source, Whither};
use crate::select::NoteSelection;

/// Copy notes to other bars, or to another track
///
/// The source is never changed. The copy joins the notes that are there, unless replace is set. With controllers, another
/// track gets the sustain pedal as longer notes.
#[derive(Deserialize, JsonSchema)]
pub struct Copy {
    #[serde(flatten)]
    whither: Whither,
    #[serde(flatten)]
    selection: NoteSelection,
    #[serde(flatten)]
    landing: Landing,
}

impl Operation for Copy {
    const NAME: &'static str = "copy";
    const EXAMPLE: &'static str = "--track Keys --bars 1-4 --voice top --to-track Flute";

    fn run(self, draft: &mut Draft) -> Result<()> {
        let passage = Passage::select(draft, &self.selection)?;
        let (spot, track) = self.whither.resolve(draft, &passage)?;
        let stays = track.as_ref().is_none_or(|to| passage.parts.iter().any(|part| part.track.id == to.id));
        let overlaps = (spot.start - passage.span.start).abs() < passage.span.length();
        if stays && overlaps && (self.landing.replace || self.landing.controllers) {
            refuse!(
                "the copy would overwrite its own source; put it clear of it, or leave out replace and controllers"
            );
        }
        passage.put(draft, &[spot], track.as_ref(), Source::Kept, self.landing)
    }
}
