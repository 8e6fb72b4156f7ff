//! Notes, and what they are made of.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::{Entry, Id, Lead, Point, Span, Ticks, is_default};

/// A MIDI key, 0 to 127. Middle C is 60.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(try_from = "u8")]
pub struct Key(u8);

impl Key {
    pub const MIDDLE_C: Self = Self(60);

    pub fn new(number: impl TryInto<u8>) -> Option<Self> {
        number.try_into().ok().filter(|&number| number < 128).map(Self)
    }

    /// From a MIDI data byte.
    pub const fn from_bits(byte: u8) -> Self {
        Self(byte & 0x7f)
    }

    pub const fn number(self) -> u8 {
        self.0
    }

    pub fn transposed(self, semitones: i32) -> Option<Self> {
        Self::new(i32::from(self.0).saturating_add(semitones))
    }
}

impl TryFrom<u8> for Key {
    type Error = &'static str;
    fn try_from(number: u8) -> Result<Self, Self::Error> {
        Self::new(number).ok_or("a key is 0 to 127")
    }
}

/// A MIDI channel, 0 to 15. People count them from 1.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(try_from = "u8")]
pub struct Channel(u8);

impl Channel {
    pub const FIRST: Self = Self(0);
    /// Channel 10, as people count.
    pub const DRUMS: Self = Self(9);

    pub fn new(index: impl TryInto<u8>) -> Option<Self> {
        index.try_into().ok().filter(|&index| index < 16).map(Self)
    }

    /// From a MIDI status byte.
    pub const fn from_bits(byte: u8) -> Self {
        Self(byte & 0x0f)
    }

    pub const fn index(self) -> u8 {
        self.0
    }
}

impl TryFrom<u8> for Channel {
    type Error = &'static str;
    fn try_from(index: u8) -> Result<Self, Self::Error> {
        Self::new(index).ok_or("a channel is 0 to 15")
    }
}

/// 0 to 1. DAWs keep finer values than MIDI's 127 steps, and so do we.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Velocity(f32);

impl Velocity {
    pub fn new(fraction: f32) -> Self {
        Self(if fraction.is_nan() { 0.0 } else { fraction.clamp(0.0, 1.0) })
    }

    #[inline]
    pub fn from_midi(value: u8) -> Self {
        Self(f32::from(value.min(127)) / 127.0)
    }

    pub fn fraction(self) -> f32 {
        self.0
    }

    /// 0 to 127, for a release.
    pub fn midi_release(self) -> u8 {
        (self.0 * 127.0).round() as u8
    }

    /// 1 to 127, as a note-on of 0 would be a note-off.
    pub fn midi(self) -> u8 {
        self.midi_release().max(1)
    }
}

impl Default for Velocity {
    fn default() -> Self {
        Self::from_midi(100)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Note {
    pub id: Id,
    pub start: Ticks,
    /// At least one tick.
    pub length: Ticks,
    pub key: Key,
    pub velocity: Velocity,
    #[serde(default, skip_serializing_if = "is_default")]
    pub channel: Channel,
    #[serde(default, skip_serializing_if = "is_default")]
    pub release: Option<Velocity>,
    /// Where the note-on and the note-off came among their track's events on the same tick, from 1. 0 is anywhere.
    #[serde(default, skip_serializing_if = "is_default")]
    pub order: [u16; 2],
    #[serde(default, skip_serializing_if = "is_default")]
    pub expression: Option<Arc<Vec<Expression>>>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub lead: Lead,
}

impl Note {
    #[inline]
    pub fn new(id: Id, start: Ticks, length: Ticks, key: Key, velocity: Velocity) -> Self {
        let length = length.max(Ticks(1));
        Self {
            id,
            start,
            length,
            key,
            velocity,
            channel: Channel::FIRST,
            release: None,
            order: [0; 2],
            expression: None,
            lead: Lead::default(),
        }
    }

    pub fn end(&self) -> Ticks {
        self.start + self.length
    }

    pub fn shifted(&self, by: Ticks) -> Self {
        Self { start: self.start + by, ..self.clone() }
    }

    /// Whether the two are played the same, whatever their ids.
    pub fn sounds_like(&self, other: &Self) -> bool {
        let curves = |note: &Self| note.expression.clone().unwrap_or_default();
        let same_curves = || {
            let (ours, theirs) = (curves(self), curves(other));
            ours.len() == theirs.len() && ours.iter().zip(theirs.iter()).all(|(a, b)| a.sounds_like(b))
        };
        (self.start, self.length, self.key, self.channel) == (other.start, other.length, other.key, other.channel)
            && self.velocity == other.velocity
            && (self.expression == other.expression || same_curves())
    }
}

impl Entry for Note {
    /// Every edit looks for the notes that have a lead.
    fn is_marked(&self) -> bool {
        !self.lead.is_none()
    }

    fn id(&self) -> Id {
        self.id
    }

    #[inline]
    fn span(&self) -> Span {
        Span::new(self.start, self.end())
    }
}

/// A curve that belongs to one note. Its times count from the note's start.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Expression {
    pub kind: ExpressionKind,
    pub points: Vec<Point>,
}

impl Expression {
    fn sounds_like(&self, other: &Self) -> bool {
        self.kind == other.kind && self.points.iter().map(Point::sound).eq(other.points.iter().map(Point::sound))
    }
}

/// `Gain` is a linear factor and `Transpose` is in semitones. The others run from 0 to 1, with pan centred at 0.5.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum ExpressionKind {
    Gain,
    Pan,
    Transpose,
    Timbre,
    Formant,
    Pressure,
}
