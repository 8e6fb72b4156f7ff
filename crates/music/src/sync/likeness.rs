//! How alike two pieces of music are, whatever their ids.

use std::hash::{DefaultHasher, Hash, Hasher};

use barwright_song::{Id, Score, Span, Ticks};

pub fn hash(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

/// Coarse enough that rounding by a DAW seldom changes it.
pub fn coarse(time: Ticks) -> i64 {
    time.round_to(Ticks::BEAT / 24).0
}

/// A set of hashes, in order.
#[derive(Clone, Debug, Default)]
pub struct Features(Vec<u64>);

impl Features {
    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn shared_with(&self, other: &Self) -> usize {
        let mut others = other.0.iter().peekable();
        let is_shared = |feature: &&u64| {
            while others.next_if(|other| other < feature).is_some() {}
            others.peek() == Some(feature)
        };
        self.0.iter().filter(is_shared).count()
    }

    /// From 0 to 1.
    fn likeness(&self, other: &Self) -> f64 {
        2.0 * self.shared_with(other) as f64 / (self.len() + other.len()).max(1) as f64
    }
}

impl FromIterator<u64> for Features {
    fn from_iter<I: IntoIterator<Item = u64>>(features: I) -> Self {
        let mut features: Vec<u64> = features.into_iter().collect();
        features.sort_unstable();
        features.dedup();
        Self(features)
    }
}

/// What a track's or a clip's timeline plays.
#[derive(Clone, Debug, Default)]
pub struct Profile {
    /// Which keys sound when, and which recordings.
    pub exact: Features,
    /// The same, counted from the first note.
    aligned: Features,
    /// Runs of notes by their steps and gaps, which survive being moved and transposed.
    pub shapes: Features,
    /// A bit for each channel that has notes.
    pub channels: u16,
}

impl Profile {
    pub fn of(score: &Score, timeline: Id) -> Self {
        let played = score.notes(timeline, Span::ALL);
        // On sixteenths as well, so that a played part is still known once it has been quantised.
        let [notes, quantised] = [Ticks(1), Ticks::BEAT / 4].map(|grid| {
            let placed = played.iter().map(|note| (coarse(note.start.round_to(grid)), i16::from(note.key.number())));
            let mut notes: Vec<(i64, i16)> = placed.collect();
            notes.sort_unstable();
            notes
        });
        let quantised = if quantised == notes { &[][..] } else { &quantised };
        let recordings = score.reachable_from(timeline).into_iter().flat_map(|id| score.timeline(id).audio.iter());
        let recordings: Vec<u64> =
            recordings.map(|audio| audio.file.blob.map_or_else(|| hash(&audio.file.path), hash)).collect();
        let shape = |run: &[(i64, i16)]| hash([1, 2, 3].map(|next| (run[next].0 - run[0].0, run[next].1 - run[0].1)));
        Self {
            exact: notes.iter().map(hash).chain(recordings.iter().copied()).collect(),
            aligned: notes.iter().map(|&(at, key)| hash((at - notes[0].0, key))).collect(),
            shapes: notes.windows(4).chain(quantised.windows(4)).map(shape).chain(recordings).collect(),
            channels: played.iter().fold(0, |bits, note| bits | 1 << note.channel.index()),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.exact.len() == 0
    }

    /// From 0 to 1. The same notes count for more than the same shapes, which tells a part from its doubling.
    pub fn likeness(&self, other: &Self) -> f64 {
        let exact = self.exact.likeness(&other.exact);
        let moved = self.shapes.likeness(&other.shapes).max(self.aligned.likeness(&other.aligned));
        exact.max(0.8 * moved + 0.2 * exact)
    }
}

/// Takes the best pairs first, each index once. `scored` has a score, an index on one side and one on the other.
pub fn best_pairs(mut scored: Vec<(f64, usize, usize)>) -> Vec<(usize, usize)> {
    scored.sort_by(|a, b| b.0.total_cmp(&a.0));
    let mut pairs: Vec<(usize, usize)> = Vec::new();
    for (_, left, right) in scored {
        if pairs.iter().all(|pair| pair.0 != left && pair.1 != right) {
            pairs.push((left, right));
        }
    }
    pairs
}

impl IntoIterator for Features {
    type Item = u64;
    type IntoIter = std::vec::IntoIter<u64>;

    fn into_iter(self) -> Self::IntoIter {
        self.0.into_iter()
    }
}
