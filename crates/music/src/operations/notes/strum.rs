use barwright_song::{Span, Ticks};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::draft::Draft;
use crate::operation::Operation;
use crate::refusal::Result;
use crate::rework::retime::{Retimed, Retiming};
use crate::rework::{after_ms, grid, onsets, within};
use crate::select::{NoteSelection, Selected};

/// Spread each chord's notes, as a strum or roll does
///
/// Notes end where they did, and a short chord is strummed faster. Rising is a guitar's downstroke. Alternate follows a
/// strumming hand: falling on the offbeats.
#[derive(Deserialize, JsonSchema)]
pub struct Strum {
    /// Milliseconds from one note to the next; 15 if left out
    ms: Option<f64>,
    #[serde(flatten)]
    selection: NoteSelection,
    /// rising if left out
    direction: Option<Direction>,
    /// Start ahead, so that the last note falls on the beat
    #[serde(default)]
    early: bool,
}

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
enum Direction {
    Rising,
    Falling,
    Alternate,
}

impl Operation for Strum {
    const NAME: &'static str = "strum";
    const EXAMPLE: &'static str = "--track Keys --bars 9-16 --ms 20 --direction alternate";

    fn run(self, draft: &mut Draft) -> Result<()> {
        let ms = within("ms", self.ms, 15.0, 0.0, 500.0)?;
        let (tempo, meter) = (draft.score().tempo_map(), draft.score().meter_map());
        let span = self.selection.place.span(draft)?;
        let (mut retiming, end) = (Retiming::new(span), span.unwrap_or(Span::ALL).end);
        for Selected { track, notes } in self.selection.pitched(draft, "")? {
            let mut chords = onsets::chords(&notes);
            chords.retain(|chord| chord.len() > 1);
            let step_of = |step, chord| grid::Grid::new(&meter, step).nearest(onsets::start(chord)).number;
            let has_sixteenths = chords.iter().any(|chord| step_of(grid::SIXTEENTH, chord) % 2 == 1);
            let hand = if has_sixteenths { grid::SIXTEENTH } else { grid::EIGHTH };
            let mut strummed = Vec::new();
            for chord in &chords {
                let (beat, mut strings) = (onsets::start(chord), onsets::by_pitch(chord));
                match self.direction {
                    Some(Direction::Falling) => strings.reverse(),
                    Some(Direction::Alternate) if step_of(hand, chord) % 2 == 1 => strings.reverse(),
                    _ => {}
                }
                let gaps = strings.len() as i64 - 1;
                let room = chord.iter().map(|each| each.note.end().min(end) - beat).min().unwrap_or_default() / 2;
                let room = if self.early { room.min(grid::EIGHTH) } else { room };
                let gap = (after_ms(&tempo, beat, ms) - beat).min(room / gaps);
                let first = if self.early { (beat - gap * gaps).max(Ticks::ZERO) } else { beat };
                let strokes = strings.into_iter().zip(0..);
                strummed.extend(
                    strokes.map(|(old, place)| Retimed { to: Span::new(first + gap * place, old.note.end()), old }),
                );
            }
            if strummed.is_empty() {
                draft.say(format!("{} has no chords there", draft.score().track_label(track.id)));
            }
            retiming.add(draft, &track, strummed);
        }
        retiming.store(draft);
        Ok(())
    }
}
