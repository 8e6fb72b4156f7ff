use barwright_song::{Id, Point, Span, Ticks};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::draft::Draft;
use crate::operation::Operation;
use crate::refusal::{Result, refuse};
use crate::select::Selection;
use crate::tempos;

/// Set the tempo of the song, or of some bars
///
/// Tempo changes within the bars are kept in proportion, unless they are flattened or replaced by a ramp. After the
/// bars, the tempo is as it was.
#[derive(Deserialize, JsonSchema)]
pub struct SetTempo {
    /// Quarter notes a minute
    bpm: Option<f64>,
    /// Such as 9-16
    bars: Option<String>,
    /// Ramp to this tempo
    to: Option<f64>,
    /// Make it steady. With no bpm, the bars last as long as they did
    #[serde(default)]
    flatten: bool,
}

impl Operation for SetTempo {
    const NAME: &'static str = "tempo";
    const EXAMPLE: &'static str = "--bpm 92";

    fn run(self, draft: &mut Draft) -> Result<()> {
        let asked = Selection { track: None, bars: self.bars }.span_to_write(draft)?;
        let span = asked.unwrap_or(Span::new(Ticks::ZERO, Span::ALL.end));
        let played = asked.unwrap_or(Span::new(Ticks::ZERO, draft.score().end().max(Ticks::WHOLE)));
        let map = draft.score().tempo_map();
        let opening = map.bpm(span.start);
        let steady = |bpm| vec![Point::step(Id(0), span.start, bpm)];
        let points = match (self.bpm, self.to) {
            (_, Some(_)) if self.flatten => refuse!("a ramp is not steady; give either to or flatten"),
            (from, Some(to)) => vec![
                Point::ramp(Id(0), span.start, from.unwrap_or(opening)),
                Point::step(Id(0), played.end - Ticks::BEAT.min(played.length()) / 16, to),
            ],
            (Some(bpm), None) if self.flatten => steady(bpm),
            (None, None) if self.flatten => {
                let average = 60.0 * played.length().beats() / (map.seconds(played.end) - map.seconds(played.start));
                steady((average * 1000.0).round() / 1000.0)
            }
            (None, None) => refuse!("give bpm, such as 92, or to for a ramp, or flatten"),
            (Some(bpm), None) => {
                // Flattening unasked would throw away every ritardando.
                let old = tempos::within(draft, span);
                if old.iter().any(|point| point.value != opening) {
                    draft.say("The tempo changes were kept in proportion; flatten makes them steady");
                }
                let scaled = |value: f64| if value == opening { bpm } else { value * bpm / opening };
                old.iter().map(|point| Point { value: scaled(point.value), ..*point }).collect()
            }
        };
        tempos::set(draft, span, &points)
    }
}
