//! Decides, note by note, which of our edits can be made on what the DAW holds.

use std::collections::HashMap;

use barwright_song::diff::{TrackDiff, pair_off};
use barwright_song::{Entry, Id, Key, Note, Sounding, Span, Ticks};

use crate::draft::NoteEdit;

/// A trip through a MIDI file at 480 ticks moves a note by less than this.
pub const ROUNDING: Ticks = Ticks(Ticks::BEAT.0 / 400);

/// How far apart two notes may be and still be one.
#[derive(Clone, Copy)]
pub struct Tolerance {
    time: Ticks,
    /// In MIDI steps.
    velocity: f32,
}

/// What writing six decimals does.
const NOISE: Tolerance = Tolerance { time: Ticks(Ticks::BEAT.0 / 100_000), velocity: 0.01 };
pub const STRICT: Tolerance = Tolerance { time: ROUNDING, velocity: 0.55 };
/// Bitwig's MIDI export makes soft notes one step louder.
const LENIENT: Tolerance = Tolerance { time: ROUNDING, velocity: 1.55 };

/// Takes out of both lists the pairs that are the same note but for rounding.
pub fn pair_close<T>(
    left: &mut Vec<T>,
    right: &mut Vec<Note>,
    note: impl Fn(&T) -> &Note,
    tolerance: Tolerance,
) -> Vec<(T, Note)> {
    let cell = |at: Ticks| at.0.div_euclid(2 * ROUNDING.0);
    let mut waiting: HashMap<(Key, i64), Vec<Note>> = HashMap::new();
    right.drain(..).for_each(|note| waiting.entry((note.key, cell(note.start))).or_default().push(note));
    let is_close = |a: &Note, b: &Note| {
        (a.start - b.start).abs() <= tolerance.time
            && (a.length - b.length).abs() <= tolerance.time * 2
            && (a.velocity.fraction() - b.velocity.fraction()).abs() * 127.0 <= tolerance.velocity
    };
    let mut pairs = Vec::new();
    for item in std::mem::take(left) {
        let wanted = note(&item);
        let found = [wanted.start - ROUNDING, wanted.start + ROUNDING].into_iter().find_map(|edge| {
            let candidates = waiting.get_mut(&(wanted.key, cell(edge)))?;
            Some(candidates.remove(candidates.iter().position(|candidate| is_close(wanted, candidate))?))
        });
        match found {
            Some(found) => pairs.push((item, found)),
            None => left.push(item),
        }
    }
    right.extend(waiting.into_values().flatten());
    right.sort_by_key(|note| (note.start, note.key, note.id));
    pairs
}

/// A note as it was and as it is.
pub type Edit = (Option<Note>, Option<Note>);

/// One track's notes, with the base and our edits already moved to where the DAW has put their clips.
#[derive(Default)]
pub struct Sides {
    pub base: Vec<Note>,
    pub ours: Vec<Edit>,
}

pub struct Resolution {
    pub edits: Vec<NoteEdit>,
    /// Each clash: where it is, the DAW's note that stands, and ours that gives way.
    pub clashes: Vec<(Span, Option<Note>, Option<Note>)>,
}

/// Numbers notes by their place in a list, as the passes of a loop share ids.
fn numbered(note: &Note, place: usize) -> Note {
    Note { id: Id(place as u64), ..note.clone() }
}

fn place(note: &Note) -> usize {
    note.id.0 as usize
}

