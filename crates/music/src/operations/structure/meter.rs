use barwright_song::{Meter, Span, Ticks};
use schemars::JsonSchema;
use serde::Deserialize;

use super::barline;
use crate::bars::Plan;
use crate::draft::Draft;
use crate::meters;
use crate::notation::time::parse_length;
use crate::operation::Operation;
use crate::refusal::{Result, refusal, refuse};
use crate::select::Selection;

/// Set the time signature, or add a pickup bar
///
/// Given bars are each cut short or padded with a rest, so that all the music stays in its bar. With `rebar`, with
/// `from`, or for the whole song, only the barlines move. A pickup is put in front of the music, or with `rebar` is
/// made of its first beats.
#[derive(Deserialize, JsonSchema)]
pub struct SetMeter {
    /// Such as 7/8
    meter: Option<String>,
    /// Only these bars, such as 9-12
    bars: Option<String>,
    /// From this bar to the next change
    from: Option<String>,
    /// The length of a short bar 1, such as 1/4
    pickup: Option<String>,
    /// Move only the barlines
    #[serde(default)]
    rebar: bool,
}

impl Operation for SetMeter {
    const NAME: &'static str = "meter";
    const EXAMPLE: &'static str = "--meter 7/8 --bars 8";

    fn run(self, draft: &mut Draft) -> Result<()> {
        match (&self.meter, &self.pickup) {
            (None, None) => refuse!("give a meter, such as 7/8, or a pickup, such as 1/4"),
            (Some(_), Some(_)) if self.bars.is_some() => refuse!("set those bars' meter and the pickup one at a time"),
            _ if self.bars.is_some() && self.from.is_some() => refuse!("give either bars or from, not both"),
            _ => {}
        }
        if let Some(meter) = &self.meter {
            self.set_meter(draft, meters::parse(meter)?)?;
        }
        self.pickup.map_or(Ok(()), |length| set_pickup(draft, parse_length(&length)?, self.rebar))
    }
}

impl SetMeter {
    fn set_meter(&self, draft: &mut Draft, meter: Meter) -> Result<()> {
        let map = draft.score().meter_map();
        let asked = Selection { track: None, bars: self.bars.clone() }.span_to_write(draft)?;
        let span = match (&self.from, asked.map(|span| map.whole_bars(span))) {
            (Some(from), _) => until_next_change(draft, barline(draft.score(), from)?),
            (None, None) => Span::new(pickup_length(draft), Span::ALL.end),
            (None, Some(span)) if self.rebar => span,
            (None, Some(span)) => {
                let bars = map.bars(span);
                let plan =
                    (bars.first..=bars.last).map(|bar| map.bar(bar)).fold(Plan::up_to(span.start), |plan, bar| {
                        let kept = bar.length().min(meter.bar_length());
                        plan.then(Span::new(bar.start, bar.start + kept)).then_rest(meter.bar_length() - kept)
                    });
                plan.in_meter(span.start, meter).then_all_from(span.end).apply(draft);
                return Ok(());
            }
        };
        rebar(draft, span, meter);
        Ok(())
    }
}

fn until_next_change(draft: &Draft, start: Ticks) -> Span {
    let next = draft.score().meter.starting_from(start + Ticks(1)).next();
    Span::new(start, next.map_or(Span::ALL.end, |change| change.at))
}

fn rebar(draft: &mut Draft, span: Span, meter: Meter) {
    let mut score = draft.score().clone();
    meters::set(&mut score, span, meter, &mut draft.ids);
    *draft.score_mut() = score;
}

/// Zero, unless bar 1 is shorter than bar 2.
fn pickup_length(draft: &Draft) -> Ticks {
    let map = draft.score().meter_map();
    Some(map.bar(1).length()).filter(|&first| first < map.bar(2).length()).unwrap_or_default()
}

fn set_pickup(draft: &mut Draft, length: Ticks, moves_barlines: bool) -> Result<()> {
    let old = pickup_length(draft);
    let full = draft.score().meter_map().meter_at(old);
    let short = meters::of_length(length, full).filter(|_| length < full.bar_length());
    let short = short.ok_or_else(|| refusal!("a pickup is whole beats, and less than a bar of {full}; try 1/4"))?;
    if moves_barlines {
        let end = until_next_change(draft, old.max(length)).end;
        rebar(draft, Span::new(length, end), full);
        rebar(draft, Span::new(Ticks::ZERO, length), short);
    } else {
        // An upbeat leads into bar 2, so it grows and shrinks at its front.
        let kept = old.min(length);
        let plan = Plan::up_to(Ticks::ZERO).then_rest(length - kept).then(Span::new(old - kept, old));
        plan.in_meter(Ticks::ZERO, short).then_all_from(old).apply(draft);
    }
    Ok(())
}
