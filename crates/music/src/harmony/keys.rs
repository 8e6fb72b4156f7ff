//! Which key a song is in, and where it changes.

use std::collections::BTreeMap;

use barwright_song::{Mode, Note, Score, Span, Ticks, Track};

use super::{Scale, listen};
use crate::select::felt_start;

/// The share of the time that each degree takes up, after Albrecht and Shanahan (2013).
const PROFILES: [(Mode, [f64; 12]); 2] = [
    (Mode::Major, [0.238, 0.006, 0.111, 0.006, 0.137, 0.094, 0.016, 0.214, 0.009, 0.080, 0.008, 0.081]),
    (Mode::Minor, [0.220, 0.006, 0.104, 0.123, 0.019, 0.103, 0.012, 0.214, 0.062, 0.022, 0.061, 0.052]),
];
/// In log likelihood, of which a bar in a key a tone away loses about 0.7. So a passing modulation is no change.
const CHANGE_COST: f64 = 2.0;
/// For a tonic that is the lowest note of the first bar, and again of the last.
const HOME_BONUS: f64 = 0.3;

/// The keys of a song, in order. Build it once for many lookups.
#[derive(Clone, Debug, PartialEq)]
pub struct Keys {
    pub changes: Vec<(Ticks, Scale)>,
    /// They come from the notes, and nobody has confirmed them.
    pub is_detected: bool,
}

/// What one bar holds.
#[derive(Default)]
struct Bar {
    /// How much of it each pitch class takes up.
    shares: [f64; 12],
    /// Of the notes that start first, the lowest, counting only those near the bar's lowest.
    bass: Option<u8>,
}

impl Keys {
    /// The key lane, or if that is empty, what the notes suggest.
    pub fn of(score: &Score) -> Self {
        if score.keys.is_empty() {
            return Self::detect(score, score.tracks.iter(), Span::ALL);
        }
        Self { changes: score.keys.iter().map(|change| (change.at, Scale::of(change))).collect(), is_detected: false }
    }

    /// The first key also holds before it starts. With no key and no pitched notes there is none.
    pub fn at(&self, at: Ticks) -> Option<Scale> {
        let passed = self.changes.partition_point(|(start, _)| *start <= at);
        self.changes.get(passed.saturating_sub(1)).map(|(_, scale)| *scale)
    }

    /// From the notes alone.
    pub fn detect<'a>(score: &Score, tracks: impl IntoIterator<Item = &'a Track>, span: Span) -> Self {
        let notes: Vec<Note> = tracks.into_iter().flat_map(|track| listen::pitched_notes(score, track, span)).collect();
        let (numbers, bars): (Vec<u32>, Vec<Bar>) = bars(score, &notes, span).into_iter().unzip();
        let (meter, path) = (score.meter_map(), likeliest(&bars));
        let (mut changes, mut first) = (Vec::new(), 0);
        for run in path.chunk_by(|a, b| a == b) {
            let at = if first == 0 { span.start.max(Ticks::ZERO) } else { meter.bar_start(numbers[first]) };
            changes.push((at, with_mode(run[0], &bars[first..first + run.len()])));
            first += run.len();
        }
        // A mode of the same scale is a change of mood rather than of key.
        changes.dedup_by(|(_, next), (_, kept)| {
            next.sharps() == kept.sharps() && !matches!(next.mode, Mode::Major | Mode::Minor)
        });
        Self { changes, is_detected: true }
    }
}

/// Each note counts in the bar where it is felt to start.
fn bars(score: &Score, notes: &[Note], span: Span) -> BTreeMap<u32, Bar> {
    let meter = score.meter_map();
    let mut by_bar: BTreeMap<u32, Vec<&Note>> = BTreeMap::new();
    for note in notes.iter().filter(|note| felt_start(note.start) < span.end) {
        by_bar.entry(meter.bar_at(felt_start(note.start).max(span.start))).or_default().push(note);
    }
    let summed = |notes: Vec<&Note>| {
        let weight = |note: &Note| note.length.beats().clamp(0.25, 4.0);
        let (mut bar, total) = (Bar::default(), notes.iter().map(|note| weight(note)).sum::<f64>());
        notes.iter().for_each(|note| bar.shares[usize::from(note.key.number() % 12)] += weight(note) / total);
        let lowest = notes.iter().map(|note| note.key.number()).min().unwrap_or_default();
        let low = notes.iter().filter(|note| note.key.number() <= lowest + 12);
        bar.bass = low.min_by_key(|note| (felt_start(note.start), note.key)).map(|note| note.key.number() % 12);
        bar
    };
    by_bar.into_iter().map(|(number, notes)| (number, summed(notes))).collect()
}

/// The best key for each bar, by Viterbi's algorithm: 0 to 11 are the major keys, and 12 to 23 the minor.
fn likeliest(bars: &[Bar]) -> Vec<usize> {
    let logs = PROFILES.map(|(_, profile)| profile.map(f64::ln));
    let best = |scores: &[f64; 24]| (0..24).rev().max_by(|&a, &b| scores[a].total_cmp(&scores[b])).unwrap_or(0);
    let (mut scores, mut origins) = ([0.0; 24], Vec::new());
    for (index, bar) in bars.iter().enumerate() {
        let leader = best(&scores);
        let changed = scores[leader] - CHANGE_COST;
        let origin: [usize; 24] = std::array::from_fn(|key| if scores[key] >= changed { key } else { leader });
        let is_edge = index == 0 || index + 1 == bars.len();
        for (key, score) in scores.iter_mut().enumerate() {
            let fit: f64 = (0..12).map(|degree| bar.shares[(key + degree) % 12] * logs[key / 12][degree]).sum();
            let is_home = is_edge && bar.bass == Some((key % 12) as u8);
            *score = score.max(changed) + fit + if is_home { HOME_BONUS } else { 0.0 };
        }
        origins.push(origin);
    }
    let mut key = best(&scores);
    let mut path: Vec<usize> = origins
        .iter()
        .rev()
        .map(|origin| {
            let earlier = origin[key];
            std::mem::replace(&mut key, earlier)
        })
        .collect();
    path.reverse();
    path
}

/// Major or minor, unless a mode's own degree is used and the usual one hardly ever is.
fn with_mode(key: usize, bars: &[Bar]) -> Scale {
    let share = |degree: usize| bars.iter().map(|bar| bar.shares[(key + degree) % 12]).sum::<f64>() / bars.len() as f64;
    let prefers = |modal: usize, usual: usize| share(modal) > 0.02 && share(modal) > 5.0 * share(usual);
    let mode = match PROFILES[key / 12].0 {
        Mode::Major if prefers(10, 11) => Mode::Mixolydian,
        Mode::Major if prefers(6, 5) => Mode::Lydian,
        Mode::Minor if prefers(9, 8) && share(10) >= share(11) => Mode::Dorian,
        Mode::Minor if prefers(1, 2) => Mode::Phrygian,
        plain => plain,
    };
    Scale::on(key as i32, mode)
}
