//! Curves, events and the lanes above the tracks. Each stretch starts with the values that it had.

use std::collections::BTreeMap;

use barwright_song::{
    Channel, Chord, Control, Curve, Event, KeyChange, Marker, MeterChange, Point, Score, Sorted, Span, Target, Ticks,
    Timeline, Track,
};

use super::{Ids, Segment};
use crate::lanes::Lane;
use crate::words;

pub fn curves(track: &Track, own: &Timeline, segments: &[Segment], ids: &mut Ids) -> BTreeMap<Target, Sorted<Point>> {
    let moved = |(&target, lane)| {
        let resting = Lane::of(track, target, Channel::FIRST).resting_value();
        let mut moved = points(lane, segments, Some(resting), ids);
        if matches!(target, Target::Midi(_, Control::Cc(64 | 66))) {
            lift_in_rests(&mut moved, segments, ids);
        }
        (target, moved)
    };
    own.lanes.iter().map(moved).collect()
}

/// Before its first point, a lane is `resting`. The tempo, which has no rest, has its first value there.
pub fn points(lane: &Sorted<Point>, segments: &[Segment], resting: Option<f64>, ids: &mut Ids) -> Sorted<Point> {
    let curve = Curve(lane.iter().copied().collect());
    let mut moved: Vec<Point> = Vec::new();
    for &segment in segments {
        let Segment { from, by, .. } = segment;
        // What is set up for the song's start stays there when bars are put in front.
        if from.start == Ticks::ZERO && by > Ticks::ZERO && moved.is_empty() {
            let setup = lane.overlapping(Span::instant(Ticks::ZERO));
            moved.extend(setup.map(|point| Point { id: ids.source.fresh(), ramp: false, ..*point }));
        }
        let reached = moved.last().map(|point| point.value);
        let earlier = lane.before(from.start);
        let untouched = resting.or(lane.first().map(|first| first.value)).filter(|_| reached.is_some());
        if let Some(value) = curve.value_at(from.start).or(untouched)
            && lane.overlapping(Span::instant(from.start)).next().is_none()
            && (reached != Some(value) || earlier.is_some_and(|point| point.ramp))
        {
            let (ramp, order) = earlier.map_or((false, 0), |point| (point.ramp, point.order));
            moved.push(Point { id: ids.source.fresh(), at: from.start + by, value, ramp, order });
        }
        let inside = lane.overlapping(from);
        moved.extend(inside.map(|point| Point { id: ids.of(point.id, segment), at: point.at + by, ..*point }));
        if let Some(last) = moved.last_mut().filter(|last| last.ramp && from.end < Ticks::LIMIT) {
            match curve.value_before(from.end).filter(|&value| value != last.value) {
                Some(value) => moved.push(Point::step(ids.source.fresh(), from.end + by, value)),
                None => last.ramp = false,
            }
        }
    }
    // Points at one time go by their order and then their ids, which say nothing once they are from different places.
    for index in 1..moved.len() {
        let (earlier, point) = (moved[index - 1], &mut moved[index]);
        if point.at == earlier.at && (point.order, point.id) < (earlier.order, earlier.id) {
            point.order = earlier.order.saturating_add(1);
        }
    }
    moved.into_iter().collect()
}

/// A pedal that stayed down would carry the last chord through bars that are meant to be empty.
fn lift_in_rests(pedal: &mut Sorted<Point>, segments: &[Segment], ids: &mut Ids) {
    for rest in segments.windows(2).map(|pair| Span::new(pair[0].to().end, pair[1].to().start)) {
        let Some(down) = pedal.before(rest.end).copied().filter(|point| point.value > 0.0 && !rest.is_empty()) else {
            continue;
        };
        pedal.drain(rest);
        pedal.insert(Point::step(ids.source.fresh(), rest.start, 0.0));
        if pedal.overlapping(Span::instant(rest.end)).next().is_none() {
            pedal.insert(Point::step(ids.source.fresh(), rest.end, down.value));
        }
    }
}

/// Those at the very start set the instrument up or name it, so they stay there.
pub fn events(events: &Sorted<Event>, segments: &[Segment], ids: &mut Ids) -> Sorted<Event> {
    let mut moved: Vec<Event> = events.iter().take_while(|event| event.at <= Ticks::ZERO).cloned().collect();
    for &segment in segments {
        let inside = events.overlapping(segment.from).filter(|event| event.at > Ticks::ZERO);
        moved.extend(inside.map(|e| Event { id: ids.of(e.id, segment), at: e.at + segment.by, ..e.clone() }));
    }
    moved.into_iter().collect()
}

/// With a change at every join, needed or not.
pub fn meter(score: &Score, segments: &[Segment], ids: &mut Ids) -> Sorted<MeterChange> {
    let (map, mut moved) = (score.meter_map(), Vec::new());
    for &segment in segments {
        let Segment { from, by, .. } = segment;
        if from.start >= Ticks::ZERO && score.meter.overlapping(Span::instant(from.start)).next().is_none() {
            moved.push(MeterChange { id: ids.source.fresh(), at: from.start + by, meter: map.meter_at(from.start) });
        }
        let inside = score.meter.overlapping(from);
        moved.extend(inside.map(|change| MeterChange {
            id: ids.of(change.id, segment),
            at: change.at + by,
            ..*change
        }));
    }
    moved.into_iter().collect()
}

pub fn keys(keys: &Sorted<KeyChange>, segments: &[Segment], ids: &mut Ids) -> Sorted<KeyChange> {
    let mut moved: Vec<KeyChange> = Vec::new();
    for &segment in segments {
        let Segment { from, by, .. } = segment;
        let opening = keys.before(from.start + Ticks(1));
        if let Some(key) = opening.filter(|key| moved.last().is_none_or(|l| (l.tonic, l.mode) != (key.tonic, key.mode)))
        {
            let at = if moved.is_empty() && key.at <= Ticks::ZERO { Ticks::ZERO } else { from.start + by };
            moved.push(KeyChange { id: ids.of(key.id, segment), at, ..*key });
        }
        let later = keys.overlapping(Span::new(from.start + Ticks(1), from.end));
        moved.extend(later.map(|key| KeyChange { id: ids.of(key.id, segment), at: key.at + by, ..*key }));
    }
    moved.into_iter().collect()
}

pub fn chords(chords: &Sorted<Chord>, segments: &[Segment], ids: &mut Ids) -> Sorted<Chord> {
    let mut moved: Vec<(Chord, &Chord)> = Vec::new();
    for &segment in segments {
        for chord in chords.overlapping(segment.from) {
            let Some(span) = chord.span.intersect(segment.from).map(|span| span.shifted(segment.by)) else { continue };
            match moved.last_mut() {
                Some((last, source)) if *source == chord && last.span.end == span.start => last.span.end = span.end,
                _ => moved.push((Chord { id: ids.of(chord.id, segment), span, ..chord.clone() }, chord)),
            }
        }
    }
    moved.into_iter().map(|(chord, _)| chord).collect()
}

/// A copy gets a number, so that each section can still be named.
pub fn markers(markers: &Sorted<Marker>, segments: &[Segment], ids: &mut Ids) -> Sorted<Marker> {
    let mut moved: Vec<Marker> = Vec::new();
    for &segment in segments {
        for marker in markers.overlapping(segment.from) {
            let taken = || markers.iter().chain(&moved).map(|marker| marker.name.as_str());
            let name = if segment.is_copy { words::unused(&marker.name, taken()) } else { marker.name.clone() };
            moved.push(Marker { id: ids.of(marker.id, segment), at: marker.at + segment.by, name, ..*marker });
        }
    }
    moved.into_iter().collect()
}
