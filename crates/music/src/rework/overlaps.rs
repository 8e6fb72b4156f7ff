//! Stores edits without leaving a key struck again before it is let go, which hangs or chokes notes in most synths.

use std::collections::{BTreeMap, HashSet};

use barwright_song::{Entry, Id, MeterMap, Note, Sounding, Span, Ticks};

use crate::draft::{Draft, NoteEdit};
use crate::select::{TOGETHER, felt_start};
use crate::words;

/// What gives way when an edited note lands on one that is held on the same key, and was not edited.
#[derive(Clone, Copy, PartialEq)]
pub enum Yielding {
    /// It is let go, so that the key can be struck again.
    Held,
    /// The edited note starts later, or is dropped.
    Edited,
}

struct Slot {
    edit: NoteEdit,
    is_edited: bool,
}

pub fn store(draft: &mut Draft, edits: Vec<NoteEdit>, yielding: Yielding) {
    let mut by_track: BTreeMap<Id, Vec<NoteEdit>> = BTreeMap::new();
    for edit in edits.into_iter().filter(|edit| edit.old.as_ref().map(|old| &old.note) != edit.new.as_ref()) {
        by_track.entry(edit.track).or_default().push(edit);
    }
    let (meter, mut settled) = (draft.score().meter_map(), Vec::new());
    for (track, edits) in by_track {
        let mut slots = with_neighbours(draft, track, edits);
        let count = |slots: &[Slot]| slots.iter().filter(|slot| slot.edit.new.is_some()).count();
        let wanted = count(&slots);
        settle(&mut slots, yielding, &meter);
        if count(&slots) < wanted {
            let merged = words::count(wanted - count(&slots), "note");
            let label = draft.score().track_label(track);
            draft.say(format!("{label}: {merged} fell on a key that already sounds there, and merged with it"));
        }
        settled.extend(slots.into_iter().map(|slot| reordered(slot.edit)));
    }
    draft.edit_notes(settled);
}

/// The edits and the notes around them, by channel, key and start.
fn with_neighbours(draft: &Draft, track: Id, edits: Vec<NoteEdit>) -> Vec<Slot> {
    let identity = |old: &Sounding| (old.note.id, old.note.start);
    let edited: HashSet<_> = edits.iter().flat_map(|edit| &edit.old).map(identity).collect();
    let reach = edits.iter().flat_map(|edit| &edit.new).map(Entry::span).reduce(Span::hull);
    let around = reach.map(|reach| draft.score().sounding(track, reach)).unwrap_or_default();
    let around = around.into_iter().filter(|other| !edited.contains(&identity(other)));
    let mut slots: Vec<Slot> = around
        .map(|other| Slot { edit: NoteEdit::change(track, other, |_| ()), is_edited: false })
        .chain(edits.into_iter().map(|edit| Slot { edit, is_edited: true }))
        .collect();
    slots.sort_by_key(|slot| slot.edit.new.as_ref().map(|note| (note.channel, note.key, note.start)));
    slots
}

fn settle(slots: &mut [Slot], yielding: Yielding, meter: &MeterMap) {
    let mut held: Vec<usize> = Vec::new();
    for index in 0..slots.len() {
        let (earlier, rest) = slots.split_at_mut(index);
        let Some(note) = &rest[0].edit.new else { continue };
        let still_sounds =
            |other: &Note| (other.channel, other.key) == (note.channel, note.key) && other.end() > note.start;
        held.retain(|&other| earlier[other].edit.new.as_ref().is_some_and(still_sounds));
        for &other in &held {
            part(&mut earlier[other], &mut rest[0], yielding, meter);
        }
        held.push(index);
    }
}

/// Ends the overlap of two notes on one key, unless they came that way.
fn part(first: &mut Slot, second: &mut Slot, yielding: Yielding, meter: &MeterMap) {
    let overlapped = (first.edit.old.as_ref().zip(second.edit.old.as_ref())).is_some_and(|(a, b)| {
        (a.note.channel, a.note.key) == (b.note.channel, b.note.key) && a.note.span().overlaps(b.note.span())
    });
    let (Some(early), Some(late)) = (&mut first.edit.new, &mut second.edit.new) else { return };
    if overlapped || !early.span().overlaps(late.span()) {
        return;
    }
    let lead = late.start - early.start;
    let is_unison = lead < (TOGETHER / 2).min(early.length.min(late.length) / 2).max(Ticks(1));
    let overlap = early.end() - late.start;
    let bar = |at: Ticks| meter.bar_at(felt_start(at));
    let can_wait = overlap < late.length / 2 && bar(early.end()) == bar(late.start);
    // A note that was only just nudged into the other loses the nudge. One that changed pitch keeps its time.
    let was_nudged = overlap < TOGETHER && second.edit.old.as_ref().is_some_and(|old| old.note.start > late.start);
    match (first.is_edited, second.is_edited) {
        (true, false) if is_unison => first.edit.new = None,
        (true, true) if is_unison => {
            early.length = early.end().max(late.end()) - early.start;
            second.edit.new = None;
        }
        (false, _) if is_unison => second.edit.new = None,
        (false, true) if can_wait && (yielding == Yielding::Edited || was_nudged) => {
            (late.start, late.length) = (early.end(), late.length - overlap);
        }
        (false, true) if yielding == Yielding::Edited => second.edit.new = None,
        _ => early.length = lead.max(Ticks(1)),
    }
}

/// A place among the events of a tick means nothing on another tick.
fn reordered(mut edit: NoteEdit) -> NoteEdit {
    if let Some(new) = &mut edit.new {
        let old = edit.old.as_ref().map(|old| &old.note);
        let stays = [old.is_some_and(|old| old.start == new.start), old.is_some_and(|old| old.end() == new.end())];
        new.order = [0, 1].map(|side| if stays[side] { new.order[side] } else { 0 });
    }
    edit
}
