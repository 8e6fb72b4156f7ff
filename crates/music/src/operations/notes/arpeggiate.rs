use barwright_song::{Key, Note, Sounding, Span, Ticks};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::draft::{Draft, NoteEdit};
use crate::operation::Operation;
use crate::refusal::{Result, refusal, refuse};
use crate::rework::chance::Chance;
use crate::rework::grid::{self, Grid};
use crate::rework::overlaps::{self, Yielding};
use crate::rework::{level, onsets, set_level, within};
use crate::select::{self, NoteSelection, Selected};
use crate::words;

/// Steps off the beat are this much softer, so that the pulse can be heard.
const OFFBEAT: f64 = 0.88;
const MOST_STEPS: i64 = 200_000;

/// Break held chords into a running pattern
///
/// The pattern starts again with each chord, and its steps count from the barline. Single notes stay as they are.
#[derive(Deserialize, JsonSchema)]
pub struct Arpeggiate {
    /// up, down, up-down, down-up, outside-in, random, or notes from the bottom such as "1 3 2 3", with r for a rest
    pattern: Option<String>,
    #[serde(flatten)]
    selection: NoteSelection,
    /// Each step; 1/16 if left out
    rate: Option<String>,
    /// How many to climb through, 1-4
    octaves: Option<i64>,
    /// Each note's length as a % of its step; 90 if left out
    gate: Option<f64>,
    /// Another number gives another random order
    seed: Option<i64>,
}

enum Pattern {
    Up,
    Down,
    UpDown,
    DownUp,
    OutsideIn,
    Random,
    /// From 0 at the bottom, with rests.
    Given(Vec<Option<usize>>),
}

/// A note of a chord, on the grid.
struct Held<'a> {
    span: Span,
    old: &'a Sounding,
    starts_a_chord: bool,
}

impl Operation for Arpeggiate {
    const NAME: &'static str = "arpeggiate";
    const EXAMPLE: &'static str = "--track Keys --bars 9-16 --pattern up-down --rate 1/16";

    fn run(self, draft: &mut Draft) -> Result<()> {
        let pattern = self.pattern.as_deref().map_or(Ok(Pattern::Up), Pattern::parse)?;
        let rate = self.rate.as_deref().map_or(Ok(grid::SIXTEENTH), grid::parse_step)?;
        let octaves = within("octaves", self.octaves.map(|octaves| octaves as f64), 1.0, 1.0, 4.0)? as i32;
        let gate = within("gate", self.gate, 90.0, 5.0, 400.0)? / 100.0;
        let meter = draft.score().meter_map();
        let (grid, beats) = (Grid::new(&meter, rate), Grid::new(&meter, Ticks::BEAT));
        let bars = self.selection.place.span(draft)?.unwrap_or(Span::ALL);
        let mut edits = Vec::new();
        for Selected { track, notes } in self.selection.pitched(draft, "")? {
            let all = held(&grid, &notes, bars, octaves > 1);
            let Some(reach) = all.iter().map(|held| held.span).reduce(Span::hull) else {
                draft.say(format!("{} has no chords there", draft.score().track_label(track.id)));
                continue;
            };
            if reach.length().0 / rate.0 > MOST_STEPS {
                refuse!("that would make more than {MOST_STEPS} notes; select fewer bars, or a slower rate");
            }
            edits.extend(all.iter().map(|held| NoteEdit::remove(track.id, held.old.clone())));
            let (mut coming, mut down) = (all.iter().peekable(), Vec::<&Held>::new());
            let (mut at, mut count, mut chance) = (reach.start, 0, Chance::new(self.seed, &track.name));
            while at < reach.end {
                down.retain(|held| held.span.end > at);
                while let Some(held) = coming.next_if(|held| held.span.start <= at) {
                    if held.starts_a_chord || down.is_empty() {
                        (count, chance) = (0, chance.and(at.0));
                    }
                    down.push(held);
                }
                let (next, mut ladder) = (grid.next(at), ladder(&down, octaves));
                ladder.retain(|&(key, note)| !select::is_keyswitch(&track, &Note { key, ..note.clone() }));
                if let Some((key, source)) = pattern.pick(&ladder, count, chance) {
                    let chord_end = down.iter().map(|held| held.span.end).max().unwrap_or(next);
                    let length = Ticks::from_beats((next - at).beats() * gate).min(chord_end - at);
                    let mut note =
                        Note { id: draft.ids.fresh(), start: at, length, key, expression: None, ..source.clone() };
                    set_level(&mut note, level(source) * if beats.nearest(at).at == at { 1.0 } else { OFFBEAT });
                    edits.push(NoteEdit::add(track.id, note));
                }
                (at, count) = (next, count + 1);
            }
        }
        overlaps::store(draft, edits, Yielding::Edited);
        Ok(())
    }
}

