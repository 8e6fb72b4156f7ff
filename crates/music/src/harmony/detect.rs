//! Finding chords: the cheapest way to cut the music into stretches that one chord each explains.

use std::ops::Range;

use barwright_song::{NoteName, Score, Span, Ticks, Track};

use super::fit::Stretch;
use super::listen::{self, Cell, Place};
use super::quality::Quality;
use super::scale::within;
use super::{Classes, Keys, Progression, Scale, Symbol, weights as w};

/// In cells. A longer chord is found in pieces, which are then joined.
const LONGEST: usize = 16;
/// A ninth or a slash bass is named if it sounds for this share of the chord.
const CLEAR: f64 = 0.7;

/// Above this tempo, chords last for more beats.
const BRISK: f64 = 120.0;
/// In cells. A shorter chord is not worth telling from a neighbour with the same triad.
const SETTLED: usize = 4;

/// Cells, with their root and quality.
type Segment = (Range<usize>, usize, Quality);

/// The cheapest reading of all that comes before some cell, which ends in a chord on some root.
#[derive(Clone, Copy)]
struct Reading {
    cost: f64,
    quality: Quality,
    /// Where that chord starts, and the root of the one before it.
    start: usize,
    previous: usize,
}

/// The chords that `tracks` play in `span`, in order. Silent bars have none.
pub fn detect(score: &Score, tracks: &[Track], span: Span) -> Progression {
    let (cells, keys) = (listen::cells(score, tracks, span), Keys::of(score));
    let key_at = |at: Ticks| keys.at(at).unwrap_or(Scale::C_MAJOR);
    let mut chords: Progression = Vec::new();
    for run in cells.chunk_by(|a, b| a.span.end == b.span.start) {
        let run = &run[run.iter().take_while(|cell| cell.bass.is_none()).count()..];
        for (range, root, quality) in steadied(run, segments(run, |at| key_at(at).classes())) {
            let span = run[range.start].span.hull(run[range.end - 1].span);
            let symbol = named(&run[range], root, quality, key_at(span.start));
            chords.push((span, symbol));
        }
    }
    super::joined(chords)
}

/// The first cell must sound.
fn segments(cells: &[Cell], key_at: impl Fn(Ticks) -> Classes) -> Vec<Segment> {
    let can_change = |index: usize| cells.get(index).is_none_or(|cell| cell.onsets > 0 || is_strong(cell));
    let mut readings: Vec<[Option<Reading>; 12]> = vec![[None; 12]; cells.len() + 1];
    for start in (0..cells.len()).filter(|&start| start == 0 || can_change(start)) {
        let arrivals: [Option<(usize, f64)>; 12] =
            std::array::from_fn(|root| if start == 0 { Some((0, 0.0)) } else { arrival(&readings[start], root) });
        let (key, mut change) = (key_at(cells[start].span.start), change_cost(&cells[start]));
        let (mut stretch, mut can_stop) = (Stretch::default(), false);
        for (end, cell) in (start + 1..).zip(&cells[start..]) {
            if end - start > LONGEST && can_stop {
                break;
            }
            stretch.add(cell);
            change += if end > start + 1 && cell.place == Place::Barline { w::ACROSS_BARLINE } else { 0.0 };
            if !can_change(end) {
                continue;
            }
            can_stop = true;
            for (root, arrival) in arrivals.iter().enumerate() {
                let Some(((previous, so_far), (quality, fit))) = arrival.zip(stretch.best_on(root, key)) else {
                    continue;
                };
                let cost = so_far + change + fit + if end == start + 1 { w::FLEETING } else { 0.0 };
                if readings[end][root].is_none_or(|known| cost < known.cost) {
                    readings[end][root] = Some(Reading { cost, quality, start, previous });
                }
            }
        }
    }
    let last = readings[cells.len()].iter().enumerate().filter_map(|(root, reading)| Some((root, (*reading)?.cost)));
    let (mut found, mut end) = (Vec::new(), cells.len());
    let mut root = last.min_by(|a, b| a.1.total_cmp(&b.1)).map_or(0, |(root, _)| root);
    while let Some(reading) = readings[end][root] {
        found.push((reading.start..end, root, reading.quality));
        (end, root) = (reading.start, reading.previous);
    }
    found.reverse();
    found
}

