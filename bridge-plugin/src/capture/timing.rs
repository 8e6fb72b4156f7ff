//! The song's tempo and meter, brought in line with those that a pass was played at.

use barwright_song::{Curve, Entry, IdSource, MeterChange, Point, Score, Sorted, Span, Ticks};

use super::{Pass, curves};

/// A host tells of a change only with its next block.
const LAG: Ticks = Ticks(Ticks::BEAT.0 / 4);
/// In beats a minute.
const SLACK: f64 = 0.05;

/// There is none if `known` is right as it is.
pub fn tempo(pass: &Pass, known: &Score) -> Option<Sorted<Point>> {
    let values = pass.tempo.iter().map(|&(at, bpm)| (at.max(Ticks::ZERO), (bpm * 1000.0).round() / 1000.0));
    let (values, old): (Vec<_>, _) = (values.collect(), Curve(known.tempo.iter().copied().collect()));
    if curves::is_sampled_from(&values, pass.span.end, &old, (LAG, 2.0 * SLACK)) {
        return None;
    }
    let (mut points, mut was_ramp) = (curves::thinned(&values, SLACK, 0.0), false);
    for point in &mut points {
        if !std::mem::replace(&mut was_ramp, point.ramp) && !point.ramp {
            point.at = where_it_changed(point.at);
        }
    }
    let first = points.first_mut()?;
    first.at = if is_blank(known) { Ticks::ZERO } else { first.at };
    let (span, mut tempo) = (Span::new(first.at, pass.span.end - LAG).hull(first.span()), known.tempo.clone());
    tempo.drain(span);
    let mut ids = IdSource::seeded(fastrand::u64(..));
    for point in points {
        let before = tempo.before(point.at).filter(|before| !before.ramp && before.at < point.at);
        if point.ramp || before.is_none_or(|before| before.value != point.value) {
            tempo.insert(Point { id: ids.fresh(), ..point });
        }
    }
    Some(tempo)
}

/// There is none if `known` is right as it is.
pub fn meter(pass: &Pass, known: &Score) -> Option<Sorted<MeterChange>> {
    let (old, &(_, opening)) = (known.meter_map(), pass.meter.first()?);
    let start = pass.span.start.max(Ticks::ZERO);
    let mut seen = vec![(if is_blank(known) { Ticks::ZERO } else { old.bar_start(old.bar_at(start + LAG)) }, opening)];
    seen.extend(pass.meter.iter().skip(1).map(|&(at, meter)| (where_it_changed(at), meter)));
    // The block on which a loop turns may have the meter of the bar after it.
    seen.retain(|&(at, _)| at < pass.span.end - LAG);
    let heard_at = |at: Ticks| seen.iter().rfind(|(from, _)| *from <= at).map(|&(_, meter)| meter);
    let span = Span::new(seen.first()?.0, pass.span.end - LAG);
    if seen.iter().all(|&(at, meter)| old.meter_at(at) == meter)
        && known.meter.overlapping(span).all(|change| heard_at(change.at) == Some(change.meter))
    {
        return None;
    }
    let (mut changes, mut ids) = (known.meter.clone(), IdSource::seeded(fastrand::u64(..)));
    changes.drain(span);
    for (at, meter) in seen {
        if changes.before(at).is_none_or(|before| before.meter != meter) {
            changes.insert(MeterChange { id: ids.fresh(), at, meter });
        }
    }
    Some(changes)
}

/// A new song's tempo and meter are only defaults, so the first that are heard hold from its start.
fn is_blank(score: &Score) -> bool {
    score.end() == Ticks::ZERO && score.tempo.len() <= 1 && score.meter.len() <= 1
}

/// The sixteenth on which a change that was told at `at` is likely to have been.
fn where_it_changed(at: Ticks) -> Ticks {
    (at - LAG * 3 / 8).round_to(LAG).max(Ticks::ZERO)
}
