use barwright_song::{Meter, MeterMap};
use schemars::JsonSchema;
use serde::Deserialize;

use super::{barline, count};
use crate::bars::Plan;
use crate::draft::Draft;
use crate::meters;
use crate::operation::Operation;
use crate::refusal::Result;

/// Insert empty bars, moving everything after them
///
/// Every track moves, and so do the tempo, meter, markers, keys, chords and takes. Controllers hold their values
/// through the new bars, and the sustain pedal is lifted.
#[derive(Deserialize, JsonSchema)]
pub struct InsertBars {
    /// The bar to put them before, such as 9
    at: String,
    /// How many. 1 if left out
    count: Option<i64>,
    /// Their meter, such as 2/4
    meter: Option<String>,
}

impl Operation for InsertBars {
    const NAME: &'static str = "insert-bars";
    const EXAMPLE: &'static str = "--at 9 --count 2";

    fn run(self, draft: &mut Draft) -> Result<()> {
        let (at, map) = (barline(draft.score(), &self.at)?, draft.score().meter_map());
        let meter = self.meter.as_deref().map_or(Ok(prevailing(&map, map.bar_at(at))), meters::parse)?;
        let length = meter.bar_length() * count("count", self.count)?;
        Plan::up_to(at).then_rest(length).in_meter(at, meter).then_all_from(at).apply(draft);
        Ok(())
    }
}

/// The meter of `bar`, unless it is a pickup or an odd bar on its own.
fn prevailing(map: &MeterMap, bar: u32) -> Meter {
    let meter = |bar| map.meter_at(map.bar_start(bar));
    if bar > 1 && meter(bar - 1) == meter(bar) { meter(bar) } else { meter(bar.saturating_add(1)) }
}
