//! Changing the meter lane.

use barwright_song::{IdSource, Meter, MeterChange, Score, Span, Ticks};

use crate::refusal::{Result, refusal};
use crate::words;

pub fn parse(text: &str) -> Result<Meter> {
    let plain = words::plain(text).replace('⁄', "/");
    let number = |text: &str| text.trim().parse::<u16>().ok();
    let meter = plain.split_once('/').and_then(|(over, under)| Meter::new(number(over)?, number(under)?));
    meter.filter(|m| m.numerator <= 99 && m.denominator <= 64 && m.denominator.is_power_of_two()).ok_or_else(|| {
        refusal!("\"{}\" is not a meter; write 1 to 99 over 1, 2, 4, 8, 16, 32 or 64, such as 7/8", text.escape_debug())
    })
}

/// The meter with bars of this length, in pulses no longer than those of `like`.
pub fn of_length(length: Ticks, like: Meter) -> Option<Meter> {
    let mut denominators = [1, 2, 4, 8, 16, 32, 64].into_iter().filter(|&under| under >= i64::from(like.denominator));
    let denominator = denominators.find(|&under| length.0 % (Ticks::WHOLE / under).0 == 0)?;
    Meter::new(length.0 / (Ticks::WHOLE / denominator).0, denominator)
}

/// Bars `span` in `meter`, and leaves the barlines after it. A last bar that falls short gets a meter of its own, as
/// DAWs allow a change only on a barline.
pub fn set(score: &mut Score, span: Span, meter: Meter, ids: &mut IdSource) {
    let after = score.meter_map().meter_at(span.end);
    let old = score.meter.drain(span);
    let mut changes = vec![(span.start, meter)];
    if span.end < Ticks::LIMIT {
        let rest = Ticks(span.length().0 % meter.bar_length().0);
        changes.extend(of_length(rest, meter).map(|short| (span.end - rest, short)));
        changes.extend(score.meter.overlapping(Span::instant(span.end)).next().is_none().then_some((span.end, after)));
    }
    for (at, meter) in changes {
        score.meter.drain(Span::instant(at));
        let id = old.iter().find(|change| change.at == at).map_or_else(|| ids.fresh(), |change| change.id);
        score.meter.insert(MeterChange { id, at, meter });
    }
    drop_needless(score, [span.start, span.end]);
}

/// Drops the changes at `times` that only say again, on a barline, what the meter is already.
pub fn drop_needless(score: &mut Score, times: impl IntoIterator<Item = Ticks>) {
    for at in times.into_iter().filter(|&at| at > Ticks::ZERO) {
        let (since, meter) = score.meter.before(at).map_or((Ticks::ZERO, Meter::COMMON), |last| (last.at, last.meter));
        let is_on_barline = (at - since.max(Ticks::ZERO)).0 % meter.bar_length().0 == 0;
        if is_on_barline && score.meter.overlapping(Span::instant(at)).all(|change| change.meter == meter) {
            score.meter.drain(Span::instant(at));
        }
    }
}
