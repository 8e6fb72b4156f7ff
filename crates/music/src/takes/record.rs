//! Turns the result of an edit into a take.

use std::collections::BTreeSet;

use barwright_song::diff::{TrackDiff, touched_tracks};
use barwright_song::{Channel, Curve, Id, Score, Song, Span, Take, TakePart, Target, Ticks, Track};

use super::harmony;
use crate::articulations::delay;
use crate::clips::recordings;
use crate::lanes::Lane;
use crate::refusal::{Result, refuse};
use crate::{curves, select, words};

const LONGEST_NAME: usize = 60;

/// The take called `name`, now that an edit has turned `before`, which has that take in place, into `after`. There is
/// none if there was none and nothing changed. `id` is for a new one.
pub fn record(name: &str, id: Id, before: &Song, after: &Song, selected: Option<Span>) -> Result<Option<Take>> {
    if let Some(what) = beyond_a_take(before, after) {
        refuse!("a take holds notes, curves and harmony, so it cannot change {what}; make that edit without a take");
    }
    let (old, new) = (&before.score, &after.score);
    let mut take = match super::find(before, name) {
        Ok(take) => take.clone(),
        Err(_) => Take::new(id, checked_name(name)?, Span::default()),
    };
    let (key_changes, chord_changes) = (harmony::key_changes(old, new), harmony::chord_changes(old, new));
    let mut changes: Vec<Span> = key_changes.into_iter().chain(chord_changes).collect();
    let mut parts = Vec::new();
    let touched = touched_tracks(old, new);
    for track in new.tracks.iter() {
        let held = take.parts.iter().find(|part| part.track == track.id);
        let diff = if touched.contains(&track.id) { TrackDiff::new(old, new, track.id) } else { TrackDiff::default() };
        if held.is_none() && diff.is_empty() {
            continue;
        }
        changes.extend(diff.notes().map(|note| Span::instant(select::felt_start(note.as_written().start))));
        for (target, spans) in &diff.curves {
            changes.extend(spans.iter().map(|&span| settled(old, new, track, *target, span)));
        }
        let lanes = held.iter().flat_map(|part| &part.curves).map(|(target, _)| *target);
        parts.push((track, lanes.chain(diff.curves.iter().map(|(target, _)| *target)).collect::<BTreeSet<_>>()));
    }
    let earlier = Some(take.span).filter(|span| !span.is_empty());
    let Some(changed) = changes.into_iter().reduce(Span::hull) else { return Ok(earlier.map(|_| take)) };
    // What a copy selects is its source, which is no part of the alternative.
    let selected = selected.filter(|span| span.overlaps(changed));
    let span = new.meter_map().whole_bars(selected.into_iter().chain(earlier).fold(changed, Span::hull));

    take.span = span;
    let written = delay::as_written(new);
    take.parts = parts.into_iter().map(|(track, lanes)| part(&written, track, lanes, span)).collect();
    take.keys = (take.keys.is_some() || key_changes.is_some()).then(|| harmony::keys_in(new, span));
    take.chords = (take.chords.is_some() || chord_changes.is_some()).then(|| harmony::chords_in(new, span));
    Ok(Some(take))
}

/// `take`, with what its tracks and lanes have in `span` of `score`.
pub fn refilled(take: &Take, score: &Score, span: Span) -> Take {
    let parts = take.parts.iter().filter_map(|old| {
        let new = part(score, score.track(old.track)?, old.curves.iter().map(|(target, _)| *target).collect(), span);
        Some(TakePart { track_name: old.track_name.clone(), ..new })
    });
    Take {
        parts: parts.collect(),
        keys: take.keys.as_ref().map(|_| harmony::keys_in(score, span)),
        chords: take.chords.as_ref().map(|_| harmony::chords_in(score, span)),
        ..Take::new(take.id, &take.name, span)
    }
}

fn checked_name(name: &str) -> Result<&str> {
    let name = name.trim();
    let name = name.strip_prefix("take ").or(name.strip_prefix("Take ")).unwrap_or(name).trim();
    let is_plain = !name.contains(|c: char| c.is_control() || matches!(c, ',' | '='));
    if !is_plain || !(1..=LONGEST_NAME).contains(&name.chars().count()) || words::folded(name) == "all" {
        refuse!("\"{}\" will not do for a take; give it a short name of its own, such as A", name.escape_debug());
    }
    Ok(name)
}

fn part(score: &Score, track: &Track, lanes: BTreeSet<Target>, span: Span) -> TakePart {
    let curve = |target| (target, Curve(curves::stretch(&score.curve(track.id, target), span)));
    TakePart {
        track: track.id,
        track_name: track.name.clone(),
        notes: select::notes(score, track.id, span).into_iter().map(|sounding| sounding.note).collect(),
        curves: lanes.into_iter().map(curve).collect(),
    }
}

/// A difference that never ends, up to where the lane goes back to rest or the song is over.
fn settled(old: &Score, new: &Score, track: &Track, target: Target, span: Span) -> Span {
    if span.end < Ticks::LIMIT {
        return span;
    }
    let resting = Lane::of(track, target, Channel::FIRST).resting_value();
    let [was, is] = [old, new].map(|score| score.curve(track.id, target).0.last().copied());
    let last = was.iter().chain(&is).map(|point| point.at).fold(span.start + Ticks(1), Ticks::max);
    let rests = was.map_or(resting, |point| point.value) == is.map_or(resting, |point| point.value);
    Span::new(span.start, if rests { last } else { last.max(new.end()) })
}

fn beyond_a_take(before: &Song, after: &Song) -> Option<&'static str> {
    let (old, new) = (&before.score, &after.score);
    let events =
        |score: &Score, track| -> Vec<_> { score.events(track).into_iter().map(|e| (e.at, e.message)).collect() };
    let touched = touched_tracks(old, new);
    let changes = [
        ("the tracks or their settings", old.tracks != new.tracks),
        ("the tempo", old.tempo != new.tempo),
        ("the meter", old.meter != new.meter),
        ("the markers", old.markers != new.markers),
        ("the song's details", old.info != new.info),
        ("other takes", before.takes != after.takes),
        ("audio", touched.iter().any(|&track| recordings(old, track, Span::ALL) != recordings(new, track, Span::ALL))),
        ("sysex or meta events", touched.iter().any(|&track| events(old, track) != events(new, track))),
    ];
    changes.into_iter().find_map(|(what, is_changed)| is_changed.then_some(what))
}
