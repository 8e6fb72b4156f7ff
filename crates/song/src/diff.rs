//! How two scores differ to the ear, whatever clips their notes are stored in.

use std::collections::{BTreeSet, HashMap, HashSet};

use crate::{Curve, Entry, Id, Key, Note, Placement, Point, Score, Span, Target, Ticks};

/// How one track plays differently. Notes are in song time, in order.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct TrackDiff {
    pub added: Vec<Note>,
    pub removed: Vec<Note>,
    /// Each as it was, and as it is.
    pub changed: Vec<(Note, Note)>,
    /// Each lane that differs, and where. One that ends on another value differs to the end of time.
    pub curves: Vec<(Target, Vec<Span>)>,
}

impl TrackDiff {
    /// Looks only at the notes that the two do not share, so a small edit to a large song is quick.
    pub fn new(old: &Score, new: &Score, track: Id) -> Self {
        let [before, after] = [old, new].map(|score| score.placements(track, Span::ALL));
        let changed = old.changed_timelines(new);
        let [in_before, in_after]: [HashSet<&Placement>; 2] = [&before, &after].map(|side| side.iter().collect());
        let (mut removed, mut added, mut targets) = (Vec::new(), Vec::new(), BTreeSet::new());
        for (score, ours, theirs, notes) in
            [(old, &before, &in_after, &mut removed), (new, &after, &in_before, &mut added)]
        {
            for placement in ours.iter().filter(|placement| !theirs.contains(placement)) {
                let timeline = score.timeline(placement.timeline);
                notes.extend(placement.notes(timeline, Span::ALL).map(|(note, _)| note));
                targets.extend(timeline.lanes.keys().copied());
            }
        }
        for placement in before.iter().filter(|p| changed.binary_search(&p.timeline).is_ok() && in_after.contains(p)) {
            let (old, new) = (old.timeline(placement.timeline), new.timeline(placement.timeline));
            let (gone, come) = old.notes.unshared(&new.notes);
            removed.extend(gone.into_iter().filter_map(|note| placement.play(note)));
            added.extend(come.into_iter().filter_map(|note| placement.play(note)));
            targets.extend(old.lanes.keys().chain(new.lanes.keys()).filter(|t| old.lanes.get(t) != new.lanes.get(t)));
        }
        let curves = targets.into_iter().map(|t| (t, curve_differences(&old.curve(track, t), &new.curve(track, t))));
        Self { curves: curves.filter(|(_, spans)| !spans.is_empty()).collect(), ..Self::of_notes(removed, added) }
    }

    /// How the notes `new` differ from `old`.
    pub fn of_notes(mut old: Vec<Note>, mut new: Vec<Note>) -> Self {
        for notes in [&mut old, &mut new] {
            notes.sort_by_key(|note| (note.start, note.key));
        }
        pair_off(&mut old, &mut new, |note| (note.start, note.key), Note::sounds_like);
        let mut changed = pair_off(&mut old, &mut new, |note| note.id, |_, _| true);
        changed.extend(pair_off(&mut old, &mut new, |note| -> (Ticks, Key) { (note.start, note.key) }, |_, _| true));
        changed.extend(pair_off(&mut old, &mut new, |note| (note.as_written().start, note.key), |_, _| true));
        changed.extend(pair_off(&mut old, &mut new, |note| (note.start, note.length), |_, _| true));
        changed.sort_by_key(|(note, _)| (note.start, note.key));
        Self { added: new, removed: old, changed, curves: Vec::new() }
    }

    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    /// Every note involved, old and new.
    pub fn notes(&self) -> impl Iterator<Item = &Note> {
        self.added.iter().chain(&self.removed).chain(self.changed.iter().flat_map(|(old, new)| [old, new]))
    }

    /// Where the track sounds different, in order.
    pub fn spans(&self) -> Vec<Span> {
        Span::union(
            self.notes().map(Entry::span).chain(self.curves.iter().flat_map(|(_, spans)| spans.iter().copied())),
        )
    }
}

/// Takes out of both lists the pairs that have the same `key` and also `fit`, earliest first.
pub fn pair_off<T: Clone, K: Eq + std::hash::Hash>(
    old: &mut Vec<T>,
    new: &mut Vec<T>,
    key: impl Fn(&T) -> K,
    fit: impl Fn(&T, &T) -> bool,
) -> Vec<(T, T)> {
    let mut waiting: HashMap<K, Vec<usize>> = HashMap::new();
    for (index, entry) in new.iter().enumerate().rev() {
        waiting.entry(key(entry)).or_default().push(index);
    }
    let (mut pairs, mut taken) = (Vec::new(), vec![false; new.len()]);
    old.retain(|entry| {
        let Some(candidates) = waiting.get_mut(&key(entry)) else { return true };
        let Some(found) = candidates.iter().rposition(|&index| fit(entry, &new[index])) else { return true };
        let index = candidates.remove(found);
        taken[index] = true;
        pairs.push((entry.clone(), new[index].clone()));
        false
    });
    let mut taken = taken.into_iter();
    new.retain(|_| taken.next() == Some(false));
    pairs
}

/// Where two curves have different values, in order.
pub fn curve_differences(old: &Curve, new: &Curve) -> Vec<Span> {
    let differs = |a: Option<f64>, b: Option<f64>| a != b && a.zip(b).is_none_or(|(a, b)| (a - b).abs() > 1e-7);
    let mut times: Vec<Ticks> = old.0.iter().chain(&new.0).map(|point: &Point| point.at).collect();
    times.push(Span::ALL.end);
    times.sort_unstable();
    times.dedup();
    // Between neighbouring times both are straight lines, so their ends decide.
    let stretches = times.windows(2).map(|pair| Span::new(pair[0], pair[1]));
    Span::union(stretches.filter(|span| {
        differs(old.value_at(span.start), new.value_at(span.start))
            || differs(old.value_before(span.end), new.value_before(span.end))
    }))
}

/// The tracks of `new`, then those only in `old`, that may sound different.
pub fn touched_tracks(old: &Score, new: &Score) -> Vec<Id> {
    let changed = old.changed_timelines(new);
    if changed.is_empty() {
        return Vec::new();
    }
    let is_touched = |score: &Score, track: Id| {
        let mut waiting = vec![track];
        let mut seen = HashSet::new();
        while let Some(id) = waiting.pop() {
            if changed.binary_search(&id).is_ok() {
                return true;
            }
            let clips = &score.timeline(id).clips;
            if !clips.is_empty() && seen.insert(id) {
                waiting.extend(clips.iter().map(|clip| clip.timeline));
            }
        }
        false
    };
    let current = new.tracks.iter().map(|track| track.id).filter(|&track| is_touched(new, track));
    current.chain(old.tracks.iter().map(|track| track.id).filter(|&track| new.track(track).is_none())).collect()
}
