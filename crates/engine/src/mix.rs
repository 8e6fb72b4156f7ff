//! A song that is ready to sound.

use std::ops::ControlFlow;
use std::sync::Arc;

use barwright_song::limits::{self, LimitError};
use barwright_song::{Score, Span, Ticks, Warning};

use crate::clock::Clock;
use crate::strip::{Graph, Outlet, Strip};
use crate::tail::Tail;
use crate::{Rack, chain, routing, workers};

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

impl Settings {
    fn check(&self) -> Result<(), Error> {
        let problem = if !(8_000..=768_000).contains(&self.rate) {
            "the sample rate must be from 8000 to 768000"
        } else if !(1..=65_536).contains(&self.block) {
            "the block size must be from 1 to 65536"
        } else if self.threads == 0 {
            "rendering needs at least one thread"
        } else if self.tail.is_some_and(|tail| !(0.0..=3600.0).contains(&tail)) {
            "the tail must be from 0 to 3600 seconds"
        } else if self.span.is_some_and(|span| span.is_empty() || !Span::ALL.covers(span)) {
            "the range to play must end after it starts"
        } else {
            return Ok(());
        };
        Err(Error::Settings(problem))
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
    pub(crate) graph: Graph,
    settings: Settings,
    /// The song's sample on which it starts.
    start: i64,
    frames: u64,
    /// Of the slowest path, which all the others are delayed to match.
    latency: usize,
}

impl Mix {
    /// Loads every device that can be heard, on this thread. What cannot be played as written is in the warnings.
    pub fn build(score: &Score, settings: &Settings, rack: &mut dyn Rack) -> Result<(Self, Vec<Warning>), Error> {
        settings.check()?;
        limits::check(score)?;
        let clock = Arc::new(Clock::new(score, settings.rate));
        let span = settings.span.unwrap_or(Span::new(Ticks::ZERO, score.end()));
        // A pedal may come up after the last note has ended.
        let played = settings.span.unwrap_or(Span::new(Ticks::ZERO, Span::ALL.end));
        let mut warnings = Vec::new();
        let nodes = routing::plan(score, &clock, &mut warnings)?;
        let mut builder = chain::Builder { score, settings, clock: &clock, played, rack, warnings: &mut warnings };

        // The last strip has no track: it sums whatever goes out.
        let mut arrivals = vec![0; nodes.len() + 1];
        let mut chains = Vec::new();
        for (index, node) in nodes.iter().enumerate() {
            let stages = builder.stages(node.track, arrivals[index]);
            let departure = arrivals[index] + stages.iter().map(|stage| stage.latency()).sum::<usize>();
            node.routes.iter().for_each(|route| arrivals[route.to] = arrivals[route.to].max(departure));
            chains.push((stages, departure));
        }
        let latency = arrivals[nodes.len()];
        let mut graph = Graph::default();
        for (node, (stages, departure)) in nodes.into_iter().zip(chains) {
            let outlets = node
                .routes
                .into_iter()
                .map(|route| (route.to, Outlet::new(route.gain, departure, arrivals[route.to] - departure)));
            let (targets, outlets) = outlets.unzip();
            graph.push(Strip::new(stages, outlets, settings.block), targets);
        }
        graph.close(settings.block);

        let start = clock.sample(span.start);
        let fixed_tail = (settings.tail.unwrap_or(0.0) * f64::from(settings.rate)).round() as u64;
        let frames = clock.sample(span.end).abs_diff(start) + fixed_tail;
        Ok((Self { graph, settings: *settings, start, frames, latency }, warnings))
    }

    /// The length of the result, not counting a tail of unknown length.
    pub fn frames(&self) -> u64 {
        self.frames
    }

    /// Streams the result to `sink`, on this thread, until the end or until `sink` breaks.
    pub fn render(mut self, sink: impl FnMut(Output<'_>) -> ControlFlow<()>) -> Result<Rendered, Error> {
        let mut tail = Tail::new(&self.settings, self.latency, self.frames, sink);
        workers::run(&mut self.graph, &self.settings, self.start, tail.most_needed(), |audio| tail.take(audio))?;
        Ok(tail.rendered())
    }
}
