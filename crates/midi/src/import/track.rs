//! One pass over a track, which leaves its notes, points and events each in order.

use barwright_song::limits::MAX_SOUNDING;
use barwright_song::{Channel, Control, Event, Id, Key, Message, Note, Point, Sorted, Target, Ticks, Velocity};

use super::ImportError;
use super::events::{Events, Flaw, Raw};
use crate::clock::Clock;
use crate::mark::Mark;
use crate::{meta, status};

/// All that one track of the file holds.
#[derive(Default)]
pub(super) struct Contents {
    pub notes: Sorted<Note>,
    pub lanes: Vec<(Target, Vec<Point>)>,
    pub name: Option<Event>,
    pub marks: Vec<(Event, Mark)>,
    pub events: Vec<Event>,
    pub end_tick: i64,
    pub flaws: Vec<(Flaw, i64)>,
}

const NONE: u32 = u32::MAX;
/// For each channel: its controllers, its keys' pressures, and bend, pressure and program.
const LANES_A_CHANNEL: usize = 128 + 128 + 3;

/// Reads a file's tracks one after another. Its tables are empty again after each.
pub(super) struct TrackReader<'a> {
    clock: &'a Clock,
    pub next_id: u64,
    notes_read: u64,
    /// The notes of the track being read. One buffer serves every track, as fresh memory is slow to touch.
    notes: Vec<Note>,
    /// For each channel and key, the oldest and the newest of the notes that are sounding.
    sounding: Vec<(u32, u32)>,
    /// For each note, the next on its channel and key that started while it was sounding.
    queued_after: Vec<u32>,
    lane_indexes: Vec<u32>,
}

impl<'a> TrackReader<'a> {
    pub fn new(clock: &'a Clock) -> Self {
        Self {
            clock,
            next_id: 0,
            notes_read: 0,
            notes: Vec::new(),
            sounding: vec![(NONE, NONE); status::KEY_SLOTS],
            queued_after: Vec::new(),
            lane_indexes: vec![NONE; 16 * LANES_A_CHANNEL],
        }
    }

    pub fn read(&mut self, bytes: &[u8], first_tick: i64) -> Result<Contents, ImportError> {
        // A note takes at least six bytes. Pages that are never written to cost nothing.
        self.notes.reserve((bytes.len() / 6).min(MAX_SOUNDING as usize));
        let mut track = Contents::default();
        let mut events = Events::new(bytes, first_tick);
        let (mut tick, mut at, mut order) = (first_tick, self.clock.song_time(first_tick), 0u16);
        while let Some(raw) = events.next() {
            if events.tick != tick {
                at = self.clock.song_time(events.tick);
                if at >= Ticks::LIMIT {
                    break;
                }
                (tick, order) = (events.tick, 0);
            }
            order = order.saturating_add(1);
            let message = match raw {
                Raw::Channel(message) if self.play(&mut track, message, at, order) => None,
                Raw::Channel(message) => Some(Message::Stray(message)),
                Raw::Meta(kind, bytes) => Some(Message::Meta(kind, bytes.to_vec())),
                Raw::Sysex(bytes) => Some(Message::Sysex(bytes.to_vec())),
                Raw::Escape(bytes) => Some(Message::Escape(bytes.to_vec())),
            };
            if let Some(message) = message
                && let Err(flaw) = track.file(Event { id: self.fresh_id(), at, order, message })
            {
                events.note_flaw(flaw, tick);
            }
            if self.next_id > MAX_SOUNDING {
                self.check_size()?;
            }
        }
        if self.clock.song_time(events.tick) >= Ticks::LIMIT {
            events.break_off(tick);
        }
        if let Some(start) = self.end_notes(self.clock.song_time(events.tick)) {
            events.note_flaw(Flaw::Unended, self.clock.file_tick(start));
        }
        for &(target, _) in &track.lanes {
            if let Target::Midi(channel, control) = target {
                self.lane_indexes[lane_slot(channel, control)] = NONE;
            }
        }
        Ok(Contents { notes: self.notes.drain(..).collect(), end_tick: events.tick, flaws: events.flaws, ..track })
    }

    /// Refuses a huge file before it has taken up the memory.
    fn check_size(&self) -> Result<(), ImportError> {
        match (self.notes_read, self.next_id - self.notes_read) {
            (notes, _) if notes > MAX_SOUNDING => Err(ImportError::TooMany("5 million notes")),
            (_, others) if others > MAX_SOUNDING => Err(ImportError::TooMany("5 million controller and other events")),
            _ => Ok(()),
        }
    }

