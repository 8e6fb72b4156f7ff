//! From notes to lines.

use std::collections::BTreeMap;

use barwright_song::{Bars, Key, Span, Ticks};

use super::grid::Shown;
use super::{Part, time};
use crate::drums;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Detail {
    /// On the grid, with only the velocities that stand out.
    Grid,
    /// Every start, length and velocity as it is.
    Exact,
}

/// What a line means if it gives no velocity.
pub(super) const USUAL_VELOCITY: u8 = 100;
/// A note this close to its line's velocity does not show its own.
const VELOCITY_SPREAD: u8 = 20;
/// The marks of a drum line: each with the velocity that it writes, and the lowest that it stands for.
pub(super) const HITS: [(char, u8, u8); 3] = [('X', 120, 112), ('x', 96, 64), ('o', 48, 0)];

pub(super) fn hit(velocity: u8) -> (char, u8) {
    HITS.iter().find(|(_, _, lowest)| velocity >= *lowest).map_or(('o', 48), |&(mark, written, _)| (mark, written))
}

/// The velocity at the head of a bar's line.
pub(super) fn line_velocity(notes: &[Shown]) -> u8 {
    let mut velocities: Vec<u8> = notes.iter().map(|note| note.real.note.velocity.midi()).collect();
    velocities.sort_unstable();
    velocities.get(velocities.len() / 2).copied().unwrap_or(USUAL_VELOCITY)
}

/// Such as `1-4,9`.
pub(super) fn bar_list(runs: &[Bars]) -> String {
    let run =
        |run: &Bars| if run.first == run.last { run.first.to_string() } else { format!("{}-{}", run.first, run.last) };
    runs.iter().map(run).collect::<Vec<_>>().join(",")
}

impl Part<'_> {
    /// The lines of each bar in `span` that has notes, without their bar numbers.
    pub fn bars(&self, span: Span, detail: Detail) -> BTreeMap<u32, Vec<String>> {
        let shown = self.shown(span, detail);
        // A line with no `v` takes the last one's when it is written, so either all have one or none does.
        let has_levels = shown.values().any(|notes| line_velocity(notes) != USUAL_VELOCITY);
        let lines = |(bar, notes): (u32, Vec<Shown>)| {
            let is_drum = |note: &Shown| detail == Detail::Grid && self.track.plays_drums_on(note.real.note.channel);
            let (drums, pitched): (Vec<Shown>, Vec<Shown>) = notes.into_iter().partition(is_drum);
            let pitched = (!pitched.is_empty()).then(|| self.note_line(bar, &pitched, has_levels, detail));
            (bar, pitched.into_iter().chain(self.drum_lines(bar, &drums)).collect())
        };
        shown.into_iter().map(lines).collect()
    }

    /// The notes in `span`, with a line that several bars share given once.
    pub fn lines(&self, span: Span, detail: Detail) -> Vec<String> {
        let mut shared: Vec<(String, Vec<Bars>)> = Vec::new();
        for (bar, lines) in self.bars(span, detail) {
            for line in lines {
                let known = shared.iter().position(|(other, _)| *other == line).unwrap_or_else(|| {
                    shared.push((line, Vec::new()));
                    shared.len() - 1
                });
                match shared[known].1.last_mut() {
                    Some(run) if run.last + 1 == bar => run.last = bar,
                    _ => shared[known].1.push(Bars { first: bar, last: bar }),
                }
            }
        }
        shared.iter().map(|(line, runs)| format!("{}: {line}", bar_list(runs))).collect()
    }

    fn note_line(&self, bar: u32, notes: &[Shown], has_levels: bool, detail: Detail) -> String {
        let usual = line_velocity(notes);
        let spread = if detail == Detail::Exact { 0 } else { VELOCITY_SPREAD };
        let own_velocity = |note: &Shown| Some(note.real.note.velocity.midi()).filter(|v| v.abs_diff(usual) > spread);
        let mut chords: BTreeMap<(Ticks, Ticks, Option<u8>), Vec<Key>> = BTreeMap::new();
        for note in notes {
            // The longest of those that start together goes first, so that what follows on from the shortest can.
            chords.entry((note.start, -note.length, own_velocity(note))).or_default().push(note.real.note.key);
        }
        let bar_start = self.meter.bar_start(bar);
        let pulse = self.meter.meter_at(bar_start).pulse();
        let mut words: Vec<String> =
            (has_levels || usual != USUAL_VELOCITY).then(|| format!("v{usual}")).into_iter().collect();
        let (mut next, mut last_length, mut unanchored) = (bar_start, None, 0);
        for ((start, negated, velocity), keys) in chords {
            let (mut word, length) = (self.chord_text(bar, &keys), -negated);
            let length = if detail == Detail::Exact {
                length.round_to(Ticks::BEAT / 960).max(Ticks::BEAT / 960)
            } else {
                length
            };
            if last_length.replace(length) != Some(length) {
                word += &time::length_text(length);
            }
            // A reader should not have to add up a whole bar to find a beat.
            unanchored += 1;
            if start != next || (unanchored > 3 && (start - bar_start).0 % pulse.0 == 0) {
                word += &format!("@{}", time::exact_beat_text(&self.meter, bar, start));
                unanchored = 1;
            }
            word.extend(velocity.map(|velocity| format!("v{velocity}")));
            words.push(word);
            next = start + length;
        }
        words.join(" ")
    }

    fn chord_text(&self, bar: u32, keys: &[Key]) -> String {
        let spelling = self.spelling(bar);
        let name = |(index, &key): (usize, &Key)| match index
            .checked_sub(1)
            .map(|below| key.number().saturating_sub(keys[below].number()))
        {
            _ if self.track.is_kit() => drums::name(self.track, key),
            Some(1..=12) => spelling.class_name(key).to_string(),
            _ => spelling.name(key),
        };
        keys.iter().enumerate().map(name).collect::<Vec<_>>().join("+")
    }

    /// Each drum on the coarsest grid that holds it.
    fn drum_lines(&self, bar: u32, notes: &[Shown]) -> Vec<String> {
        let span = self.meter.bar(bar);
        let mut by_drum: BTreeMap<Key, Vec<&Shown>> = BTreeMap::new();
        notes.iter().for_each(|note| by_drum.entry(note.real.note.key).or_default().push(note));
        let line = |(key, mut hits): (Key, Vec<&Shown>)| {
            // Of a flam's two strokes, the louder is marked last, and so shows.
            hits.sort_by_key(|note| note.real.note.velocity.midi());
            let coarsest = time::greatest_divisor(span.length().0, Ticks::BEAT.0);
            let step = hits.iter().fold(coarsest, |step, hit| time::greatest_divisor(step, (hit.start - span.start).0));
            let step = step.max(Ticks::BEAT.0 / 24);
            let mut marks = vec!['.'; ((span.length().0 + step - 1) / step) as usize];
            for note in hits {
                let mark = marks.get_mut(((note.start - span.start).0 / step) as usize);
                mark.into_iter().for_each(|mark| *mark = hit(note.real.note.velocity.midi()).0);
            }
            format!("{} {}", drums::name(self.track, key), String::from_iter(marks))
        };
        by_drum.into_iter().map(line).collect()
    }
}
