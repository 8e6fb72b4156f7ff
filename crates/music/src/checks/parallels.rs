//! Parallel fifths and octaves between voices that are otherwise independent.

use std::collections::BTreeMap;

use barwright_song::Ticks;

use super::instruments::Family;
use super::passage::{NEARBY, Passage, Tone, strikes};
use super::{Finding, Kind};

/// Seconds within which a player's notes are one chord.
const TOGETHER: f64 = 0.07;

/// One voice going from a note to the next.
#[derive(Clone, Copy)]
struct Move<'a> {
    from: Tone,
    to: Tone,
    /// Its place from the bottom, among so many.
    voice: usize,
    voices: usize,
    /// All the chords of its part.
    chords: &'a [Vec<Tone>],
}

pub fn check(passage: &Passage) -> Vec<Finding> {
    // A guitar's chords are shapes, not voices.
    let is_guitar = |part: &&super::passage::Part| {
        part.instrument.as_ref().is_some_and(|it| it.family == Family::Fretted && it.name != "bass guitar")
    };
    let parts: Vec<_> =
        passage.parts.iter().filter(|part| !is_guitar(part)).map(|it| strikes(&it.tones, TOGETHER)).collect();
    let mut alike: BTreeMap<(Ticks, i32), Vec<Move>> = BTreeMap::new();
    for each in parts.iter().flat_map(|chords| moves(chords)).filter(|each| passage.span.contains(each.to.felt())) {
        alike.entry((each.to.felt(), each.to.key - each.from.key)).or_default().push(each);
    }
    let mut findings = Vec::new();
    for mut moves in alike.into_values() {
        // Voices in unison are one voice.
        moves.sort_by_key(|each| (each.to.key, !passage.parts[each.to.part].is_asked));
        moves.dedup_by_key(|each| each.to.key);
        let pairs = moves.iter().enumerate().flat_map(|(at, low)| moves[at + 1..].iter().map(move |high| (low, high)));
        findings.extend(pairs.filter_map(|(low, high)| parallel(passage, low, high)).take(1));
    }
    findings
}

fn moves(chords: &[Vec<Tone>]) -> impl Iterator<Item = Move<'_>> {
    let is_power_chord =
        |chord: &[Tone]| chord.len() > 1 && chord.iter().all(|it| matches!((it.key - chord[0].key) % 12, 0 | 7));
    let joined = chords
        .windows(2)
        .filter(move |pair| pair[0].len() == pair[1].len() && !(is_power_chord(&pair[0]) && is_power_chord(&pair[1])));
    let all = joined.flat_map(move |pair| {
        let voices = pair[0].iter().zip(&pair[1]).enumerate();
        voices.map(move |(voice, (&from, &to))| Move { from, to, voice, voices: pair[0].len(), chords })
    });
    all.filter(|each| {
        (each.to.key - each.from.key) % 12 != 0 && each.to.span.start - each.from.span.end < Ticks::BEAT / 2
    })
}

fn parallel(passage: &Passage, low: &Move, high: &Move) -> Option<Finding> {
    let interval = (high.to.key - low.to.key) % 12;
    let (ours, theirs) = if passage.parts[high.to.part].is_asked { (high, low) } else { (low, high) };
    let is_one_part = low.to.part == high.to.part;
    // Any note of a chord but its top may double the bass, as a keyboard player's do.
    let thickens = interval == 0 && (high.voice + 1 < high.voices || low.voice > 0);
    let is_candidate = matches!(interval, 0 | 7) && passage.parts[ours.to.part].is_asked && (is_one_part || !thickens);
    (is_candidate && low.from.together(&high.from) > 0.0 && !is_doubling(low, high)).then(|| {
        let path = |each: &Move| format!("{}-{}", passage.name(&each.from), passage.name(&each.to));
        let whose = if is_one_part { String::new() } else { format!(" in {}", passage.label(&theirs.to)) };
        let name = if interval == 0 { "octaves" } else { "fifths" };
        passage.finding(Kind::Parallels, &ours.to, format!("{name}, {} with {}{whose}", path(ours), path(theirs)))
    })
}

/// Whether the two keep this interval for three different notes running, or for most of the time.
fn is_doubling(low: &Move, high: &Move) -> bool {
    let now = low.to.felt();
    let line = |each: &Move| -> BTreeMap<Ticks, i32> {
        let first = each.chords.partition_point(|chord| chord[0].felt() < now - NEARBY / 2);
        let near = each.chords[first..].iter().take_while(|chord| chord[0].felt() <= now + NEARBY / 2);
        let voice = |chord: &[Tone]| {
            if each.voice + 1 == each.voices { chord.len() - 1 } else { each.voice.min(chord.len() - 1) }
        };
        near.map(|chord| (chord[0].felt(), chord[voice(chord)].key)).collect()
    };
    let (lower, upper, interval) = (line(low), line(high), (high.to.key - low.to.key) % 12);
    let joint =
        lower.iter().filter_map(|(at, &key)| Some((*at, key, (upper.get(at)? - key).rem_euclid(12) == interval)));
    let mut joint: Vec<(Ticks, i32, bool)> = joint.collect();
    joint.dedup_by_key(|&mut (_, key, is_kept)| (key, is_kept));
    let kept = joint.iter().filter(|each| each.2).count();
    let is_run = |run: &[(Ticks, i32, bool)]| run.iter().all(|each| each.2) && (run[0].0..=run[2].0).contains(&now);
    joint.windows(3).any(is_run) || (kept >= 3 && kept * 2 > joint.len())
}
