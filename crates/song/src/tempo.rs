//! From musical time to seconds, and back.

use crate::{Point, Ticks};

/// Ramps are straight lines in beats, as Cubase's are. The first tempo also holds before its point.
#[derive(Clone, Debug, PartialEq)]
pub struct TempoMap {
    /// Never empty, and the first starts at zero.
    segments: Vec<Segment>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
struct Segment {
    beat: f64,
    seconds: f64,
    bpm: f64,
    /// The change in bpm over one beat.
    slope: f64,
}

impl Segment {
    fn seconds_at(&self, beat: f64) -> f64 {
        let beats = beat - self.beat;
        if self.slope == 0.0 || beats < 0.0 {
            return self.seconds + 60.0 * beats / self.bpm;
        }
        self.seconds + 60.0 * (self.slope * beats / self.bpm).ln_1p() / self.slope
    }

    fn beat_at(&self, seconds: f64) -> f64 {
        let minutes = (seconds - self.seconds) / 60.0;
        if self.slope == 0.0 || minutes < 0.0 {
            return self.beat + minutes * self.bpm;
        }
        self.beat + self.bpm * (self.slope * minutes).exp_m1() / self.slope
    }

    fn bpm_at(&self, beat: f64) -> f64 {
        self.bpm + self.slope * (beat - self.beat).max(0.0)
    }
}

impl TempoMap {
    pub const DEFAULT_BPM: f64 = 120.0;
    /// All that a MIDI file can say lies within this.
    const BPM_RANGE: (f64, f64) = (0.01, 60_000_000.0);

    /// From points in order, whose values are in quarter notes a minute.
    pub fn new<'a>(points: impl IntoIterator<Item = &'a Point>) -> Self {
        let bpm = |point: &Point| point.value.max(Self::BPM_RANGE.0).min(Self::BPM_RANGE.1);
        let mut points = points.into_iter().peekable();
        let mut last =
            Segment { beat: 0.0, seconds: 0.0, bpm: points.peek().map_or(Self::DEFAULT_BPM, |p| bpm(p)), slope: 0.0 };
        let mut segments = Vec::new();
        while let Some(point) = points.next() {
            let next = points.peek().filter(|next| point.ramp && next.at > point.at);
            let slope = next.map_or(0.0, |next| (bpm(next) - bpm(point)) / (next.at - point.at).beats());
            let beat = point.at.beats().max(0.0);
            if beat > last.beat {
                segments.push(last);
            }
            let bpm = (bpm(point) + slope * (beat - point.at.beats())).max(Self::BPM_RANGE.0);
            last = Segment { beat, seconds: last.seconds_at(beat), bpm, slope };
        }
        segments.push(last);
        Self { segments }
    }

    pub fn seconds(&self, at: Ticks) -> f64 {
        self.seconds_at_beat(at.beats())
    }

    pub fn seconds_at_beat(&self, beat: f64) -> f64 {
        self.segment(|segment| segment.beat <= beat).seconds_at(beat)
    }

    pub fn ticks(&self, seconds: f64) -> Ticks {
        Ticks::from_beats(self.beat(seconds))
    }

    pub fn beat(&self, seconds: f64) -> f64 {
        self.segment(|segment| segment.seconds <= seconds).beat_at(seconds)
    }

    pub fn bpm(&self, at: Ticks) -> f64 {
        self.segment(|segment| segment.beat <= at.beats()).bpm_at(at.beats())
    }

    fn segment(&self, has_begun: impl Fn(&Segment) -> bool) -> &Segment {
        &self.segments[self.segments.partition_point(has_begun).saturating_sub(1)]
    }
}
