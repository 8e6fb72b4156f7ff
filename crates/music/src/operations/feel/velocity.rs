use schemars::JsonSchema;
use serde::Deserialize;

use crate::draft::{Draft, NoteEdit};
use crate::operation::Operation;
use crate::operations::controllers::Shape;
use crate::refusal::{Result, refuse};
use crate::rework::{level, mean, onsets, set_level, share, within};
use crate::select::{NoteSelection, Selected};
use crate::words;

/// Set, scale, even out or ramp velocities
///
/// A ramp runs from the first note to the last, and keeps accents and the balance within chords; add compress 100 for a
/// bare line. What is given applies in this order: compress, set or ramp, scale, add.
#[derive(Deserialize, JsonSchema)]
pub struct Velocity {
    /// One velocity for all, 1-127
    set: Option<f64>,
    #[serde(flatten)]
    selection: NoteSelection,
    /// Such as 10 or -10
    add: Option<f64>,
    /// A %, such as 80
    scale: Option<f64>,
    /// The % of the differences between notes to remove; negative widens them
    compress: Option<f64>,
    /// A ramp's first velocity; as it is if left out
    from: Option<f64>,
    /// Its last, or the top of an arch
    to: Option<f64>,
    /// How it gets there
    shape: Option<Shape>,
}

impl Operation for Velocity {
    const NAME: &'static str = "velocity";
    const EXAMPLE: &'static str = "--track Keys --bars 5-8 --from 60 --to 100";

    fn run(self, draft: &mut Draft) -> Result<()> {
        let is_ramp = self.from.is_some() || self.to.is_some();
        if !is_ramp && [self.set, self.add, self.scale, self.compress].iter().all(Option::is_none) {
            refuse!("say what to do: set, add, scale, compress, or from and to");
        }
        if is_ramp && self.set.is_some() {
            refuse!("give set, or from and to, not both");
        }
        for (name, given) in [("set", self.set), ("from", self.from), ("to", self.to)] {
            within(name, given, 1.0, 1.0, 127.0)?;
        }
        let add = within("add", self.add, 0.0, -126.0, 126.0)?;
        // Nobody means 1.2% of a velocity.
        let scale = within("scale", self.scale, 1.0, 0.0, 1000.0)
            .map(|scale| if scale <= 4.0 { scale } else { scale / 100.0 })?;
        let squeeze = share("compress", self.compress.map(f64::abs), 0.0)?.copysign(self.compress.unwrap_or(1.0));
        let mut edits = Vec::new();
        for Selected { track, notes } in self.selection.notes(draft)? {
            let times =
                onsets::chords(&notes).into_iter().flat_map(|chord| chord.iter().map(|_| onsets::start(chord).beats()));
            let times: Vec<f64> = times.collect();
            let (first, last) = (times.first().copied().unwrap_or(0.0), times.last().copied().unwrap_or(0.0));
            let progress: Vec<f64> =
                times.iter().map(|time| if last > first { (time - first) / (last - first) } else { 1.0 }).collect();
            let average = mean(notes.iter().map(|each| level(&each.note)));
            let levels: Vec<f64> =
                notes.iter().map(|each| average + (level(&each.note) - average) * (1.0 - squeeze)).collect();
            let levels = if is_ramp { self.ramped(&progress, &levels) } else { levels };
            let levels: Vec<f64> = levels.iter().map(|&level| self.set.unwrap_or(level) * scale + add).collect();
            let limited = levels.iter().filter(|level| !(0.5..127.5).contains(*level)).count();
            if limited > 0 {
                let (label, count) = (draft.score().track_label(track.id), words::count(limited, "note"));
                draft.say(format!("{label}: {count} reached the limit of 1 or 127"));
            }
            edits.extend(
                notes
                    .into_iter()
                    .zip(levels)
                    .map(|(old, level)| NoteEdit::change(track.id, old, |note| set_level(note, level))),
            );
        }
        draft.edit_notes(edits);
        Ok(())
    }
}

impl Velocity {
    /// Puts the ramp in place of the line that best fits the levels, so each note keeps its distance from that.
    fn ramped(&self, progress: &[f64], levels: &[f64]) -> Vec<f64> {
        let (middle, average) = (mean(progress.iter().copied()), mean(levels.iter().copied()));
        let spread = mean(progress.iter().map(|at| (at - middle).powi(2)));
        let together = mean(progress.iter().zip(levels).map(|(at, level)| (at - middle) * (level - average)));
        let trend = |at: f64| average + if spread > 0.0 { (at - middle) * together / spread } else { 0.0 };
        let (from, to, shape) =
            (self.from.unwrap_or(trend(0.0)), self.to.unwrap_or(trend(1.0)), self.shape.unwrap_or(Shape::Line));
        // In proportion, so that a ghost note stays one at the loud end and is still heard at the quiet end.
        progress
            .iter()
            .zip(levels)
            .map(|(&at, level)| (from + (to - from) * shape.at(at)) * level / trend(at).max(1.0))
            .collect()
    }
}
