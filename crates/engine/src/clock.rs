//! From musical time to samples, and back.

use barwright_song::{MeterMap, Score, TempoMap, Ticks};

use crate::Transport;

pub struct Clock {
    tempo: TempoMap,
    meter: MeterMap,
    rate: f64,
}

impl Clock {
    pub fn new(score: &Score, rate: u32) -> Self {
        Self { tempo: score.tempo_map(), meter: score.meter_map(), rate: rate.into() }
    }

    /// The nearest.
    pub fn sample(&self, at: Ticks) -> i64 {
        self.frames(self.tempo.seconds(at))
    }

    pub fn frames(&self, seconds: f64) -> i64 {
        (seconds * self.rate).round() as i64
    }

    pub fn ticks(&self, sample: i64) -> Ticks {
        self.tempo.ticks(sample as f64 / self.rate)
    }

    /// The last tick that lands on `sample`, so that a barline or a new tempo counts from the sample nearest to it.
    fn last_tick(&self, sample: i64) -> Ticks {
        self.tempo.ticks((sample as f64 + 0.499) / self.rate)
    }

    pub fn bar(&self, sample: i64) -> u32 {
        self.meter.bar_at(self.last_tick(sample))
    }

    pub fn transport(&self, sample: i64) -> Transport {
        let (beat, at) = (self.tempo.beat(sample as f64 / self.rate), self.last_tick(sample));
        let bar_start = self.meter.bar_start(self.meter.bar_at(at)).beats();
        Transport {
            sample,
            beat: if sample < 0 { beat } else { beat.max(bar_start) },
            bar_start,
            bpm: self.tempo.bpm(at),
            meter: self.meter.meter_at(at),
            playing: true,
        }
    }
}
