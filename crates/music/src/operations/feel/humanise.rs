use barwright_song::Ticks;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::draft::Draft;
use crate::operation::Operation;
use crate::refusal::Result;
use crate::rework::chance::Chance;
use crate::rework::retime::{Retimed, Retiming};
use crate::rework::{after_ms, level, onsets, set_level, within};
use crate::select::{NoteSelection, Selected};

/// How the largest offset is shared: a slow push and pull, each stroke's own slip, and each finger's within a chord.
const DRIFT: f64 = 0.35;
const STROKE: f64 = 0.55;
const FINGER: f64 = 0.1;
/// A player turns from pushing to dragging over about this many beats.
const DRIFT_BEATS: f64 = 3.0;
/// How a change of velocity is shared between a chord and each of its notes. Their squares add up to 1.
const CHORD_WEIGHT: f64 = 0.95;
const NOTE_WEIGHT: f64 = 0.31;
/// Notes softer than this vary less, or ghost notes would vanish or jump out.
const FULL_LEVEL: f64 = 64.0;

/// Loosen timing and velocity as a player would
///
/// Timing drifts as well as slips, and a chord's notes move together. The same seed gives the same result. To loosen
/// some drums only, name them as the pitch.
#[derive(Deserialize, JsonSchema)]
pub struct Humanise {
    /// The most that a note moves, in milliseconds; 10 if left out
    ms: Option<f64>,
    #[serde(flatten)]
    selection: NoteSelection,
    /// How much velocity typically changes; 6 if left out
    vary: Option<f64>,
    /// Another number gives another performance
    seed: Option<i64>,
}

impl Operation for Humanise {
    const NAME: &'static str = "humanise";
    const EXAMPLE: &'static str = "--track Drums --pitch hat,openhat --ms 10";

    fn run(self, draft: &mut Draft) -> Result<()> {
        let (ms, vary) = (within("ms", self.ms, 10.0, 0.0, 100.0)?, within("vary", self.vary, 6.0, 0.0, 40.0)?);
        let (tempo, span) = (draft.score().tempo_map(), self.selection.place.span(draft)?);
        let end = span.map_or(draft.score().end(), |span| span.end);
        let mut retiming = Retiming::new(span);
        for Selected { track, notes } in self.selection.notes(draft)? {
            let [drift, timing, weight] = [0, 1, 2].map(|purpose| Chance::new(self.seed, &track.name).and(purpose));
            let chords = onsets::chords(&notes);
            let (mut retimed, mut levels) = (Vec::new(), Vec::new());
            for (index, chord) in chords.iter().enumerate() {
                let at = onsets::start(chord);
                let neighbours = [index.wrapping_sub(1), index + 1].into_iter().filter_map(|other| chords.get(other));
                // Strokes never change places, however quick they are.
                let room =
                    neighbours.map(|other| (onsets::start(other) - at).abs()).fold(Ticks::BEAT * 3 / 4, Ticks::min) / 3;
                let together = DRIFT * drift.drift(at.beats() / DRIFT_BEATS) + STROKE * timing.and(at.0).even();
                for old in chord.iter() {
                    let (note, key) = (&old.note, i64::from(old.note.key.number()));
                    let offset = ms * (together + FINGER * timing.and(at.0).and(key).even());
                    let start = after_ms(&tempo, note.start, offset).clamp(note.start - room, note.start + room);
                    // A note stays in its clip.
                    let window = old.placement.window;
                    let is_free = start < window.end.min(end);
                    retimed.push(Retimed::starting(
                        old.clone(),
                        if is_free { start.max(window.start) } else { note.start },
                    ));
                    let change =
                        CHORD_WEIGHT * weight.and(at.0).bell() + NOTE_WEIGHT * weight.and(at.0).and(key + 3).bell();
                    levels.push(level(note) + vary * change * (level(note) / FULL_LEVEL).min(1.0));
                }
            }
            let edits = retiming.add(draft, &track, retimed).iter_mut().flat_map(|edit| &mut edit.new);
            edits.zip(levels).for_each(|(note, level)| set_level(note, level));
        }
        retiming.store(draft);
        Ok(())
    }
}
