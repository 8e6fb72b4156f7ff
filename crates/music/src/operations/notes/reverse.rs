use barwright_song::{Entry, MeterMap, Note, Sounding, Span, Ticks};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::draft::{Draft, NoteEdit};
use crate::operation::Operation;
use crate::refusal::Result;
use crate::rework::grid::{self, Grid};
use crate::rework::onsets;
use crate::rework::overlaps::{self, Yielding};
use crate::rework::passage::Passage;
use crate::select::{NoteSelection, Selected};

/// Play notes backwards within their bars
///
/// The rhythm is mirrored as it would be written, so a note that was played short or late still starts on a beat.
#[derive(Deserialize, JsonSchema)]
pub struct Reverse {
    #[serde(flatten)]
    selection: NoteSelection,
    /// Keep the rhythm, and reverse only the order of pitches
    #[serde(default)]
    pitches: bool,
}

impl Operation for Reverse {
    const NAME: &'static str = "reverse";
    const EXAMPLE: &'static str = "--track Keys --bars 1-2 --voice top";

    fn run(self, draft: &mut Draft) -> Result<()> {
        let Passage { parts, span } = Passage::select(draft, &self.selection)?;
        let (meter, mut edits) = (draft.score().meter_map(), Vec::new());
        if self.pitches {
            for part in self.selection.pitched(draft, "")? {
                edits.extend(swapped(draft, &part));
            }
        } else {
            for Selected { track, notes } in parts {
                for (written, old) in as_written(&meter, &notes, span).into_iter().zip(notes) {
                    let start =
                        (span.start + (span.end - written.end) + (old.note.start - written.start)).max(span.start);
                    let length = old.note.length.min(span.end - start).max(Ticks(1));
                    edits.push(NoteEdit::change(track.id, old, |note| (note.start, note.length) = (start, length)));
                }
            }
        }
        overlaps::store(draft, edits, Yielding::Held);
        Ok(())
    }
}

/// The time that each note would take up on paper. One that nearly reaches the next note is written up to it.
fn as_written(meter: &MeterMap, notes: &[Sounding], span: Span) -> Vec<Span> {
    let grids: Vec<Grid> = grid::steps_played(meter, notes).into_iter().map(|step| Grid::new(meter, step)).collect();
    let starts: Vec<Ticks> = notes.iter().zip(&grids).map(|(each, grid)| grid.nearest(each.note.start).at).collect();
    let written = |(index, each): (usize, &Sounding)| {
        let (start, end) = (starts[index], each.note.span().end);
        let mut later = starts[index..].iter().copied().chain([span.end]).filter(|&next| next > start);
        let reached = later
            .find(|&next| next + grid::SIXTEENTH / 2 >= end)
            .filter(|&next| (next - end) * 3 <= (next - start).min(Ticks::BEAT));
        let end = reached.unwrap_or(grids[index].nearest(end).at.max(grids[index].next(start)));
        Span::new(start, end.min(span.end))
    };
    notes.iter().enumerate().map(written).collect()
}

/// Each chord takes the keys of the one as far from the other end.
fn swapped(draft: &mut Draft, part: &Selected) -> Vec<NoteEdit> {
    let (chords, track) = (onsets::chords(&part.notes), part.track.id);
    let mut edits = Vec::new();
    for (chord, opposite) in chords.iter().zip(chords.iter().rev()) {
        let mut own = onsets::by_pitch(chord).into_iter();
        for key in onsets::by_pitch(opposite).iter().map(|each| each.note.key) {
            edits.push(match own.next() {
                Some(old) => NoteEdit::change(track, old, |note| note.key = key),
                None => NoteEdit::add(track, Note { id: draft.ids.fresh(), key, ..chord[0].note.clone() }),
            });
        }
        edits.extend(own.map(|spare| NoteEdit::remove(track, spare)));
    }
    edits
}
