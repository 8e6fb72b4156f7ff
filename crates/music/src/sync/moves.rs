//! What the DAW moved, in time or to another track. Our edits there go with it.
//!
//! Clips say most of it. A MIDI file has none, and a clip may have been split first, so the notes are searched too.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};

use barwright_song::{Entry, Id, Key, Note, Score, Span, Ticks};

use super::likeness::coarse;
use super::notes::ROUNDING;

/// Fewer notes than this may turn up elsewhere by chance.
const TELLING: usize = 4;
/// These three bound the search on one track.
const MOST_PASSAGES: usize = 8;
const NOTES_SAMPLED: usize = 24;
const GUESSES_TRIED: usize = 4;

#[derive(Clone, Copy, Debug)]
pub struct Move {
    pub track: Id,
    pub span: Span,
    pub to: Id,
    pub by: Ticks,
}

/// In order of track and time.
pub struct Moves(Vec<Move>);

impl Moves {
    /// The moves out of `tracks`. `changed` are all those that the DAW changed.
    pub fn find(base: &Score, theirs: &Score, tracks: &[Id], changed: &[Id], of_clips: &[Move]) -> Self {
        let looked_at = changed.iter().filter(|_| !tracks.is_empty());
        let parts: BTreeMap<Id, Part> = looked_at.map(|&track| (track, Part::of(base, theirs, track))).collect();
        let mut all = Vec::new();
        for (&track, part) in parts.iter().filter(|(track, _)| tracks.contains(track)) {
            let mut search = Search { track, part, parts: &parts, is_claimed: vec![false; part.old.len()] };
            for moved in of_clips.iter().filter(|moved| moved.track == track) {
                if search.bears_out(moved) {
                    all.push(search.claim(*moved));
                }
            }
            for _ in 0..MOST_PASSAGES {
                let Some(moved) = search.best_passage(base) else { break };
                all.push(search.claim(moved));
            }
        }
        all.sort_by_key(|moved| (moved.track, moved.span));
        Self(all)
    }

    pub fn at(&self, track: Id, at: Ticks) -> Option<&Move> {
        let begun = &self.0[..self.0.partition_point(|moved| (moved.track, moved.span.start) <= (track, at))];
        begun.last().filter(|moved| moved.track == track && moved.span.contains(at))
    }

    /// The track that a note belongs on now, and how far it has moved.
    pub fn destination(&self, track: Id, note: &Note) -> (Id, Ticks) {
        self.at(track, note.start).map_or((track, Ticks::ZERO), |moved| (moved.to, moved.by))
    }
}

/// One track's notes before and after, each in order of time.
struct Part {
    old: Vec<Note>,
    new: Vec<Note>,
    /// The starts of the notes that are only in `new`, by key and length.
    arrivals: HashMap<(Key, i64), Vec<Ticks>>,
}

impl Part {
    fn of(base: &Score, theirs: &Score, track: Id) -> Self {
        let [old, new] = [base, theirs].map(|side| side.notes(track, Span::ALL));
        let mut arrivals: HashMap<_, Vec<Ticks>> = HashMap::new();
        for note in new.iter().filter(|note| !has(&old, note.key, note.start)) {
            arrivals.entry((note.key, coarse(note.length))).or_default().push(note.start);
        }
        Self { old, new, arrivals }
    }
}

fn starting_near(notes: &[Note], at: Ticks) -> impl Iterator<Item = &Note> {
    let first = notes.partition_point(|note| note.start < at - ROUNDING);
    notes[first..].iter().take_while(move |note| note.start <= at + ROUNDING)
}

fn has(notes: &[Note], key: Key, at: Ticks) -> bool {
    starting_near(notes, at).any(|note| note.key == key)
}

/// People move things along the grid, so a distance close to it is off only by rounding.
fn snapped(by: Ticks) -> Ticks {
    Some(by.round_to(Ticks::BEAT / 48)).filter(|&round| (round - by).abs() <= ROUNDING).unwrap_or(by)
}

struct Search<'a> {
    track: Id,
    part: &'a Part,
    parts: &'a BTreeMap<Id, Part>,
    /// For each old note, whether a move has been found for it.
    is_claimed: Vec<bool>,
}

