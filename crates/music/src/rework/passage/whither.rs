//! Reading where a passage is to go.

use barwright_song::{Ticks, Track};
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Passage, Spot};
use crate::draft::Draft;
use crate::notation::time::{parse_length, parse_position};
use crate::refusal::{Result, refusal, refuse};
use crate::rework::{after_ms, destination};
use crate::{select, words};

/// The arguments that say where a passage goes.
#[derive(Debug, Default, Deserialize, JsonSchema)]
pub struct Whither {
    /// Where the bars are to start: a bar, bar@beat or marker
    pub to: Option<String>,
    /// Or how much later, such as 2 bars, 1/8 or -15ms
    pub by: Option<String>,
    /// Another track, made if it is new
    pub to_track: Option<String>,
}

impl Whither {
    pub fn resolve(&self, draft: &mut Draft, passage: &Passage) -> Result<(Spot, Option<Track>)> {
        let from = passage.span.start;
        let start = match (&self.to, &self.by) {
            (Some(_), Some(_)) => refuse!("give to or by, not both"),
            (Some(to), None) => position(draft, to)?,
            (None, Some(by)) => shifted(draft, from, by)?,
            (None, None) if self.to_track.is_some() => from,
            (None, None) => refuse!("say where the notes go: to (such as 17), by (such as 1/8) or to_track"),
        };
        let track = self.to_track.as_deref().map(|name| destination(draft, name, passage.is_drums())).transpose()?;
        Ok((Spot::at(start), track))
    }
}

fn position(draft: &Draft, text: &str) -> Result<Ticks> {
    let meter = draft.score().meter_map();
    if text.contains('@') {
        return parse_position(&meter, text);
    }
    match words::folded(text).as_str() {
        "end" => Ok(meter.bar_start(draft.score().bar_count().saturating_add(1))),
        _ => Ok(meter.bar_start(select::bar_range(draft.score(), text)?.first)),
    }
}

/// Reads `2 bars`, `1 beat`, `1/8` or `15ms`, with or without a sign, as the time that far from `from`.
pub fn shifted(draft: &Draft, from: Ticks, text: &str) -> Result<Ticks> {
    let (meter, folded) = (draft.score().meter_map(), words::folded(text));
    let wrong =
        || refusal!("\"{}\" is not a distance; write such as 2 bars, 1 beat, -1/8 or 15ms", text.escape_debug());
    let amount = |unit: &str| {
        let number = folded.strip_suffix(unit).or_else(|| folded.strip_suffix('s')?.strip_suffix(unit))?;
        number.trim().parse::<f64>().ok().filter(|number| number.abs() <= 100_000.0)
    };
    if let Some(bars) = amount("bar").filter(|bars| bars.fract() == 0.0) {
        let bar = meter.bar_at(from);
        let to = u32::try_from(i64::from(bar) + bars as i64).ok().filter(|&to| to > 0);
        let to = to.ok_or_else(|| {
            refusal!("that is before bar 1; go back at most {}", words::count(bar as usize - 1, "bar"))
        })?;
        return Ok(meter.bar_start(to) + (from - meter.bar_start(bar)));
    }
    match (amount("beat"), amount("ms"), folded.strip_prefix('-')) {
        (Some(beats), _, _) => Ok(from + Ticks::from_beats(beats * meter.meter_at(from).pulse().beats())),
        (_, Some(ms), _) => Ok(after_ms(&draft.score().tempo_map(), from, ms)),
        (_, _, Some(length)) => Ok(from - parse_length(length).map_err(|_| wrong())?),
        _ => Ok(from + parse_length(folded.trim_start_matches('+')).map_err(|_| wrong())?),
    }
}
