//! All that a song file's history describes.

use std::fmt;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::origin::Origin;
use crate::{Id, Score, SongId, Sorted, Take, Ticks};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Song {
    pub id: SongId,
    pub score: Score,
    /// What the DAW last held, with the same track ids as `score`. The plugin plays wherever the two differ.
    pub baseline: Score,
    pub takes: Sorted<Take>,
    /// The file that it came from.
    pub origin: Option<Arc<Origin>>,
    /// The last file from the DAW that changed it.
    pub snapshot: Option<Snapshot>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Snapshot {
    pub name: String,
    /// When the DAW wrote it.
    pub unix_millis: u64,
}

impl Song {
    /// A song that is all in the DAW already.
    pub fn imported(id: SongId, score: Score, origin: Origin) -> Self {
        Self { id, baseline: score.clone(), score, origin: Some(Arc::new(origin)), ..Self::default() }
    }
}

/// What reading a DAWproject or a MIDI file gives.
#[derive(Clone, Debug)]
pub struct Imported {
    pub score: Score,
    pub origin: Origin,
    pub warnings: Vec<Warning>,
}

/// Something that could not be carried or played, and where.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Warning {
    pub track: Option<String>,
    pub bar: Option<u32>,
    pub message: String,
}

impl Warning {
    pub fn new(message: impl Into<String>) -> Self {
        Self { track: None, bar: None, message: message.into() }
    }

    pub fn on_track(score: &Score, track: Id, at: Option<Ticks>, message: impl Into<String>) -> Self {
        let bar = at.map(|at| score.meter_map().bar_at(at));
        Self { track: Some(score.track_label(track)), bar, message: message.into() }
    }
}

impl fmt::Display for Warning {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&self.track, self.bar) {
            (Some(track), Some(bar)) => write!(out, "{track}, bar {bar}: ")?,
            (Some(track), None) => write!(out, "{track}: ")?,
            (None, Some(bar)) => write!(out, "bar {bar}: ")?,
            (None, None) => {}
        }
        out.write_str(&self.message)
    }
}
