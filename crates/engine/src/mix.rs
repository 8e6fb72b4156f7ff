//! A song that is ready to sound.

use std::ops::ControlFlow;

use barwright_song::limits::{self, LimitError};
use barwright_song::{Score, Span, Warning};

use crate::Rack;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Settings {
    /// Frames a second.
    pub rate: u32,
    /// Frames in each [`Block`](crate::Block).
    pub block: usize,
    /// How many threads render, the caller's included. The samples do not depend on it.
    pub threads: usize,
    /// The part to play. With none, the whole song.
    pub span: Option<Span>,
    /// Seconds to add after the end. With none, until the sound stays below -90 dBFS, for at most 30 s.
    pub tail: Option<f64>,
}

impl Default for Settings {
    fn default() -> Self {
        let threads = std::thread::available_parallelism().map_or(1, usize::from);
        Self { rate: 48_000, block: 512, threads, span: None, tail: None }
    }
}

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Error {
    #[error("{0}")]
    Settings(&'static str),
    #[error(transparent)]
    Limit(#[from] LimitError),
    #[error("{device} on {track} put out NaN or infinity in bar {bar}; switch it off or change its settings")]
    NotFinite { track: String, device: String, bar: u32 },
}

/// The next stretch of the result. Its length varies.
pub struct Output<'a> {
    pub left: &'a [f32],
    pub right: &'a [f32],
    /// Frames so far, these included. It passes [`Mix::frames`] during a tail of unknown length.
    pub done: u64,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Rendered {
    pub frames: u64,
    /// The largest sample. Above 1 it clips in a whole-number format.
    pub peak: f32,
    /// Whether the sink stopped it early.
    pub stopped: bool,
}

/// It owns its processors, and drops them on the thread that drops it or renders it.
pub struct Mix {
    frames: u64,
}

impl Mix {
    /// Loads every device that can be heard, on this thread. What cannot be played as written is in the warnings.
    pub fn build(score: &Score, settings: &Settings, _rack: &mut dyn Rack) -> Result<(Self, Vec<Warning>), Error> {
        limits::check(score)?;
        Ok((Self { frames: (score.tempo_map().seconds(score.end()) * f64::from(settings.rate)) as u64 }, Vec::new()))
    }

    /// The length of the result, not counting a tail of unknown length.
    pub fn frames(&self) -> u64 {
        self.frames
    }

    /// Streams the result to `sink`, on this thread, until the end or until `sink` breaks.
    pub fn render(self, _sink: impl FnMut(Output<'_>) -> ControlFlow<()>) -> Result<Rendered, Error> {
        Err(Error::Settings("this build cannot render yet"))
    }
}
