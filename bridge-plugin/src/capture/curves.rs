//! From a stream of values back to the curve that it was sampled from.

use barwright_song::{Control, Curve, Id, Point, Span, Ticks};

/// Values that come closer together than this are a movement, not separate steps.
const DENSE: Ticks = Ticks(Ticks::BEAT.0 / 16);
/// A slow ramp is sent only when it reaches the next MIDI value, which may take this long.
const SLOW: Ticks = Ticks::BEAT;
const MIDI_STEP: f64 = 1.0 / 127.0;

/// The lane as the DAW has it in `span`. There is none if `steps` say nothing new.
pub fn observed(control: Control, steps: &[(Ticks, u16)], span: Span, old: Curve, ours: Curve) -> Option<Curve> {
    let inside = steps.iter().filter(|(at, _)| span.contains(*at));
    let mut values: Vec<_> = inside.map(|&(at, value)| (at.max(Ticks::ZERO), control.value_of(value))).collect();
    // Hosts reset controllers that the part never uses.
    let resets =
        values.iter().take_while(|&&(at, value)| old.value_at(at).is_none() && value == control.resting_value());
    if resets.count() == values.len() {
        return None;
    }
    if control.can_ramp() {
        values.dedup_by_key(|&mut (_, value)| value);
    }
    let (first, slack) = (values.first()?.0, if control.can_ramp() { 1.6 } else { 0.5 } * MIDI_STEP);
    if is_sampled_from(&values, span.end, &old, (DENSE, slack)) {
        return None;
    }
    if is_sampled_from(&values, span.end, &ours, (DENSE, slack)) {
        return Some(ours);
    }
    let mut points: Vec<Point> = old.0.iter().copied().take_while(|point| point.at < first).collect();
    if points.last().is_some_and(|last| last.ramp) {
        points.extend(old.value_before(first).map(|value| Point::step(Id::default(), first, value)));
    }
    points.extend(match control {
        // About two cents, at the usual range.
        Control::Bend => thinned(&values, MIDI_STEP / 2.0, 1.0 / 16_000.0),
        // A data entry is a number, not a level.
        Control::Cc(6 | 38) => as_steps(&values).collect(),
        // Both ends of a line have been rounded, and so has the value that it is held against.
        _ if control.can_ramp() => thinned(&values, 1.1 * MIDI_STEP, 1.01 * MIDI_STEP),
        _ => as_steps(&values).collect(),
    });
    Some(Curve(points))
}

fn as_steps(values: &[(Ticks, f64)]) -> impl Iterator<Item = Point> {
    values.iter().map(|&(at, value)| Point::step(Id::default(), at, value))
}

/// Whether a host that played `curve` until `end` might have sent `values`, each up to `lag` away and `slack` out.
pub fn is_sampled_from(values: &[(Ticks, f64)], end: Ticks, curve: &Curve, (lag, slack): (Ticks, f64)) -> bool {
    let heard = Curve(as_steps(values).collect());
    let has = |curve: &Curve, point: &Point| {
        let (from, to) = (point.at - lag, point.at + lag);
        let index = |at: Ticks| curve.0.partition_point(|point| point.at < at);
        let inside = curve.0[index(from)..index(to)].iter().map(|point| point.value);
        let nearby = || inside.clone().chain([from, to].into_iter().filter_map(|at| curve.value_at(at)));
        nearby().any(|value| value <= point.value + slack) && nearby().any(|value| value >= point.value - slack)
    };
    let played = Span::new(values.first().map_or(end, |&(at, _)| at), end - lag);
    heard.0.iter().all(|point| has(curve, point))
        && curve.0.iter().filter(|point| played.contains(point.at)).all(|point| has(&heard, point))
}

/// Steps stay steps. Each movement becomes the few straight lines that stay within `tolerance` of it.
pub fn thinned(values: &[(Ticks, f64)], tolerance: f64, smallest_step: f64) -> Vec<Point> {
    let is_moving = |a: &(Ticks, f64), b: &(Ticks, f64)| {
        b.0 > a.0 && (b.0 - a.0 <= DENSE || (b.0 - a.0 <= SLOW && (b.1 - a.1).abs() <= smallest_step))
    };
    let mut points = Vec::new();
    for run in values.chunk_by(is_moving) {
        if run.len() < 4 {
            points.extend(as_steps(run));
            continue;
        }
        let (mut from, mut ends) = (0, vec![run.len() - 1]);
        while let Some(&to) = ends.last() {
            let [start, end] = [from, to].map(|index| Point::ramp(Id::default(), run[index].0, run[index].1));
            let error = |index: usize| (start.towards(Some(&end), run[index].0) - run[index].1).abs();
            match (from + 1..to).max_by(|&a, &b| error(a).total_cmp(&error(b))).filter(|&at| error(at) > tolerance) {
                Some(worst) => ends.push(worst),
                None => {
                    points.push(start);
                    from = to;
                    ends.pop();
                }
            }
        }
        points.extend(as_steps(&run[from..]));
    }
    points
}
