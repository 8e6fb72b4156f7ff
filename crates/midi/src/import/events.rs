//! A track's bytes as events.
//!
//! This is not left to `midly`, which ends a track at running status after a sysex or meta event and at a stray system
//! message, without saying that it did, and which does not give back a meta event's own bytes.

use crate::{meta, status};

pub(super) enum Raw<'a> {
    /// A message with one data byte has zero for the other.
    Channel([u8; 3]),
    Meta(u8, &'a [u8]),
    Sysex(&'a [u8]),
    Escape(&'a [u8]),
}

/// Something wrong with a track, which was worked round.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Flaw {
    BreaksOff,
    SystemMessage,
    NoStatus,
    DataTooHigh,
    AfterEnd,
    Unended,
    BadMark,
}

impl Flaw {
    pub fn message(self) -> &'static str {
        match self {
            Self::BreaksOff => "the track is cut short or damaged here, and was read up to this point",
            Self::SystemMessage => "skipped system messages, such as clock, that do not belong in a file",
            Self::NoStatus => "skipped bytes that belong to no event",
            Self::DataTooHigh => "values over 127 were read as 127",
            Self::AfterEnd => "skipped data that comes after the end of the track",
            Self::Unended => "notes that have no note-off were ended with the track",
            Self::BadMark => "an impossible tempo, meter or key signature is kept, but has no effect",
        }
    }
}

pub(super) struct Events<'a> {
    rest: &'a [u8],
    /// Zero until there is one. Files rely on it outlasting other events, although the standard says that it ends.
    running: u8,
    /// Of the last event, or of the track's end once that is reached.
    pub tick: i64,
    /// The first tick of each kind.
    pub flaws: Vec<(Flaw, i64)>,
}

impl<'a> Events<'a> {
    pub fn new(track: &'a [u8], first_tick: i64) -> Self {
        Self { rest: track, running: 0, tick: first_tick, flaws: Vec::new() }
    }

    #[cold]
    pub fn note_flaw(&mut self, flaw: Flaw, tick: i64) {
        if self.flaws.iter().all(|(known, _)| *known != flaw) {
            self.flaws.push((flaw, tick));
        }
    }

    /// There is none at the end of the track, after which it must not be called again.
    #[inline(always)]
    pub fn next(&mut self) -> Option<Raw<'a>> {
        let before = self.tick;
        match self.event() {
            Some(Raw::Meta(meta::END_OF_TRACK, _)) if self.rest.iter().all(|&byte| byte == 0) => {}
            Some(Raw::Meta(meta::END_OF_TRACK, _)) => self.note_flaw(Flaw::AfterEnd, self.tick),
            Some(event) => return Some(event),
            None => self.break_off(before),
        }
        None
    }

    /// Ends the track at `tick`.
    pub fn break_off(&mut self, tick: i64) {
        self.tick = tick;
        self.note_flaw(Flaw::BreaksOff, tick);
    }

    #[inline(always)]
    fn event(&mut self) -> Option<Raw<'a>> {
        loop {
            self.tick = self.tick.saturating_add(self.number()?.into());
            if *self.rest.first()? < 0x80 && self.running == 0 {
                self.note_flaw(Flaw::NoStatus, self.tick);
                self.rest = &self.rest[self.rest.iter().position(|&byte| byte >= 0x80)?..];
            }
            let status = if *self.rest.first()? < 0x80 { self.running } else { self.byte()? };
            match status {
                ..status::SYSEX => {
                    self.running = status;
                    let first = self.data()?;
                    let second = if status::has_two_data_bytes(status) { self.data()? } else { 0 };
                    return Some(Raw::Channel([status, first, second]));
                }
                status::META => return Some(Raw::Meta(self.byte()?, self.block()?)),
                status::SYSEX => return self.block().map(Raw::Sysex),
                status::ESCAPE => return self.block().map(Raw::Escape),
                0xf1 | 0xf3 => self.rest = self.rest.get(1..)?,
                0xf2 => self.rest = self.rest.get(2..)?,
                _ => {}
            }
            self.note_flaw(Flaw::SystemMessage, self.tick);
        }
    }

    #[inline(always)]
    fn byte(&mut self) -> Option<u8> {
        self.rest.split_off_first().copied()
    }

    #[inline(always)]
    fn data(&mut self) -> Option<u8> {
        let byte = self.byte()?;
        if byte > 127 {
            self.note_flaw(Flaw::DataTooHigh, self.tick);
        }
        Some(byte.min(127))
    }

    /// A variable-length quantity.
    #[inline(always)]
    fn number(&mut self) -> Option<u32> {
        let mut number = 0;
        for _ in 0..4 {
            let byte = self.byte()?;
            number = number << 7 | u32::from(byte & 0x7f);
            if byte < 0x80 {
                return Some(number);
            }
        }
        None
    }

    fn block(&mut self) -> Option<&'a [u8]> {
        let length = self.number()? as usize;
        self.rest.split_off(..length)
    }
}
