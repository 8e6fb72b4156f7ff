//! A groove: how early or late, and how hard, a player is on each step.

use std::collections::BTreeMap;

use barwright_song::{Bars, Key, Sounding, Ticks};

use super::grid::{Grid, Step};
use super::{level, mean, onsets};
use crate::drums;
use crate::select::{Selected, TOGETHER};

#[derive(Clone, Copy, Debug)]
struct Stroke {
    /// In beats after its step.
    lag: f64,
    /// Its velocity, as a multiple of what is usual for its key or part.
    weight: f64,
}

pub struct Template<'a> {
    grid: &'a Grid<'a>,
    /// The bars that are used over and over, if it does not simply run alongside.
    cycle: Option<Bars>,
    /// By bar and step.
    strokes: BTreeMap<(u32, i64), Stroke>,
    /// The average on each step of the bar.
    habits: BTreeMap<i64, Stroke>,
    /// The average on even and on odd steps, which is the swing.
    swing: BTreeMap<i64, Stroke>,
}

impl<'a> Template<'a> {
    pub fn new(grid: &'a Grid, model: &Selected, cycle: Option<Bars>) -> Self {
        let is_drum = |each: &Sounding| model.track.plays_drums_on(each.note.channel);
        let kicks = ["kick", "kick2"].map(|name| drums::key(&model.track, name));
        // Each drum has its own usual level, or every kick would seem accented beside the hats.
        let kind = |each: &Sounding| is_drum(each).then_some(each.note.key);
        let mut levels: BTreeMap<Option<Key>, Vec<f64>> = BTreeMap::new();
        let mut by_step: BTreeMap<(u32, i64), (Ticks, Vec<&Sounding>)> = BTreeMap::new();
        for each in &model.notes {
            let Step { at, bar, number } = grid.nearest(each.note.start);
            by_step.entry((bar, number)).or_insert((at, Vec::new())).1.push(each);
            levels.entry(kind(each)).or_default().push(level(&each.note));
        }
        let usual: BTreeMap<_, f64> =
            levels.into_iter().map(|(kind, all)| (kind, mean(all.into_iter()).max(1.0))).collect();
        let stroke = |(place, (at, notes)): (_, (Ticks, Vec<&Sounding>))| {
            let distance = |each: &Sounding| (each.note.start - at).abs();
            let nearest = notes.iter().map(|each| distance(each)).min()?;
            let notes = notes.into_iter().filter(|each| distance(each) < nearest + TOGETHER);
            let lead = notes.max_by_key(|each| {
                (is_drum(each) && kicks.contains(&Some(each.note.key)), each.note.velocity.midi())
            })?;
            Some((
                place,
                Stroke { lag: (lead.note.start - at).beats(), weight: level(&lead.note) / usual[&kind(lead)] },
            ))
        };
        let strokes: BTreeMap<(u32, i64), Stroke> = by_step.into_iter().filter_map(stroke).collect();
        Self {
            grid,
            cycle,
            habits: averages(&strokes, |number| number),
            swing: averages(&strokes, |number| number % 2),
            strokes,
        }
    }

    pub fn is_straight(&self) -> bool {
        self.strokes.values().all(|stroke| stroke.lag == 0.0)
    }

    /// Where each chord is to start, and what its velocity is multiplied by.
    pub fn place(&self, chords: &[&[Sounding]]) -> Vec<(Ticks, f64)> {
        let starts: Vec<Ticks> = chords.iter().map(|chord| onsets::start(chord)).collect();
        let mut placed = Vec::new();
        for near in starts.chunk_by(|&a, &b| self.grid.nearest(a) == self.grid.nearest(b)) {
            let step = self.grid.nearest(near[0]);
            let stroke = self.at(step);
            // Notes quicker than the grid keep their distance from the one that is on it.
            let anchor = near.iter().copied().min_by_key(|&start| (start - step.at).abs()).unwrap_or(step.at);
            let shift = step.at + Ticks::from_beats(stroke.lag) - anchor;
            placed.extend(near.iter().map(|&start| (start + shift, stroke.weight)));
        }
        placed
    }

    fn at(&self, step: Step) -> Stroke {
        let bar = self.cycle.map_or(step.bar, |Bars { first, last }| {
            first + (i64::from(step.bar) - i64::from(first)).rem_euclid(i64::from(last - first) + 1) as u32
        });
        let habit = self.habits.get(&step.number).or(self.swing.get(&(step.number % 2))).or(self.swing.get(&0));
        self.strokes.get(&(bar, step.number)).or(habit).copied().unwrap_or(Stroke { lag: 0.0, weight: 1.0 })
    }
}

fn averages(strokes: &BTreeMap<(u32, i64), Stroke>, group: fn(i64) -> i64) -> BTreeMap<i64, Stroke> {
    let mut groups: BTreeMap<i64, Vec<Stroke>> = BTreeMap::new();
    for (&(_, number), &stroke) in strokes {
        groups.entry(group(number)).or_default().push(stroke);
    }
    let average =
        |all: &[Stroke]| Stroke { lag: mean(all.iter().map(|s| s.lag)), weight: mean(all.iter().map(|s| s.weight)) };
    groups.into_iter().map(|(group, all)| (group, average(&all))).collect()
}
