//! What a song remembers of its source file, so that an export gives back whatever was not edited.

mod dawproject;
mod midi;

use serde::{Deserialize, Serialize};

pub use dawproject::*;
pub use midi::*;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Origin {
    Dawproject(DawprojectOrigin),
    Midi(MidiOrigin),
}
