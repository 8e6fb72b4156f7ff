use barwright_song::Span;
use schemars::JsonSchema;
use serde::Deserialize;

use super::{barline, whole_bars};
use crate::bars::Plan;
use crate::draft::Draft;
use crate::operation::Operation;
use crate::refusal::{Result, refuse};

/// Move a section elsewhere in the song, on every track
///
/// The bars in between close up, and nothing is overwritten. Curves, tempo, meter, markers, keys and chords go too.
#[derive(Deserialize, JsonSchema)]
pub struct MoveBars {
    /// Such as 9-12
    bars: Option<String>,
    /// The bar to put them before, as bars are numbered now, or end
    at: String,
}

impl Operation for MoveBars {
    const NAME: &'static str = "move-bars";
    const EXAMPLE: &'static str = "--bars 9-12 --at 5";

    fn run(self, draft: &mut Draft) -> Result<()> {
        let (span, at) = (whole_bars(draft, self.bars)?, barline(draft.score(), &self.at)?);
        let (earlier, later) = match at {
            _ if at < span.start => (Span::new(at, span.start), span),
            _ if at > span.end => (span, Span::new(span.end, at)),
            _ => refuse!("{} are there already; choose a bar outside them", draft.score().meter_map().bars(span)),
        };
        Plan::up_to(earlier.start).then(later).then(earlier).then_all_from(later.end).apply(draft);
        Ok(())
    }
}
