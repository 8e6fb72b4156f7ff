//! The one collection that a song is made of.

use std::cmp::Ordering;
use std::collections::HashMap;
use std::sync::Arc;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::{Id, Span, Ticks};

/// Something that a [`Sorted`] holds, and that a patch adds, removes or replaces whole.
pub trait Entry: Clone + PartialEq {
    fn id(&self) -> Id;

    /// The time that it takes up. Entries with no time all sit at zero.
    fn span(&self) -> Span {
        Span::instant(Ticks::ZERO)
    }

    /// Orders entries that start together, ahead of their ids.
    fn rank(&self) -> i64 {
        0
    }

    /// Whether it is one of a rare kind, which [`Sorted::marked`] finds without looking at the rest.
    fn is_marked(&self) -> bool {
        false
    }

    /// Both sides' changes to `base`, if they touch different fields.
    fn merge(_base: &Self, _ours: &Self, _theirs: &Self) -> Option<Self> {
        None
    }
}

impl<T: Entry> Entry for Arc<T> {
    fn id(&self) -> Id {
        T::id(self)
    }
}

type Place = (Ticks, i64, Id);

fn place<T: Entry>(entry: &T) -> Place {
    (entry.span().start, entry.rank(), entry.id())
}

/// One entry added (no `before`), removed (no `after`) or replaced.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Swap<T> {
    pub before: Option<T>,
    pub after: Option<T>,
}

impl<T: Clone> Swap<T> {
    pub fn inverse(&self) -> Self {
        Self { before: self.after.clone(), after: self.before.clone() }
    }

    pub fn sides(&self) -> impl Iterator<Item = &T> {
        self.before.iter().chain(&self.after)
    }
}

impl<T: Clone + PartialEq> Swap<T> {
    pub(crate) fn between(before: &Option<T>, after: &Option<T>) -> Option<Self> {
        (before != after).then(|| Self { before: before.clone(), after: after.clone() })
    }

    /// Makes the swap if `slot` is as it expects, and says whether it was.
    pub(crate) fn replace(&self, slot: &mut Option<T>) -> bool {
        let is_expected = *slot == self.before;
        if is_expected {
            slot.clone_from(&self.after);
        }
        is_expected
    }
}

const CHUNK: usize = 256;

/// Never empty.
#[derive(Clone, Debug)]
struct Chunk<T> {
    entries: Vec<T>,
    /// No entry ends later than this.
    reach: Ticks,
    /// If not, no entry is marked.
    may_be_marked: bool,
}

impl<T: Entry> Chunk<T> {
    fn new(entries: Vec<T>) -> Arc<Self> {
        let reach = entries.iter().map(|entry| entry.span().end).max().unwrap_or_default();
        Arc::new(Self { may_be_marked: entries.iter().any(T::is_marked), entries, reach })
    }
}

/// Entries in order of start, rank and id. Clones share chunks until one side changes them, so cloning, editing and
/// comparing cost about as much as the edit, not the song.
#[derive(Clone, Debug)]
pub struct Sorted<T> {
    chunks: Vec<Arc<Chunk<T>>>,
}

impl<T> Default for Sorted<T> {
    fn default() -> Self {
        Self { chunks: Vec::new() }
    }
}

impl<T> Sorted<T> {
    pub fn is_empty(&self) -> bool {
        self.chunks.is_empty()
    }

    pub fn len(&self) -> usize {
        self.chunks.iter().map(|chunk| chunk.entries.len()).sum()
    }

    pub fn iter(&self) -> impl DoubleEndedIterator<Item = &T> + Clone {
        self.chunks.iter().flat_map(|chunk| &chunk.entries)
    }

    pub fn first(&self) -> Option<&T> {
        self.iter().next()
    }

    pub fn last(&self) -> Option<&T> {
        self.iter().next_back()
    }
}

impl<T: Entry> Sorted<T> {
    /// The entries that take up any of `span`.
    pub fn overlapping(&self, span: Span) -> impl Iterator<Item = &T> {
        self.chunks
            .iter()
            .filter(move |chunk| chunk.reach > span.start)
            .flat_map(|chunk| &chunk.entries)
            .take_while(move |entry| entry.span().start < span.end)
            .filter(move |entry| entry.span().end > span.start)
    }

    /// As many as [`Self::overlapping`] gives, without visiting the chunks that lie wholly inside.
    pub fn count_overlapping(&self, span: Span) -> usize {
        let start = |entry: Option<&T>| entry.map_or(span.end, |entry| entry.span().start);
        let count = |chunk: &Arc<Chunk<T>>| {
            let entries = chunk.entries.iter();
            if start(chunk.entries.first()) >= span.start && start(chunk.entries.last()) < span.end {
                return entries.len();
            }
            entries.filter(|entry| entry.span().start < span.end && entry.span().end > span.start).count()
        };
        let begun = self.chunks.iter().take_while(|chunk| start(chunk.entries.first()) < span.end);
        begun.filter(|chunk| chunk.reach > span.start).map(count).sum()
    }