pub fn resolve(track: Id, sides: &Sides, theirs: &[Sounding]) -> Resolution {
    // Our edits' old notes are numbered by edit, and the rest of the base past them.
    let side = |pick: fn(&Edit) -> &Option<Note>| -> Vec<Note> {
        sides.ours.iter().enumerate().filter_map(|(edit, sides)| Some(numbered(pick(sides).as_ref()?, edit))).collect()
    };
    let (mut replaced, mut written) = (side(|edit| &edit.0), side(|edit| &edit.1));
    let mut base: Vec<Note> = sides.base.iter().map(|note| numbered(note, usize::MAX)).collect();
    pair_off(&mut base, &mut replaced.clone(), |note| (note.start, note.key), Note::sounds_like);
    base.append(&mut replaced);
    let mut unexplained: Vec<Note> =
        theirs.iter().enumerate().map(|(at, sounding)| numbered(&sounding.note, at)).collect();

    // An exact match goes first, as an edit can be smaller than a DAW's rounding.
    let mut unchanged = pair_off(&mut base, &mut unexplained, |note| (note.start, note.key), Note::sounds_like);
    unchanged.extend(pair_close(&mut base, &mut unexplained, |note| note, NOISE));
    let mut carried = pair_close(&mut written, &mut unexplained, |note| note, STRICT);
    unchanged.extend(pair_close(&mut base, &mut unexplained, |note| note, STRICT));
    carried.extend(pair_close(&mut written, &mut unexplained, |note| note, LENIENT));
    unchanged.extend(pair_close(&mut base, &mut unexplained, |note| note, LENIENT));
    // If we removed one of two twins and the DAW the other, the one that is left stays.
    let is_removed = |note: &Note| sides.ours.get(place(note)).is_some_and(|edit| edit.1.is_none());
    let mut removed: Vec<(Note, Note)> = unchanged.extract_if(.., |(old, _)| is_removed(old)).collect();
    let mut missing: Vec<Note> = base.iter().filter(|note| !is_removed(note)).cloned().collect();
    pair_close(&mut removed, &mut missing, |(old, _)| old, LENIENT);
    unchanged.append(&mut removed);
    // A carried part that was laid over the original repeats the notes in it that we left alone.
    let mut originals: Vec<Note> =
        unchanged.iter().filter(|_| !carried.is_empty()).map(|(_, original)| original.clone()).collect();
    let doubles = pair_close(&mut originals, &mut unexplained, |note| note, LENIENT);
    let by_edit = |pairs: Vec<(Note, Note)>| -> HashMap<usize, &Sounding> {
        pairs.iter().map(|(ours, other)| (place(ours), &theirs[place(other)])).collect()
    };
    let (unchanged, carried) = (by_edit(unchanged), by_edit(carried));
    let was_carried_over = 2 * carried.len() > carried.len() + written.len();
    let (altered, mut new) = alterations(base, unexplained);
    let altered = by_edit(altered);
    written.retain(|note| sides.ours[place(note)].0.is_none());
    let rivals = by_edit(rivals(written, &mut new, was_carried_over));

    let removals = doubles.iter().map(|(_, double)| NoteEdit::remove(track, theirs[place(double)].clone()));
    let mut resolution = Resolution { edits: removals.collect(), clashes: Vec::new() };
    for (edit, (old, new)) in sides.ours.iter().enumerate() {
        let (intact, is_there) = (unchanged.get(&edit).map(|&sounding| sounding.clone()), carried.contains_key(&edit));
        let rival = altered.get(&edit).or(rivals.get(&edit)).map(|sounding| sounding.note.clone());
        match (old, new.clone().filter(|_| !is_there), intact) {
            (_, new, Some(intact)) => {
                let new = new.map(|new| Note { id: intact.note.id, ..new });
                resolution.edits.push(NoteEdit { track, old: Some(intact), new });
            }
            (_, None, None) if is_there || rival.is_none() => {}
            (None, Some(new), None) if rival.is_none() => resolution.edits.push(NoteEdit::add(track, new)),
            (_, new, None) => {
                let span = old
                    .iter()
                    .chain(&new)
                    .chain(&rival)
                    .map(|note| Span::instant(crate::select::felt_start(note.start)));
                resolution.clashes.extend(span.reduce(Span::hull).map(|span| (span, rival, new)));
            }
        }
    }
    resolution
}

/// Pairs notes of the base with what the DAW made of them. The rest of the DAW's are new.
fn alterations(mut base: Vec<Note>, mut theirs: Vec<Note>) -> (Vec<(Note, Note)>, Vec<Note>) {
    let near = |note: &Note| note.start.round_to(Ticks::BEAT / 4);
    let mut pairs = pair_off(&mut base, &mut theirs, |note| (near(note), note.key), |_, _| true);
    pairs.extend(pair_off(&mut base, &mut theirs, near, |_, _| true));
    pairs.extend(pair_nearby(&mut base, &mut theirs, |a, b| (a.start - b.start).abs() <= Ticks::BEAT));
    (pairs, theirs)
}

/// Pairs notes that we added with new ones of the DAW's that they would double. If the user carried most of ours
/// over, a note of another pitch in the same place is one of ours that they then changed.
fn rivals(mut added: Vec<Note>, theirs: &mut Vec<Note>, was_carried_over: bool) -> Vec<(Note, Note)> {
    let mut pairs = pair_nearby(&mut added, theirs, |a, b| {
        a.span().intersect(b.span()).is_some_and(|both| both.length() * 2 >= a.length.min(b.length))
    });
    pairs.extend(pair_off(&mut added, theirs, |note| note.start.round_to(Ticks::BEAT / 4), |_, _| was_carried_over));
    pairs
}

/// Pairs notes of one key that `fit` and start within a few bars of each other, which keeps a long part quick.
fn pair_nearby(left: &mut Vec<Note>, right: &mut Vec<Note>, fit: impl Fn(&Note, &Note) -> bool) -> Vec<(Note, Note)> {
    const CELL: Ticks = Ticks(16 * Ticks::WHOLE.0);
    let in_cells = |offset| pair_off(left, right, |note| (note.key, (note.start + offset).round_to(CELL)), &fit);
    [Ticks::ZERO, CELL / 2].into_iter().flat_map(in_cells).collect()
}

pub fn edits(diff: TrackDiff) -> impl Iterator<Item = Edit> {
    let changed = diff.changed.into_iter().map(|(old, new)| (Some(old), Some(new)));
    changed
        .chain(diff.removed.into_iter().map(|old| (Some(old), None)))
        .chain(diff.added.into_iter().map(|new| (None, Some(new))))
}
