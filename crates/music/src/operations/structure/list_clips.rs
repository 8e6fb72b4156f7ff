use barwright_song::Id;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::clips::ClipSelection;
use crate::draft::Draft;
use crate::operation::Operation;
use crate::refusal::Result;
use crate::{report, words};

const MOST_A_TRACK: usize = 40;

/// List the clips, with their loops and aliases
#[derive(Deserialize, JsonSchema)]
pub struct Clips {
    #[serde(flatten)]
    selection: ClipSelection,
}

impl Operation for Clips {
    const NAME: &'static str = "clips";
    const EXAMPLE: &'static str = "--track Bass";
    const IS_QUERY: bool = true;

    fn run(self, draft: &mut Draft) -> Result<()> {
        let (found, score) = (self.selection.found(draft)?, draft.score().clone());
        let line = |track: Id| {
            let own = found.iter().filter(|(owner, _)| *owner == track);
            let mut items: Vec<String> = own.map(|(_, clip)| report::clip_text(&score, clip)).collect();
            let loose = score.timeline(track).notes.len();
            items.extend((loose > 0).then(|| format!("{} in no clip", words::count(loose, "note"))));
            (!items.is_empty()).then(|| format!("{}: {}", score.track_label(track), words::list(items, MOST_A_TRACK)))
        };
        let lines: Vec<String> = self.selection.place.tracks(draft)?.iter().filter_map(|t| line(t.id)).collect();
        draft.say(if lines.is_empty() { "No clips".to_owned() } else { lines.join("\n") });
        Ok(())
    }
}
