use barwright_song::{Id, Point, Span, TempoMap, Ticks};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::draft::{Draft, splice};
use crate::operation::Operation;
use crate::refusal::{Result, refuse};
use crate::select;

const BPM_RANGE: std::ops::RangeInclusive<f64> = 10.0..=999.0;

/// Set the tempo of the song, or of some bars
#[derive(Deserialize, JsonSchema)]
pub struct SetTempo {
    /// Quarter notes a minute
    bpm: f64,
    /// Such as 9-16
    bars: Option<String>,
    /// Ramp to this tempo
    to: Option<f64>,
}

impl Operation for SetTempo {
    const NAME: &'static str = "tempo";
    const EXAMPLE: &'static str = "--bpm 92";

    fn run(self, draft: &mut Draft) -> Result<()> {
        if let Some(bpm) = [self.bpm].into_iter().chain(self.to).find(|bpm| !BPM_RANGE.contains(bpm)) {
            refuse!(
                "{bpm} bpm is not a tempo that DAWs take; choose one from {} to {}",
                BPM_RANGE.start(),
                BPM_RANGE.end()
            );
        }
        let mut tempo = draft.score().tempo.clone();
        if tempo.first().is_none_or(|first| first.at > Ticks::ZERO) {
            tempo.insert(Point::step(
                draft.ids.fresh(),
                Ticks::ZERO,
                tempo.first().map_or(TempoMap::DEFAULT_BPM, |first| first.value),
            ));
        }
        let (map, end) = (draft.score().tempo_map(), draft.score().end());
        let span = match (&self.bars, self.to) {
            (Some(bars), _) => Some(select::bars(draft.score(), bars)?),
            (None, Some(_)) => {
                Some(draft.scope().span.unwrap_or(Span::new(Ticks::ZERO, end))).filter(|span| !span.is_empty())
            }
            (None, None) => None,
        };
        if let Some(span) = span {
            let arrival = self.to.map(|to| Point::step(Id(0), span.end - Ticks::BEAT.min(span.length()) / 16, to));
            let points: Vec<Point> = [Point::ramp(Id(0), span.start, self.bpm)].into_iter().chain(arrival).collect();
            splice(&mut tempo, span, &points, (span.end < end).then(|| map.bpm(span.end)), &mut draft.ids);
        } else {
            // Flattening the map would throw away every ritardando in the song.
            let opening = map.bpm(Ticks::ZERO);
            if tempo.iter().any(|point| point.value != opening) {
                draft.say("The tempo changes were kept in proportion; give bars to make a stretch steady");
            }
            let scaled = |bpm: f64| if bpm == opening { self.bpm } else { bpm * self.bpm / opening };
            tempo = tempo.iter().map(|point| Point { value: scaled(point.value), ..*point }).collect();
        }
        draft.score_mut().tempo = tempo;
        Ok(())
    }
}
