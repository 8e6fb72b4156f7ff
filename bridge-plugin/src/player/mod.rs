//! Plays a schedule in place of the incoming part. It knows no plugin format, and allocates only when it is made.

mod clock;
mod controls;
mod keys;
mod latches;
mod programme;
mod schedule;

#[cfg(test)]
pub mod tests;

use barwright_song::{Channel, Control, Key, Ticks};

pub use self::clock::{Clock, Position, Stretch};
use self::clock::{EARLY, JITTER, Motion};
use self::controls::{Controls, springs_back};
use self::keys::{Chord, Keys};
use self::latches::Latches;
pub use self::programme::Programme;
pub use self::schedule::Schedule;
use self::schedule::{Cue, Note};

/// In beats. A chased note with less than this left would only be a blip.
const WORTH_CHASING: f64 = 0.25;
/// In beats: how long a chased keyswitch is held.
const TAP: f64 = 1.0 / 64.0;
/// Rounds to the nearest sample, and settles a tie the same way whatever the block size.
const HALF_SAMPLE: f64 = 0.5001;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Message {
    NoteOn { channel: Channel, key: Key, velocity: u8 },
    NoteOff { channel: Channel, key: Key, velocity: u8 },
    Control { channel: Channel, control: Control, value: u16 },
}

/// One block's events, in and out. Times are samples from the block's start.
pub trait Port {
    /// The time of the next incoming event, and the event if it is one that we know.
    fn peek(&mut self) -> Option<(u32, Option<Message>)>;
    /// Moves on from that event, having sent it on as it came or not.
    fn consume(&mut self, pass: bool);
    fn send(&mut self, at: u32, message: Message);
}

trait Sink: FnMut(Message) {}
impl<F: FnMut(Message)> Sink for F {}

/// What has to be brought in line before the next cue.
#[derive(Clone, Copy, PartialEq)]
enum Chase {
    Jump,
    Swap,
}

#[derive(Default)]
pub struct Player {
    clock: Clock,
    keys: Keys,
    controls: Controls,
    chord: Chord,
    latches: Latches,
    /// Which of the programme's schedules it plays.
    version: usize,
    /// The next cue.
    cursor: usize,
    /// The beat before which every cue has been played.
    reached: f64,
    has_taken_over: bool,
    is_rolling: bool,
    is_swapped: bool,
    chase: Option<Chase>,
}

impl Player {
    /// Says that the next block comes with another schedule.
    pub fn swapped(&mut self) {
        self.is_swapped = true;
    }

    /// Says that the next block does not follow on from the last.
    pub fn interrupted(&mut self) {
        self.clock = Clock::default();
    }

    /// Whether the notes are ours just now.
    pub fn has_taken_over(&self) -> bool {
        self.has_taken_over
    }

    /// Plays one block. There is no `position` while the host is stopped, and then everything passes.
    ///
    /// Another `version` than the last takes over at the next barline, or at a start, a seek or a turn of the loop.
    pub fn play(
        &mut self,
        programme: &Programme,
        version: usize,
        position: Option<Position>,
        samples: u32,
        port: &mut impl Port,
    ) {
        if samples == 0 {
            return;
        }
        for mut stretch in self.clock.stretches(position, samples) {
            if let Some(before) = self.switch_in(&mut stretch, programme, version) {
                if !before.samples.is_empty() {
                    self.play_stretch(programme.schedule(self.version), before, samples, port);
                }
                (self.version, self.is_swapped) = (version, true);
            }
            self.play_stretch(programme.schedule(self.version), stretch, samples, port);
        }
    }

    /// If `version` is to take over in `stretch`, cuts off and gives the part before that.
    fn switch_in(&mut self, stretch: &mut Stretch, programme: &Programme, version: usize) -> Option<Stretch> {
        if std::ptr::eq(programme.schedule(self.version), programme.schedule(version)) {
            self.version = version;
            return None;
        }
        let Some(motion) = stretch.motion.filter(|motion| !motion.jumped) else { return stretch.split_off(0) };
        let barline = Some(programme.barline(motion.beat - JITTER)).filter(|&barline| barline < motion.limit)?;
        stretch.split_off(((barline - EARLY - motion.beat) / motion.beats_per_sample) as u32)
    }

