//! How a sample library is told to play staccato, legato and the rest.

use serde::{Deserialize, Serialize};

use crate::{Channel, Key};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ArticulationMap {
    pub name: String,
    pub articulations: Vec<Articulation>,
}

impl ArticulationMap {
    pub fn is_keyswitch(&self, key: Key) -> bool {
        let mut switches = self.articulations.iter().flat_map(|articulation| &articulation.switches);
        switches.any(|switch| matches!(switch, Switch::Key { key: switch, .. } if *switch == key))
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Articulation {
    pub name: String,
    /// All are sent to choose it.
    pub switches: Vec<Switch>,
    /// How long after its note-on it speaks.
    #[serde(default)]
    pub delay_ms: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Switch {
    Key {
        key: Key,
        velocity: u8,
    },
    Cc {
        number: u8,
        value: u8,
    },
    Program(u8),
    /// Its notes are played on this channel.
    Channel(Channel),
}
