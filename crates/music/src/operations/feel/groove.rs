use barwright_song::Ticks;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::draft::Draft;
use crate::operation::Operation;
use crate::refusal::{Result, refuse};
use crate::rework::grid::{self, Grid};
use crate::rework::retime::{Retimed, Retiming};
use crate::rework::template::Template;
use crate::rework::{level, onsets, set_level, share};
use crate::select::{self, NoteSelection, Selected, Selection};

/// Give notes the timing of another track
///
/// A note on a step that the other track plays lands with it: with the kick, if there is one. On other steps it takes
/// that track's habit there, such as its swing. Chords move as one.
#[derive(Deserialize, JsonSchema)]
pub struct Groove {
    /// The track that has the groove
    from: String,
    #[serde(flatten)]
    selection: NoteSelection,
    /// Take it from these bars, over and over; the same bars if left out
    from_bars: Option<String>,
    /// Follow only these of its pitches or drums
    from_pitch: Option<String>,
    /// The % of the way to go; 100 if left out
    strength: Option<f64>,
    /// The % of its accents to take too; 0 if left out
    accents: Option<f64>,
    /// Such as 1/16; found from the groove if left out
    grid: Option<String>,
}

impl Operation for Groove {
    const NAME: &'static str = "groove";
    const EXAMPLE: &'static str = "--track Bass --from Drums --accents 50";

    fn run(self, draft: &mut Draft) -> Result<()> {
        let (strength, accents) = (share("strength", self.strength, 100.0)?, share("accents", self.accents, 0.0)?);
        let from = select::track(draft.score(), &self.from)?;
        let place =
            Selection { track: Some(self.from.clone()), bars: Some(self.from_bars.clone().unwrap_or("all".into())) };
        let source = NoteSelection { place, pitch: self.from_pitch.clone(), ..NoteSelection::default() };
        let label = draft.score().track_label(from);
        let Some(model) = source.notes(draft)?.pop() else {
            refuse!("{label} has no notes there to take a groove from; choose another track, or other from_bars")
        };
        let (meter, span) = (draft.score().meter_map(), self.selection.place.span(draft)?);
        let starts: Vec<Ticks> = onsets::chords(&model.notes).into_iter().map(onsets::start).collect();
        let found = if grid::is_shuffle(&meter, &starts) { grid::EIGHTH } else { grid::SIXTEENTH };
        let step = self.grid.as_deref().map_or(Ok(found), grid::parse_step)?;
        let cycle = source.place.span(draft)?.filter(|_| self.from_bars.is_some()).map(|span| meter.bars(span));
        let (grid, end) = (Grid::new(&meter, step), span.map_or(draft.score().end(), |span| span.end));
        let template = Template::new(&grid, &model, cycle);
        if template.is_straight() {
            draft.say(format!("{label} is exactly on the grid, so its groove is only to be in time"));
        }
        let mut selected = self.selection.notes(draft)?;
        // A track can lend its groove to its own other bars or drums, but only when that is asked for.
        selected.retain(|part| part.track.id != from || self.from_bars.is_some() || self.from_pitch.is_some());
        let mut retiming = Retiming::new(span);
        for Selected { track, notes } in selected {
            let chords = onsets::chords(&notes);
            let (mut retimed, mut gains) = (Vec::new(), Vec::new());
            for (chord, (goal, gain)) in chords.iter().zip(template.place(&chords)).filter(|(_, (goal, _))| *goal < end)
            {
                let shift = Ticks(((goal - onsets::start(chord)).0 as f64 * strength).round() as i64);
                retimed.extend(chord.iter().map(|old| Retimed::starting(old.clone(), old.note.start + shift)));
                gains.extend(chord.iter().map(|_| 1.0 + (gain - 1.0) * accents));
            }
            let edits = retiming.add(draft, &track, retimed).iter_mut().flat_map(|edit| &mut edit.new);
            edits.zip(gains).for_each(|(note, gain)| set_level(note, level(note) * gain));
        }
        retiming.store(draft);
        Ok(())
    }
}
