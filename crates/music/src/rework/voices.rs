//! Deals the notes of a keyboard part out to voices that play one at a time.

use std::cmp::Ordering;
use std::ops::RangeInclusive;

use barwright_song::{Sounding, Ticks};

use super::{level, onsets};
use crate::select::TOGETHER;

/// In semitones of leap: what it costs to cut off a note that a finger holds, and to leave a note out.
const CUTTING: f64 = 14.0;
const DROPPING: f64 = 60.0;
/// What it costs to give a voice a note that must be moved by octaves into its range.
const FOLDING: f64 = 8.0;
/// How far, in semitones, an outer voice leaps for a note that another voice is nearer to.
const REACH: f64 = 14.0;
/// A note further than this under a ringing melody may be accompaniment, and one this far over a ringing bass is.
const UNDER_MELODY: i32 = 4;
const OVER_BASS: i32 = 5;
/// The top of a full chord is heard as the tune from G4 up, and its bottom as the bass under C4, whatever comes next.
const LOWEST_TUNE: i32 = 67;
const HIGHEST_BASS: i32 = 59;

#[derive(Clone, Debug)]
pub struct Voice {
    /// Each with where it stops ringing, which is no later than the next one's start.
    pub notes: Vec<(Sounding, Ticks)>,
    /// The pitch that it has been playing around.
    register: f64,
    range: RangeInclusive<u8>,
}

impl Voice {
    /// The key that a finger still holds, if it is not just a legato overlap.
    fn held(&self, at: Ticks) -> Option<i32> {
        let (last, _) = self.notes.last()?;
        is_held(last, at).then(|| key(last))
    }

    fn ringing(&self, at: Ticks) -> Option<&Sounding> {
        self.notes.last().filter(|(_, end)| *end > at + TOGETHER * 2).map(|(last, _)| last)
    }

    fn take(&mut self, note: &Sounding, end: Ticks) {
        if let Some((_, last_end)) = self.notes.last_mut() {
            *last_end = note.note.start.min(*last_end);
        }
        self.register += (f64::from(key(note)) - self.register) * 0.6;
        self.notes.push((note.clone(), end));
    }

    fn distance(&self, note: &Sounding) -> f64 {
        (f64::from(key(note)) - self.register).abs()
    }
}

fn key(each: &Sounding) -> i32 {
    each.note.key.number().into()
}

fn is_held(each: &Sounding, at: Ticks) -> bool {
    each.note.end() - at > (each.note.length / 4).clamp(TOGETHER, Ticks::BEAT / 2)
}

/// How many voices a long note must leave above and below it, for the `later` chords that start while it is held.
fn room(note: &Sounding, later: &[&[Sounding]]) -> (usize, usize) {
    let during =
        later.iter().take_while(|chord| note.note.length >= Ticks::BEAT && is_held(note, onsets::start(chord)));
    during.fold((0, 0), |(above, below), chord| {
        let count = |side| chord.iter().filter(|other| key(other).cmp(&key(note)) == side).count();
        (above.max(count(Ordering::Greater)), below.max(count(Ordering::Less)))
    })
}

/// The most notes that are usually down at once.
pub fn thickness(notes: &[Sounding]) -> usize {
    let (mut down, mut counts) = (Vec::new(), Vec::new());
    for chord in onsets::chords(notes) {
        down.retain(|&end| end > onsets::start(chord) + TOGETHER * 2);
        down.extend(chord.iter().map(|each| each.note.end()));
        counts.push(down.len());
    }
    counts.sort_unstable();
    counts.get(counts.len() * 19 / 20).copied().unwrap_or(1)
}

