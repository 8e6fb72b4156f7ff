use std::collections::HashMap;

use barwright_song::{MeterMap, Sounding, Span, Ticks};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::draft::Draft;
use crate::operation::Operation;
use crate::refusal::{Result, refuse};
use crate::rework::grid::{self, Grid};
use crate::rework::retime::{Retimed, Retiming};
use crate::rework::share;
use crate::select::{NoteSelection, Selected};

/// Pull notes towards the grid, with swing if wanted
///
/// With no grid given it is sixteenths, but triplets and faster runs are recognised. Flams and rolls keep their strokes,
/// and pedals and keyswitches keep their order with the notes.
#[derive(Deserialize, JsonSchema)]
pub struct Quantise {
    /// Such as 1/16, 1/8 or 1/8t
    grid: Option<String>,
    #[serde(flatten)]
    selection: NoteSelection,
    /// The % of each error to remove; 100 if left out
    strength: Option<f64>,
    /// 50 is straight, 58 light, 67 a triplet feel, 75 the most
    swing: Option<f64>,
    /// Quantise where notes end as well
    #[serde(default)]
    ends: bool,
}

impl Operation for Quantise {
    const NAME: &'static str = "quantise";
    const EXAMPLE: &'static str = "--track Drums --grid 1/8 --swing 58 --bars 1-7";

    fn run(self, draft: &mut Draft) -> Result<()> {
        let strength = share("strength", self.strength, 100.0)?;
        let swing = match share("swing", self.swing, 0.0)? {
            0.0 => None,
            // What everyone calls 66 or 67 is two thirds.
            triplet if (0.66..=0.67).contains(&triplet) => Some(2.0 / 3.0),
            swing if (0.5..=0.75).contains(&swing) => Some(swing),
            _ => refuse!("swing runs from 50 (straight) through 67 (a triplet feel) to 75"),
        };
        let step = self.grid.as_deref().map(grid::parse_step).transpose()?;
        let (meter, span) = (draft.score().meter_map(), self.selection.place.span(draft)?);
        // No note is pulled out of the bars, nor past the end of the song.
        let end = span.map_or(draft.score().end(), |span| span.end);
        let towards = |from: Ticks, to: Ticks| from + Ticks(((to - from).0 as f64 * strength).round() as i64);
        let selected = self.selection.notes(draft)?;
        let step = step.or(swing.map(|_| swung_step(&meter, &selected)));
        let mut retiming = Retiming::new(span);
        for Selected { track, notes } in selected {
            let steps = step.map_or_else(|| grid::steps_played(&meter, &notes), |step| vec![step; notes.len()]);
            let grids: Vec<Grid> =
                steps.iter().map(|&step| Grid::new(&meter, step).swung(swing.unwrap_or(0.5))).collect();
            let goals = goals(&notes, &grids);
            let quantised =
                notes.into_iter().zip(grids).zip(goals).filter(|(_, goal)| *goal < end).map(|((old, grid), goal)| {
                    let mut retimed = Retimed::starting(old.clone(), towards(old.note.start, goal));
                    if self.ends {
                        let end = towards(old.note.end(), grid.nearest(old.note.end()).at.max(grid.next(goal)));
                        retimed.to = Span::new(retimed.to.start, end);
                    }
                    retimed
                });
            retiming.add(draft, &track, quantised.collect());
        }
        retiming.store(draft);
        Ok(())
    }
}

/// Eighths, unless there are sixteenths, which an eighth grid would swallow. All the tracks must swing alike.
fn swung_step(meter: &MeterMap, selected: &[Selected]) -> Ticks {
    let has_sixteenths = selected.iter().any(|part| {
        let starts: Vec<Ticks> = part.notes.iter().map(|each| each.note.start).collect();
        let is_odd = |&start: &Ticks| Grid::new(meter, grid::SIXTEENTH).nearest(start).number % 2 == 1;
        starts.iter().any(is_odd) && !grid::is_shuffle(meter, &starts)
    });
    if has_sixteenths { grid::SIXTEENTH } else { grid::EIGHTH }
}

/// Where each note belongs. Of several strokes of one key around one step, the nearest goes to it with the others in tow.
fn goals(notes: &[Sounding], grids: &[Grid]) -> Vec<Ticks> {
    let steps: Vec<Ticks> = notes.iter().zip(grids).map(|(each, grid)| grid.nearest(each.note.start).at).collect();
    let mut shifts: HashMap<_, Ticks> = HashMap::new();
    for (Sounding { note, .. }, &step) in notes.iter().zip(&steps) {
        let least = shifts.entry((note.channel, note.key, step)).or_insert(step - note.start);
        *least = std::cmp::min_by_key(*least, step - note.start, |shift| shift.abs());
    }
    notes
        .iter()
        .zip(steps)
        .map(|(Sounding { note, .. }, step)| note.start + shifts[&(note.channel, note.key, step)])
        .collect()
}