    /// The entries that start at or after `at`.
    pub fn starting_from(&self, at: Ticks) -> impl Iterator<Item = &T> {
        let (chunk, index) = self.seek((at, i64::MIN, Id(0)));
        let (head, tail) = self.chunks[chunk..].split_first().map_or((&[][..], &[][..]), |(h, t)| (&h.entries[..], t));
        head[index..].iter().chain(tail.iter().flat_map(|chunk| &chunk.entries))
    }

    /// The last entry that starts before `at`.
    pub fn before(&self, at: Ticks) -> Option<&T> {
        let (chunk, index) = self.seek((at, i64::MIN, Id(0)));
        self.chunks.get(chunk)?.entries.get(index.checked_sub(1)?)
    }

    pub fn marked(&self) -> impl Iterator<Item = &T> {
        self.chunks
            .iter()
            .filter(|chunk| chunk.may_be_marked)
            .flat_map(|chunk| &chunk.entries)
            .filter(|entry| entry.is_marked())
    }

    /// Where the last entry ends.
    pub fn end(&self) -> Option<Ticks> {
        self.chunks.iter().map(|chunk| chunk.reach).max()
    }

    /// Finds an entry by id alone, in linear time.
    pub fn find(&self, id: Id) -> Option<&T> {
        self.iter().find(|entry| entry.id() == id)
    }

    /// Finds an entry that has neither time nor rank, in logarithmic time.
    pub(crate) fn get(&self, id: Id) -> Option<&T> {
        self.at_place((Ticks::ZERO, 0, id))
    }

    /// As [`Self::get`]. The caller must not change its id.
    pub(crate) fn get_mut(&mut self, id: Id) -> Option<&mut T> {
        let (chunk, index) = self.locate((Ticks::ZERO, 0, id))?;
        Some(&mut Arc::make_mut(&mut self.chunks[chunk]).entries[index])
    }

    /// The entry that has the start, rank and id of `like`.
    pub fn counterpart(&self, like: &T) -> Option<&T> {
        self.at_place(place(like))
    }

    /// Adds `entry`, in place of its counterpart if there is one.
    pub fn insert(&mut self, entry: T) {
        self.remove(&entry);
        if self.chunks.is_empty() {
            return self.chunks.push(Chunk::new(vec![entry]));
        }
        let (at, index) = self.seek(place(&entry));
        let chunk = Arc::make_mut(&mut self.chunks[at]);
        chunk.reach = chunk.reach.max(entry.span().end);
        chunk.may_be_marked |= entry.is_marked();
        chunk.entries.insert(index, entry);
        if chunk.entries.len() > 2 * CHUNK {
            let mut head = std::mem::take(&mut chunk.entries);
            let tail = head.split_off(CHUNK);
            self.chunks.splice(at..=at, [Chunk::new(head), Chunk::new(tail)]);
        }
    }

    /// Takes out the counterpart of `like`.
    pub fn remove(&mut self, like: &T) -> Option<T> {
        let (at, index) = self.locate(place(like))?;
        let chunk = Arc::make_mut(&mut self.chunks[at]);
        let removed = chunk.entries.remove(index);
        if chunk.entries.is_empty() {
            self.chunks.remove(at);
        } else if removed.span().end == chunk.reach {
            chunk.reach = chunk.entries.iter().map(|entry| entry.span().end).max().unwrap_or_default();
        }
        Some(removed)
    }

    pub fn replace(&mut self, old: &T, new: T) {
        self.remove(old);
        self.insert(new);
    }

    /// Takes out the entries that start in `span`.
    pub fn drain(&mut self, span: Span) -> Vec<T> {
        let found: Vec<T> =
            self.starting_from(span.start).take_while(|entry| entry.span().start < span.end).cloned().collect();
        for entry in &found {
            self.remove(entry);
        }
        found
    }

    /// Makes `swap`, unless what it expects is not there. Then nothing changes and the result is false.
    #[must_use]
    pub(crate) fn apply(&mut self, swap: &Swap<T>) -> bool {
        let expected = match (&swap.before, &swap.after) {
            (Some(before), _) => self.counterpart(before) == Some(before),
            (None, after) => after.as_ref().is_none_or(|after| self.counterpart(after).is_none()),
        };
        if expected {
            if let Some(before) = &swap.before {
                self.remove(before);
            }
            self.extend(swap.after.clone());
        }
        expected
    }

    /// The swaps that turn `self` into `new`.
    pub fn diff(&self, new: &Self) -> Vec<Swap<T>> {
        let (removed, added) = self.unshared(new);
        let mut swaps: Vec<Swap<T>> =
            removed.iter().map(|&old| Swap { before: Some(old.clone()), after: None }).collect();
        let by_id: HashMap<Id, usize> = removed.iter().enumerate().map(|(index, old)| (old.id(), index)).collect();
        for entry in added {
            match by_id.get(&entry.id()) {
                Some(&index) if swaps[index].after.is_none() => swaps[index].after = Some(entry.clone()),
                _ => swaps.push(Swap { before: None, after: Some(entry.clone()) }),
            }
        }
        swaps
    }

