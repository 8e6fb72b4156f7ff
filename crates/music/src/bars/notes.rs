//! Notes go with the bar that they are felt in, wherever a clip's edge would cut them.

use std::collections::HashMap;

use barwright_song::diff::TrackDiff;
use barwright_song::{Entry, Id, Note, Placement, Score, Sorted, Span, Ticks};

use super::Segment;
use crate::draft::{Draft, NoteEdit};
use crate::select::felt_start;

/// A note that runs less than this over a join only rings on. One that runs further is held, and is cut there.
const RINGS_ON: Ticks = Ticks(Ticks::BEAT.0 / 2);

/// What becomes of `notes`, each with the segment that it starts in.
pub fn moved_notes(notes: &Sorted<Note>, segments: &[Segment]) -> Vec<(Note, Segment)> {
    let mut moved: Vec<(Note, Segment)> = Vec::new();
    // Where each held note's last piece is.
    let mut held: HashMap<(Id, Ticks), usize> = HashMap::new();
    for &segment in segments {
        let Span { start, end } = segment.from;
        for note in notes.overlapping(Span::new(start - Ticks::BEAT, end)) {
            let felt = felt_start(note.start);
            let is_tail = felt < start;
            if felt >= end || is_tail && note.end() < start + RINGS_ON {
                continue;
            }
            let is_held = note.end() >= end + RINGS_ON;
            let kept = Span::new(if is_tail { start } else { note.start }, if is_held { end } else { note.end() });
            let Some(piece) = placed(note, kept, segment.by) else { continue };
            let tied = held.remove(&(note.id, note.start)).filter(|&i| is_tail && moved[i].0.end() == piece.start);
            match tied {
                Some(index) => moved[index].0.length += piece.length,
                None => moved.push((piece, segment)),
            }
            if is_held {
                held.insert((note.id, note.start), tied.unwrap_or(moved.len() - 1));
            }
        }
    }
    part_repeated_keys(&mut moved);
    moved
}

/// The `kept` part of `note`, moved. One that was played early cannot be moved to before the song's start.
fn placed(note: &Note, kept: Span, by: Ticks) -> Option<Note> {
    let mut window = kept.shifted(by);
    if window.start < Ticks::ZERO && by != Ticks::ZERO {
        window = Span::new(Ticks::ZERO, if window.end > Ticks::ZERO { window.end } else { kept.length() });
        return Some(Note { start: window.start, length: window.length(), ..note.clone() });
    }
    Placement { window, shift: by, timeline: Id(0), clip: None }.play(note)
}

/// Ends a note that rings over a join where its key is struck again.
fn part_repeated_keys(moved: &mut [(Note, Segment)]) {
    moved.sort_by_key(|(note, _)| note.start);
    let mut sounding = HashMap::new();
    for index in 0..moved.len() {
        let (Note { key, channel, start, .. }, segment) = moved[index];
        let Some(earlier) = sounding.insert((key, channel), index) else { continue };
        let (note, source) = &mut moved[earlier];
        if *source != segment && note.start < start && start < note.end() {
            note.length = start - note.start;
        }
    }
}

/// The clips have been cut at the barlines. This puts right the notes that lay across them.
pub fn mend_joins(draft: &mut Draft, old: &Score, segments: &[Segment]) {
    let mut edits = Vec::new();
    for track in old.tracks.iter().map(Entry::id).filter(|&track| !old.timeline(track).clips.is_empty()) {
        let wanted = moved_notes(&old.notes(track, Span::ALL).into_iter().collect(), segments);
        let standing = draft.score().sounding(track, Span::ALL);
        let actual = standing.iter().map(|sounding| sounding.note.clone()).collect();
        // With no ids to go by, a note is never taken for another pass of itself, far away.
        let wanted = wanted.into_iter().map(|(note, _)| Note { id: draft.ids.fresh(), ..note }).collect();
        edits.extend(NoteEdit::for_diff(track, standing, TrackDiff::of_notes(actual, wanted), &mut draft.ids));
    }
    draft.edit_notes(edits);
}
