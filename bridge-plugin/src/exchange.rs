//! All that the audio thread shares with the others. None of it locks or allocates.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicI64, AtomicU32, AtomicU64};

use barwright_song::{Meter, Ticks};
use barwright_ui::HostView;
use crossbeam_utils::atomic::AtomicCell;
use nice_plug::prelude::Transport;

use crate::player::Schedule;
use crate::state::Settings;

type Slot = AtomicCell<Option<Arc<Schedule>>>;
const _: () = assert!(Slot::is_lock_free());

/// The sender empties this queue before each schedule that it sends, so no more than two ever wait in it.
const RETIRED: usize = 4;

pub fn schedule_channel() -> (ScheduleSender, ScheduleReceiver) {
    let (slot, (retire, retired)) = (Arc::new(Slot::new(None)), rtrb::RingBuffer::new(RETIRED));
    (ScheduleSender { slot: slot.clone(), retired }, ScheduleReceiver { slot, retire, current: Arc::default() })
}

pub struct ScheduleSender {
    slot: Arc<Slot>,
    retired: rtrb::Consumer<Arc<Schedule>>,
}

impl ScheduleSender {
    /// Replaces any that is still waiting, so a host that has been idle starts with the newest.
    pub fn send(&mut self, schedule: Arc<Schedule>) {
        while self.retired.pop().is_ok() {}
        self.slot.store(Some(schedule));
    }
}

pub struct ScheduleReceiver {
    slot: Arc<Slot>,
    retire: rtrb::Producer<Arc<Schedule>>,
    current: Arc<Schedule>,
}

impl ScheduleReceiver {
    /// Audio thread. Says whether a new schedule has come.
    pub fn update(&mut self) -> bool {
        // Check for room first: a refused push would free the old schedule on this thread.
        let next = if self.retire.is_full() { None } else { self.slot.take() };
        next.is_some_and(|next| self.retire.push(std::mem::replace(&mut self.current, next)).is_ok())
    }

    pub fn current(&self) -> &Schedule {
        &self.current
    }
}

/// The [`Settings`], where the audio thread can read them.
#[derive(Default)]
pub struct Switches {
    is_deaf: AtomicBool,
    cycle: AtomicI64,
}

impl Switches {
    pub fn get(&self) -> Settings {
        Settings { is_capturing: self.is_capturing(), cycle: self.cycle() }
    }

    pub fn set(&self, settings: Settings) {
        self.is_deaf.store(!settings.is_capturing, Relaxed);
        self.cycle.store(settings.cycle.map_or(0, |cycle| cycle.0), Relaxed);
    }

    pub fn is_capturing(&self) -> bool {
        !self.is_deaf.load(Relaxed)
    }

    pub fn cycle(&self) -> Option<Ticks> {
        Some(Ticks(self.cycle.load(Relaxed))).filter(|cycle| (Ticks::BEAT / 4..Ticks::LIMIT).contains(cycle))
    }
}

pub fn meter(transport: &Transport) -> Option<Meter> {
    Meter::new(transport.time_sig_numerator?, transport.time_sig_denominator?)
}

/// A number that the host may not have told.
struct Reading(AtomicU64);

impl Default for Reading {
    fn default() -> Self {
        Self(AtomicU64::new(f64::NAN.to_bits()))
    }
}

impl Reading {
    fn set(&self, value: Option<f64>) {
        self.0.store(value.unwrap_or(f64::NAN).to_bits(), Relaxed);
    }

    fn get(&self) -> Option<f64> {
        Some(f64::from_bits(self.0.load(Relaxed))).filter(|value| value.is_finite())
    }
}

/// The host's transport at the last block. It is only shown, so fields from neighbouring blocks may mix.
#[derive(Default)]
pub struct Readings {
    is_told: AtomicBool,
    playing: AtomicBool,
    sounding: AtomicBool,
    beat: Reading,
    bpm: Reading,
    meter: AtomicU32,
    loop_start: Reading,
    loop_end: Reading,
}

impl Readings {
    /// Audio thread.
    pub fn record(&self, transport: &Transport, sounding: bool) {
        self.is_told.store(transport.playing || transport.pos_samples().is_some(), Relaxed);
        self.playing.store(transport.playing, Relaxed);
        self.sounding.store(sounding, Relaxed);
        self.beat.set(transport.pos_beats());
        self.bpm.set(transport.tempo.filter(|&bpm| bpm > 0.0));
        let meter = meter(transport);
        self.meter.store(meter.map_or(0, |m| u32::from(m.numerator) << 16 | u32::from(m.denominator)), Relaxed);
        let (start, end) = transport.loop_range_beats().unzip();
        self.loop_start.set(start);
        self.loop_end.set(end);
    }

    /// The host has stopped sending blocks.
    pub fn halt(&self) {
        self.playing.store(false, Relaxed);
        self.sounding.store(false, Relaxed);
    }

    /// Whether the notes are ours just now.
    pub fn is_sounding(&self) -> bool {
        self.sounding.load(Relaxed)
    }

    /// The transport's part of the view.
    pub fn view(&self) -> HostView {
        let meter = self.meter.load(Relaxed);
        HostView {
            playing: self.is_told.load(Relaxed).then(|| self.playing.load(Relaxed)),
            beat: self.beat.get(),
            bpm: self.bpm.get(),
            meter: Meter::new(meter >> 16, meter & 0xffff),
            loop_range: self.loop_start.get().zip(self.loop_end.get()),
            ..HostView::default()
        }
    }
}
