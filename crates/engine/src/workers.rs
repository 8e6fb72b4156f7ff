//! Runs a graph on several threads, ahead of time.
//!
//! A job is one strip for one batch of blocks. Each outlet has a few buffers that go round between its strip and the
//! one that it feeds, and a job is ready once its inputs are full and its outlets have one free. So there is no
//! barrier: the mix and the writing of one batch overlap with the tracks of the next. The lock is held between jobs.

use std::collections::VecDeque;
use std::ops::ControlFlow;
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};

use crate::audio::Stereo;
use crate::strip::{Graph, Strip};
use crate::{Error, Settings};

/// Long enough to make up for pulling a strip's plugins into the cache.
const LONGEST_BATCH: usize = 32_768;
/// The frames in one batch of all outlets together, which bounds the memory of a song with very many.
const FRAMES_IN_ALL: usize = 1 << 20;
/// How many batches may be under way, and so how many buffers an outlet has.
const AHEAD: usize = 2;

/// Hands `sink` the `frames` from the song's sample `start`, rounded up to whole blocks, or fewer if it breaks.
pub fn run(
    graph: &mut Graph,
    settings: &Settings,
    start: i64,
    frames: u64,
    mut sink: impl FnMut([&[f32]; 2]) -> ControlFlow<()>,
) -> Result<(), Error> {
    let helpers = settings.threads.min(graph.strips.len()) - 1;
    let shared =
        Shared { board: Mutex::new(Board::new(graph, settings.block, start, frames)), changed: Condvar::new() };
    std::thread::scope(|scope| {
        for _ in 0..helpers {
            // Some plugins count on a main thread's stack. If the system has no thread to give, the rest do the work.
            let thread = std::thread::Builder::new().name("render".to_owned()).stack_size(8 << 20);
            drop(thread.spawn_scoped(scope, || shared.work(None)));
        }
        shared.work(Some(&mut sink));
    });
    shared.lock().error.take().map_or(Ok(()), Err)
}

type Sink<'a> = &'a mut dyn FnMut([&[f32]; 2]) -> ControlFlow<()>;

struct Shared<'a> {
    board: Mutex<Board<'a>>,
    changed: Condvar,
}

/// Whichever thread leaves, even by a panic, the others must not wait for it.
struct EndOnDrop<'a, 'b>(&'a Shared<'b>);

impl Drop for EndOnDrop<'_, '_> {
    fn drop(&mut self) {
        self.0.lock().ended = true;
        self.0.changed.notify_all();
    }
}

impl<'a> Shared<'a> {
    fn lock(&self) -> MutexGuard<'_, Board<'a>> {
        self.board.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn work(&self, mut sink: Option<Sink<'_>>) {
        let _end = EndOnDrop(self);
        let (mut inputs, mut outputs) = (Vec::new(), Vec::new());
        let mut board = self.lock();
        while !board.ended && board.written < board.batches {
            if let Some(sink) = &mut sink
                && let Some(result) = board.result().full.pop_front()
            {
                let (_, frames) = board.extent(board.written);
                drop(board);
                let flow = sink(result.part(0..frames));
                board = self.lock();
                board.result().free.push(result);
                board.written += 1;
                board.ended |= flow.is_break();
            } else if let Some((index, strip)) = board.take_job(&mut inputs, &mut outputs) {
                let (start, frames) = board.extent(board.places[index].batch);
                drop(board);
                let outcome = strip.run(start, frames, &inputs, &mut outputs);
                board = self.lock();
                if let Err(fault) = outcome {
                    board.error.get_or_insert_with(|| strip.explain(fault));
                    board.ended = true;
                }
                board.finish_job(index, strip, &mut inputs, &mut outputs);
            } else {
                board = self.changed.wait(board).unwrap_or_else(PoisonError::into_inner);
                continue;
            }
            self.changed.notify_all();
        }
        drop(board);
    }
}

struct Board<'a> {
    places: Vec<Place<'a>>,
    /// One for each outlet. The last carries the result.
    pipes: Vec<Pipe>,
    start: i64,
    frames: u64,
    batch_frames: u64,
    batches: u64,
    /// How many batches the sink has had.
    written: u64,
    ended: bool,
    error: Option<Error>,
}

