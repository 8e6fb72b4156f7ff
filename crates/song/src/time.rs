//! Musical time.

use std::ops::{Add, AddAssign, Div, Mul, Neg, Sub, SubAssign};

use serde::{Deserialize, Serialize};

/// A position or a length in musical time. Bar 1 starts at zero.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Ticks(pub i64);

impl Ticks {
    pub const ZERO: Self = Self(0);
    /// A quarter note: 2^10 * 3^2 * 5^3 * 7, so that the usual MIDI resolutions and tuplets are whole numbers.
    pub const BEAT: Self = Self(8_064_000);
    pub const WHOLE: Self = Self(4 * Self::BEAT.0);
    /// No position lies beyond this, either way. Within it every tick is exact as an `f64`, and sums cannot overflow.
    pub const LIMIT: Self = Self(100_000_000 * Self::BEAT.0);

    /// The nearest tick, held within [`Self::LIMIT`]. Use [`Self::checked_from_beats`] on input.
    pub fn from_beats(beats: f64) -> Self {
        Self((beats * Self::BEAT.0 as f64).round() as i64).clamp(-Self::LIMIT, Self::LIMIT)
    }

    pub fn checked_from_beats(beats: f64) -> Option<Self> {
        (beats.abs() <= Self::LIMIT.beats()).then(|| Self::from_beats(beats))
    }

    pub fn beats(self) -> f64 {
        self.0 as f64 / Self::BEAT.0 as f64
    }

    pub fn abs(self) -> Self {
        Self(self.0.abs())
    }

    /// The nearest multiple of `grid`, which must be positive.
    pub fn round_to(self, grid: Self) -> Self {
        Self((self.0 + grid.0 / 2).div_euclid(grid.0) * grid.0)
    }
}

impl Add for Ticks {
    type Output = Self;
    fn add(self, other: Self) -> Self {
        Self(self.0 + other.0)
    }
}

impl Sub for Ticks {
    type Output = Self;
    fn sub(self, other: Self) -> Self {
        Self(self.0 - other.0)
    }
}

impl AddAssign for Ticks {
    fn add_assign(&mut self, other: Self) {
        self.0 += other.0;
    }
}

impl SubAssign for Ticks {
    fn sub_assign(&mut self, other: Self) {
        self.0 -= other.0;
    }
}

impl Neg for Ticks {
    type Output = Self;
    fn neg(self) -> Self {
        Self(-self.0)
    }
}

impl Mul<i64> for Ticks {
    type Output = Self;
    fn mul(self, factor: i64) -> Self {
        Self(self.0 * factor)
    }
}

impl Div<i64> for Ticks {
    type Output = Self;
    fn div(self, divisor: i64) -> Self {
        Self(self.0 / divisor)
    }
}

/// From `start` up to, but not including, `end`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Span {
    pub start: Ticks,
    pub end: Ticks,
}

impl Span {
    /// Everything: an entry that starts at the limit may also be that long.
    pub const ALL: Self = Self { start: Ticks(-2 * Ticks::LIMIT.0), end: Ticks(2 * Ticks::LIMIT.0) };

    pub fn new(start: Ticks, end: Ticks) -> Self {
        Self { start, end }
    }

    pub fn from_beats(start: f64, end: f64) -> Self {
        Self::new(Ticks::from_beats(start), Ticks::from_beats(end))
    }

    /// The one tick at `at`.
    pub fn instant(at: Ticks) -> Self {
        Self::new(at, at + Ticks(1))
    }

    pub fn length(self) -> Ticks {
        self.end - self.start
    }

    pub fn is_empty(self) -> bool {
        self.end <= self.start
    }

    pub fn contains(self, at: Ticks) -> bool {
        self.start <= at && at < self.end
    }

    pub fn covers(self, other: Self) -> bool {
        self.start <= other.start && other.end <= self.end
    }

    pub fn overlaps(self, other: Self) -> bool {
        self.intersect(other).is_some()
    }

    pub fn intersect(self, other: Self) -> Option<Self> {
        Some(Self::new(self.start.max(other.start), self.end.min(other.end))).filter(|span| !span.is_empty())
    }

    /// The smallest span that covers both.
    pub fn hull(self, other: Self) -> Self {
        Self::new(self.start.min(other.start), self.end.max(other.end))
    }

    pub fn shifted(self, by: Ticks) -> Self {
        Self::new(self.start + by, self.end + by)
    }

    /// The same time as `spans`, in order, with those that touch or overlap joined.
    pub fn union(spans: impl IntoIterator<Item = Self>) -> Vec<Self> {
        let mut spans: Vec<Self> = spans.into_iter().collect();
        spans.sort_unstable();
        spans.dedup_by(|next, kept| {
            let joins = next.start <= kept.end;
            if joins {
                kept.end = kept.end.max(next.end);
            }
            joins
        });
        spans
    }
}
