//! From a player's messages to the built-in sounds' events.

use barwright_engine::{Event, Midi};
use barwright_song::Velocity;

use crate::player::{Message, Port};

/// Nothing comes in, and what goes out is kept while there is room.
pub struct Straight<'a>(pub &'a mut Vec<Event>);

impl Port for Straight<'_> {
    fn peek(&mut self) -> Option<(u32, Option<Message>)> {
        None
    }

    fn consume(&mut self, _: bool) {}

    fn send(&mut self, at: u32, message: Message) {
        let midi = match message {
            Message::NoteOn { channel, key, velocity } => {
                Midi::NoteOn { channel, key, velocity: Velocity::from_midi(velocity) }
            }
            Message::NoteOff { channel, key, velocity } => {
                Midi::NoteOff { channel, key, velocity: Velocity::from_midi(velocity) }
            }
            Message::Control { channel, control, value } => Midi::Control { channel, control, value },
        };
        if self.0.len() < self.0.capacity() {
            self.0.push(Event { frame: at.max(self.0.last().map_or(0, |last| last.frame)), midi });
        }
    }
}

/// Keeps a copy of what goes out through another port.
pub struct Echo<'a, P> {
    pub(super) port: &'a mut P,
    pub(super) events: &'a mut Vec<Event>,
    /// Set by an incoming note.
    pub(super) has_part: Option<&'a mut bool>,
}

impl<P: Port> Port for Echo<'_, P> {
    fn peek(&mut self) -> Option<(u32, Option<Message>)> {
        self.port.peek()
    }

    fn consume(&mut self, pass: bool) {
        if let Some((at, Some(message))) = self.port.peek() {
            if let (Message::NoteOn { .. }, Some(has_part)) = (message, &mut self.has_part) {
                **has_part = true;
            }
            if pass {
                Straight(self.events).send(at, message);
            }
        }
        self.port.consume(pass);
    }

    fn send(&mut self, at: u32, message: Message) {
        Straight(self.events).send(at, message);
        self.port.send(at, message);
    }
}
