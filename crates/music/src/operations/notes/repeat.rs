use barwright_song::Span;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::draft::Draft;
use crate::operation::Operation;
use crate::refusal::{Result, refuse};
use crate::rework::passage::{Landing, Passage, Source, Spot};
use crate::select::{self, NoteSelection};

/// Repeat notes straight after themselves
///
/// Later music is not pushed back: the repeats join what is there, unless replace is set. Whole bars start again on a
/// barline, so a shorter bar on the way cuts the pattern short and does not shift it.
#[derive(Deserialize, JsonSchema)]
pub struct Repeat {
    /// How many more times; 1 if left out
    times: Option<i64>,
    /// Or the last bar to fill
    until: Option<i64>,
    #[serde(flatten)]
    selection: NoteSelection,
    #[serde(flatten)]
    landing: Landing,
}

const MOST_TIMES: i64 = 4000;

impl Operation for Repeat {
    const NAME: &'static str = "repeat";
    const EXAMPLE: &'static str = "--track Bass --bars 9-10 --until 14 --replace";

    fn run(self, draft: &mut Draft) -> Result<()> {
        let passage = Passage::select(draft, &self.selection)?;
        let (meter, span) = (draft.score().meter_map(), passage.span);
        let bars = meter.bars(span);
        let is_whole_bars = meter.span(bars) == span;
        let start_of = |pass: i64| match is_whole_bars {
            true => {
                meter.bar_start(bars.first.saturating_add((bars.last - bars.first + 1).saturating_mul(pass as u32)))
            }
            false => span.start + span.length() * pass,
        };
        let end = match (self.times, self.until) {
            (Some(_), Some(_)) => refuse!("give times or until, not both"),
            (_, Some(until)) => match u32::try_from(until).ok().map(|last| meter.bar(last).end) {
                Some(end) if end > span.end => end,
                _ => refuse!("until is the last bar to fill, so it must come after {bars}"),
            },
            (Some(times), _) if !(1..=MOST_TIMES).contains(&times) => refuse!("times runs from 1 to {MOST_TIMES}"),
            (times, None) => start_of(times.unwrap_or(1) + 1),
        };
        select::writable(draft.score(), meter.bars(Span::new(span.start, end)))?;
        let passes = (1..=MOST_TIMES).take_while(|&pass| start_of(pass) < end);
        let spots = passes.map(|pass| Spot { cut: Some(start_of(pass + 1).min(end)), ..Spot::at(start_of(pass)) });
        passage.put(draft, &spots.collect::<Vec<_>>(), None, Source::Kept, self.landing)
    }
}
