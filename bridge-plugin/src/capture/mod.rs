//! Learns the DAW's part from what reaches the plugin.
//!
//! The `recorder` queues what the audio thread hears. The [`Collector`] gathers that into passes, and `reading` decides
//! what each of them says about the song.

mod curves;
mod pass;
mod reading;
mod recorder;
mod timing;

#[cfg(test)]
mod tests;

use std::collections::VecDeque;

use barwright_song::{Control, Ticks};

use self::recorder::Report;
pub use self::{pass::Pass, recorder::Moment, recorder::Recorder};
use crate::player::Message;

/// Two times that are closer than this may be one, rounded differently.
const EDGE: Ticks = Ticks(Ticks::BEAT.0 / 256);
/// Reports that can wait for the collector. A bounce fills this far faster than playback does.
const QUEUE: usize = 1 << 14;
/// Finished passes that can wait for a song. The oldest gives way.
const WAITING: usize = 64;
/// A pass is read again as it grows, so a long one is cut at the next rest.
const LONG_PASS: Ticks = Ticks(128 * Ticks::BEAT.0);
/// After this many seconds with no key down, free playing starts afresh.
const PHRASE_BREAK: f64 = 8.0;
const LONGEST_PHRASE: usize = 1 << 16;

pub fn channel() -> (Recorder, Collector) {
    let (producer, queue) = rtrb::RingBuffer::new(QUEUE);
    (Recorder::new(producer), Collector { queue, current: None, finished: VecDeque::new(), phrase: Phrase::default() })
}

pub struct Collector {
    queue: rtrb::Consumer<Report>,
    /// It stays once it is over, as the next may have to end its notes.
    current: Option<Pass>,
    finished: VecDeque<Pass>,
    phrase: Phrase,
}

impl Collector {
    pub fn collect(&mut self) {
        while let Ok(report) = self.queue.pop() {
            match report {
                Report::Start(beat) => self.current = Some(Pass::after(self.current.as_ref(), place(beat))),
                Report::End(beat) => self.finish(place(beat)),
                Report::Midi(beat, message) => self.hear(place(beat), message),
                Report::Reached(beat) => self.current.iter_mut().for_each(|pass| pass.reach(place(beat))),
                Report::Tempo(beat, bpm) => self.current.iter_mut().for_each(|p| p.tempo.push((place(beat), bpm))),
                Report::Meter(beat, meter) => self.current.iter_mut().for_each(|p| p.meter.push((place(beat), meter))),
                Report::Stopped(seconds, message) => {
                    self.current = None;
                    self.phrase.hear(seconds, message);
                }
            }
        }
    }

    fn hear(&mut self, at: Ticks, message: Message) {
        let Some(pass) = &self.current else { return };
        // Hosts send "all notes off" as they stop or mute, with the pedal's release and the note-offs around it.
        let is_silenced = matches!(message, Message::Control { control: Control::Cc(120 | 123..), .. });
        let is_long =
            matches!(message, Message::NoteOn { .. }) && pass.is_at_rest() && at > pass.span.start + LONG_PASS;
        if is_long || (is_silenced && at > pass.span.start + EDGE) {
            let next = pass.continued(at);
            self.finish(at);
            self.current = Some(next);
        }
        self.current.iter_mut().for_each(|pass| pass.hear(at, message));
    }

    fn finish(&mut self, at: Ticks) {
        let Some(pass) = &mut self.current else { return };
        pass.reach(at);
        pass.is_over = true;
        if pass.has_notes() {
            self.finished.drain(..self.finished.len().saturating_sub(WAITING - 1));
            self.finished.push_back(pass.clone());
        }
    }

    /// The oldest pass with notes in it, which may be still under way.
    pub fn next_pass(&self) -> Option<&Pass> {
        self.finished.front().or(self.current.as_ref().filter(|pass| !pass.is_over && pass.has_notes()))
    }

    /// Moves on from [`Self::next_pass`], if that is over.
    pub fn pass_was_read(&mut self) {
        self.finished.pop_front();
    }

    pub fn forget_passes(&mut self) {
        self.finished.clear();
        self.current = self.current.as_ref().map(|pass| pass.continued(pass.span.end));
    }

    /// How many notes [`Self::recall`] would give.
    pub fn recallable(&self) -> usize {
        self.phrase.notes
    }

    /// What was last played with the transport stopped, with its first note at `start`.
    pub fn recall(&mut self, start: Ticks, bpm: f64) -> Option<Pass> {
        let events = std::mem::take(&mut self.phrase).events;
        let (first, mut pass) = (events.first()?.0, Pass::after(None, start));
        pass.tempo.push((start, bpm));
        for (seconds, message) in events {
            pass.hear(start + place((seconds - first) * bpm / 60.0), message);
        }
        Some(pass)
    }
}

/// Free playing, timed in seconds.
#[derive(Default)]
struct Phrase {
    events: Vec<(f64, Message)>,
    notes: usize,
    down: usize,
    last_key: f64,
}

impl Phrase {
    fn hear(&mut self, seconds: f64, message: Message) {
        let is_over = self.events.is_empty() || (self.down == 0 && seconds - self.last_key > PHRASE_BREAK);
        let is_full = self.events.len() >= LONGEST_PHRASE;
        match message {
            Message::NoteOn { .. } => {
                if is_over || is_full {
                    *self = Self::default();
                }
                (self.notes, self.down, self.last_key) = (self.notes + 1, self.down + 1, seconds);
            }
            _ if is_over || is_full => return,
            Message::NoteOff { .. } => (self.down, self.last_key) = (self.down.saturating_sub(1), seconds),
            Message::Control { .. } => {}
        }
        self.events.push((seconds, message));
    }
}

/// A time that has been through samples, back on the grid if that is where it was.
fn place(beat: f64) -> Ticks {
    let at = Ticks::from_beats(beat);
    let on_grid = at.round_to(Ticks::BEAT / 48);
    if (at - on_grid).abs() <= Ticks::BEAT / 960 { on_grid } else { at.round_to(Ticks::BEAT / 1920) }
}
