use barwright_song::{Point, Span, TempoMap, Ticks};
use schemars::JsonSchema;
use serde::Deserialize;

use super::position;
use crate::draft::Draft;
use crate::notation::time::position_text;
use crate::operation::Operation;
use crate::refusal::{Result, refusal, refuse};
use crate::select::Selection;
use crate::timecode::{self, PictureArguments};
use crate::{tempos, words};

/// A tempo is rounded to what can be typed into a DAW, as long as the hit stays within this many frames.
const ROUNDING_SLACK: f64 = 0.1;

/// Change the tempo so that a bar hits a timecode
///
/// Every tempo in the bars is scaled alike, so ramps keep their shape. To keep an earlier hit, give only the bars after
/// it. The song remembers the frame rate and its start, which at first is the timecode's hour.
#[derive(Deserialize, JsonSchema)]
pub struct FitTimecode {
    /// Such as 01:01:12:08
    timecode: String,
    /// What must land there: a bar, bar@beat or marker
    at: String,
    /// The bars whose tempo may change. All before it if left out
    bars: Option<String>,
    #[serde(flatten)]
    picture: PictureArguments,
}

impl Operation for FitTimecode {
    const NAME: &'static str = "fit-timecode";
    const EXAMPLE: &'static str = "--timecode 01:00:20:12 --at 9 --fps 24";

    fn run(self, draft: &mut Draft) -> Result<()> {
        let score = draft.score().clone();
        let (picture, hit) = (self.picture.picture(&score, &self.timecode)?, position(&score, &self.at)?);
        let (rate, meter, map) = (picture.rate.per_second(), score.meter_map(), score.tempo_map());
        let wanted = (picture.rate.frame(&self.timecode)? - picture.start) as f64 / rate;
        let place = position_text(&meter, hit);
        let before = Span::new(Ticks::ZERO, hit);
        let asked = Selection { track: None, bars: self.bars }.span_to_write(draft)?;
        let Some(span) = asked.unwrap_or(before).intersect(before) else {
            refuse!("only bars before {place} can move it; choose some, or give start to say where bar 1 is");
        };
        let lasts = map.seconds(span.end) - map.seconds(span.start);
        let (fixed, bars) = (map.seconds(hit) - lasts, meter.bars(span));
        if wanted <= fixed {
            let earliest = picture.timecode(fixed);
            refuse!(
                "no tempo in {bars} brings {place} before {earliest}; choose more bars, or check start ({picture})"
            );
        }
        let factor = lasts / (wanted - fixed);
        let old = tempos::within(draft, span);
        let scaled = |places: i32| -> Vec<Point> {
            let rounded = |bpm: f64| (bpm * 10f64.powi(places)).round() / 10f64.powi(places);
            old.iter().map(|point| Point { value: rounded(point.value * factor), ..*point }).collect()
        };
        let is_close = |seconds: f64| (seconds - wanted).abs() * rate <= ROUNDING_SLACK;
        let hits = |points: &Vec<Point>| {
            let map = TempoMap::new(points);
            is_close(fixed + map.seconds(span.end) - map.seconds(span.start))
        };
        if !is_close(map.seconds(hit)) {
            tempos::set(draft, span, &(2..7).map(scaled).find(hits).unwrap_or_else(|| scaled(9)))
                .map_err(|why| refusal!("that hit is out of reach of {bars}, starting at {picture}: {why}"))?;
        }
        draft.score_mut().info.insert(timecode::FIELD.to_owned(), picture.to_string());

        let new = draft.score().tempo_map();
        let (now, was) = (picture.timecode(new.seconds(hit)), picture.timecode(map.seconds(hit)));
        let error = words::decimal((new.seconds(hit) - wanted).abs() * rate, 2);
        let change = words::decimal((factor - 1.0).abs() * 100.0, 2);
        let (way, opening) = (if factor < 1.0 { "slower" } else { "faster" }, words::decimal(new.bpm(span.start), 6));
        draft.say(format!(
            "Bar {place} is at {now}, {error} frames off, and was at {was}: {change}% {way} in {bars}, from {opening} bpm"
        ));
        Ok(())
    }
}