/// Joins a chord with a brief form of itself, so that a passing seventh or a missing third is no change.
fn steadied(cells: &[Cell], mut segments: Vec<Segment>) -> Vec<Segment> {
    segments.dedup_by(|(next, next_root, theirs), (kept, root, ours)| {
        let is_same_triad =
            ours.fifth == theirs.fifth && (ours.third == theirs.third || ours.third.and(theirs.third).is_none());
        let is_incidental = ours.third == theirs.third && cells[next.start].place == Place::OffBeat;
        let joins = root == next_root && is_same_triad && (is_incidental || next.len().min(kept.len()) < SETTLED);
        if joins {
            let third = ours.third.or(theirs.third);
            *ours = Quality { third, ..if next.len() >= kept.len() { *theirs } else { *ours } };
            kept.end = next.end;
        }
        joins
    });
    segments
}

fn is_strong(cell: &Cell) -> bool {
    matches!(cell.place, Place::Barline | Place::HalfBar) && cell.bass.is_some()
}

/// The best root to reach `root` from, and the cost so far.
fn arrival(readings: &[Option<Reading>; 12], root: usize) -> Option<(usize, f64)> {
    let costs = readings.iter().enumerate().filter_map(|(previous, reading)| {
        let reading = (*reading)?;
        let rise = (root + 12 - previous) % 12;
        let resolves = rise == 5 || (rise == 1 && reading.quality.fifth == Some(6));
        Some((previous, reading.cost - if resolves { w::CADENCE_DISCOUNT } else { 0.0 }))
    });
    costs.min_by(|a, b| a.1.total_cmp(&b.1))
}

fn change_cost(cell: &Cell) -> f64 {
    let metrical = match cell.place {
        Place::Barline => w::ON_BARLINE,
        Place::HalfBar => w::ON_HALF_BAR,
        Place::Beat => w::ON_BEAT,
        Place::OffBeat => w::OFF_THE_BEAT,
    };
    let marked = f64::from(cell.onsets.min(4)) * w::ONSET_DISCOUNT + f64::from(cell.bass_moves) * w::NEW_BASS_DISCOUNT;
    let thin = if cell.is_thin && cell.place != Place::Barline { w::WHERE_THIN } else { 0.0 };
    (metrical * (cell.bpm / BRISK).clamp(1.0, 2.0) + thin - marked).max(0.0)
}

/// Spells the chord, and adds a sixth, a ninth and a slash bass where they are clear.
fn named(cells: &[Cell], mut root: usize, mut quality: Quality, key: Scale) -> Symbol {
    let mut stretch = Stretch::default();
    cells.iter().for_each(|cell| stretch.add(cell));
    let bass = stretch.bass.map_or(root, |key| usize::from(key % 12));
    let is_long = cells.len() >= SETTLED;
    if is_long && quality == Quality::new(3, 7, Some(10)) && bass == (root + 3) % 12 {
        (root, quality) = (bass, Quality { extensions: Classes::of([9]), ..Quality::MAJOR });
    }
    if quality == Quality::new(2, 7, None) && bass == (root + 2) % 12 {
        (root, quality) = (bass, Quality::new(5, 7, Some(10)));
    }
    let ninth = (root + 2) % 12;
    let is_plain = matches!((quality.third, quality.fifth), (Some(3 | 4), Some(7)));
    if is_long && is_plain && ninth != bass && stretch.heard[ninth] >= CLEAR * stretch.length {
        quality.extensions = quality.extensions | Classes::of([2]);
    }
    let name = root_name(root as u8, quality, key);
    let is_lowest = |cell: &&Cell| cell.bass == stretch.bass;
    let is_held = cells.iter().filter(is_lowest).count() as f64 >= CLEAR * stretch.length;
    let is_floor = cells.iter().all(|cell| cell.bass.is_none() || cell.bass >= stretch.bass);
    let interval = (bass + 12 - root) % 12;
    // A lone line has no bass.
    let has_bass = cells.iter().any(|cell| cell.heard.iter().sum::<f64>() > 1.0);
    let is_clear = has_bass && (is_held || is_floor && quality.intervals().has(interval as u8));
    let flattest = i32::from(name.0) - if quality.fifth == Some(6) { 6 } else { 3 };
    let bass = (interval != 0 && is_clear).then(|| within(bass as i32 * 7, flattest..=flattest + 11));
    Symbol { root: name, quality, bass: bass.map(|bass| within(bass.0.into(), -7..=12)) }
}

/// Outside the key, a major chord is on a flattened degree, as Ab is in C, and a diminished one on a sharpened one.
fn root_name(root: u8, quality: Quality, key: Scale) -> NoteName {
    let flattest = i32::from(key.sharps())
        - match (quality.third, quality.fifth) {
            (_, Some(6)) => 1,
            (Some(3), _) => 3,
            _ => 5,
        };
    let name = within(i32::from(root) * 7, flattest..=flattest + 11);
    within(name.0.into(), -6..=10)
}
