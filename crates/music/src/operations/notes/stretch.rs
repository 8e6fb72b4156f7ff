use schemars::JsonSchema;
use serde::Deserialize;

use crate::draft::Draft;
use crate::operation::Operation;
use crate::refusal::{Result, refuse};
use crate::rework::passage::{Landing, Passage, Source, Spot};
use crate::rework::within;
use crate::select::{self, NoteSelection};

/// Play notes slower or faster, from where their bars start
///
/// The tempo stays. Controllers stretch too, unless only some of the notes are selected.
#[derive(Deserialize, JsonSchema)]
pub struct Stretch {
    /// 2 is twice as long, 0.5 half
    factor: Option<f64>,
    /// Or the bars to fill, such as 9-16
    fill: Option<String>,
    #[serde(flatten)]
    selection: NoteSelection,
    /// Remove the notes that it grows over
    #[serde(default)]
    replace: bool,
}

impl Operation for Stretch {
    const NAME: &'static str = "stretch";
    const EXAMPLE: &'static str = "--track Keys --bars 1-2 --factor 2 --replace";

    fn run(self, draft: &mut Draft) -> Result<()> {
        let passage = Passage::select(draft, &self.selection)?;
        let (start, factor) = match (self.factor, &self.fill) {
            (Some(factor), None) => (passage.span.start, factor),
            (None, Some(bars)) => {
                let span = draft.score().meter_map().span(select::bar_range(draft.score(), bars)?);
                (span.start, span.length().beats() / passage.span.length().beats())
            }
            _ => refuse!("give either factor, such as 2, or the bars to fill"),
        };
        let spot = Spot { factor: within("factor", Some(factor), 1.0, 0.0625, 16.0)?, ..Spot::at(start) };
        let landing = Landing { replace: self.replace, controllers: !self.selection.is_narrowed(), is_merge: false };
        passage.put(draft, &[spot], None, Source::Taken, landing)
    }
}