struct Place<'a> {
    /// Away while a thread runs it.
    strip: Option<&'a mut Strip>,
    /// The next that it has to do.
    batch: u64,
    inputs: Vec<usize>,
    outputs: Vec<usize>,
}

struct Pipe {
    full: VecDeque<Stereo>,
    free: Vec<Stereo>,
}

impl<'a> Board<'a> {
    fn new(graph: &'a mut Graph, block: usize, start: i64, frames: u64) -> Self {
        let outlets: usize = graph.targets.iter().map(Vec::len).sum();
        let batch_frames = (FRAMES_IN_ALL / outlets).clamp(1, LONGEST_BATCH).next_multiple_of(block);
        let place = |strip| Place { strip: Some(strip), batch: 0, inputs: Vec::new(), outputs: Vec::new() };
        let mut places: Vec<Place<'a>> = graph.strips.iter_mut().map(place).collect();
        let mut pipes = Vec::new();
        for (from, targets) in graph.targets.iter().enumerate() {
            for &to in targets {
                places[from].outputs.push(pipes.len());
                if let Some(to) = places.get_mut(to) {
                    to.inputs.push(pipes.len());
                }
                let free = (0..AHEAD).map(|_| Stereo::silent(batch_frames)).collect();
                pipes.push(Pipe { full: VecDeque::with_capacity(AHEAD), free });
            }
        }
        let (frames, batch_frames) = (frames.next_multiple_of(block as u64), batch_frames as u64);
        let batches = frames.div_ceil(batch_frames);
        Self { places, pipes, start, frames, batch_frames, batches, written: 0, ended: false, error: None }
    }

    fn result(&mut self) -> &mut Pipe {
        let last = self.pipes.len() - 1;
        &mut self.pipes[last]
    }

    /// A batch's first sample and its length.
    fn extent(&self, batch: u64) -> (i64, usize) {
        let before = batch * self.batch_frames;
        (self.start + before as i64, self.batch_frames.min(self.frames - before) as usize)
    }

    /// The ready strip that is furthest behind, with its buffers.
    fn take_job(&mut self, inputs: &mut Vec<Stereo>, outputs: &mut Vec<Stereo>) -> Option<(usize, &'a mut Strip)> {
        let horizon = self.batches.min(self.written + AHEAD as u64);
        let is_ready = |place: &Place<'_>| {
            place.strip.is_some()
                && place.batch < horizon
                && place.inputs.iter().all(|&pipe| !self.pipes[pipe].full.is_empty())
                && place.outputs.iter().all(|&pipe| !self.pipes[pipe].free.is_empty())
        };
        let ready = self.places.iter_mut().enumerate().filter(|(_, place)| is_ready(place));
        let (index, place) = ready.min_by_key(|(_, place)| place.batch)?;
        inputs.extend(place.inputs.iter().filter_map(|&pipe| self.pipes[pipe].full.pop_front()));
        outputs.extend(place.outputs.iter().filter_map(|&pipe| self.pipes[pipe].free.pop()));
        Some((index, place.strip.take()?))
    }

    fn finish_job(&mut self, index: usize, strip: &'a mut Strip, inputs: &mut Vec<Stereo>, outputs: &mut Vec<Stereo>) {
        let place = &mut self.places[index];
        place.strip = Some(strip);
        place.batch += 1;
        for (&pipe, buffer) in place.inputs.iter().zip(inputs.drain(..)) {
            self.pipes[pipe].free.push(buffer);
        }
        for (&pipe, buffer) in place.outputs.iter().zip(outputs.drain(..)) {
            self.pipes[pipe].full.push_back(buffer);
        }
    }
}
