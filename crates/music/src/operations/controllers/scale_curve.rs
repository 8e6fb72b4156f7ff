use barwright_song::{Control, Point, Span, Target};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::draft::Draft;
use crate::lanes::{Lane, Ride};
use crate::operation::Operation;
use crate::refusal::{Result, refuse};
use crate::select::Selection;
use crate::words;

/// Make a curve smaller, larger, higher or lower
///
/// Its shape and timing stay. It shrinks or grows about its average, so the level stays too; bend does so about 0.
#[derive(Deserialize, JsonSchema)]
pub struct ScaleCurve {
    /// Such as cc1 or volume
    lane: String,
    #[serde(flatten)]
    selection: Selection,
    /// Its new size: 80 is 20% smaller, and -100 is upside down
    percent: Option<f64>,
    /// Add this to every value
    offset: Option<f64>,
    /// The value that stays where it is
    around: Option<f64>,
}

impl Operation for ScaleCurve {
    const NAME: &'static str = "scale-curve";
    const EXAMPLE: &'static str = "--track Strings --lane cc11 --percent 80";

    fn run(self, draft: &mut Draft) -> Result<()> {
        if self.percent.is_none() && self.offset.is_none() {
            refuse!("give percent, such as 80 for a fifth smaller, or an offset");
        }
        if let Some(percent) = self.percent.filter(|&percent| percent != 0.0 && percent.abs() < 2.0) {
            refuse!(
                "percent counts in hundredths; for {percent} times the size, give {}",
                words::decimal(percent * 100.0, 1)
            );
        }
        let span = self.selection.span(draft)?.unwrap_or(Span::ALL);
        let mut is_done = false;
        for track in self.selection.tracks(draft)? {
            let lane = Lane::find(draft.score(), &track, &self.lane)?;
            let Some(ride) = Ride::of(draft.score(), track.id, &lane, span) else { continue };
            if !lane.can_ramp() {
                refuse!("{} switches rather than moves, so it has no size; draw it again with curve", lane.name);
            }
            let is_bend = matches!(lane.target, Target::Midi(_, Control::Bend));
            let pivot = self.around.unwrap_or(if is_bend { 0.0 } else { ride.mean });
            let factor = self.percent.unwrap_or(100.0) / 100.0;
            let wanted =
                |point: &Point| pivot + (lane.shown(point.value) - pivot) * factor + self.offset.unwrap_or(0.0);
            // A fade to silence must still end in it.
            let moved = |point: &Point| match lane.is_silent(point.value) {
                true => *point,
                false => Point { value: lane.nearest(wanted(point)), ..*point },
            };
            let (low, high) = lane.range();
            let clipped =
                ride.points.iter().filter(|p| !lane.is_silent(p.value) && !(low..=high).contains(&wanted(p))).count();
            if clipped > 0 {
                let label = draft.score().track_label(track.id);
                draft.say(format!("{label}: {} reached the limit of {}", words::count(clipped, "point"), lane.name));
            }
            draft.set_curve(
                track.id,
                lane.target,
                span,
                &ride.points.iter().map(moved).collect::<Vec<_>>(),
                lane.resting_value(),
            );
            is_done = true;
        }
        if !is_done {
            refuse!("there is no {} curve there; stats lists the lanes, and curve draws one", self.lane.escape_debug());
        }
        Ok(())
    }
}
