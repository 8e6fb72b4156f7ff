//! Which of a snapshot's clips is which of the baseline's.

use std::cell::RefCell;
use std::collections::HashMap;

use barwright_song::diff::pair_off;
use barwright_song::{Clip, Id, Score, Ticks};

use super::likeness::{Profile, best_pairs, coarse, hash};

/// A clip with some other notes is the same one if it is this alike.
const ALIKE: f64 = 0.5;
/// Comparing every leftover clip with every other stops at this many pairs.
const MOST_COMPARED: usize = 40_000;

#[derive(Clone)]
pub struct Side<'a> {
    pub score: &'a Score,
    /// The track or timeline that it is in.
    pub parent: Id,
    pub clip: &'a Clip,
    /// The same for clips that hold the same.
    content: u64,
    is_theirs: bool,
}

pub struct Match<'a> {
    pub base: Side<'a>,
    pub theirs: Side<'a>,
    /// If not, they have only their place in common.
    pub is_alike: bool,
}

impl Match<'_> {
    /// How far its music has moved.
    pub fn shift(&self) -> Ticks {
        let (old, new) = (self.base.clip, self.theirs.clip);
        let shift = (new.start - new.offset) - (old.start - old.offset);
        let whole_passes = old.repeat.is_some_and(|repeat| !repeat.is_empty() && shift.0 % repeat.length().0 == 0);
        let was_trimmed = whole_passes && (old.start == new.start || old.end() == new.end());
        if self.is_alike && !was_trimmed { shift } else { Ticks::ZERO }
    }
}

/// Remembers what it has worked out, as aliases share timelines.
#[derive(Default)]
pub struct Matcher {
    contents: RefCell<HashMap<(bool, Id), u64>>,
    profiles: RefCell<HashMap<(bool, Id), Profile>>,
}

impl Matcher {
    pub fn clips<'a>(&self, score: &'a Score, parent: Id, is_theirs: bool) -> Vec<Side<'a>> {
        let side = |clip: &'a Clip| Side {
            score,
            parent,
            clip,
            content: hash((self.content(score, clip.timeline, is_theirs), clip.muted)),
            is_theirs,
        };
        score.timeline(parent).clips.iter().map(side).collect()
    }

    fn content(&self, score: &Score, id: Id, is_theirs: bool) -> u64 {
        if let Some(&known) = self.contents.borrow().get(&(is_theirs, id)) {
            return known;
        }
        let timeline = score.timeline(id);
        let notes = timeline.notes.iter().map(|note| hash((coarse(note.start), note.key)));
        let audio = timeline.audio.iter().map(|audio| hash((audio.file.blob, audio.seconds.to_bits())));
        let clips =
            timeline.clips.iter().map(|clip| hash((coarse(clip.start), self.content(score, clip.timeline, is_theirs))));
        let content = notes.chain(audio).chain(clips).fold(0, u64::wrapping_add);
        self.contents.borrow_mut().insert((is_theirs, id), content);
        content
    }

    fn likeness(&self, a: &Side, b: &Side) -> f64 {
        let mut profiles = self.profiles.borrow_mut();
        let keys = [a, b].map(|side| (side.is_theirs, side.clip.timeline));
        for (side, key) in [a, b].into_iter().zip(keys) {
            profiles.entry(key).or_insert_with(|| Profile::of(side.score, side.clip.timeline));
        }
        profiles[&keys[0]].likeness(&profiles[&keys[1]])
    }

    /// Takes the pairs out of both lists, surest first.
    pub fn pair<'a>(&self, base: &mut Vec<Side<'a>>, theirs: &mut Vec<Side<'a>>) -> Vec<Match<'a>> {
        let any = |_: &Side, _: &Side| true;
        let together = moved_together(base, theirs);
        let mut alike = pair_off(
            base,
            theirs,
            |side| side.content,
            |a, b| together.get(&a.content) == Some(&(b.clip.start - a.clip.start)),
        );
        alike.extend(pair_off(base, theirs, |side| (side.content, side.clip.start), any));
        alike.extend(pair_off(
            base,
            theirs,
            |side| side.clip.start,
            |a, b| a.clip.muted == b.clip.muted && self.likeness(a, b) >= ALIKE,
        ));
        alike.extend(pair_off(base, theirs, |side| (side.content, side.clip.name.clone()), any));
        alike.extend(pair_off(base, theirs, |side| side.content, any));
        alike.extend(self.pair_by_likeness(base, theirs));
        let placed = pair_off(base, theirs, |side| side.clip.start, any);
        let matches = |pairs: Vec<(Side<'a>, Side<'a>)>, is_alike| {
            pairs.into_iter().map(move |(base, theirs)| Match { base, theirs, is_alike })
        };
        matches(alike, true).chain(matches(placed, false)).collect()
    }

    fn pair_by_likeness<'a>(&self, base: &mut Vec<Side<'a>>, theirs: &mut Vec<Side<'a>>) -> Vec<(Side<'a>, Side<'a>)> {
        let all =
            (0..base.len()).flat_map(|left| (0..theirs.len()).map(move |right| (left, right))).take(MOST_COMPARED);
        let scored = all.map(|(left, right)| (self.likeness(&base[left], &theirs[right]), left, right));
        let best = best_pairs(scored.filter(|(likeness, ..)| *likeness >= ALIKE).collect());
        let pairs: Vec<_> = best.into_iter().map(|(left, right)| (base[left].clone(), theirs[right].clone())).collect();
        base.retain(|side| pairs.iter().all(|pair| pair.0.clip.id != side.clip.id));
        theirs.retain(|side| pairs.iter().all(|pair| pair.1.clip.id != side.clip.id));
        pairs
    }

    /// Clips that left one track for another.
    pub fn pair_across_tracks<'a>(mut base: Vec<Side<'a>>, mut theirs: Vec<Side<'a>>) -> Vec<Match<'a>> {
        let pairs = pair_off(
            &mut base,
            &mut theirs,
            |side| side.content,
            |side, _| !side.score.timeline(side.clip.timeline).is_empty(),
        );
        pairs.into_iter().map(|(base, theirs)| Match { base, theirs, is_alike: true }).collect()
    }
}

/// For each content, how far its copies have moved, if there are several and all moved as one. Going by position
/// would pair each with its neighbour.
fn moved_together(base: &[Side], theirs: &[Side]) -> HashMap<u64, Ticks> {
    let mut starts: HashMap<u64, [Vec<Ticks>; 2]> = HashMap::new();
    for side in base.iter().chain(theirs) {
        starts.entry(side.content).or_default()[usize::from(side.is_theirs)].push(side.clip.start);
    }
    let shift = |(content, [old, new]): (u64, [Vec<Ticks>; 2])| {
        let by = *new.first()? - *old.first()?;
        (old.len() > 1 && old.iter().map(|&start| start + by).eq(new)).then_some((content, by))
    };
    starts.into_iter().filter_map(shift).collect()
}
