//! What a MIDI file held that the score has no place for.

use serde::{Deserialize, Serialize};

use crate::{Event, Id, Ticks};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct MidiOrigin {
    pub format: u16,
    /// As the header has it: ticks a quarter note or, with the top bit set, SMPTE frames and ticks a frame.
    pub division: u16,
    pub tracks: Vec<MidiTrack>,
    /// The chunks that are not tracks, whole and end to end.
    #[serde(with = "serde_bytes")]
    pub other_chunks: Vec<u8>,
}

/// One track of the file.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct MidiTrack {
    /// The song's track. A conductor track has none.
    pub track: Option<Id>,
    /// Its end-of-track event. In format 2, the next track starts here.
    pub end: Ticks,
    pub name: Option<Event>,
    /// The tempos, meters, keys and markers that went into the score's lanes, as they were written.
    pub marks: Vec<Event>,
    /// A conductor track's other events.
    pub leftovers: Vec<Event>,
}