    /// The entries only in `self`, and those only in `new`.
    pub fn unshared<'a>(&'a self, new: &'a Self) -> (Vec<&'a T>, Vec<&'a T>) {
        let (mut left, mut right) = (Cursor::new(self), Cursor::new(new));
        let (mut removed, mut added) = (Vec::new(), Vec::new());
        loop {
            while left.shares_chunk_with(&right) {
                left.chunks = &left.chunks[1..];
                right.chunks = &right.chunks[1..];
            }
            let order = match (left.peek(), right.peek()) {
                (None, None) => return (removed, added),
                (Some(old), Some(new)) if old == new => {
                    left.next();
                    right.next();
                    continue;
                }
                (Some(old), Some(new)) => place(old).cmp(&place(new)),
                (Some(_), None) => Ordering::Less,
                (None, Some(_)) => Ordering::Greater,
            };
            if order.is_le() {
                removed.extend(left.next());
            }
            if order.is_ge() {
                added.extend(right.next());
            }
        }
    }

    /// The chunk that an entry at `wanted` belongs in, and the index there. The index is 0 only before every entry.
    fn seek(&self, wanted: Place) -> (usize, usize) {
        let chunk = self.chunks.partition_point(|chunk| place(&chunk.entries[0]) < wanted).saturating_sub(1);
        let index = self.chunks.get(chunk).map_or(0, |c| c.entries.partition_point(|entry| place(entry) < wanted));
        (chunk, index)
    }

    fn locate(&self, wanted: Place) -> Option<(usize, usize)> {
        let chunk = self.chunks.partition_point(|chunk| place(&chunk.entries[0]) <= wanted).checked_sub(1)?;
        Some((chunk, self.chunks[chunk].entries.binary_search_by_key(&wanted, place).ok()?))
    }

    fn at_place(&self, wanted: Place) -> Option<&T> {
        self.locate(wanted).map(|(chunk, index)| &self.chunks[chunk].entries[index])
    }
}

struct Cursor<'a, T> {
    chunks: &'a [Arc<Chunk<T>>],
    index: usize,
}

impl<'a, T> Cursor<'a, T> {
    fn new(sorted: &'a Sorted<T>) -> Self {
        Self { chunks: &sorted.chunks, index: 0 }
    }

    fn shares_chunk_with(&self, other: &Self) -> bool {
        let same = self.chunks.first().zip(other.chunks.first()).is_some_and(|(a, b)| Arc::ptr_eq(a, b));
        same && self.index == 0 && other.index == 0
    }

    fn peek(&self) -> Option<&'a T> {
        self.chunks.first().map(|chunk| &chunk.entries[self.index])
    }

    fn next(&mut self) -> Option<&'a T> {
        let entry = self.peek()?;
        self.index += 1;
        if self.index == self.chunks[0].entries.len() {
            (self.chunks, self.index) = (&self.chunks[1..], 0);
        }
        Some(entry)
    }
}

impl<T: Entry> PartialEq for Sorted<T> {
    fn eq(&self, other: &Self) -> bool {
        let shared = |(a, b): &(&Arc<Chunk<T>>, &Arc<Chunk<T>>)| Arc::ptr_eq(a, b);
        let skip = self.chunks.iter().zip(&other.chunks).take_while(shared).count();
        let [ours, theirs] = [self, other].map(|side| side.chunks[skip..].iter().flat_map(|chunk| &chunk.entries));
        ours.eq(theirs)
    }
}

impl<T: Entry> FromIterator<T> for Sorted<T> {
    /// Fastest when the entries come in order.
    fn from_iter<I: IntoIterator<Item = T>>(entries: I) -> Self {
        let (mut rest, mut chunks) = (entries.into_iter().peekable(), Vec::new());
        while rest.peek().is_some() {
            let mut chunk = Vec::with_capacity(rest.size_hint().0.min(CHUNK));
            chunk.extend(rest.by_ref().take(CHUNK));
            if !chunk.iter().chain(rest.peek()).is_sorted_by_key(place) {
                let earlier = chunks.into_iter().flat_map(|chunk: Arc<Chunk<T>>| Arc::unwrap_or_clone(chunk).entries);
                let mut all: Vec<T> = earlier.chain(chunk).chain(rest).collect();
                all.sort_by_key(place);
                return Self { chunks: all.chunks(CHUNK).map(|chunk| Chunk::new(chunk.to_vec())).collect() };
            }
            chunks.push(Chunk::new(chunk));
        }
        Self { chunks }
    }
}

impl<T: Entry> Extend<T> for Sorted<T> {
    fn extend<I: IntoIterator<Item = T>>(&mut self, entries: I) {
        entries.into_iter().for_each(|entry| self.insert(entry));
    }
}

impl<T: Serialize> Serialize for Sorted<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        use serde::ser::SerializeSeq;
        let mut sequence = serializer.serialize_seq(Some(self.len()))?;
        self.iter().try_for_each(|entry| sequence.serialize_element(entry))?;
        sequence.end()
    }
}

impl<'de, T: Entry + Deserialize<'de>> Deserialize<'de> for Sorted<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Ok(Vec::deserialize(deserializer)?.into_iter().collect())
    }
}
