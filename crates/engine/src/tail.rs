//! Where the result begins and ends: after the latency, and once the sound has died away.

use std::ops::ControlFlow;

use crate::audio::{self, Stereo};
use crate::{Output, Rendered, Settings};

/// -90 dBFS.
const QUIET: f32 = 3.162_277_7e-5;
const LONGEST_TAIL_SECONDS: u64 = 30;
/// The sound has ended once it has been quiet for this long, which outlasts the gaps in a slow echo.
const QUIET_SECONDS: usize = 2;

pub struct Tail<S> {
    sink: S,
    /// Frames of latency still to be thrown away.
    skip: usize,
    /// The result has at least this many frames, and at most `limit`.
    certain: u64,
    limit: u64,
    /// Quiet frames, which belong to the result only if a loud one follows.
    held: Stereo,
    patience: usize,
    rendered: Rendered,
}

impl<S: FnMut(Output<'_>) -> ControlFlow<()>> Tail<S> {
    pub fn new(settings: &Settings, latency: usize, certain: u64, sink: S) -> Self {
        let open = if settings.tail.is_none() { LONGEST_TAIL_SECONDS * u64::from(settings.rate) } else { 0 };
        Self {
            sink,
            skip: latency,
            certain,
            limit: certain + open,
            held: Stereo::default(),
            patience: QUIET_SECONDS * settings.rate as usize,
            rendered: Rendered { frames: 0, peak: 0.0, stopped: false },
        }
    }

    /// Before any has been taken, the most frames that it could want.
    pub fn most_needed(&self) -> u64 {
        self.limit + self.skip as u64
    }

    pub fn rendered(&self) -> Rendered {
        self.rendered
    }

    /// Breaks when it wants no more.
    pub fn take(&mut self, sides: [&[f32]; 2]) -> ControlFlow<()> {
        let skipped = self.skip.min(sides[0].len());
        self.skip -= skipped;
        let seen = self.rendered.frames + self.held.frames() as u64;
        let up_to = |end: u64| end.saturating_sub(seen).min((sides[0].len() - skipped) as u64) as usize;
        let (certain, wanted) = (skipped + up_to(self.certain), skipped + up_to(self.limit));
        self.emit(sides.map(|side| &side[skipped..certain]))?;

        let mut loud = 0;
        for (&left, &right) in sides[0][certain..wanted].iter().zip(&sides[1][certain..wanted]) {
            self.held.left.push(left);
            self.held.right.push(right);
            if left.abs().max(right.abs()) >= QUIET {
                loud = self.held.frames();
            } else if self.held.frames() - loud >= self.patience {
                break;
            }
        }
        let mut held = std::mem::take(&mut self.held);
        self.emit(held.part(0..loud))?;
        held.left.drain(..loud);
        held.right.drain(..loud);
        self.held = held;
        if self.held.frames() >= self.patience { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    }

    fn emit(&mut self, [left, right]: [&[f32]; 2]) -> ControlFlow<()> {
        if left.is_empty() {
            return ControlFlow::Continue(());
        }
        self.rendered.frames += left.len() as u64;
        self.rendered.peak = self.rendered.peak.max(audio::peak([left, right]));
        let flow = (self.sink)(Output { left, right, done: self.rendered.frames });
        self.rendered.stopped = flow.is_break();
        flow
    }
}
