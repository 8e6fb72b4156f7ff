//! One device at work: its events, its automation and its on switch.

use std::sync::Arc;

use crate::audio::{self, Delay, Stereo};
use crate::clock::Clock;
use crate::gain::Gain;
use crate::lane::Lane;
use crate::{Block, Error, Event, Midi, ParameterChange, Processor};

/// Events in order, each with the song's sample on which it lands.
pub type Schedule = Arc<[(i64, Midi)]>;

pub struct Slot {
    pub name: String,
    pub processor: Box<dyn Processor>,
    pub enabled: Gain,
    pub lanes: Vec<Lane>,
    /// Only an instrument has one.
    pub schedule: Option<Schedule>,
}

pub struct Stage {
    slot: Slot,
    track: String,
    clock: Arc<Clock>,
    /// How many frames late its input is.
    lag: i64,
    /// What goes past the device, kept in step with it: all of an instrument's input, or an effect's while it is off.
    dry: Stereo,
    dry_delay: Delay,
    /// How much of each frame is the device's.
    share: Stereo,
    next_event: usize,
    events: Vec<Event>,
    changes: Vec<ParameterChange>,
    /// The value that each lane last gave.
    sent: Vec<f64>,
}

/// A stage put out NaN or infinity. It holds no text, as the audio thread may not allocate.
#[derive(Clone, Copy, Debug)]
pub struct NotFinite;

impl Stage {
    pub fn new(mut slot: Slot, track: String, lag: usize, block: usize, clock: &Arc<Clock>) -> Self {
        slot.lanes.truncate(Block::MAX_CHANGES);
        Self {
            track,
            clock: clock.clone(),
            lag: lag as i64,
            dry: Stereo::silent(block),
            dry_delay: Delay::new(slot.processor.latency() as usize),
            share: Stereo::silent(block),
            next_event: 0,
            events: Vec::with_capacity(slot.schedule.as_ref().map_or(0, |all| all.len().min(Block::MAX_EVENTS))),
            changes: Vec::with_capacity(if slot.lanes.is_empty() { 0 } else { Block::MAX_CHANGES }),
            sent: vec![f64::NAN; slot.lanes.len()],
            slot,
        }
    }

    pub fn latency(&self) -> usize {
        self.dry_delay.frames()
    }

    /// Audio thread. `now` is the sample that a path with no latency has reached.
    pub fn run(&mut self, now: i64, signal: &mut Stereo) -> Result<(), NotFinite> {
        let start = now - self.lag;
        let (is_instrument, switches) = (self.slot.schedule.is_some(), !self.slot.enabled.is_always_unity());
        if is_instrument || switches {
            audio::copy(self.dry.all_mut(), signal.all());
            self.dry_delay.apply(self.dry.all_mut());
        }
        if is_instrument {
            signal.clear();
        }
        self.gather(start, signal.frames());
        self.slot.processor.process(&mut Block {
            left: &mut signal.left,
            right: &mut signal.right,
            events: &self.events,
            changes: &self.changes,
            transport: self.clock.transport(start),
        });
        if !audio::peak(signal.all()).is_finite() {
            return Err(NotFinite);
        }
        if switches {
            self.switch(start - self.latency() as i64, signal, is_instrument);
        }
        if is_instrument || switches {
            audio::add(signal.all_mut(), self.dry.all());
        }
        Ok(())
    }

    /// The error for a fault in the block at `now`.
    pub fn blame(&self, now: i64) -> Error {
        let (track, device) = (self.track.clone(), self.slot.name.clone());
        Error::NotFinite { track, device, bar: self.clock.bar(now - self.lag) }
    }

    fn gather(&mut self, start: i64, frames: usize) {
        let waiting = self.slot.schedule.as_deref().map_or(&[][..], |all| &all[self.next_event..]);
        let due = waiting.iter().take(Block::MAX_EVENTS).take_while(|(at, _)| *at < start + frames as i64);
        self.events.clear();
        self.events.extend(due.map(|&(at, midi)| Event { frame: (at - start).max(0) as u32, midi }));
        self.next_event += self.events.len();

        self.changes.clear();
        for (lane, sent) in self.slot.lanes.iter().zip(&mut self.sent) {
            lane.trace(start, frames, Block::MAX_CHANGES / self.slot.lanes.len(), sent, &mut self.changes);
        }
    }

    /// The device keeps running while it is off, so that it comes back in time and with the right notes down.
    fn switch(&mut self, start: i64, signal: &mut Stereo, keeps_dry: bool) {
        self.share.all_mut().into_iter().for_each(|side| side.fill(1.0));
        self.slot.enabled.apply(start, self.share.all_mut());
        for ((wet, dry), share) in signal.all_mut().into_iter().zip(self.dry.all_mut()).zip(self.share.all()) {
            wet.iter_mut().zip(share).for_each(|(wet, share)| *wet *= share);
            if !keeps_dry {
                dry.iter_mut().zip(share).for_each(|(dry, share)| *dry *= 1.0 - share);
            }
        }
    }
}
