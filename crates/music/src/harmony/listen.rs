//! The notes that make a song's harmony.

use barwright_song::{Note, Score, Span, Track};

use crate::select;

/// What `track` plays in `span`, without its drums and keyswitches.
pub(super) fn pitched_notes(score: &Score, track: &Track, span: Span) -> Vec<Note> {
    let mut notes = score.notes(track.id, span);
    notes.retain(|note| !track.plays_drums_on(note.channel) && !select::is_keyswitch(track, note));
    notes
}
