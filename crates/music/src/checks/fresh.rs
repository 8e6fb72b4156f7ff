//! The findings that an edit brought about, so that its author can mend them.

use std::collections::{BTreeMap, BTreeSet};

use barwright_song::diff::{TrackDiff, touched_tracks};
use barwright_song::{Bars, Id, Note, Score, Ticks};

use super::instruments::Family;
use super::{Finding, Kind, Passage, find, lines};
use crate::select::felt_start;

/// A sweeping edit has only its first bars checked, to keep it quick.
const MOST_BARS: usize = 64;
const MOST_LINES: usize = 4;
/// Changed bars this close together are checked as one passage.
const GAP: u32 = 8;

/// Lines that start with `!`. Only the changed bars and their surroundings are read.
pub fn new_findings(old: &Score, new: &Score, middle_c: i8) -> Vec<String> {
    let (meter, mut fresh) = (new.meter_map(), Vec::new());
    let changed: Vec<(u32, BTreeSet<Id>)> = changed_bars(old, new).into_iter().take(MOST_BARS).collect();
    for run in changed.chunk_by(|a, b| b.0 - a.0 <= GAP) {
        let span = meter.span(Bars { first: run[0].0, last: run[run.len() - 1].0 });
        let tracks: Vec<Id> =
            run.iter().flat_map(|(_, tracks)| tracks).copied().collect::<BTreeSet<_>>().into_iter().collect();
        let found = |score| {
            let passage = Passage::new(score, &tracks, span, None, middle_c);
            let mut findings = find(&passage, &Kind::all());
            findings.retain(|finding| is_worth_telling(&passage, finding));
            findings
        };
        let after = found(new);
        let before = if after.is_empty() { Vec::new() } else { found(old) };
        fresh.extend(after.into_iter().filter(|finding| !before.iter().any(|known| is_same(known, finding))));
    }
    fresh.sort_by_key(|finding| finding.kind);
    let mut lines = lines(new, &fresh, MOST_LINES);
    if lines.len() > MOST_LINES {
        lines.truncate(MOST_LINES - 1);
        lines.push(format!("{} new findings in all; check lists them", fresh.len()));
    }
    lines.into_iter().map(|line| format!("! {line}")).collect()
}

/// The tracks whose pitches or timing changed in each bar. A new chord concerns them all.
fn changed_bars(old: &Score, new: &Score) -> BTreeMap<u32, BTreeSet<Id>> {
    let (meter, mut bars) = (new.meter_map(), BTreeMap::<u32, BTreeSet<Id>>::new());
    for track in touched_tracks(old, new).into_iter().filter(|&id| new.track(id).is_some_and(|it| !it.is_kit())) {
        let diff = TrackDiff::new(old, new, track);
        let shape = |note: &Note| (note.start, note.length, note.key);
        let moved = diff.changed.iter().filter(|(old, new)| shape(old) != shape(new)).map(|(_, new)| new);
        for note in diff.added.iter().chain(moved) {
            bars.entry(meter.bar_at(felt_start(note.start))).or_default().insert(track);
        }
    }
    for Bars { first, last } in old.chords.unshared(&new.chords).1.iter().take(MOST_BARS).map(|it| meter.bars(it.span))
    {
        for bar in (first..=last).take(MOST_BARS) {
            bars.entry(bar).or_default().extend(new.tracks.iter().map(|track| track.id));
        }
    }
    bars
}

/// Parallels are a fault only in part writing, and crossing hands are none at all.
fn is_worth_telling(passage: &Passage, finding: &Finding) -> bool {
    let instrument = || passage.parts.iter().find(|part| part.track.id == finding.track)?.instrument.as_ref();
    match finding.kind {
        Kind::Parallels => {
            instrument().is_some_and(|it| matches!(it.family, Family::Bowed | Family::Wind | Family::Voice))
        }
        Kind::Crossing | Kind::Split => false,
        _ => true,
    }
}

/// A fault that was only transposed or nudged is not new.
fn is_same(old: &Finding, new: &Finding) -> bool {
    let is_near = (old.span.start - new.span.start).abs() <= Ticks::BEAT / 4 || old.span.overlaps(new.span);
    (old.kind, old.track) == (new.kind, new.track) && is_near
}
