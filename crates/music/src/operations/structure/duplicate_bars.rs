use schemars::JsonSchema;
use serde::Deserialize;

use super::{barline, count, whole_bars};
use crate::bars::Plan;
use crate::draft::Draft;
use crate::operation::Operation;
use crate::refusal::Result;

/// Play bars again, on every track, making room
///
/// The copy has their curves, tempo, meter, keys and chords, and their markers with a number. A loop gets more passes.
#[derive(Deserialize, JsonSchema)]
pub struct DuplicateBars {
    /// Such as 9-16
    bars: Option<String>,
    /// The bar to put the copy before. Straight after them if left out
    at: Option<String>,
    /// How many copies. 1 if left out
    times: Option<i64>,
}

impl Operation for DuplicateBars {
    const NAME: &'static str = "duplicate-bars";
    const EXAMPLE: &'static str = "--bars 9-12";

    fn run(self, draft: &mut Draft) -> Result<()> {
        let span = whole_bars(draft, self.bars)?;
        let at = self.at.map_or(Ok(span.end), |at| barline(draft.score(), &at))?;
        let plan = (0..count("times", self.times)?).fold(Plan::up_to(at), |plan, _| plan.then_copy(span));
        plan.then_all_from(at).checked(draft.score())?.apply(draft);
        Ok(())
    }
}
