//! Randomness that depends only on a seed and a place, so that an edit repeats exactly, whatever else is selected.

/// SplitMix64, written out because a library's generator may change between versions.
#[derive(Clone, Copy, Debug)]
pub struct Chance(u64);

impl Chance {
    /// Tracks differ by name, since their ids depend on how the song was made.
    pub fn new(seed: Option<i64>, track: &str) -> Self {
        track.bytes().fold(Self(0).and(seed.unwrap_or(1)), |chance, byte| chance.and(byte.into()))
    }

    /// Another, unrelated draw for each `salt`.
    pub fn and(self, salt: i64) -> Self {
        let mixed = (self.0 ^ salt.cast_unsigned()).wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (mixed ^ (mixed >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        Self(mixed ^ (mixed >> 31))
    }

    /// Below `count`, or 0.
    pub fn index(self, count: usize) -> usize {
        (self.0 % count.max(1) as u64) as usize
    }

    /// Evenly from -1 to 1.
    pub fn even(self) -> f64 {
        (self.0 >> 11) as f64 / (1u64 << 52) as f64 - 1.0
    }

    /// A bell with a standard deviation of 1, which never passes 3.
    pub fn bell(self) -> f64 {
        (0..3).map(|draw| self.and(draw).even()).sum()
    }

    /// From -1 to 1, and smooth in `position`, with a new goal at each whole number.
    pub fn drift(self, position: f64) -> f64 {
        let (from, progress) = (position.floor() as i64, position - position.floor());
        let eased = progress * progress * (3.0 - 2.0 * progress);
        self.and(from).even() * (1.0 - eased) + self.and(from + 1).even() * eased
    }
}
