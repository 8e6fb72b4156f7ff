//! Tempos, meters, keys and markers. Those that are as the source had them go back as its own bytes, in its own track.

use std::collections::{BTreeMap, HashMap};

use barwright_song::{Event, KeyChange, Meter, Mode, Score, Span, Ticks, Warning};

use super::layout::Layout;
use super::sheet::{Place, Sheet, Timed, Window};
use crate::mark::{MICROSECONDS_A_MINUTE, Mark};
use crate::meta;

/// By kind and time. Only markers come several to a tick.
type Wanted = BTreeMap<(u8, Ticks), (Vec<Mark>, Place)>;

/// The sheet of its track, if that is exported, then the event and what it says.
type Original<'a> = (Option<usize>, &'a Event, Mark);

pub(super) fn add(
    score: &Score,
    layout: &Layout<'_>,
    window: Window,
    sheets: &mut [Sheet],
    warnings: &mut Vec<Warning>,
) {
    let originals = originals(layout);
    let mut runs: BTreeMap<(usize, u8), Vec<Timed>> = BTreeMap::new();
    for ((kind, at), (marks, place)) in within(wanted(score, window.span, warnings), window) {
        let mut put = |sheet: Option<usize>, place, message| {
            runs.entry((sheet.unwrap_or(0), kind)).or_default().push(Timed::new(at - window.zero, place, message));
        };
        let place_of = |sheet: Option<usize>, event: &Event| sheet.map_or(place, |_| Place::of(event.order));
        let written = originals.get(&(kind, at)).map_or(&[][..], Vec::as_slice);
        let holding = if kind == meta::MARKER { written } else { &written[written.len().saturating_sub(1)..] };
        if holding.iter().map(|(.., mark)| mark).eq(&marks) {
            // The ones that were overruled can only come back if the tracks are still in their order.
            for &(sheet, event, _) in if layout.is_intact { written } else { holding } {
                put(sheet, place_of(sheet, event), event.message.clone());
            }
        } else if let Some(&(sheet, event, _)) = holding.first() {
            marks.iter().for_each(|mark| put(sheet, place_of(sheet, event), mark.encode()));
        } else {
            let is_implied = |mark: &Mark| layout.is_intact && at == Ticks::ZERO && Mark::DEFAULTS.contains(mark);
            marks.iter().filter(|mark| !is_implied(mark)).for_each(|mark| put(None, place, mark.encode()));
        }
    }
    for ((sheet, _), run) in runs {
        sheets[sheet].runs.push(run);
    }
}

/// By kind and time, with the one that holds last.
fn originals<'a>(layout: &Layout<'a>) -> HashMap<(u8, Ticks), Vec<Original<'a>>> {
    let sheet_of: HashMap<usize, usize> =
        layout.slots.iter().enumerate().filter_map(|(sheet, slot)| Some((slot.source?.0, sheet))).collect();
    let mut all = Vec::new();
    for (index, source) in layout.origin.iter().flat_map(|origin| origin.tracks.iter().enumerate()) {
        all.extend(source.marks.iter().filter_map(|event| Some((index, event, Mark::decode(&event.message)?))));
    }
    all.sort_by_key(|(index, _, mark)| mark.force(*index));
    let mut found: HashMap<_, Vec<_>> = HashMap::new();
    for (index, event, mark) in all {
        found.entry((mark.kind(), event.at)).or_default().push((sheet_of.get(&index).copied(), event, mark));
    }
    found
}

/// Those that the file covers, and at its start the tempo, meter and key that hold there.
fn within(all: Wanted, window: Window) -> Wanted {
    let mut kept = Wanted::new();
    for ((kind, at), (marks, place)) in all {
        if at < window.span.end && (at >= window.zero || kind != meta::MARKER) {
            kept.insert((kind, at.max(window.zero)), (marks, place));
        }
    }
    kept
}