/// The notes to arpeggiate, in order. One that sounds alone is among them only `with_singles`.
fn held<'a>(grid: &Grid, notes: &'a [Sounding], bars: Span, with_singles: bool) -> Vec<Held<'a>> {
    let mut all = Vec::new();
    for chord in onsets::chords(notes) {
        let start = grid.nearest(onsets::start(chord)).at;
        all.extend(chord.iter().filter(|_| bars.contains(start)).map(|old| {
            let end = grid.nearest(old.note.end()).at.max(grid.next(start)).min(bars.end);
            Held { span: Span::new(start, end), old, starts_a_chord: chord.len() > 1 }
        }));
    }
    let mut has_company = vec![with_singles; all.len()];
    for (index, held) in all.iter().enumerate() {
        // A legato line overlaps a little, and a quick one shares steps, but neither is a chord.
        let is_under = |other: &Held| {
            held.old.note.end() - other.old.note.start > other.old.note.length.min(held.old.note.length) / 2
        };
        for (other, later) in
            all.iter().enumerate().skip(index + 1).take_while(|(_, other)| other.span.start < held.span.end)
        {
            if is_under(later) {
                (has_company[index], has_company[other]) = (true, true);
            }
        }
    }
    all.into_iter().zip(has_company).filter_map(|(held, has_company)| has_company.then_some(held)).collect()
}

/// The keys to choose from, upwards, each with the note that it comes from.
fn ladder<'a>(down: &[&Held<'a>], octaves: i32) -> Vec<(Key, &'a Note)> {
    let raised = |octave: i32| {
        down.iter().filter_map(move |held| Some((held.old.note.key.transposed(12 * octave)?, &held.old.note)))
    };
    let mut ladder: Vec<(Key, &Note)> = (0..octaves).flat_map(raised).collect();
    ladder.sort_by_key(|&(key, _)| key);
    ladder.dedup_by_key(|&mut (key, _)| key);
    ladder
}

impl Pattern {
    fn parse(text: &str) -> Result<Self> {
        let folded = words::folded(text);
        let step = |word: &str| match word {
            "r" | "." => Some(None),
            number => {
                number.parse::<usize>().ok().filter(|number| (1..=32).contains(number)).map(|number| Some(number - 1))
            }
        };
        Ok(match folded.replace([' ', '-', '_', '/'], "").as_str() {
            "up" => Self::Up,
            "down" => Self::Down,
            "updown" => Self::UpDown,
            "downup" => Self::DownUp,
            "outsidein" => Self::OutsideIn,
            "random" => Self::Random,
            "alberti" => Self::Given([0, 2, 1, 2].map(Some).to_vec()),
            _ => {
                let steps: Option<Vec<_>> =
                    folded.split([' ', ',', '-']).filter(|word| !word.is_empty()).map(step).collect();
                Self::Given(steps.filter(|steps| steps.iter().any(Option::is_some)).ok_or_else(|| {
                    refusal!("\"{}\" is not a pattern; use up, down, up-down, down-up, outside-in, random or such as \"1 3 2 3\"", text.escape_debug())
                })?)
            }
        })
    }

    /// What is played `count` steps into a chord.
    fn pick<'a>(&self, ladder: &[(Key, &'a Note)], count: usize, chance: Chance) -> Option<(Key, &'a Note)> {
        let (size, top) = (ladder.len(), ladder.len().checked_sub(1)?);
        let (place, there_and_back) = (count % size, top - top.abs_diff(count % (2 * top).max(1)));
        let index = match self {
            Self::Up => place,
            Self::Down => top - place,
            Self::UpDown => there_and_back,
            Self::DownUp => top - there_and_back,
            Self::OutsideIn if place % 2 == 0 => place / 2,
            Self::OutsideIn => top - place / 2,
            // Each round is a shuffle, so that the whole chord is heard.
            Self::Random => {
                let mut order: Vec<usize> = (0..size).collect();
                order.sort_by_key(|&index| {
                    chance.and((count / size) as i64).and(index as i64).index(usize::from(u16::MAX))
                });
                order[place]
            }
            Self::Given(steps) => steps[count % steps.len()]?,
        };
        // A number beyond the chord goes on into the next octave.
        let (key, note) = ladder[index % size];
        Some((key.transposed(12 * (index / size) as i32).unwrap_or(key), note))
    }
}
