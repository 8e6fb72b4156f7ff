//! How a sample library is told to play staccato, legato and the rest.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::{Channel, Id, Key, Note, Score, Span, Ticks, is_default};

/// The keys that choose one articulation are struck within this of each other.
const ONE_CHOICE: Ticks = Ticks(Ticks::BEAT.0 / 4);
/// How long a keyswitch is held when it is sent again.
const CHASED: Ticks = Ticks(Ticks::BEAT.0 / 32);

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ArticulationMap {
    pub name: String,
    pub articulations: Vec<Articulation>,
    /// The controller that the library has for each purpose, such as `dynamics` or `vibrato`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub controllers: BTreeMap<String, u8>,
}

impl ArticulationMap {
    pub fn is_keyswitch(&self, key: Key) -> bool {
        self.articulations.iter().any(|articulation| articulation.keys().any(|switch| switch == key))
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Articulation {
    pub name: String,
    /// All are sent to choose it.
    pub switches: Vec<Switch>,
    /// How long after its note-on it speaks.
    #[serde(default)]
    pub delay_ms: f64,
    /// Its keys stay down for as long as it lasts.
    #[serde(default, skip_serializing_if = "is_default")]
    pub held: bool,
    /// One of each group is in force at a time, as a mute is beside a bowing. The main group is 0.
    #[serde(default, skip_serializing_if = "is_default")]
    pub group: u8,
}

impl Articulation {
    pub fn keys(&self) -> impl Iterator<Item = Key> {
        self.switches.iter().filter_map(|switch| if let Switch::Key { key, .. } = switch { Some(*key) } else { None })
    }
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

/// How far, in ticks, a note is sent ahead of where it is written, because its sample speaks late.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Lead {
    pub start: i32,
    pub end: i32,
    /// The note lies where it is written, as it does while an operation works on it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub is_owed: bool,
}

impl Lead {
    pub fn is_none(&self) -> bool {
        (self.start, self.end) == (0, 0)
    }
}

impl Note {
    /// The note where it is meant to be heard.
    pub fn as_written(&self) -> Self {
        self.with_lead_owed(true)
    }

    /// The note where the instrument gets it.
    pub fn as_sent(&self) -> Self {
        self.with_lead_owed(false)
    }

    fn with_lead_owed(&self, is_owed: bool) -> Self {
        if self.lead.is_none() || self.lead.is_owed == is_owed {
            return self.clone();
        }
        let [start, end] = [self.lead.start, self.lead.end].map(|by| Ticks(by.into()) * if is_owed { 1 } else { -1 });
        let length = Some(self.length + end - start).filter(|&length| length > Ticks::ZERO).unwrap_or(self.length);
        Self { start: self.start + start, length, lead: Lead { is_owed, ..self.lead }, ..self.clone() }
    }
}

impl Score {
    /// The keyswitches that put the track's instrument in the articulation that it has at `at`, as short notes there,
    /// in the order to send them. One that is still down lasts as long as it has left.
    pub fn keyswitches_at(&self, track: Id, at: Ticks) -> Vec<Note> {
        let Some(map) = self.track(track).and_then(|track| track.articulations.as_ref()) else { return Vec::new() };
        let mut earlier = self.notes(track, Span::new(Span::ALL.start, at));
        earlier.retain(|note| map.is_keyswitch(note.key));
        let mut chased: Vec<Note> = Vec::new();
        // For each channel and group, when its last keyswitch was struck and which keys went with it.
        let mut choices: BTreeMap<(Channel, u8), (Ticks, Vec<Key>)> = BTreeMap::new();
        for note in earlier.into_iter().rev() {
            let mut users = map.articulations.iter().filter(|each| each.keys().any(|key| key == note.key));
            let group = users.clone().next().map_or(0, |first| first.group);
            let (last, keys) = choices.entry((note.channel, group)).or_insert((note.start, Vec::new()));
            let belongs = users.any(|each| keys.iter().all(|&key| each.keys().any(|own| own == key)));
            if belongs && *last - note.start <= ONE_CHOICE && !keys.contains(&note.key) {
                keys.push(note.key);
                chased.insert(0, Note { start: at, length: (note.end() - at).max(CHASED), order: [0; 2], ..note });
            }
        }
        chased
    }
}