    #[inline]
    fn fresh_id(&mut self) -> Id {
        self.next_id += 1;
        Id(self.next_id - 1)
    }

    /// False for a note-off that ends nothing.
    #[inline]
    fn play(&mut self, track: &mut Contents, [status, first, second]: [u8; 3], at: Ticks, order: u16) -> bool {
        let (channel, key) = (Channel::from_bits(status), Key::from_bits(first));
        let (control, value) = match status & 0xf0 {
            status::NOTE_ON if second > 0 => {
                let note = Note::new(self.fresh_id(), at, Ticks::ZERO, key, Velocity::from_midi(second));
                self.enqueue(status::key_slot(status, first), self.notes.len() as u32);
                self.notes.push(Note { channel, order: [order, 0], ..note });
                return true;
            }
            kind @ (status::NOTE_ON | status::NOTE_OFF) => {
                let oldest = &mut self.sounding[status::key_slot(status, first)].0;
                let Some(note) = self.notes.get_mut(*oldest as usize) else { return false };
                *oldest = self.queued_after[*oldest as usize];
                note.length = (at - note.start).max(Ticks(1));
                note.release = (kind == status::NOTE_OFF).then(|| Velocity::from_midi(second));
                note.order[1] = order;
                return true;
            }
            status::KEY_PRESSURE => (Control::KeyPressure(key), second.into()),
            status::CONTROLLER => (Control::Cc(first), second.into()),
            status::PROGRAM => (Control::Program, first.into()),
            status::PRESSURE => (Control::Pressure, first.into()),
            _ => (Control::Bend, u16::from(second) << 7 | u16::from(first)),
        };
        let point = Point { order, ..Point::step(self.fresh_id(), at, control.value_of(value)) };
        let index = &mut self.lane_indexes[lane_slot(channel, control)];
        if *index == NONE {
            *index = track.lanes.len() as u32;
            track.lanes.push((Target::Midi(channel, control), Vec::new()));
        }
        track.lanes[*index as usize].1.push(point);
        true
    }

    #[inline]
    fn enqueue(&mut self, slot: usize, note: u32) {
        let (oldest, newest) = &mut self.sounding[slot];
        if *oldest == NONE {
            *oldest = note;
        } else {
            self.queued_after[*newest as usize] = note;
        }
        *newest = note;
        self.queued_after.push(NONE);
        self.notes_read += 1;
    }

    /// Ends the notes that are still sounding, and gives the first one's start.
    fn end_notes(&mut self, end: Ticks) -> Option<Ticks> {
        let mut first = None;
        for note in self.notes.iter_mut().filter(|note| note.order[1] == 0) {
            note.length = if end > note.start { end - note.start } else { Ticks::BEAT };
            self.sounding[status::key_slot(note.channel.index(), note.key.number())].0 = NONE;
            first.get_or_insert(note.start);
        }
        self.queued_after.clear();
        first
    }
}

fn lane_slot(channel: Channel, control: Control) -> usize {
    let within = match control {
        Control::Cc(number) => usize::from(number),
        Control::KeyPressure(key) => 128 + usize::from(key.number()),
        Control::Bend => 256,
        Control::Pressure => 257,
        Control::Program => 258,
    };
    usize::from(channel.index()) * LANES_A_CHANNEL + within
}

impl Contents {
    /// Keeps `event` in its place, even if it is flawed.
    fn file(&mut self, event: Event) -> Result<(), Flaw> {
        match (Mark::decode(&event.message), &event.message) {
            (Some(mark), _) => self.marks.push((event, mark)),
            (None, Message::Meta(meta::NAME, name)) if self.name.is_none() && !name.is_empty() => {
                self.name = Some(event)
            }
            (None, message) => {
                let is_bad = matches!(message, Message::Meta(kind, _) if Mark::KINDS.contains(kind));
                self.events.push(event);
                return if is_bad { Err(Flaw::BadMark) } else { Ok(()) };
            }
        }
        Ok(())
    }

    /// A later track with only a name, or only lyrics, is one that its author made and expects to see.
    pub fn is_conductor(&self, is_first: bool) -> bool {
        let keeps_time = self.marks.iter().any(|(_, mark)| !matches!(mark, Mark::Key { .. }));
        let is_blank = self.name.is_none() && self.events.is_empty();
        self.notes.is_empty() && self.lanes.is_empty() && (is_first || keeps_time || is_blank)
    }
}
