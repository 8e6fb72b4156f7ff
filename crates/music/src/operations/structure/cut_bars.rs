use barwright_song::{Event, Marker, Message, Score, Span, Ticks};
use schemars::JsonSchema;
use serde::Deserialize;

use super::whole_bars;
use crate::bars::Plan;
use crate::draft::Draft;
use crate::operation::Operation;
use crate::refusal::Result;

/// Cut bars out of the song, closing the gap
///
/// Every track moves, and so do the tempo, meter, markers, keys, chords and takes. What follows keeps the tempo and
/// controller values that it had, and a note that is held across the cut stays tied.
#[derive(Deserialize, JsonSchema)]
pub struct CutBars {
    /// Such as 9-10
    bars: Option<String>,
}

impl Operation for CutBars {
    const NAME: &'static str = "cut-bars";
    const EXAMPLE: &'static str = "--bars 5-6";

    fn run(self, draft: &mut Draft) -> Result<()> {
        let span = whole_bars(draft, self.bars)?;
        if span.end < draft.score().end() {
            spare_what_lasts(draft.score_mut(), span);
        }
        Plan::up_to(span.start).then_all_from(span.end).apply(draft);
        Ok(())
    }
}

/// A section that goes on after the cut keeps its marker, and an instrument still gets the sysex that set it up.
fn spare_what_lasts(score: &mut Score, span: Span) {
    let meter = score.meter_map();
    let sections = score.markers.overlapping(Span::new(span.start, span.end + Ticks(1)));
    if let Some(last) = sections.filter(|marker| meter.bar_start(meter.bar_at(marker.at)) == marker.at).last().cloned()
    {
        score.markers.replace(&last, Marker { at: span.end, ..last.clone() });
    }
    for track in score.tracks.clone().iter() {
        let inside = score.timeline(track.id).events.overlapping(span);
        let sysex: Vec<Event> = inside
            .filter(|event| event.at > Ticks::ZERO && matches!(event.message, Message::Sysex(_)))
            .cloned()
            .collect();
        for (event, order) in sysex.iter().zip(1..=u16::MAX) {
            score.edit_timeline(track.id, |own| {
                own.events.replace(event, Event { at: span.end, order, ..event.clone() })
            });
        }
    }
}
