//! What the song has that its DAW lacks, as a script reads it.

use barwright_song::diff::{TrackDiff, pair_off};
use barwright_song::{Control, Curve, Note, Score, Song, Span, Target, Ticks, Track};

use super::folder::Tie;
use super::wire::{self, Text};

/// How far apart the steps of a ramp are, at least.
const STEP: Ticks = Ticks(Ticks::BEAT.0 / 32);

pub fn text(song: &Song, tie: &Tie) -> String {
    let Song { baseline: old, score: new, .. } = song;
    let (mut lines, mut left) = (Vec::new(), left_out_of_song(old, new));
    for track in new.tracks.iter() {
        let diff = TrackDiff::new(old, new, track.id);
        let is_new = old.track(track.id).is_none();
        let label = new.track_label(track.id);
        left.extend(left_out_of_track(song, track, &diff).map(|what| format!("{label}: {what}")));
        let mut edits = passages(song, track, &diff);
        for (target, spans) in &diff.curves {
            let Target::Midi(channel, control) = *target else { continue };
            let [before, after] = [old, new].map(|score| score.curve(track.id, *target));
            edits.extend(lanes(&format!("{control}\t{}", channel.index()), control, &before, &after, spans));
        }
        if !edits.is_empty() || (is_new && track.takes_notes()) {
            let tied = tie.tracks.iter().find(|(_, tied)| tied.id == track.id);
            let (id, stamp) = tied.map_or(("", ""), |(id, tied)| (id, &tied.stamp));
            // The DAW has not heard of our renaming.
            let name = &old.track(track.id).unwrap_or(track).name;
            lines.push(format!("track\t{}\t{}\t{}\t{}", Text(id), Text(name), u8::from(is_new), Text(stamp)));
            lines.extend(edits);
        }
    }
    lines.extend(left.iter().map(|what| format!("left\t{}", Text(what))));
    wire::file(&lines)
}

fn fields(note: &Note) -> String {
    let Note { start, length, key, velocity, channel, .. } = note;
    format!("{}\t{}\t{}\t{}\t{}", start.0, length.0, key.number(), velocity.midi(), channel.index())
}

/// The edited bars one by one, each with all that the DAW should have there. A note that moves joins its two bars.
fn passages(song: &Song, track: &Track, diff: &TrackDiff) -> Vec<String> {
    let meter = song.score.meter_map();
    let bar = |note: &Note| meter.whole_bars(Span::instant(note.start));
    let added = diff.added.iter().map(|new| (bar(new), None, format!("add\t{}", fields(new))));
    let removed = diff.removed.iter().map(|old| (bar(old), Some(old), format!("remove\t{}", fields(old))));
    let changed = diff.changed.iter().filter(|(old, new)| fields(old) != fields(new));
    let changed = changed
        .map(|(old, new)| (bar(old).hull(bar(new)), Some(old), format!("change\t{}\t{}", fields(old), fields(new))));
    let mut edits: Vec<(Span, Option<&Note>, String)> = removed.chain(changed).chain(added).collect();
    edits.sort_by_key(|(span, ..)| *span);

    let (mut edits, mut lines) = (edits.into_iter().peekable(), Vec::new());
    while let Some((mut span, old, line)) = edits.next() {
        let (mut touched, mut body) = (Vec::from_iter(old.cloned()), vec![line]);
        while let Some((next, old, line)) = edits.next_if(|(next, ..)| next.start < span.end) {
            span = span.hull(next);
            touched.extend(old.cloned());
            body.push(line);
        }
        let mut kept = song.baseline.notes(track.id, span);
        kept.retain(|note| span.contains(note.start));
        pair_off(&mut kept, &mut touched, fields, |_, _| true);
        lines.push(format!("passage\t{}\t{}\t{}", span.start.0, span.end.0, Text(&meter.bars(span).to_string())));
        lines.extend(kept.iter().map(|note| format!("keep\t{}", fields(note))).chain(body));
    }
    lines
}

/// Each stretch of a controller that is to be replaced, with the steps that replace it.
fn lanes(name: &str, control: Control, old: &Curve, new: &Curve, spans: &[Span]) -> Vec<String> {
    // A ramp of the DAW's would bend if it lost either end, so a stretch takes in the ramps that it touches. It also
    // takes in its own end, where the song may have a point that brings the old value back.
    let widened = spans.iter().map(|span| {
        let [first, last] = [span.start, span.end + Ticks(1)].map(|at| old.0.partition_point(|point| point.at < at));
        let start = old.0[..first].iter().rev().take_while(|point| point.ramp).last();
        let ramps_out = old.0[last.saturating_sub(1)..].windows(2).take_while(|pair| last > 0 && pair[0].ramp);
        let end = ramps_out.last().map_or(span.end, |pair| pair[1].at) + Ticks(1);
        Span::new(start.map_or(span.start, |point| point.at), end.min(Ticks::LIMIT))
    });
    let (steps, mut lines) = (new.midi_steps(control, STEP), Vec::new());
    for span in Span::union(widened) {
        lines.push(format!("lane\t{name}\t{}\t{}", span.start.0, span.end.0));
        let inside = steps.iter().filter(|(point, _)| span.contains(point.at));
        lines.extend(inside.map(|(point, value)| format!("step\t{}\t{value}", point.at.0)));
    }
    lines
}

fn left_out_of_song(old: &Score, new: &Score) -> Vec<String> {
    let changes = [
        (old.tempo != new.tempo, "the tempo"),
        (old.meter != new.meter, "the meter"),
        (old.markers != new.markers, "markers"),
    ];
    let removed = old.tracks.iter().filter(|track| new.track(track.id).is_none());
    let removed = removed.map(|track| format!("{}: the track's removal", old.track_label(track.id)));
    changes.into_iter().filter(|(differs, _)| *differs).map(|(_, what)| what.to_owned()).chain(removed).collect()
}

fn left_out_of_track(song: &Song, new: &Track, diff: &TrackDiff) -> impl Iterator<Item = &'static str> + use<> {
    let old = song.baseline.track(new.id);
    let has_new_mix =
        |old: &Track| (&old.devices, old.output) != (&new.devices, new.output) || old.parameters().ne(new.parameters());
    let has_new_expression = diff.added.iter().any(|note| note.expression.is_some())
        || diff.changed.iter().any(|(old, new)| old.expression != new.expression);
    let changes = [
        (old.is_none() && !new.takes_notes(), "the new track"),
        (old.is_some_and(|old| old.name != new.name), "its name"),
        (old.map_or(!new.devices.is_empty() || !new.sends.is_empty(), has_new_mix), "its mix and plugins"),
        (diff.curves.iter().any(|(target, _)| !matches!(target, Target::Midi(..))), "automation"),
        (has_new_expression, "per-note expression"),
    ];
    changes.into_iter().filter(|(differs, _)| *differs).map(|(_, what)| what)
}