/// A voice for each of `ranges`, from the top down, of which the first has the melody and the last the bass. `ring` says where a note
/// stops sounding. Notes that no voice is free for are left out, doublings first.
pub fn split(notes: &[Sounding], ranges: &[RangeInclusive<u8>], ring: impl Fn(&Sounding) -> Ticks) -> Vec<Voice> {
    let chords = onsets::chords(notes);
    let mut voices = seated(notes, ranges);
    // The keys that ring on the keyboard, and until when, whether or not a voice has them.
    let mut rung: Vec<(i32, Ticks)> = Vec::new();
    for (index, chord) in chords.iter().enumerate() {
        let (at, mut free, later) = (onsets::start(chord), onsets::by_pitch(chord), &chords[index + 1..]);
        rung.retain(|&(_, end)| end > at + TOGETHER);
        rung.extend(chord.iter().map(|each| (key(each), ring(each))));
        free.dedup_by_key(|each| each.note.key);
        free.reverse();
        let (melody, bass) = looking_ahead(outer(&voices, &free, at), &voices, &free, &rung, later);
        let mut seats: Vec<(usize, Sounding)> = Vec::new();
        seats.extend(free.pop_if(|_| bass).map(|note| (voices.len() - 1, note)));
        seats.extend((melody && !free.is_empty()).then(|| (0, free.remove(0))));
        let mut heard: Vec<i32> = voices.iter().filter_map(|voice| voice.held(at)).collect();
        heard.extend(seats.iter().map(|(_, note)| key(note)));
        if let [_, inner @ .., _] = voices.as_slice() {
            seats.extend(
                fitted(inner, &free, &heard, at, later)
                    .into_iter()
                    .map(|(voice, note)| (voice + 1, free[note].clone())),
            );
        }
        seats.iter().for_each(|(voice, note)| voices[*voice].take(note, ring(note)));
    }
    voices
}

/// Voices spread evenly over the opening's pitches.
fn seated(notes: &[Sounding], ranges: &[RangeInclusive<u8>]) -> Vec<Voice> {
    let mut keys: Vec<i32> = notes.iter().take(48).map(key).collect();
    keys.sort_unstable();
    let [low, high] = [1, 9].map(|tenths| f64::from(keys.get(keys.len() * tenths / 10).copied().unwrap_or(60)));
    let register = |place: usize| high - (high - low) * place as f64 / (ranges.len().max(2) - 1) as f64;
    ranges
        .iter()
        .cloned()
        .enumerate()
        .map(|(place, range)| Voice { notes: Vec::new(), register: register(place), range })
        .collect()
}

/// Whether the highest of `chord`, which runs downwards, is melody, and whether its lowest is bass.
fn outer(voices: &[Voice], chord: &[Sounding], at: Ticks) -> (bool, bool) {
    let (Some(top), Some(bottom), Some(high), Some(low)) = (voices.first(), voices.last(), chord.first(), chord.last())
    else {
        return (false, false);
    };
    let held = || voices.iter().filter_map(|voice| voice.held(at));
    let melody = held().all(|other| other <= key(high)) && !top.ringing(at).is_some_and(|last| accompanies(high, last));
    let bass = held().all(|other| other >= key(low))
        && bottom.ringing(at).is_none_or(|last| key(low) - key(last) <= OVER_BASS);
    // A full chord has both. But one hand's figure, far from an outer voice and nearer an inner one, is left to that.
    let belongs = |voice: &Voice, note: &Sounding| {
        let is_nearest = voices.iter().all(|other| other.distance(note) >= voice.distance(note));
        voices.len() < 3 || chord.len() >= 3 || voice.distance(note) <= REACH || is_nearest
    };
    // Nor is the top of a left hand that plays alone a melody, if there are voices that can reach it.
    let melody = melody && (voices.len() < 3 || key(high) >= i32::from(*top.range.start()));
    let melody = melody && (f64::from(key(high)) > top.register || belongs(top, high));
    let bass = bass && (f64::from(key(low)) < bottom.register || belongs(bottom, low));
    match (voices.len(), chord.len()) {
        (1, _) => (melody, false),
        (_, 1) if melody && bass => {
            let is_melody = top.distance(high) <= bottom.distance(low);
            (is_melody, !is_melody)
        }
        _ => (melody, bass),
    }
}

