//! The places in a bar that notes are meant to fall on.

use barwright_song::{MeterMap, Sounding, Span, Ticks};

use super::onsets;
use crate::notation::time::parse_length;
use crate::refusal::{Result, refuse};
use crate::select::felt_start;

pub const EIGHTH: Ticks = Ticks(Ticks::BEAT.0 / 2);
pub const SIXTEENTH: Ticks = Ticks(Ticks::BEAT.0 / 4);
const TRIPLET: Ticks = Ticks(Ticks::BEAT.0 / 3);
const FINEST: Ticks = Ticks(Ticks::BEAT.0 / 32);
/// Ways to divide a quarter note, with how much error, in beats, each must save over the bar's usual one.
const DIVISIONS: [(i64, f64); 4] = [(4, 0.09), (3, 0.09), (6, 0.16), (8, 0.2)];
/// What it costs, in beats of error, to put two strokes on one step.
const COLLISION: f64 = 0.2;

/// Even steps that start afresh in each bar.
#[derive(Clone, Copy, Debug)]
pub struct Grid<'a> {
    meter: &'a MeterMap,
    step: Ticks,
    /// How late every second step is.
    lag: Ticks,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Step {
    pub at: Ticks,
    pub bar: u32,
    /// From 0 at the bar's [`origin`].
    pub number: i64,
}

pub fn parse_step(text: &str) -> Result<Ticks> {
    match parse_length(text)? {
        step if step < FINEST => refuse!("{text} is too fine a step; use 1/128 or longer"),
        step if step > Ticks::WHOLE * 2 => refuse!("{text} is too long a step; write a note value, such as 1/16"),
        step => Ok(step),
    }
}

/// Where a bar's beats count from. A pickup is the end of a bar, so that is before it starts.
pub fn origin(meter: &MeterMap, bar: u32) -> Ticks {
    let span = meter.bar(bar);
    if bar == 1 { span.start.min(span.end - meter.bar(2).length()) } else { span.start }
}

impl<'a> Grid<'a> {
    pub fn new(meter: &'a MeterMap, step: Ticks) -> Self {
        Self { meter, step, lag: Ticks::ZERO }
    }

    /// `share` is the first step's part of each pair, so a half is straight.
    pub fn swung(self, share: f64) -> Self {
        Self { lag: Ticks::from_beats(self.step.beats() * (2.0 * share - 1.0)), ..self }
    }

    fn step(&self, bar: u32, number: i64) -> Option<Step> {
        let (span, straight) = (self.meter.bar(bar), origin(self.meter, bar) + self.step * number);
        let is_swung = number % 2 == 1 && straight + self.step <= span.end;
        span.contains(straight).then_some(Step {
            at: if is_swung { straight + self.lag } else { straight },
            bar,
            number,
        })
    }

    /// The steps on both sides of `at`, in order.
    fn around(&self, at: Ticks) -> impl Iterator<Item = Step> {
        let bar = self.meter.bar_at(at);
        let number = (at - origin(self.meter, bar)).0.div_euclid(self.step.0);
        let barline = Step { at: self.meter.bar(bar).end, bar: bar.saturating_add(1), number: 0 };
        (number - 1..=number + 2).filter_map(move |number| self.step(bar, number)).chain([barline])
    }

    pub fn nearest(&self, at: Ticks) -> Step {
        self.around(at).min_by_key(|step| (step.at - at).abs()).unwrap_or(Step { at, bar: 1, number: 0 })
    }

    /// The first step after `at`.
    pub fn next(&self, at: Ticks) -> Ticks {
        self.around(at).map(|step| step.at).find(|&next| next > at).unwrap_or(at + self.step)
    }

    fn error(&self, starts: &[Ticks]) -> f64 {
        starts.iter().map(|&start| (self.nearest(start).at - start).abs().beats()).sum()
    }
}

/// Whether strokes at `starts` divide the beat in three.
pub fn is_shuffle(meter: &MeterMap, starts: &[Ticks]) -> bool {
    Grid::new(meter, TRIPLET).error(starts) * 1.5 + 0.05 < Grid::new(meter, SIXTEENTH).error(starts)
}

/// The step that each of `notes` was played to: a sixteenth, unless its bar or its beat is clearly in triplets or finer.
pub fn steps_played(meter: &MeterMap, notes: &[Sounding]) -> Vec<Ticks> {
    let chords = onsets::chords(notes);
    let bar_of = |chord: &[Sounding]| meter.bar_at(felt_start(onsets::start(chord)));
    let starts = |chords: &[&[Sounding]]| chords.iter().map(|chord| onsets::start(chord)).collect::<Vec<_>>();
    let mut steps = Vec::with_capacity(notes.len());
    for bar in chords.chunk_by(|a, b| bar_of(a) == bar_of(b)) {
        let (usual, origin) = (if is_shuffle(meter, &starts(bar)) { 3 } else { 4 }, origin(meter, bar_of(bar[0])));
        let beat_of = |chord: &[Sounding]| (felt_start(onsets::start(chord)) - origin).0.div_euclid(Ticks::BEAT.0);
        for beat in bar.chunk_by(|a, b| beat_of(a) == beat_of(b)) {
            let step = best_step(meter, &starts(beat), usual);
            steps.extend(beat.iter().flat_map(|chord| chord.iter().map(|_| step)));
        }
    }
    steps
}

fn best_step(meter: &MeterMap, starts: &[Ticks], usual: i64) -> Ticks {
    let cost = |&(parts, handicap): &(i64, f64)| {
        let grid = Grid::new(meter, Ticks::BEAT / parts);
        let collisions = starts.windows(2).filter(|pair| grid.nearest(pair[0]) == grid.nearest(pair[1])).count();
        // What lies exactly on a grid was put there.
        let is_exact = grid.error(starts) < 0.002;
        let handicap = if parts == usual {
            0.0
        } else if is_exact {
            handicap / 10.0
        } else {
            handicap
        };
        grid.error(starts) + collisions as f64 * COLLISION + handicap
    };
    Ticks::BEAT / DIVISIONS.iter().min_by(|a, b| cost(a).total_cmp(&cost(b))).map_or(usual, |division| division.0)
}

/// The whole bars that `notes` are felt to start in.
pub fn bars_of<'a>(meter: &MeterMap, notes: impl IntoIterator<Item = &'a Sounding>) -> Option<Span> {
    let starts = notes.into_iter().map(|each| Span::instant(felt_start(each.note.start)));
    starts.reduce(Span::hull).map(|span| meter.whole_bars(span))
}
