//! The audio thread's half of capture. It allocates nothing.

use barwright_song::Meter;

use crate::player::{Clock, Message, Port, Position, Stretch};

/// In beats: how often progress is reported, and at most how often the tempo is.
const PROGRESS: f64 = 0.25;
const TEMPO_SPACING: f64 = 1.0 / 32.0;

/// Each but the last starts with its beat.
#[derive(Clone, Copy)]
pub enum Report {
    Start(f64),
    Tempo(f64, f64),
    Meter(f64, Meter),
    Midi(f64, Message),
    Reached(f64),
    End(f64),
    /// It came while the transport was stopped, this many seconds after the plugin's first block.
    Stopped(f64, Message),
}

/// What the host says as a block starts.
#[derive(Clone, Copy)]
pub struct Moment {
    pub position: Option<Position>,
    pub bpm: Option<f64>,
    pub meter: Option<Meter>,
    /// Samples a second.
    pub rate: f64,
}

pub struct Recorder {
    queue: rtrb::Producer<Report>,
    clock: Clock,
    pass: Option<Progress>,
    seconds: f64,
}

/// How far a pass has come, and what has been reported of it.
#[derive(Clone, Copy)]
struct Progress {
    reached: f64,
    reported: f64,
    tempo: Option<(f64, f64)>,
    meter: Option<Meter>,
}

impl Recorder {
    pub(super) fn new(queue: rtrb::Producer<Report>) -> Self {
        Self { queue, clock: Clock::default(), pass: None, seconds: 0.0 }
    }

    /// Says that the next block does not follow on from the last.
    pub fn interrupted(&mut self) {
        if let Some(pass) = self.pass.take() {
            // `report` has left room for this.
            self.queue.push(Report::End(pass.reached)).ok();
        }
    }

    /// With no room the pass ends here, so that what is lost is not taken for a rest.
    fn report(&mut self, report: Report) {
        if self.queue.slots() < 2 || self.queue.push(report).is_err() {
            self.interrupted();
        }
    }

    /// Records one block's incoming events as `play` takes them from the port.
    pub fn record<P: Port>(
        &mut self,
        Moment { position, meter, rate, .. }: Moment,
        samples: u32,
        port: &mut P,
        play: impl FnOnce(&mut Tap<'_, P>),
    ) {
        let mut stretches = self.clock.stretches(position, samples);
        let Some(stretch) = stretches.next().filter(|_| samples > 0) else { return };
        let mut tap = Tap { recorder: self, port, stretch, next: stretches.next(), meter, rate };
        tap.enter();
        play(&mut tap);
        tap.move_to(samples);
        tap.leave();
        self.seconds += f64::from(samples) / rate;
    }
}

pub struct Tap<'a, P> {
    recorder: &'a mut Recorder,
    port: &'a mut P,
    stretch: Stretch,
    next: Option<Stretch>,
    meter: Option<Meter>,
    rate: f64,
}

impl<P> Tap<'_, P> {
    fn beat(&self, sample: u32) -> Option<f64> {
        let passed = f64::from(sample.saturating_sub(self.stretch.samples.start));
        self.stretch.motion.map(|motion| motion.beat + passed * motion.beats_per_sample)
    }

    fn enter(&mut self) {
        let recorder = &mut *self.recorder;
        let Some(motion) = self.stretch.motion else { return recorder.interrupted() };
        let (beat, bpm) = (motion.beat, motion.beats_per_sample * self.rate * 60.0);
        if motion.jumped {
            recorder.interrupted();
        }
        if recorder.pass.is_none() && recorder.queue.slots() > super::QUEUE / 8 {
            recorder.report(Report::Start(beat));
            recorder.pass = Some(Progress { reached: beat, reported: beat, tempo: None, meter: None });
        }
        let Some(pass) = &mut recorder.pass else { return };
        let has_moved = pass.tempo.is_none_or(|(at, old)| (bpm - old).abs() > 1e-3 && beat - at >= TEMPO_SPACING);
        if has_moved {
            pass.tempo = Some((beat, bpm));
        }
        let meter = self.meter.filter(|&meter| pass.meter.replace(meter) != Some(meter));
        let reports = [has_moved.then_some(Report::Tempo(beat, bpm)), meter.map(|meter| Report::Meter(beat, meter))];
        reports.into_iter().flatten().for_each(|report| recorder.report(report));
    }

    fn leave(&mut self) {
        if let Some((beat, pass)) = self.beat(self.stretch.samples.end).zip(self.recorder.pass.as_mut()) {
            pass.reached = beat;
            if beat - pass.reported >= PROGRESS {
                pass.reported = beat;
                self.recorder.report(Report::Reached(beat));
            }
        }
    }

    fn move_to(&mut self, sample: u32) {
        if let Some(next) = self.next.take_if(|next| next.samples.start <= sample) {
            self.leave();
            self.stretch = next;
            self.enter();
        }
    }
}

impl<P: Port> Port for Tap<'_, P> {
    fn peek(&mut self) -> Option<(u32, Option<Message>)> {
        self.port.peek()
    }

    fn consume(&mut self, pass: bool) {
        if let Some((at, Some(message))) = self.port.peek() {
            self.move_to(at);
            match self.beat(at) {
                Some(beat) if self.recorder.pass.is_some() => self.recorder.report(Report::Midi(beat, message)),
                Some(_) => {}
                None => {
                    self.recorder.report(Report::Stopped(self.recorder.seconds + f64::from(at) / self.rate, message))
                }
            }
        }
        self.port.consume(pass);
    }

    fn send(&mut self, at: u32, message: Message) {
        self.port.send(at, message);
    }
}
