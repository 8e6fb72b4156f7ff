//! How takes differ from the song and from each other.

use std::collections::BTreeSet;

use barwright_song::diff::{TrackDiff, pair_off};
use barwright_song::{Id, Note, Score, Song, Span, Take, Ticks};

use super::{audition, label};
use crate::articulations::delay;
use crate::lanes::Lane;
use crate::pitch::Spelling;
use crate::{select, words};

/// Notes on one key that start closer than this are the same note, played differently.
const SAME_ONSET: Ticks = Ticks(Ticks::BEAT.0 / 8);

/// A line for each take, after one for what the song itself plays there.
pub fn comparison(song: &Song, takes: &[&Take], middle_c: i8) -> String {
    let heard: Vec<(&Take, Score)> =
        takes.iter().map(|&take| (take, delay::as_written(&audition(song, take.id)))).collect();
    let (mut lines, mut places) = (Vec::new(), BTreeSet::new());
    for (take, score) in &heard {
        let own = tracks(&[take]);
        if !own.is_empty() && places.insert((take.span, own.clone())) {
            let names = words::list(own.iter().map(|&track| score.track_label(track)), 6);
            let (bars, facts) = (score.meter_map().bars(take.span), facts(&song.score, &own, take.span, middle_c));
            lines.push(format!("The song ({names}, {bars}): {facts}"));
        }
        let rivals = heard.iter().filter(|(other, _)| {
            other.id != take.id && other.span.overlaps(take.span) && !tracks(&[other]).is_disjoint(&own)
        });
        let from_rivals = rivals.map(|(other, theirs)| {
            let difference = difference(score, theirs, &tracks(&[take, other]), take.span.hull(other.span));
            format!("{} {difference}", other.name.escape_debug())
        });
        let from_song = format!("the song {}", difference(score, &song.score, &own, take.span));
        let differences = words::list(std::iter::once(from_song).chain(from_rivals), 8);
        let facts = facts(score, &own, take.span, middle_c);
        lines.push(format!("{}: {facts}{}; differs from {differences}", label(&song.score, take), lanes(score, take)));
    }
    lines.join("\n")
}

fn tracks(takes: &[&Take]) -> BTreeSet<Id> {
    takes.iter().flat_map(|take| &take.parts).map(|part| part.track).collect()
}

fn notes(score: &Score, track: Id, span: Span) -> Vec<Note> {
    let is_switch = |note: &Note| score.track(track).is_some_and(|track| select::is_keyswitch(track, note));
    select::notes(score, track, span).into_iter().map(|sounding| sounding.note).filter(|n| !is_switch(n)).collect()
}

fn facts(score: &Score, tracks: &BTreeSet<Id>, span: Span, middle_c: i8) -> String {
    let (mut count, mut keys) = (0, BTreeSet::new());
    for track in tracks.iter().filter_map(|&id| score.track(id)) {
        let notes = notes(score, track.id, span);
        count += notes.len();
        keys.extend(notes.iter().filter(|note| !track.plays_drums_on(note.channel)).map(|note| note.key));
    }
    let (bars, spelling) = (score.meter_map().bars(span), Spelling::at(score, span.start, middle_c));
    let density = words::decimal(count as f64 / f64::from(bars.last - bars.first + 1), 1);
    let range = keys.first().zip(keys.last());
    let range =
        range.map_or(String::new(), |(&low, &high)| format!(", {}-{}", spelling.name(low), spelling.name(high)));
    format!("{}, {density} a bar{range}", words::count(count, "note"))
}

fn lanes(score: &Score, take: &Take) -> String {
    let parts = take.parts.iter().filter_map(|part| Some((score.track(part.track)?, part)));
    let names = parts.flat_map(|(track, part)| {
        part.curves.iter().map(|(target, _)| Lane::of(track, *target, select::home_channel(score, track)).name)
    });
    let names = words::list(names, 6);
    if names.is_empty() { names } else { format!("; lanes {names}") }
}

/// The share of notes that have another pitch or place, or else what little does differ.
fn difference(ours: &Score, theirs: &Score, tracks: &BTreeSet<Id>, span: Span) -> String {
    let (mut total, mut shared, mut in_feel, mut in_curves) = (0, 0, false, false);
    for &track in tracks {
        let [mut a, mut b] = [ours, theirs].map(|score| notes(score, track, span));
        total += a.len().max(b.len());
        let pairs = pair_off(&mut a, &mut b, |note| note.key, |a, b| (a.start - b.start).abs() < SAME_ONSET);
        shared += pairs.len();
        in_feel |= pairs.iter().any(|(a, b)| !a.sounds_like(b));
        in_curves |= !TrackDiff::new(ours, theirs, track).curves.is_empty();
    }
    match total - shared {
        0 if in_feel => "in feel".to_owned(),
        0 if in_curves => "in its curves".to_owned(),
        0 if ours.chords != theirs.chords || ours.keys != theirs.keys => "in its harmony".to_owned(),
        0 => "in nothing".to_owned(),
        different => format!("in {}% of notes", (100 * different).div_ceil(total)),
    }
}
