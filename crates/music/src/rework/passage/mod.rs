//! Puts a stretch of music at another time, on another track or at another speed.

mod company;
mod whither;

use std::collections::HashSet;
use std::sync::Arc;

use barwright_song::{Bars, Note, Sounding, Span, Target, Ticks, Track};
use schemars::JsonSchema;
use serde::Deserialize;

use self::company::Route;
pub use self::whither::{Whither, shifted};
use super::overlaps::{self, Yielding};
use super::{cite, grid};
use crate::draft::{Draft, NoteEdit};
use crate::refusal::{Result, refusal, refuse};
use crate::select::{self, NoteSelection, Selected};
use crate::words;

/// More new notes than this at once is taken for a slip.
const MOST_NOTES: usize = 200_000;
/// A keyswitch this far ahead of a passage belongs to it.
const LEAD_IN: Ticks = Ticks(Ticks::BEAT.0 / 4);

/// The arguments that say what happens when it gets there.
#[derive(Clone, Copy, Debug, Default, Deserialize, JsonSchema)]
pub struct Landing {
    /// Remove the notes that are there
    #[serde(default)]
    pub replace: bool,
    /// Take controllers and keyswitches along
    #[serde(default)]
    pub controllers: bool,
    /// Joining the notes that are there is the point, and goes without saying.
    #[serde(skip)]
    pub is_merge: bool,
}

pub struct Passage {
    pub parts: Vec<Selected>,
    /// The bars that were named, or else those that the notes start in.
    pub span: Span,
}

/// Where one copy of a passage starts, and how many times as long it is.
#[derive(Clone, Copy)]
pub struct Spot {
    pub start: Ticks,
    pub factor: f64,
    /// Where it is cut short.
    pub cut: Option<Ticks>,
}

