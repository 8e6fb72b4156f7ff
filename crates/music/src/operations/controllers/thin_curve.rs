use barwright_song::{Point, Span, Ticks};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::articulations::part;
use crate::draft::Draft;
use crate::lanes::Lane;
use crate::operation::Operation;
use crate::refusal::{Result, refuse};
use crate::select::Selection;

/// Steps this close together are samples of one movement. After a longer wait, the value really held.
const MOVING: Ticks = Ticks(Ticks::BEAT.0 / 12);

/// Redraw a recorded curve with fewer points
///
/// Runs of steps become ramps, and holds and jumps stay. Pedals and other switches only lose repeated values.
#[derive(Deserialize, JsonSchema)]
pub struct ThinCurve {
    /// Such as cc1; with none, every lane
    lane: Option<String>,
    #[serde(flatten)]
    selection: Selection,
    /// How far it may stray, in steps of 127 (a fader's are 0.25 dB); 2 unless given
    tolerance: Option<f64>,
}

impl Operation for ThinCurve {
    const NAME: &'static str = "thin-curve";
    const EXAMPLE: &'static str = "--track Strings --lane cc11";

    fn run(self, draft: &mut Draft) -> Result<()> {
        let tolerance = self.tolerance.unwrap_or(2.0);
        if !(0.0..=64.0).contains(&tolerance) {
            refuse!("the tolerance is 0 to 64 steps, not {tolerance}");
        }
        let span = self.selection.span(draft)?.unwrap_or(Span::ALL);
        for track in self.selection.tracks(draft)? {
            for lane in Lane::named_or_all(draft.score(), &track, self.lane.as_deref())? {
                let mut points = draft.score().curve(track.id, lane.target).0;
                points.retain(|point| span.contains(point.at));
                let mut kept = points.clone();
                if lane.is_amount() && !part::is_switch_lane(draft.score(), &track, lane.target) {
                    kept = thinned(&points, |value| tolerance * lane.step(value));
                } else if lane.springs_back() {
                    kept.dedup_by(|next, last| next.value == last.value);
                }
                if kept.len() < points.len() {
                    draft.replace_points(track.id, lane.target, span, &kept);
                    let label = draft.score().track_label(track.id);
                    draft.say(format!("{label}: {} has {} points, from {}", lane.name, kept.len(), points.len()));
                }
            }
        }
        Ok(())
    }
}

/// From each point that is kept, goes as far as one hold or one ramp can. The first and the last stay as they are.
fn thinned(points: &[Point], slack: impl Fn(f64) -> f64) -> Vec<Point> {
    let (mut kept, mut rest) = (Vec::new(), points);
    while let [first, _, ..] = rest {
        let (held, ramped) = (hold_reach(rest, &slack), ramp_reach(rest, &slack));
        let reach = held.max(ramped).max(1);
        kept.push(Point { ramp: if reach == 1 { first.ramp } else { ramped > held }, ..*first });
        rest = &rest[reach..];
    }
    kept.extend(rest);
    kept
}

/// The furthest point up to which holding the first one's value will do.
fn hold_reach(points: &[Point], slack: &impl Fn(f64) -> f64) -> usize {
    let is_near = |point: &Point| (point.value - points[0].value).abs() <= slack(point.value);
    points.windows(2).take_while(|pair| is_near(&pair[0]) && (!pair[0].ramp || is_near(&pair[1]))).count()
}

/// The furthest point to which a line from the first passes close to all between.
fn ramp_reach(points: &[Point], slack: &impl Fn(f64) -> f64) -> usize {
    let (first, mut reach) = (points[0], 0);
    // The slopes that are still allowed.
    let (mut least, mut most) = (f64::MIN, f64::MAX);
    for (pair, index) in points.windows(2).zip(1..) {
        let (last, point, beats) = (pair[0], pair[1], (pair[1].at - first.at).beats());
        let held = (!last.ramp && point.at - last.at > MOVING).then_some(last.value);
        if beats <= 0.0 || !(point.value - first.value).is_finite() {
            break;
        }
        for value in held.into_iter().chain([point.value]) {
            least = least.max((value - slack(value) - first.value) / beats);
            most = most.min((value + slack(value) - first.value) / beats);
        }
        if least > most {
            break;
        }
        if (least..=most).contains(&((point.value - first.value) / beats)) {
            reach = index;
        }
    }
    reach
}
