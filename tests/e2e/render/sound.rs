//! Measures a stereo WAV file.

use std::ops::Range;
use std::path::Path;

pub struct Sound {
    pub spec: hound::WavSpec,
    pub frames: Vec<[f32; 2]>,
}

impl Sound {
    pub fn read(path: &Path) -> Self {
        let mut file = hound::WavReader::open(path).unwrap();
        let spec = file.spec();
        let full_scale = 2f32.powi(i32::from(spec.bits_per_sample) - 1);
        let samples: Vec<f32> = match spec.sample_format {
            hound::SampleFormat::Float => file.samples().map(Result::unwrap).collect(),
            hound::SampleFormat::Int => file.samples::<i32>().map(|step| step.unwrap() as f32 / full_scale).collect(),
        };
        assert_eq!(spec.channels, 2);
        Self { spec, frames: samples.as_chunks().0.to_vec() }
    }

    pub fn seconds(&self) -> f64 {
        self.frames.len() as f64 / f64::from(self.spec.sample_rate)
    }

    pub fn during(&self, seconds: Range<f64>) -> Self {
        let frame = |seconds: f64| (seconds * f64::from(self.spec.sample_rate)).round() as usize;
        Self { spec: self.spec, frames: self.frames[frame(seconds.start)..frame(seconds.end)].to_vec() }
    }

    /// In dBFS.
    pub fn peak(&self) -> f32 {
        assert!(self.frames.as_flattened().iter().all(|sample| sample.is_finite()));
        20.0 * self.frames.as_flattened().iter().fold(0f32, |peak, sample| peak.max(sample.abs())).log10()
    }

    pub fn minus(&self, other: &Self) -> Self {
        assert_eq!(self.frames.len(), other.frames.len());
        let frames = self.frames.iter().zip(&other.frames).map(|(a, b)| [a[0] - b[0], a[1] - b[1]]);
        Self { spec: self.spec, frames: frames.collect() }
    }

    pub fn is(&self, other: &Self) -> bool {
        self.frames == other.frames
    }

    /// In hertz, from 300 to 600: the lag at which the left channel is most like itself.
    pub fn pitch(&self) -> f64 {
        let rate = self.spec.sample_rate as usize;
        let likeness = |lag: usize| self.frames.iter().zip(&self.frames[lag..]).map(|(a, b)| a[0] * b[0]).sum::<f32>();
        let lags = (rate / 600..=rate / 300).map(|lag| (lag, likeness(lag)));
        rate as f64 / lags.max_by(|a, b| a.1.total_cmp(&b.1)).unwrap().0 as f64
    }
}