impl Spot {
    pub fn at(start: Ticks) -> Self {
        Self { start, factor: 1.0, cut: None }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Source {
    Kept,
    Taken,
}

impl Passage {
    pub fn select(draft: &Draft, selection: &NoteSelection) -> Result<Self> {
        let parts = selection.notes(draft)?;
        let played = grid::bars_of(&draft.score().meter_map(), parts.iter().flat_map(|part| &part.notes));
        let played =
            played.ok_or_else(|| refusal!("there are no notes in that selection; read the track to find them"))?;
        Ok(Self { span: selection.place.span(draft)?.unwrap_or(played), parts })
    }

    pub fn is_drums(&self) -> bool {
        self.parts.iter().all(|part| part.notes.iter().all(|each| part.track.plays_drums_on(each.note.channel)))
    }

    fn time(&self, spot: Spot, at: Ticks) -> Ticks {
        spot.start + scaled(at - self.span.start, spot.factor)
    }

    fn landed(&self, spot: Spot) -> Span {
        Span::new(spot.start, self.time(spot, self.span.end).min(spot.cut.unwrap_or(Span::ALL.end)))
    }

    /// Puts the notes at each of `spots`, on the track `onto` or else on their own.
    pub fn put(
        &self,
        draft: &mut Draft,
        spots: &[Spot],
        onto: Option<&Track>,
        source: Source,
        landing: Landing,
    ) -> Result<()> {
        let Some(reach) = spots.iter().map(|&spot| self.landed(spot)).reduce(Span::hull) else { return Ok(()) };
        let (before, meter) = (draft.score().clone(), draft.score().meter_map());
        let bars: Bars = select::writable(&before, meter.bars(reach))?;
        if self.parts.iter().map(|part| part.notes.len()).sum::<usize>().saturating_mul(spots.len()) > MOST_NOTES {
            refuse!("that would make more than {MOST_NOTES} notes; select less, or repeat it fewer times");
        }
        let (mut edits, mut curves, mut cleared) = (Vec::new(), Vec::new(), Vec::new());
        for part in &self.parts {
            let to = onto.unwrap_or(&part.track);
            let route = Route::new(draft, part, to);
            let mut notes = part.notes.clone();
            if landing.controllers {
                curves.extend(self.controllers(draft, &route, spots, source));
                edits.extend(self.keyswitches(draft, &route, spots));
                if to.id != part.track.id {
                    notes = route.with_pedal_in_lengths(draft, notes);
                }
            } else if !self.moving_lanes(draft, &part.track).is_empty() && spots[0].start != self.span.start {
                draft.say(format!(
                    "{}: controllers were not taken along; set controllers for that",
                    before.track_label(part.track.id)
                ));
            }
            for (old, played) in part.notes.iter().zip(&notes) {
                let is_heard = |spot: &&Spot| {
                    spot.cut.is_none_or(|cut| self.time(**spot, select::felt_start(old.note.start)) < cut)
                };
                for &spot in spots.iter().filter(is_heard) {
                    let new = self.placed(draft, &route.carry(&played.note), spot)?;
                    match source {
                        Source::Taken if to.id == part.track.id => {
                            edits.push(NoteEdit::change(to.id, old.clone(), |note| *note = new));
                            continue;
                        }
                        Source::Taken => edits.push(NoteEdit::remove(part.track.id, old.clone())),
                        Source::Kept => {}
                    }
                    edits.push(NoteEdit::add(to.id, Note { id: draft.ids.fresh(), ..new }));
                }
            }
            if !cleared.contains(&to.id) {
                cleared.push(to.id);
                let there = self.others(draft, to, reach);
                if landing.replace {
                    edits.extend(there.into_iter().map(|other| NoteEdit::remove(to.id, other)));
                } else if !(there.is_empty() || landing.is_merge || to.id == part.track.id && reach.overlaps(self.span))
                {
                    let (label, count) = (before.track_label(to.id), words::count(there.len(), "note"));
                    draft.say(format!("{label} keeps the {count} that it had in {bars}; set replace to remove them"));
                }
            }
        }
        if spots.iter().any(|&spot| self.misses_barlines(draft, spot)) {
            draft.say(format!(
                "The meter differs in {bars}, so the notes keep their rhythm but not their place in the bar"
            ));
        }
        overlaps::store(draft, edits, if source == Source::Kept { Yielding::Edited } else { Yielding::Held });
        for (track, target, span, points) in curves {
            let resting = if let Target::Midi(_, control) = target { control.resting_value() } else { 0.0 };
            draft.set_curve(track, target, span, &points, resting);
        }
        Ok(())
    }

    fn placed(&self, draft: &Draft, note: &Note, spot: Spot) -> Result<Note> {
        let start = self.time(spot, note.start);
        // A note that was played a little early may lose that, but no more.
        if start < -LEAD_IN / 2 {
            refuse!("{} would start before bar 1; move it less far, or insert bars first", cite(draft, note));
        }
        let mut new = Note { start: start.max(Ticks::ZERO), ..note.clone() };
        new.length = (self.time(spot, note.end()) - new.start).max(scaled(note.length, spot.factor) / 2).max(Ticks(1));
        if let Some(cut) = spot.cut.filter(|&cut| cut < self.time(spot, self.span.end)) {
            new.length = new.length.min(cut - new.start).max(Ticks(1));
        }
        if let Some(curves) = new.expression.as_mut().filter(|_| spot.factor != 1.0) {
            let points = Arc::make_mut(curves).iter_mut().flat_map(|curve| &mut curve.points);
            points.for_each(|point| point.at = scaled(point.at, spot.factor));
        }
        Ok(new)
    }

    /// The notes of `track` in `span` that are no part of the passage.
    fn others(&self, draft: &Draft, track: &Track, span: Span) -> Vec<Sounding> {
        let own = self.parts.iter().filter(|part| part.track.id == track.id).flat_map(|part| &part.notes);
        let own: HashSet<_> = own.map(|each| (each.note.id, each.note.start)).collect();
        let mut notes = select::notes(draft.score(), track.id, span);
        notes
            .retain(|each| !own.contains(&(each.note.id, each.note.start)) && !select::is_keyswitch(track, &each.note));
        notes
    }

    fn misses_barlines(&self, draft: &Draft, spot: Spot) -> bool {
        let meter = draft.score().meter_map();
        let is_barline = |at: Ticks| meter.bar_start(meter.bar_at(at)) == at;
        let bars = meter.bars(self.span);
        let mut barlines = (bars.first..=bars.last.saturating_add(1)).map(|bar| meter.bar_start(bar));
        spot.factor == 1.0
            && spot.cut.is_none()
            && is_barline(self.span.start)
            && is_barline(spot.start)
            && barlines.any(|at| at <= self.span.end && !is_barline(self.time(spot, at)))
    }
}

fn scaled(time: Ticks, factor: f64) -> Ticks {
    Ticks((time.0 as f64 * factor).round() as i64)
}
