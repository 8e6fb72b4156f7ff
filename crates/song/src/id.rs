//! Identities that outlive edits.

use std::fmt;

use serde::{Deserialize, Serialize};

/// Names one track, clip, note or other entry for as long as it exists, however it is moved or changed.
///
/// An import numbers from zero, by position in the file. Edits number from a random start (see [`IdSource`]).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Id(pub u64);

/// Hands out ids in rising order.
#[derive(Clone, Debug)]
pub struct IdSource(u64);

impl IdSource {
    /// For an edit. `seed` should be random, so that processes do not collide. The ids stay clear of imported ones.
    pub fn seeded(seed: u64) -> Self {
        Self((1 << 62) | (seed >> 2))
    }

    pub fn starting_at(first: u64) -> Self {
        Self(first)
    }

    pub fn fresh(&mut self) -> Id {
        let id = Id(self.0);
        self.0 += 1;
        id
    }
}

/// Names a song wherever its file is moved. It is random.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(transparent)]
pub struct SongId(pub u64);

impl fmt::Display for SongId {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{:016x}", self.0)
    }
}
