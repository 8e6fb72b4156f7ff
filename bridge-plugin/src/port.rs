//! nice-plug's events, as the player sees them.

use barwright_song::{Channel, Control, Key};
use nice_plug::midi::{self, NoteEvent, VoiceID};
use nice_plug::prelude::ProcessContext;

use crate::player::{Message, Port};
use crate::plugin::Barwright;

pub type Event = NoteEvent<()>;

pub struct HostPort<'a, C, const IS_INSTRUMENT: bool> {
    context: &'a mut C,
    next: Option<Event>,
}

impl<'a, C: ProcessContext<Barwright<I>>, const I: bool> HostPort<'a, C, I> {
    pub fn new(context: &'a mut C) -> Self {
        Self { next: context.next_event(), context }
    }

    fn emit(&mut self, mut event: Event) {
        if let Event::NoteOn { velocity: level, .. }
        | Event::NoteOff { velocity: level, .. }
        | Event::PolyPressure { pressure: level, .. } = &mut event
        {
            *level = exact(*level);
        }
        // A host with nothing on our MIDI output may refuse events.
        self.context.try_send_event(event).ok();
    }
}

impl<C: ProcessContext<Barwright<I>>, const I: bool> Port for HostPort<'_, C, I> {
    fn peek(&mut self) -> Option<(u32, Option<Message>)> {
        self.next.map(|event| (event.timing(), message(event)))
    }

    fn consume(&mut self, pass: bool) {
        if let Some(event) = std::mem::replace(&mut self.next, self.context.next_event()).filter(|_| pass) {
            self.emit(event);
        }
    }

    fn send(&mut self, at: u32, message: Message) {
        self.emit(event(at, message));
    }
}

/// Ardour turns a velocity into MIDI by cutting off the fraction, so one a hair under 9/127 would come out as 8.
/// Such a value becomes the nearest that is not under. Values between MIDI's steps are left alone.
fn exact(level: f32) -> f32 {
    let step = (level * 127.0).round();
    if (level * 127.0 - step).abs() > 1e-4 {
        return level;
    }
    let nearest = step / 127.0;
    if f64::from(nearest) * 127.0 < f64::from(step) { nearest.next_up() } else { nearest }
}

fn steps(control: Control) -> f32 {
    f32::from(control.to_midi(1.0))
}

fn message(event: Event) -> Option<Message> {
    let channel = Channel::new(event.channel()?.number()?)?;
    let key_of = |key: midi::Key| Key::new(key.number()?);
    let seven_bits = |level: f32| (level * 127.0).round() as u8;
    let control = |control, level: f32| Message::Control {
        channel,
        control,
        value: (level.clamp(0.0, 1.0) * steps(control)).round() as u16,
    };
    Some(match event {
        // Ardour, for one, hands on MIDI's note-on of velocity 0 as it is.
        Event::NoteOn { key, velocity: 0.0, .. } | Event::Choke { key, .. } => {
            Message::NoteOff { channel, key: key_of(key)?, velocity: 0 }
        }
        Event::NoteOn { key, velocity, .. } => {
            Message::NoteOn { channel, key: key_of(key)?, velocity: seven_bits(velocity) }
        }
        Event::NoteOff { key, velocity, .. } => {
            Message::NoteOff { channel, key: key_of(key)?, velocity: seven_bits(velocity) }
        }
        Event::PolyPressure { key, pressure, .. } => control(Control::KeyPressure(key_of(key)?), pressure),
        Event::MidiCC { cc: number @ ..128, value, .. } => control(Control::Cc(number), value),
        Event::MidiPitchBend { value, .. } => control(Control::Bend, value),
        Event::MidiChannelPressure { pressure, .. } => control(Control::Pressure, pressure),
        Event::MidiProgramChange { program, .. } => control(Control::Program, f32::from(program) / 127.0),
        _ => return None,
    })
}

fn event(timing: u32, message: Message) -> Event {
    let voice_id = VoiceID::Wildcard;
    let voice = |channel: Channel, key: Key| (midi::Channel::Number(channel.index()), midi::Key::Number(key.number()));
    match message {
        Message::NoteOn { channel, key, velocity } => {
            let (channel, key) = voice(channel, key);
            Event::NoteOn { timing, voice_id, channel, key, velocity: f32::from(velocity) / 127.0 }
        }
        Message::NoteOff { channel, key, velocity } => {
            let (channel, key) = voice(channel, key);
            Event::NoteOff { timing, voice_id, channel, key, velocity: f32::from(velocity) / 127.0 }
        }
        Message::Control { channel, control, value } => {
            let (index, level) = (channel.index(), f32::from(value) / steps(control));
            match control {
                Control::Cc(cc) => Event::MidiCC { timing, channel: index, cc, value: level },
                Control::Bend => Event::MidiPitchBend { timing, channel: index, value: level },
                Control::Pressure => Event::MidiChannelPressure { timing, channel: index, pressure: level },
                Control::Program => Event::MidiProgramChange { timing, channel: index, program: value as u8 },
                Control::KeyPressure(key) => {
                    let (channel, key) = voice(channel, key);
                    Event::PolyPressure { timing, voice_id, channel, key, pressure: level }
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_velocity_survives_a_host_that_truncates() {
        for step in 0..128u8 {
            for level in [f32::from(step) / 127.0, f32::from(step) * (1.0 / 127.0)].map(exact) {
                assert_eq!([(level * 127.0) as u8, (f64::from(level) * 127.0) as u8], [step; 2]);
            }
        }
        assert_eq!(exact(0.787), 0.787);
    }

    #[test]
    fn every_message_comes_back_from_its_event() {
        let (channel, key) = (Channel::DRUMS, Key::MIDDLE_C);
        let controls = [Control::Cc(11), Control::Bend, Control::Pressure, Control::Program, Control::KeyPressure(key)];
        let controls = controls.into_iter().flat_map(|control| {
            (0..=control.to_midi(1.0)).map(move |value| Message::Control { channel, control, value })
        });
        let notes = (1..128).flat_map(|velocity| {
            [Message::NoteOn { channel, key, velocity }, Message::NoteOff { channel, key, velocity }]
        });
        for sent in controls.chain(notes) {
            assert_eq!(message(event(7, sent)), Some(sent));
        }
    }
}
