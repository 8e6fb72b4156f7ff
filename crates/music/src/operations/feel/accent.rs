use barwright_song::{MeterMap, Ticks};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::draft::{Draft, NoteEdit};
use crate::operation::Operation;
use crate::refusal::{Result, refusal, refuse};
use crate::rework::grid::{self, Grid};
use crate::rework::{level, onsets, set_level, within};
use crate::select::{NoteSelection, Selected};
use crate::words;

/// A note this near a beat is on it.
const NEAR: Ticks = Ticks(Ticks::BEAT.0 / 9);

/// Stress the notes on some beats
///
/// With no beats or pattern it follows the meter: most on the downbeat, and half as much on the other strong beats, with
/// 7/8 as 2+2+3. A part too loud to take the accents has its other notes softened instead.
#[derive(Deserialize, JsonSchema)]
pub struct Accent {
    /// Such as 2,4 or 1,2.5,4
    beats: Option<String>,
    #[serde(flatten)]
    selection: NoteSelection,
    /// Or steps that repeat from each barline, such as x..x..x. (x stressed, o softened)
    pattern: Option<String>,
    /// The pattern's step; 1/16 if left out
    grid: Option<String>,
    /// The velocity to add; 15 if left out
    by: Option<f64>,
}

enum Stress {
    Meter,
    /// From 0.
    Beats(Vec<f64>),
    Pattern(Ticks, Vec<f64>),
}

impl Operation for Accent {
    const NAME: &'static str = "accent";
    const EXAMPLE: &'static str = "--track Drums --pitch hat --beats 2,4";

    fn run(self, draft: &mut Draft) -> Result<()> {
        let (stress, by) = (self.stress()?, within("by", self.by, 15.0, -100.0, 100.0)?);
        let (meter, mut edits) = (draft.score().meter_map(), Vec::new());
        for Selected { track, notes } in self.selection.notes(draft)? {
            let chords = onsets::chords(&notes).into_iter();
            let gains = chords.flat_map(|chord| vec![by * stress.at(&meter, onsets::start(chord)); chord.len()]);
            let gains: Vec<f64> = gains.collect();
            let excess =
                notes.iter().zip(&gains).map(|(each, gain)| level(&each.note) + gain - 127.0).fold(0.0, f64::max);
            let accented = notes.into_iter().zip(gains);
            edits.extend(accented.map(|(old, gain)| {
                NoteEdit::change(track.id, old, |note| set_level(note, level(note) + gain - excess))
            }));
        }
        draft.edit_notes(edits);
        Ok(())
    }
}

impl Accent {
    fn stress(&self) -> Result<Stress> {
        match (self.beats.as_deref().map(words::folded), self.pattern.as_deref().map(words::folded)) {
            (Some(_), Some(_)) => refuse!("give beats or pattern, not both"),
            (Some(text), None) => {
                let beats = text.split([',', ' ']).filter(|word| !["", "and"].contains(word));
                let beats = beats.map(|word| {
                    word.parse::<f64>().ok().filter(|beat| (1.0..65.0).contains(beat)).map(|beat| beat - 1.0)
                });
                let beats = beats.collect::<Option<Vec<f64>>>().filter(|beats| !beats.is_empty());
                beats.map(Stress::Beats).ok_or_else(|| refusal!("write beats as numbers from 1, such as 2,4 or 1,2.5"))
            }
            (None, Some(text)) => {
                let weight =
                    |sign: char| "o.x".find(if sign == '-' { '.' } else { sign }).map(|place| place as f64 - 1.0);
                let weights =
                    text.chars().filter(|sign| !" |".contains(*sign)).map(weight).collect::<Option<Vec<f64>>>();
                let weights = weights.filter(|weights| !weights.is_empty());
                let weights =
                    weights.ok_or_else(|| refusal!("write the pattern with x, o and dots, such as x..x..x."))?;
                Ok(Stress::Pattern(self.grid.as_deref().map_or(Ok(grid::SIXTEENTH), grid::parse_step)?, weights))
            }
            (None, None) => Ok(Stress::Meter),
        }
    }
}

impl Stress {
    /// From -1 to 1.
    fn at(&self, meter: &MeterMap, start: Ticks) -> f64 {
        let bar = meter.bar_at(start + NEAR);
        let origin = grid::origin(meter, bar);
        // A pickup is counted in the meter that it leads into.
        let signature = meter.meter_at(if origin < Ticks::ZERO { meter.bar_start(2) } else { origin });
        let is_on = |beat: f64| (origin + Ticks::from_beats(beat * signature.pulse().beats()) - start).abs() <= NEAR;
        match self {
            Self::Beats(beats) => f64::from(u8::from(beats.iter().any(|&beat| is_on(beat)))),
            Self::Pattern(step, weights) => {
                let nearest = Grid::new(meter, *step).nearest(start);
                if (nearest.at - start).abs() <= NEAR { weights[nearest.number as usize % weights.len()] } else { 0.0 }
            }
            Self::Meter if is_on(0.0) => 1.0,
            Self::Meter => {
                let (count, group) = (signature.numerator, if signature.numerator.is_multiple_of(3) { 3 } else { 2 });
                let mut strong = (0..count.saturating_sub(1)).step_by(group);
                if strong.any(|beat| is_on(beat.into())) { 0.5 } else { 0.0 }
            }
        }
    }
}
