//! Reads played-in notes as a musician would write them down.

use std::collections::BTreeMap;

use barwright_song::{Sounding, Span, Ticks};

use super::{Detail, Part};
use crate::select;

/// A note as notation shows it, beside the real one.
#[derive(Clone, Debug)]
pub struct Shown {
    pub start: Ticks,
    pub length: Ticks,
    pub real: Sounding,
}

/// Ways to divide a quarter note, each with how much closer, in beats, it must come than sixteenths do.
const GRIDS: [(i64, f64); 5] = [(4, 0.0), (3, 0.03), (8, 0.05), (6, 0.055), (12, 0.07)];
const SIXTEENTH: Ticks = Ticks(Ticks::BEAT.0 / 4);

/// Whether a time was set by hand rather than played. MIDI's coarser resolutions miss a triplet by a little.
fn placed(time: Ticks) -> Option<Ticks> {
    [8, 6]
        .into_iter()
        .map(|parts| time.round_to(Ticks::BEAT / parts))
        .find(|near| (*near - time).abs() < Ticks::BEAT / 400)
}

impl Part<'_> {
    /// The notes of each bar in `span` that has any, in order of shown start and key.
    pub(super) fn shown(&self, span: Span, detail: Detail) -> BTreeMap<u32, Vec<Shown>> {
        let mut bars: BTreeMap<u32, Vec<Shown>> = BTreeMap::new();
        let notes = select::notes(self.score, self.track.id, span).into_iter();
        for real in notes.filter(|real| !select::is_keyswitch(self.track, &real.note)) {
            let shown = Shown { start: real.note.start, length: real.note.length, real };
            bars.entry(self.meter.bar_at(select::felt_start(shown.start))).or_default().push(shown);
        }
        for (&bar, notes) in bars.iter_mut().filter(|_| detail == Detail::Grid) {
            align_starts(notes, self.meter.bar(bar));
            notes.sort_by_key(|note| (note.start, note.real.note.key));
            round_lengths(notes, self.meter.bar(bar));
        }
        bars
    }
}

/// Gives each quarter note of the bar the grid that fits its notes best.
fn align_starts(notes: &mut [Shown], bar: Span) {
    let quarter = |note: &Shown| (select::felt_start(note.start) - bar.start).0.div_euclid(Ticks::BEAT.0);
    for together in notes.chunk_by_mut(|a, b| quarter(a) == quarter(b)) {
        let cost = |&(parts, handicap): &(i64, f64)| -> f64 {
            let offsets = together.iter().map(|note| note.start - bar.start);
            handicap
                + offsets.map(|t| (t.round_to(Ticks::BEAT / parts) - t).abs().beats()).sum::<f64>()
                    / together.len() as f64
        };
        let step = Ticks::BEAT / GRIDS.iter().min_by(|a, b| cost(a).total_cmp(&cost(b))).map_or(4, |grid| grid.0);
        let all_placed = together.iter().all(|note| placed(note.start - bar.start).is_some());
        for note in together {
            let offset = note.start - bar.start;
            let aligned = placed(offset).filter(|_| all_placed).unwrap_or(offset.round_to(step));
            let aligned = if aligned < bar.length() { aligned } else { bar.length() - SIXTEENTH / 2 };
            note.start = bar.start + aligned.max(Ticks::ZERO);
        }
    }
}

/// A played note that ends near the next one reads as reaching it. Any other ends on the grid.
fn round_lengths(notes: &mut [Shown], bar: Span) {
    for index in 0..notes.len() {
        let (start, real) = (notes[index].start, notes[index].real.note.length);
        let next = notes[index..].iter().map(|note| note.start).find(|&next| next > start).unwrap_or(bar.end) - start;
        let reaches = (real - next).abs() <= (next * 2 / 5).min(Ticks::BEAT * 2 / 5);
        let was_placed = placed(notes[index].real.note.start - bar.start).is_some();
        notes[index].length = match placed(real).filter(|&length| was_placed && length > Ticks::ZERO) {
            Some(length) => length,
            None if reaches => next,
            None => real.round_to(SIXTEENTH).max(SIXTEENTH.min(next)),
        };
    }
}
