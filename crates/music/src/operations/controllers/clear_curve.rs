use barwright_song::Span;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::articulations::part;
use crate::draft::Draft;
use crate::lanes::Lane;
use crate::operation::Operation;
use crate::refusal::Result;
use crate::select::Selection;

/// Remove a controller's or a parameter's points
///
/// Through those bars the lane holds its value, except that bend, pressure and pedals go to rest. After them it is as
/// it was.
#[derive(Deserialize, JsonSchema)]
pub struct ClearCurve {
    /// Such as cc1, or all for every lane but articulation switches
    lane: String,
    #[serde(flatten)]
    selection: Selection,
}

impl Operation for ClearCurve {
    const NAME: &'static str = "clear-curve";
    const EXAMPLE: &'static str = "--track Strings --bars 9-16 --lane cc11";

    fn run(self, draft: &mut Draft) -> Result<()> {
        let span = self.selection.span(draft)?.unwrap_or(Span::ALL);
        for track in self.selection.tracks(draft)? {
            let mut lanes = Lane::named_or_all(draft.score(), &track, Some(&self.lane))?;
            if self.lane.trim().eq_ignore_ascii_case("all") {
                lanes.retain(|lane| !part::is_switch_lane(draft.score(), &track, lane.target));
            }
            for lane in lanes {
                draft.clear_curve(track.id, lane.target, span, lane.springs_back().then(|| lane.resting_value()));
            }
        }
        Ok(())
    }
}
