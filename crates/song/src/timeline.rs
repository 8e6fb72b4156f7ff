//! What a track or a clip holds.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::{Audio, Entry, Id, Note, Point, Sorted, Span, Target, Ticks, Time, is_default};

/// Each track has the timeline with its own id. A clip names another, and clips that name the same one are aliases.
/// An empty timeline is the same as none, and so is an empty lane.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Timeline {
    pub id: Id,
    #[serde(skip_serializing_if = "Sorted::is_empty")]
    pub clips: Sorted<Clip>,
    #[serde(skip_serializing_if = "Sorted::is_empty")]
    pub notes: Sorted<Note>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty", with = "lanes_as_pairs")]
    pub lanes: BTreeMap<Target, Sorted<Point>>,
    #[serde(skip_serializing_if = "Sorted::is_empty")]
    pub events: Sorted<Event>,
    #[serde(skip_serializing_if = "Sorted::is_empty")]
    pub audio: Sorted<Audio>,
}

impl Timeline {
    pub fn new(id: Id) -> Self {
        Self { id, ..Self::default() }
    }

    pub fn is_empty(&self) -> bool {
        self.clips.is_empty()
            && self.notes.is_empty()
            && self.events.is_empty()
            && self.audio.is_empty()
            && self.lanes.values().all(Sorted::is_empty)
    }

    pub fn lane_mut(&mut self, target: Target) -> &mut Sorted<Point> {
        self.lanes.entry(target).or_default()
    }
}

impl Entry for Timeline {
    fn id(&self) -> Id {
        self.id
    }
}

/// JSON allows only strings as keys.
mod lanes_as_pairs {
    use serde::{Deserialize, Deserializer, Serializer};

    use super::{BTreeMap, Point, Sorted, Target};

    type Lanes = BTreeMap<Target, Sorted<Point>>;

    pub fn serialize<S: Serializer>(lanes: &Lanes, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(lanes)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Lanes, D::Error> {
        Ok(Vec::deserialize(deserializer)?.into_iter().collect())
    }
}

/// A window onto another timeline.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Clip {
    pub id: Id,
    pub start: Ticks,
    pub length: Ticks,
    pub timeline: Id,
    /// The time in `timeline` that plays at `start`.
    #[serde(skip_serializing_if = "is_default")]
    pub offset: Ticks,
    /// On reaching the end of this span of `timeline`, play goes back to its start.
    #[serde(skip_serializing_if = "is_default")]
    pub repeat: Option<Span>,
    /// If present, audio follows this in place of `offset` and `repeat`.
    #[serde(skip_serializing_if = "is_default")]
    pub seconds: Option<SecondsWindow>,
    #[serde(skip_serializing_if = "is_default")]
    pub muted: bool,
    /// A negative fade-in is a crossfade that starts the clip early.
    #[serde(skip_serializing_if = "is_default")]
    pub fade_in: Option<Time>,
    #[serde(skip_serializing_if = "is_default")]
    pub fade_out: Option<Time>,
    #[serde(skip_serializing_if = "is_default")]
    pub name: String,
    /// Red, green and blue.
    #[serde(skip_serializing_if = "is_default")]
    pub color: Option<[u8; 3]>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct SecondsWindow {
    pub offset: f64,
    pub repeat: Option<(f64, f64)>,
}

impl Clip {
    /// Plays `timeline` once, from its zero.
    pub fn plain(id: Id, span: Span, timeline: Id) -> Self {
        Self { id, start: span.start, length: span.length(), timeline, ..Self::default() }
    }

    pub fn end(&self) -> Ticks {
        self.start + self.length
    }

    /// The loop, if play ever reaches its end and goes back.
    pub fn active_repeat(&self) -> Option<Span> {
        self.repeat.filter(|r| !r.is_empty() && self.offset < r.end && r.end < self.offset + self.length)
    }

    /// The passes that take up any of `within`: each one's whole span in the parent's time, and what to add to a
    /// time in the clip's timeline to get the parent's.
    pub fn passes(&self, within: Span) -> impl Iterator<Item = (Span, Ticks)> + use<> {
        let (whole, repeat) = (self.span(), self.active_repeat());
        let first = Span::new(self.start, repeat.map_or(whole.end, |r| self.start + r.end - self.offset));
        let later = repeat.into_iter().flat_map(move |repeat| {
            let skipped = ((within.start - first.end).0 / repeat.length().0).max(0);
            (skipped..).map(move |pass| {
                let start = first.end + repeat.length() * pass;
                (Span::new(start, whole.end.min(start + repeat.length())), start - repeat.start)
            })
        });
        std::iter::once((first, self.start - self.offset))
            .chain(later)
            .take_while(move |(span, _)| span.start < whole.end.min(within.end))
            .filter(move |(span, _)| span.overlaps(within))
    }

    /// The part of the clip that lies in `span`, sounding as it did there. It keeps the id, and does not move a window
    /// in seconds, which needs the tempo.
    pub fn trimmed(&self, span: Span) -> Option<Self> {
        let kept = self.span().intersect(span)?;
        let (_, shift) = self.passes(kept).next()?;
        Some(Self {
            start: kept.start,
            length: kept.length(),
            offset: kept.start - shift,
            fade_in: self.fade_in.filter(|_| kept.start == self.start),
            fade_out: self.fade_out.filter(|_| kept.end == self.end()),
            ..self.clone()
        })
    }
}

impl Entry for Clip {
    fn id(&self) -> Id {
        self.id
    }

    fn span(&self) -> Span {
        Span::new(self.start, self.end())
    }
}

/// A MIDI event that is neither a note nor a controller.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Event {
    pub id: Id,
    pub at: Ticks,
    /// As [`Note::order`].
    #[serde(default, skip_serializing_if = "is_default")]
    pub order: u16,
    pub message: Message,
}

/// Text stays in the bytes that the file had, as MIDI declares no encoding.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Message {
    /// What follows the `F0`.
    Sysex(#[serde(with = "serde_bytes")] Vec<u8>),
    /// What follows an `F7`.
    Escape(#[serde(with = "serde_bytes")] Vec<u8>),
    Meta(u8, #[serde(with = "serde_bytes")] Vec<u8>),
    /// A channel message with no other home, such as a note-off that ends nothing.
    Stray([u8; 3]),
}

impl Entry for Event {
    fn id(&self) -> Id {
        self.id
    }

    fn span(&self) -> Span {
        Span::instant(self.at)
    }

    fn rank(&self) -> i64 {
        self.order.into()
    }
}
