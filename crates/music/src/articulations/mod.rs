//! Articulation maps: their text, their files, and the switches and early starts that they put in a part.
//! `docs/articulations.md` describes it.

pub mod delay;
pub mod import;
pub mod library;
pub mod names;
pub mod part;
mod state;
pub mod text;

use barwright_song::{ArticulationMap, Score, Ticks, Track};

use crate::refusal::{Result, refusal};

/// What times in milliseconds are rounded to, so that a MIDI file can hold them.
const STEP: Ticks = Ticks(Ticks::BEAT.0 / 960);

pub fn map_of(score: &Score, track: &Track) -> Result<ArticulationMap> {
    track.articulations.clone().ok_or_else(|| {
        let label = score.track_label(track.id);
        refusal!(
            "{label} has no articulation map; give it one with articulation-map, such as \"legato: C0; spiccato: D0\""
        )
    })
}

/// How many ticks before `at` is `ms` milliseconds before it, going no further back than the song's start.
pub fn ticks_ahead(tempo: &barwright_song::TempoMap, at: Ticks, ms: f64) -> Ticks {
    (at - tempo.ticks(tempo.seconds(at) - ms / 1000.0)).round_to(STEP).min(at).max(Ticks::ZERO)
}