    fn play_stretch(&mut self, schedule: &Schedule, stretch: Stretch, samples: u32, port: &mut impl Port) {
        self.begin(schedule, &stretch, port);
        let is_last = stretch.samples.end == samples;
        while let Some((at, message)) = port.peek().filter(|&(at, _)| is_last || at < stretch.samples.end) {
            // On one sample the host's note-offs and resets come first, then our events, then its note-ons.
            let is_strike = matches!(message, Some(Message::NoteOn { .. }));
            self.advance(schedule, &stretch, at.saturating_add(is_strike.into()).min(stretch.samples.end), port);
            let pass = message.is_none_or(|message| self.admit(message, &mut |ours| port.send(at, ours)));
            port.consume(pass);
        }
        self.advance(schedule, &stretch, stretch.samples.end, port);
    }

    /// Passes the rest of the block and ends our notes, whatever state a panic has left the player in.
    pub fn stand_aside(&mut self, samples: u32, port: &mut impl Port) {
        while port.peek().is_some() {
            port.consume(true);
        }
        self.let_go(|_| true, &mut |message| port.send(samples.saturating_sub(1), message));
    }

    fn let_go(&mut self, restore: impl Fn(Control) -> bool, send: &mut impl Sink) {
        (self.has_taken_over, self.chase) = (false, None);
        self.keys.keep_ours(|_| false, send);
        self.controls.want_none();
        self.controls.settle_all(restore, send);
        self.latches.want_hosts();
        self.chase_keyswitches(send);
    }

    fn chase_keyswitches(&mut self, send: &mut impl Sink) {
        for latch in self.latches.due() {
            for (key, velocity) in latch.keys.into_iter().flatten() {
                let (channel, end) = (latch.channel, Ticks::from_beats(self.reached + TAP));
                // One that the song still has down here stays down.
                let held = self.chord.get(channel, key).filter(|note| self.has_taken_over && note.end > end);
                if !self.keys.is_down(channel, key) {
                    self.keys.strike(held.unwrap_or(Note { channel, key, velocity, release: 64, end }), send);
                }
            }
        }
    }

    fn begin(&mut self, schedule: &Schedule, stretch: &Stretch, port: &mut impl Port) {
        let send = &mut |message| port.send(stretch.samples.start.min(stretch.samples.end.saturating_sub(1)), message);
        let is_swapped = std::mem::take(&mut self.is_swapped);
        let was_rolling = std::mem::replace(&mut self.is_rolling, stretch.motion.is_some());
        match stretch.motion {
            Some(motion) if motion.jumped => {
                self.keys.keep_ours(|_| false, send);
                self.latches = Latches::default();
                self.locate(schedule, motion.beat - JITTER, Chase::Jump);
            }
            Some(_) if is_swapped => self.locate(schedule, self.reached, Chase::Swap),
            // At a stop the faders stay, as to snap one back would swell the notes that are dying away.
            None if was_rolling || is_swapped => self.let_go(|control| is_swapped || springs_back(control), send),
            // A keyswitch that was struck at the stop ends a block later, as hosts put note-offs first on a sample.
            None => self.keys.keep_ours(|_| false, send),
            Some(_) => {}
        }
    }

    /// Works out how things stand just before `beat`. Nothing is sent until [`Self::catch_up`].
    fn locate(&mut self, schedule: &Schedule, beat: f64, chase: Chase) {
        self.cursor = schedule.cues().partition_point(|(at, _)| at.beats() < beat);
        (self.reached, self.has_taken_over, self.chase) = (beat, false, Some(chase));
        self.controls.want_none();
        self.chord.clear();
        self.latches.want_hosts();
        for &(_, cue) in &schedule.cues()[..self.cursor] {
            match cue {
                Cue::TakeOver | Cue::HandBack => self.has_taken_over = cue == Cue::TakeOver,
                Cue::Control(channel, control, hold) => self.controls.want(channel, control, hold),
                Cue::Note(note) if note.end.beats() >= beat => self.chord.add(note),
                Cue::Note(_) => {}
                Cue::Switch(latch) => self.latches.reach(latch, false),
                Cue::HostsSwitch(latch) => self.latches.reach_hosts(latch),
            }
        }
        for &(_, cue) in schedule.cues()[self.cursor..].iter().take_while(|(at, _)| at.beats() < beat + 2.0 * EARLY) {
            if let Cue::Switch(latch) = cue {
                self.latches.reach(latch, true);
            }
        }
    }

