//! Sets of pitch classes.

use std::ops::{BitAnd, BitOr, Not};

use barwright_song::Key;

const ALL: u16 = 0xfff;

/// Some of the twelve pitch classes, where C is 0. Any number of semitones stands for its class.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Classes(u16);

impl Classes {
    pub const NONE: Self = Self(0);

    pub fn of<T: Into<i32>>(semitones: impl IntoIterator<Item = T>) -> Self {
        Self(semitones.into_iter().fold(0, |bits, semitone| bits | 1 << semitone.into().rem_euclid(12)))
    }

    pub fn has(self, semitone: impl Into<i32>) -> bool {
        self.0 >> semitone.into().rem_euclid(12) & 1 == 1
    }

    pub fn contains(self, key: Key) -> bool {
        self.has(key.number())
    }

    pub fn count(self) -> u32 {
        self.0.count_ones()
    }

    pub fn iter(self) -> impl Iterator<Item = u8> + Clone {
        (0..12).filter(move |&class| self.has(class))
    }

    pub fn transposed(self, semitones: impl Into<i32>) -> Self {
        let by = semitones.into().rem_euclid(12);
        Self((self.0 << by | self.0 >> (12 - by)) & ALL)
    }

    /// The nearest key that is in the set, and the lower of two as near.
    pub fn nearest(self, key: Key) -> Option<Key> {
        (0..12).flat_map(|by| [-by, by]).filter_map(|by| key.transposed(by)).find(|&near| self.contains(near))
    }
}

impl BitOr for Classes {
    type Output = Self;
    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl BitAnd for Classes {
    type Output = Self;
    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl Not for Classes {
    type Output = Self;
    fn not(self) -> Self {
        Self(!self.0 & ALL)
    }
}