/// Keeps an outer voice from a long note of `chord` that a later one will pass, if an inner voice is free to hold it.
fn looking_ahead(
    (mut melody, mut bass): (bool, bool),
    voices: &[Voice],
    chord: &[Sounding],
    rung: &[(i32, Ticks)],
    later: &[&[Sounding]],
) -> (bool, bool) {
    let ([_, inner @ .., _], Some(high), Some(low)) = (voices, chord.first(), chord.last()) else {
        return (melody, bass);
    };
    let idle = inner.iter().filter(|voice| voice.held(onsets::start(chord)).is_none()).count();
    let is_full = rung.len() >= 3;
    let is_tune = is_full && key(high) >= LOWEST_TUNE && rung.iter().all(|&(other, _)| other <= key(high));
    let is_bass = is_full && key(low) <= HIGHEST_BASS && rung.iter().all(|&(other, _)| other >= key(low));
    melody &= is_tune || room(high, later).0 == 0 || chord.len() > idle + usize::from(bass);
    bass &= is_bass || room(low, later).1 == 0 || chord.len() > idle + usize::from(melody);
    (melody, bass)
}

/// Whether `note` is accompaniment under a `melody` note that still rings: well below it, and softer or much quicker.
fn accompanies(note: &Sounding, melody: &Sounding) -> bool {
    let (drop, is_softer) = (key(melody) - key(note), level(&note.note) < level(&melody.note) * 0.88);
    let is_figure = is_softer || note.note.length * 3 < melody.note.length;
    drop > UNDER_MELODY && is_figure
}

/// The cheapest way to give `notes` to `voices`, both from the top down, without crossing. Pairs are voice and note.
fn fitted(
    voices: &[Voice],
    notes: &[Sounding],
    heard: &[i32],
    at: Ticks,
    later: &[&[Sounding]],
) -> Vec<(usize, usize)> {
    let dropping = |index: usize| {
        let others = heard.iter().copied().chain(notes[..index].iter().map(key));
        let is_doubled = others.clone().any(|other| (other - key(&notes[index])) % 12 == 0);
        // After doublings, a chord does best without its fifth.
        let is_fifth = others.min().is_some_and(|bass| (key(&notes[index]) - bass) % 12 == 7);
        DROPPING
            * if is_doubled {
                0.4
            } else if is_fifth {
                0.7
            } else {
                1.0
            }
    };
    // A note belongs with the voice whose share of the space between melody and bass it is in, which leaves room for more.
    let (high, low) = (heard.iter().max().copied().unwrap_or(0), heard.iter().min().copied().unwrap_or(0));
    let misplacing = |seat: usize, note: &Sounding| {
        let share = f64::from(high - low) / (voices.len() + 1) as f64;
        let away = |seat: usize| (f64::from(high - key(note)) - share * (seat + 1) as f64).abs();
        away(seat) - (0..voices.len()).map(away).fold(f64::INFINITY, f64::min)
    };
    // A long note is cut off later if it sits where the notes to come must go.
    let blocking = |seat: usize, note: &Sounding| {
        let (above, below) = room(note, later);
        let blocks = |seat: usize| above > seat + 1 || below > voices.len() - seat;
        if blocks(seat) && !(0..voices.len()).all(blocks) { CUTTING } else { 0.0 }
    };
    let taking = |seat: usize, voice: &Voice, note: &Sounding| {
        // Past an octave one leap is much like another, and none should cost a note.
        let leap = voice.distance(note).min(12.0) + voice.distance(note) / 8.0;
        let folding = if voice.range.contains(&note.note.key.number()) { 0.0 } else { FOLDING };
        leap + folding
            + misplacing(seat, note)
            + blocking(seat, note)
            + if voice.held(at).is_some() { CUTTING } else { 0.0 }
    };
    // `best[n]` is the cheapest way to deal the first n notes to the voices so far.
    let mut best: Vec<(f64, Vec<(usize, usize)>)> = vec![(0.0, Vec::new())];
    for index in 0..notes.len() {
        best.push((best[index].0 + dropping(index), Vec::new()));
    }
    for (seat, voice) in voices.iter().enumerate() {
        let without = best.clone();
        for (index, note) in notes.iter().enumerate() {
            let taken = (
                without[index].0 + taking(seat, voice, note),
                [without[index].1.as_slice(), &[(seat, index)]].concat(),
            );
            let dropped = (best[index].0 + dropping(index), best[index].1.clone());
            for choice in [taken, dropped] {
                if choice.0 < best[index + 1].0 {
                    best[index + 1] = choice;
                }
            }
        }
    }
    best.pop().map(|(_, pairs)| pairs).unwrap_or_default()
}
