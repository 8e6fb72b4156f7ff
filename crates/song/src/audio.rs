//! Recorded sound in a timeline.

use serde::{Deserialize, Serialize};

use crate::media::FileRef;
use crate::{Entry, Id, Ticks, is_default};

/// A time that keeps the unit it was given in, as seconds must not stretch with the tempo.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Time {
    Musical(Ticks),
    Seconds(f64),
}

/// A file that starts at its timeline's zero. The clip around it places and trims it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Audio {
    pub id: Id,
    pub file: FileRef,
    /// Of the whole file.
    pub seconds: f64,
    pub sample_rate: u32,
    pub channels: u16,
    /// The DAW's name for how it stretches.
    #[serde(default, skip_serializing_if = "is_default")]
    pub algorithm: Option<String>,
    /// With none, it plays at its own speed.
    #[serde(default, skip_serializing_if = "is_default")]
    pub warps: Vec<Warp>,
    /// A picture rather than a sound: it is carried, not played.
    #[serde(default, skip_serializing_if = "is_default")]
    pub video: bool,
}

/// Pins a moment of the file to a moment of the timeline.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Warp {
    pub at: Time,
    pub file_seconds: f64,
}

impl Entry for Audio {
    fn id(&self) -> Id {
        self.id
    }
}
