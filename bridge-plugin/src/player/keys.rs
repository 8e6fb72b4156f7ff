//! Which keys are down at the instrument, and whose they are.

use barwright_song::{Channel, Key};

use super::schedule::Note;
use super::{Message, Sink};

const KEYS: usize = 16 * 128;

/// The host's notes on one key that have yet to end.
#[derive(Clone, Copy, Default)]
struct Incoming {
    passed: u8,
    held_back: u8,
}

/// A key is never ours and the host's at once: whoever strikes it later ends the other's note first.
pub struct Keys {
    incoming: Vec<Incoming>,
    /// At most one for each key, so it never outgrows its room.
    ours: Vec<Note>,
}

impl Default for Keys {
    fn default() -> Self {
        Self { incoming: vec![Incoming::default(); KEYS], ours: Vec::with_capacity(KEYS) }
    }
}

fn slot(channel: Channel, key: Key) -> usize {
    usize::from(channel.index()) * 128 + usize::from(key.number())
}

impl Keys {
    pub fn ours(&self) -> &[Note] {
        &self.ours
    }

    pub fn strike(&mut self, note: Note, send: &mut impl Sink) {
        self.end_ours(note.channel, note.key, send);
        self.end_passed(note.channel, note.key, send);
        self.ours.push(note);
        send(Message::NoteOn { channel: note.channel, key: note.key, velocity: note.velocity });
    }

    pub fn end_ours(&mut self, channel: Channel, key: Key, send: &mut impl Sink) {
        self.keep_ours(|note| (note.channel, note.key) != (channel, key), send);
    }

    /// Ends those of our notes that `keep` refuses. It may change where the others end.
    pub fn keep_ours(&mut self, mut keep: impl FnMut(&mut Note) -> bool, send: &mut impl Sink) {
        self.ours.retain_mut(|note| {
            let is_kept = keep(note);
            if !is_kept {
                send(Message::NoteOff { channel: note.channel, key: note.key, velocity: note.release });
            }
            is_kept
        });
    }

    /// Ends those of the host's notes that `keep` refuses.
    pub fn keep_passed(&mut self, keep: impl Fn(Channel, Key) -> bool, send: &mut impl Sink) {
        for index in 0..KEYS {
            let (channel, key) = (Channel::from_bits((index / 128) as u8), Key::from_bits(index as u8));
            if self.incoming[index].passed > 0 && !keep(channel, key) {
                self.end_passed(channel, key, send);
            }
        }
    }

    fn end_passed(&mut self, channel: Channel, key: Key, send: &mut impl Sink) {
        let incoming = &mut self.incoming[slot(channel, key)];
        for _ in 0..std::mem::take(&mut incoming.passed) {
            incoming.held_back = incoming.held_back.saturating_add(1);
            send(Message::NoteOff { channel, key, velocity: 64 });
        }
    }

    pub fn is_down(&self, channel: Channel, key: Key) -> bool {
        self.incoming[slot(channel, key)].passed > 0 || self.ours.iter().any(|n| (n.channel, n.key) == (channel, key))
    }

    pub fn incoming_on(&mut self, channel: Channel, key: Key, passes: bool, send: &mut impl Sink) {
        if passes {
            self.end_ours(channel, key, send);
        }
        let incoming = &mut self.incoming[slot(channel, key)];
        let count = if passes { &mut incoming.passed } else { &mut incoming.held_back };
        *count = count.saturating_add(1);
    }

    /// Whether it passes. A note that was passed gets the first note-off, so it cannot hang even if the host loses one.
    pub fn incoming_off(&mut self, channel: Channel, key: Key) -> bool {
        match &mut self.incoming[slot(channel, key)] {
            Incoming { passed: count @ 1.., .. } => {
                *count -= 1;
                true
            }
            Incoming { held_back: count @ 1.., .. } => {
                *count -= 1;
                false
            }
            _ => !self.is_down(channel, key),
        }
    }

    /// After "all notes off", which some hosts send in place of note-offs.
    pub fn forget_incoming(&mut self, channel: Channel) {
        self.incoming[slot(channel, Key::from_bits(0))..][..128].fill(Incoming::default());
    }
}

/// For each key, the schedule's note that is sounding at some time.
pub struct Chord(Vec<Option<Note>>);

impl Default for Chord {
    fn default() -> Self {
        Self(vec![None; KEYS])
    }
}

impl Chord {
    pub fn clear(&mut self) {
        self.0.fill(None);
    }

    pub fn add(&mut self, note: Note) {
        self.0[slot(note.channel, note.key)] = Some(note);
    }

    pub fn get(&self, channel: Channel, key: Key) -> Option<Note> {
        self.0[slot(channel, key)]
    }

    pub fn notes(&self) -> impl Iterator<Item = Note> {
        self.0.iter().flatten().copied()
    }
}