    fn catch_up(&mut self, chase: Chase, send: &mut impl Sink) {
        let Self { keys, chord, .. } = self;
        keys.keep_ours(|ours| chord.get(ours.channel, ours.key).map(|note| *ours = note).is_some(), send);
        // After a jump the host ends its own notes.
        if self.has_taken_over && chase == Chase::Swap {
            keys.keep_passed(|channel, key| chord.get(channel, key).is_some(), send);
        }
        self.controls.settle_all(|_| true, send);
        self.chase_keyswitches(send);
        let Self { keys, chord, .. } = self;
        for note in chord.notes().filter(|note| self.has_taken_over && note.end.beats() - self.reached > WORTH_CHASING)
        {
            if !keys.is_down(note.channel, note.key) {
                keys.strike(note, send);
            }
        }
    }

    /// Sends all of ours that is due before sample `until`.
    fn advance(&mut self, schedule: &Schedule, stretch: &Stretch, until: u32, port: &mut impl Port) {
        let first = stretch.samples.start;
        let Some(motion) = stretch.motion.filter(|_| until > first) else { return };
        if let Some(chase) = self.chase.take() {
            self.catch_up(chase, &mut |message| port.send(first, message));
        }
        let Motion { beat, beats_per_sample, limit, .. } = motion;
        let horizon = beat + (f64::from(until - first) - HALF_SAMPLE) * beats_per_sample;
        let sample = |at: f64| first + (((at - beat) / beats_per_sample + HALF_SAMPLE) as u32).min(until - first - 1);
        loop {
            let cue = schedule.cues().get(self.cursor).filter(|(at, _)| at.beats() < horizon.min(limit));
            let ending = self.keys.ours().iter().copied().min_by_key(|note| note.end);
            let ending = ending.filter(|note| note.end.beats() < horizon);
            if let Some(note) = ending.filter(|note| cue.is_none_or(|&(at, _)| note.end <= at)) {
                self.keys.end_ours(note.channel, note.key, &mut |message| port.send(sample(note.end.beats()), message));
            } else if let Some(&(at, cue)) = cue {
                self.cursor += 1;
                self.perform(cue, &mut |message| port.send(sample(at.beats()), message));
            } else {
                break;
            }
        }
        self.reached = self.reached.max(horizon.min(limit));
    }

    fn perform(&mut self, cue: Cue, send: &mut impl Sink) {
        match cue {
            Cue::TakeOver | Cue::HandBack => self.has_taken_over = cue == Cue::TakeOver,
            Cue::Note(note) if self.has_taken_over => self.keys.strike(note, send),
            Cue::Note(_) => {}
            Cue::Switch(latch) => self.latches.reach(latch, true),
            Cue::HostsSwitch(latch) => self.latches.reach_hosts(latch),
            Cue::Control(channel, control, hold) => {
                self.controls.want(channel, control, hold);
                self.controls.settle(channel, control, send);
            }
        }
    }

    /// Whether an incoming message passes.
    fn admit(&mut self, message: Message, send: &mut impl Sink) -> bool {
        match message {
            Message::NoteOn { channel, key, .. } => {
                self.keys.incoming_on(channel, key, !self.has_taken_over, send);
                !self.has_taken_over
            }
            Message::NoteOff { channel, key, .. } => self.keys.incoming_off(channel, key),
            Message::Control { channel, control, value } => {
                match control {
                    Control::Cc(120 | 123..) => self.keys.forget_incoming(channel),
                    Control::Cc(121) => self.controls.forget(channel),
                    _ => {}
                }
                self.controls.incoming(channel, control, value)
            }
        }
    }
}