impl Search<'_> {
    fn old_in(&self, span: Span) -> std::ops::Range<usize> {
        let index = |at: Ticks| self.part.old.partition_point(|note| note.start < at);
        index(span.start)..index(span.end.max(span.start))
    }

    fn claim(&mut self, moved: Move) -> Move {
        let notes = self.old_in(moved.span);
        self.is_claimed[notes].fill(true);
        moved
    }

    /// A DAW that counts a trimmed clip's notes from its new start makes the clip seem to have moved.
    fn bears_out(&self, moved: &Move) -> bool {
        let found = |track: Id, by: Ticks| {
            let there = self.parts.get(&track).map_or(&[][..], |part| &part.new);
            self.part.old[self.old_in(moved.span)].iter().filter(|note| has(there, note.key, note.start + by)).count()
        };
        found(moved.to, moved.by) >= found(self.track, Ticks::ZERO)
    }

    fn best_passage(&self, base: &Score) -> Option<Move> {
        let passages = self.guesses().into_iter().filter_map(|(to, by)| Some((self.passage(to, by)?, to, by)));
        let ((_, first, last), to, by) = passages.max_by_key(|((weight, ..), _, by)| (*weight, Reverse(by.abs())))?;
        // Notes that we added in the same bars go too.
        let old = &self.part.old;
        let bars = base.meter_map().whole_bars(Span::new(old[first].start, old[last].start + Ticks(1)));
        let before = old[..first].iter().rfind(|note| note.start < old[first].start);
        let after = old[last..].iter().find(|note| note.start > old[last].start);
        let start = before.map_or(bars.start, |note| bars.start.max(note.span().end)).min(old[first].start);
        let span = Span::new(start, after.map_or(bars.end, |note| bars.end.min(note.start)));
        Some(Move { track: self.track, span, to, by })
    }

    /// Each of some missing notes votes for every place where one like it has arrived.
    fn guesses(&self) -> Vec<(Id, Ticks)> {
        let Part { old, new, .. } = self.part;
        let unclaimed = old.iter().zip(&self.is_claimed).filter(|(_, is_claimed)| !**is_claimed).map(|(note, _)| note);
        let gone: Vec<&Note> = unclaimed.filter(|note| !has(new, note.key, note.start)).collect();
        let mut votes: HashMap<(Id, Ticks), usize> = HashMap::new();
        for note in gone.iter().step_by(gone.len().div_ceil(NOTES_SAMPLED).max(1)) {
            for (&to, part) in self.parts {
                for &start in part.arrivals.get(&(note.key, coarse(note.length))).into_iter().flatten() {
                    *votes.entry((to, snapped(start - note.start))).or_default() += 1;
                }
            }
        }
        let mut votes: Vec<_> = votes.into_iter().collect();
        votes.sort_unstable_by_key(|&((to, by), count)| (Reverse(count), to != self.track, by.abs(), to, by));
        // A part that repeats itself mostly lands on its own notes, so only its start shows how far it went.
        let whole = old.first().zip(new.first()).filter(|_| !gone.is_empty());
        let whole = whole.map(|(old, new)| (self.track, snapped(new.start - old.start)));
        let guesses = whole.into_iter().chain(votes.into_iter().map(|(guess, _)| guess));
        // Less than a beat is a change of timing.
        guesses.filter(|&(to, by)| to != self.track || by.abs() >= Ticks::BEAT).take(1 + GUESSES_TRIED).collect()
    }

    /// The run of old notes that best fits having gone to `to`: its weight, and its first and last note.
    fn passage(&self, to: Id, by: Ticks) -> Option<(i64, usize, usize)> {
        let (Part { old, new, .. }, there) = (self.part, self.parts.get(&to)?);
        let (mut best, mut weight, mut first) = ((0, 0, 0), 0, 0);
        for (index, note) in old.iter().enumerate() {
            let is_gone = !has(new, note.key, note.start);
            weight += match has(&there.new, note.key, note.start + by) {
                _ if self.is_claimed[index] => -weight,
                true => i64::from(is_gone) + i64::from(!has(&there.old, note.key, note.start + by)),
                false if is_gone => -1,
                false => -4,
            };
            if weight <= 0 {
                (weight, first) = (0, index + 1);
            } else if weight > best.0 {
                best = (weight, first, index);
            }
        }
        // A passage that was transposed may equal another, but leaves no gap.
        let left_a_gap = old.get(best.1..=best.2)?.iter().any(|note| starting_near(new, note.start).next().is_none());
        (best.0 >= 2 * TELLING.min(old.len()) as i64 && left_a_gap).then_some(best)
    }
}
