//! Brings the baseline up to date from notes alone, as a MIDI file or a capture gives them, keeping its clips.

use barwright_song::diff::TrackDiff;
use barwright_song::{Curve, Id, Note, Song, Span, Target};

use super::curves;
use super::notes::{STRICT, pair_close};
use crate::draft::{Draft, NoteEdit};

/// All that the DAW played on one track in one span, in song time.
#[derive(Clone, Debug, PartialEq)]
pub struct Observation {
    pub track: Id,
    pub span: Span,
    /// Those that start in the span. Their ids do not matter.
    pub notes: Vec<Note>,
    /// Lanes that are not here are taken to be as they were.
    pub curves: Vec<(Target, Curve)>,
}

/// Makes the draft, which holds the baseline, play what was seen. A difference that is only rounding changes nothing.
pub fn apply(song: &Song, seen: &Observation, draft: &mut Draft) {
    let Some(track) = draft.score().track(seen.track).or(song.score.track(seen.track)).cloned() else { return };
    draft.score_mut().tracks.insert(track.clone());
    let mut old = draft.score().sounding(track.id, seen.span);
    let mut new = seen.notes.clone();
    pair_close(&mut old, &mut new, |sounding| &sounding.note, STRICT);
    old.retain(|sounding| seen.span.contains(sounding.note.start));
    // Numbered by place, as the passes of a loop share ids.
    let numbered = old.iter().zip(0..).map(|(sounding, place)| Note { id: Id(place), ..sounding.note.clone() });
    let diff = TrackDiff::of_notes(
        numbered.collect(),
        new.into_iter().map(|note| Note { id: draft.ids.fresh(), ..note }).collect(),
    );
    let stored = |note: &Note| old[note.id.0 as usize].clone();
    let changed = diff.changed.iter().map(|(was, now)| {
        NoteEdit::change(track.id, stored(was), |note| {
            *note = Note { id: note.id, expression: note.expression.take(), ..now.clone() }
        })
    });
    let removed = diff.removed.iter().map(|note| NoteEdit::remove(track.id, stored(note)));
    draft.edit_notes(changed.chain(removed).chain(diff.added.iter().map(|note| NoteEdit::add(track.id, note.clone()))));
    for (target, curve) in &seen.curves {
        let lane = curves::Tolerant::of(&track, *target);
        let known = draft.score().curve(track.id, *target);
        let differing = lane.differences(&known, curve).into_iter().filter_map(|span| span.intersect(seen.span));
        for span in differing.collect::<Vec<_>>() {
            draft.set_curve(track.id, *target, span, &curves::excerpt(curve, span, lane.resting), lane.resting);
        }
    }
}