/// Warns only of what lies in `span`.
fn wanted(score: &Score, span: Span, warnings: &mut Vec<Warning>) -> Wanted {
    let mut all = Wanted::new();
    let mut put = |at: Ticks, mark: Mark, place| {
        let (marks, _) = all.entry((mark.kind(), at.max(Ticks::ZERO))).or_insert((Vec::new(), place));
        if mark.kind() != meta::MARKER {
            marks.clear();
        }
        marks.push(mark);
    };
    let bars = score.meter_map();
    let mut warn = |at, message| {
        warnings.extend(span.contains(at).then(|| Warning { track: None, bar: Some(bars.bar_at(at)), message }));
    };
    const SLOWEST: f64 = 0xff_ffff as f64;
    let steps = tempo_steps(score);
    if let Some(&(at, ..)) = steps.iter().find(|(_, microseconds, _)| microseconds.round() > SLOWEST) {
        warn(at, "MIDI has no tempo below 3.6 bpm, so this is faster in the file".to_owned());
    }
    for (at, microseconds, place) in steps {
        put(at, Mark::Tempo(microseconds.round().clamp(1.0, SLOWEST) as u32), place);
    }
    put(Ticks::ZERO, Mark::Meter(Meter::COMMON), Place::Free);
    for change in score.meter.iter() {
        let meter = writable(change.meter);
        if meter != change.meter {
            warn(change.at, format!("MIDI has no {} meter, so it is written as {meter}", change.meter));
        }
        put(change.at, Mark::Meter(meter), Place::Free);
    }
    score.keys.iter().for_each(|key| put(key.at, signature(key), Place::Free));
    score.markers.iter().for_each(|marker| put(marker.at, Mark::Marker(marker.name.clone()), Place::Free));
    all
}

/// Microseconds a beat, from zero on. Each step of a ramp has its stretch's mean, so the file keeps the song's time.
fn tempo_steps(score: &Score) -> Vec<(Ticks, f64, Place)> {
    const STEP: Ticks = Ticks(Ticks::BEAT.0 / 8);
    const MAX_STEPS: i64 = 4096;
    let map = score.tempo_map();
    let held = |at| (at, MICROSECONDS_A_MINUTE / map.bpm(at), Place::Free);
    let mut steps = vec![held(Ticks::ZERO)];
    let mut points = score.tempo.iter().peekable();
    while let Some(point) = points.next() {
        let mut at = point.at.max(Ticks::ZERO);
        let Some(next) = points.peek().filter(|next| point.ramp && next.value != point.value) else {
            steps.push(held(at));
            continue;
        };
        let step = STEP * (1 + (next.at - at).0 / STEP.0 / MAX_STEPS);
        while at < next.at {
            let until = (at + step).min(next.at);
            let mean = (map.seconds(until) - map.seconds(at)) / (until - at).beats();
            steps.push((at, mean * 1e6, if at == point.at { Place::Free } else { Place::Sample }));
            at = until;
        }
    }
    steps
}

/// The meter itself or, failing that, the one whose bar is nearest in length.
fn writable(meter: Meter) -> Meter {
    if meter.denominator.is_power_of_two() && meter.denominator <= 1024 && (1..=255).contains(&meter.numerator) {
        return meter;
    }
    let length = meter.bar_length();
    let candidates = [4, 8, 16, 32, 2, 1].map(|denominator| {
        let pulse = Ticks::WHOLE / i64::from(denominator);
        Meter { numerator: (length.round_to(pulse).0 / pulse.0).clamp(1, 255) as u16, denominator }
    });
    candidates.into_iter().min_by_key(|near| (near.bar_length() - length).abs()).unwrap_or(Meter::COMMON)
}

/// A mode has the signature that it is written with.
fn signature(key: &KeyChange) -> Mark {
    let sharps = match key.sharps() {
        usual @ -7..=7 => usual,
        remote => ((i16::from(remote) + 6).rem_euclid(12) - 6) as i8,
    };
    Mark::Key { sharps, minor: !matches!(key.mode, Mode::Major | Mode::Lydian | Mode::Mixolydian) }
}
