//! A track's notes, marked by how they differ from what the DAW holds.

use std::collections::HashSet;

use barwright_song::diff::TrackDiff;
use barwright_song::{Id, MeterMap, Note, Song, Span, Ticks};

/// In the order that they are painted.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Mark {
    /// Where a changed note was.
    Former,
    Removed,
    Same,
    Changed,
    Added,
}

pub struct Marked {
    pub span: Span,
    pub key: u8,
    pub mark: Mark,
}

/// All that the roll needs of one revision.
pub struct TrackNotes {
    /// By mark, then by start.
    pub notes: Vec<Marked>,
    pub sounding: usize,
    pub added: usize,
    pub changed: usize,
    pub removed: usize,
    /// Where a controller differs.
    pub curves: Vec<Span>,
    pub first_edit: Option<Ticks>,
    pub lowest: u8,
    pub highest: u8,
    pub end: Ticks,
    pub meter: MeterMap,
}

impl TrackNotes {
    pub fn new(song: &Song, track: Option<Id>) -> Self {
        let diff = track.map(|track| TrackDiff::new(&song.baseline, &song.score, track)).unwrap_or_default();
        let sounding = track.map(|track| song.score.notes(track, Span::ALL)).unwrap_or_default();
        let marked =
            |note: &Note, mark| Marked { span: Span::new(note.start, note.end()), key: note.key.number(), mark };
        // Each pass of a loop has the same ids.
        let edited = diff.added.iter().chain(diff.changed.iter().map(|(_, new)| new));
        let edited: HashSet<_> = edited.map(|note| (note.id, note.start)).collect();
        let same = sounding.iter().filter(|note| !edited.contains(&(note.id, note.start)));
        let mut notes: Vec<Marked> = same.map(|note| marked(note, Mark::Same)).collect();
        notes.extend(diff.added.iter().map(|note| marked(note, Mark::Added)));
        notes.extend(diff.removed.iter().map(|note| marked(note, Mark::Removed)));
        notes
            .extend(diff.changed.iter().flat_map(|(old, new)| [marked(old, Mark::Former), marked(new, Mark::Changed)]));
        notes.sort_by_key(|note| (note.mark, note.span.start));

        let keys = notes.iter().map(|note| note.key);
        let (lowest, highest) = (keys.clone().min().unwrap_or(60), keys.max().unwrap_or(60));
        // At least an octave, so that a part on one key does not fill the roll.
        let spare = (12_u8.saturating_sub(highest - lowest) / 2).max(1);
        Self {
            sounding: sounding.len(),
            added: diff.added.len(),
            changed: diff.changed.len(),
            removed: diff.removed.len(),
            curves: Span::union(diff.curves.iter().flat_map(|(_, spans)| spans.iter().copied())),
            first_edit: diff.spans().first().map(|span| span.start),
            lowest: lowest.saturating_sub(spare),
            highest: (highest + spare).min(127),
            end: notes.iter().map(|note| note.span.end).fold(song.score.end(), Ticks::max),
            meter: song.score.meter_map(),
            notes,
        }
    }

    pub fn has_edited_notes(&self) -> bool {
        self.added + self.changed + self.removed > 0
    }
}
