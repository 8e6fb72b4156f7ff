//! Telling of bars that were inserted, cut, copied or moved.

use barwright_song::diff::pair_off;
use barwright_song::{Id, Note, Score, Sorted, Span, Ticks, Timeline};

use super::structure::{ITEMS_LISTED, marker_line, meter_text};
use crate::bars::Segment;
use crate::select::felt_start;
use crate::words;

/// With more tracks than this, they are counted together.
const TRACKS_LISTED: usize = 8;

/// A note counts as moved only if it is found, the same, where its bar went.
pub fn describe(old: &Score, new: &Score, segments: &[Segment]) -> String {
    let mut lines = vec![bars_line(old, new, segments)];
    let counts: Vec<(String, [usize; 4])> = (new.tracks.iter())
        .map(|track| (new.track_label(track.id), note_counts(old, new, track.id, segments)))
        .filter(|(_, counts)| *counts != [0; 4])
        .collect();
    let total = std::array::from_fn(|index| counts.iter().map(|(_, each)| each[index]).sum());
    let together = [(words::count(counts.len(), "track"), total)];
    for (label, counts) in if counts.len() > TRACKS_LISTED { &together[..] } else { &counts } {
        let told = counts.iter().zip(["added", "removed", "moved", "cut or tied at a join"]).filter(|(n, _)| **n > 0);
        let told: Vec<String> = told.map(|(&count, verb)| format!("{} {verb}", words::count(count, "note"))).collect();
        lines.push(format!("{label}: {}", told.join(", ")));
    }
    if meter_text(old) != meter_text(new) {
        lines.push(format!("Meter: {}", meter_text(new)));
    }
    lines.extend(marker_line(old, new));
    let differs = |is_different: fn(&Timeline, &Timeline) -> bool| {
        new.tracks.iter().any(|track| is_different(old.timeline(track.id), new.timeline(track.id)))
    };
    let lanes = [
        ("clips", differs(|a, b| a.clips != b.clips)),
        ("curves", differs(|a, b| a.lanes != b.lanes)),
        ("MIDI events", differs(|a, b| a.events != b.events)),
        ("tempo", old.tempo.iter().map(|p| p.sound()).ne(new.tempo.iter().map(|p| p.sound()))),
        ("keys", old.keys != new.keys),
        ("chords", old.chords != new.chords),
    ];
    let lanes: Vec<&str> = lanes.into_iter().filter_map(|(name, changed)| changed.then_some(name)).collect();
    lines.extend((!lanes.is_empty()).then(|| format!("With their bars went: {}", lanes.join(", "))));
    let length = |score: &Score| {
        let seconds = words::decimal(score.tempo_map().seconds(score.end()), 1);
        format!("{} ({seconds} s)", words::count(score.bar_count() as usize, "bar"))
    };
    lines.extend((length(old) != length(new)).then(|| format!("Length: {}, was {}", length(new), length(old))));
    lines.join("\n")
}

fn bars_line(old: &Score, new: &Score, segments: &[Segment]) -> String {
    let (before, after) = (old.meter_map(), new.meter_map());
    let gaps = |spans: Vec<Span>| -> Vec<Span> {
        spans.windows(2).map(|pair| Span::new(pair[0].end, pair[1].start)).filter(|gap| !gap.is_empty()).collect()
    };
    let cut = gaps(Span::union(segments.iter().map(|segment| segment.from))).into_iter();
    let cut = cut
        .map(|gap| format!("{} {}", before.bars(gap), if before.whole_bars(gap) == gap { "cut" } else { "shortened" }));
    let rests = gaps(segments.iter().map(|segment| segment.to()).collect()).into_iter();
    let rests = rests.map(|gap| {
        format!("{} {}", after.bars(gap), if after.whole_bars(gap) == gap { "inserted" } else { "lengthened" })
    });
    let moved = segments.iter().filter_map(|segment| {
        let from = segment.from.intersect(Span::new(Ticks::ZERO, before.bar_start(old.bar_count() + 1)))?;
        let (was, is) = (before.bars(from), after.bars(from.shifted(segment.by)));
        (was != is).then(|| format!("{was} {} to {is}", if segment.is_copy { "copied" } else { "moved" }))
    });
    let told = words::list(cut.chain(rests).chain(moved), ITEMS_LISTED);
    format!("On every track: {}", if told.is_empty() { "no music moved" } else { &told })
}

/// How many were added, removed, moved whole, and changed at a join.
fn note_counts(old: &Score, new: &Score, track: Id, segments: &[Segment]) -> [usize; 4] {
    let notes: Sorted<Note> = old.notes(track, Span::ALL).into_iter().collect();
    let (mut expected, mut moved) = (Vec::new(), Vec::new());
    for segment in segments.iter().filter(|segment| !segment.is_copy) {
        let near = notes.overlapping(Span::new(segment.from.start - Ticks::BEAT, segment.from.end));
        let inside = near.filter(|note| segment.from.contains(felt_start(note.start)));
        let list = if segment.by == Ticks::ZERO { &mut expected } else { &mut moved };
        list.extend(inside.map(|note| note.shifted(segment.by)));
    }
    let (mut actual, place) = (new.notes(track, Span::ALL), |note: &Note| (note.start, note.key));
    let stayed = pair_off(&mut expected, &mut actual, place, Note::sounds_like).len();
    let moved_whole = pair_off(&mut moved, &mut actual, place, Note::sounds_like).len();
    expected.append(&mut moved);
    let is_same_onset = |a: &Note, b: &Note| (a.start - b.start).abs() < Ticks::BEAT / 8;
    let mended = pair_off(&mut expected, &mut actual, |note| note.key, is_same_onset).len();
    [actual.len(), notes.len() - stayed - moved_whole - mended, moved_whole, mended]
}
