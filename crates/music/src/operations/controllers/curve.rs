use barwright_song::{Id, Point, Span, Ticks};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::draft::Draft;
use crate::lanes::Lane;
use crate::notation;
use crate::operation::Operation;
use crate::refusal::{Result, refuse};
use crate::select::Selection;

/// A curve reaches its last value this long before its range ends, so that the value is sent before the lane goes back.
pub(super) const ARRIVAL: Ticks = Ticks(Ticks::BEAT.0 / 16);
/// How many straight lines make a bent shape.
const SEGMENTS: i64 = 16;

/// Draw a controller, mixer or plugin curve
///
/// After its bars the lane goes back to what it was, unless told to hold. Controllers run from 0 to 127, bend from
/// -8192 to 8191, volume and sends in dB, pan from -100 to 100, mute 0 or 1, and a plugin's parameter in its own unit.
/// A send or a parameter is found by some words of its name, such as "reverb send" or "filter cutoff".
#[derive(Deserialize, JsonSchema)]
pub struct DrawCurve {
    /// Such as cc11, bend, pressure, volume (dB), pan, mute, or a send or parameter
    lane: String,
    #[serde(flatten)]
    selection: Selection,
    /// First value, 0-127 for a cc
    from: Option<f64>,
    /// Last value, or the top of an arch
    to: Option<f64>,
    /// How it gets there
    shape: Option<Shape>,
    /// In place of from and to: "9=40 ~ 12@3=110"
    points: Option<String>,
    /// Stay at the last value afterwards
    #[serde(default)]
    hold: bool,
}

#[derive(Clone, Copy, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Shape {
    Line,
    EaseIn,
    EaseOut,
    Smooth,
    Arch,
}

impl Shape {
    /// How far from the first value to the other it is at `progress`, both from 0 to 1.
    pub fn at(self, progress: f64) -> f64 {
        match self {
            Self::Line => progress,
            Self::EaseIn => progress * progress,
            Self::EaseOut => progress * (2.0 - progress),
            Self::Smooth => progress * progress * (3.0 - 2.0 * progress),
            Self::Arch => 4.0 * progress * (1.0 - progress),
        }
    }
}

impl Operation for DrawCurve {
    const NAME: &'static str = "curve";
    const EXAMPLE: &'static str = "--track Strings --bars 9-16 --lane cc11 --from 50 --to 120";

    fn run(self, draft: &mut Draft) -> Result<()> {
        let tracks = self.selection.named_tracks(draft)?;
        let asked = self.selection.span(draft)?;
        for track in tracks {
            let lane = Lane::find(draft.score(), &track, &self.lane)?;
            let (span, points) = match &self.points {
                Some(text) => written(draft, &lane, text, asked)?,
                None => {
                    self.shaped(draft, track.id, &lane, asked.unwrap_or(Span::new(Ticks::ZERO, draft.score().end())))?
                }
            };
            let curve = draft.score().curve(track.id, lane.target);
            let next = curve.0.iter().map(|point| point.at).find(|&at| at >= span.end);
            let span =
                if self.hold { Span::new(span.start, next.unwrap_or(draft.score().end().max(span.end))) } else { span };
            draft.set_curve(track.id, lane.target, span, &points, lane.resting_value());
        }
        Ok(())
    }
}

impl DrawCurve {
    fn shaped(&self, draft: &Draft, track: Id, lane: &Lane, span: Span) -> Result<(Span, Vec<Point>)> {
        let Some(to) = self.to.or(self.from) else { refuse!("give the curve its values: from and to, or points") };
        if span.length() <= ARRIVAL {
            refuse!("the song is empty, so there is nothing to draw over; write some notes first");
        }
        let current = draft.score().curve(track, lane.target).value_at(span.start).unwrap_or(lane.resting_value());
        let (first, last) = (self.from.map_or(Ok(current), |from| lane.stored(from))?, lane.stored(to)?);
        if first == last || (self.from.is_none() && !lane.can_ramp()) {
            return Ok((span, vec![Point::step(Id(0), span.start, last)]));
        }
        if !lane.can_ramp() {
            refuse!("{} switches rather than ramps; give it one value, or points such as \"9=127 10=0\"", lane.name);
        }
        let shape = self.shape.unwrap_or(Shape::Line);
        let segments = if shape == Shape::Line && lane.is_linear() { 1 } else { SEGMENTS };
        let point = |step: i64| {
            let at = span.start + (span.length() - ARRIVAL) * step / segments;
            Point::ramp(Id(0), at, lane.between(first, last, shape.at(step as f64 / segments as f64)))
        };
        Ok((span, (0..=segments).map(point).collect()))
    }
}

fn written(draft: &Draft, lane: &Lane, text: &str, asked: Option<Span>) -> Result<(Span, Vec<Point>)> {
    let meter = draft.score().meter_map();
    let mut points = notation::curve::parse(&meter, lane, text)?;
    let Some((first, last)) = points.first().zip(points.last()) else {
        refuse!("give at least one point, such as 9=64")
    };
    let reach = Span::new(first.at, last.at);
    let span = asked.unwrap_or(meter.whole_bars(Span::new(first.at, last.at + Ticks(1))));
    if !span.covers(reach) {
        refuse!("the points run outside {}; number them as the song's bars are, or widen the range", meter.bars(span));
    }
    if first.at > draft.score().end() {
        refuse!("the song ends at bar {}, before the first point; draw within it", draft.score().bar_count());
    }
    let latest = points.iter().map(|point| point.at).filter(|&at| at < span.end).fold(span.end - ARRIVAL, Ticks::max);
    points.iter_mut().for_each(|point| point.at = point.at.min(latest));
    Ok((Span::new(reach.start.min(latest), span.end), points))
}
