//! One track at work: the sum of its inputs, its devices, and an outlet for each place that it feeds.

use crate::Error;
use crate::audio::{self, Delay, Stereo};
use crate::gain::Gain;
use crate::stage::Stage;

/// Strips, each before all that it feeds. The last one's only outlet is the result.
#[derive(Default)]
pub struct Graph {
    pub strips: Vec<Strip>,
    /// For each strip, the strip that each of its outlets feeds. One past the last is the result.
    pub targets: Vec<Vec<usize>>,
}

impl Graph {
    pub fn push(&mut self, strip: Strip, targets: Vec<usize>) {
        self.strips.push(strip);
        self.targets.push(targets);
    }

    /// Adds the strip that sums whatever goes out.
    pub fn close(&mut self, block: usize) {
        self.push(Strip::new(Vec::new(), vec![Outlet::new(Gain::UNITY, 0, 0)], block), vec![self.strips.len() + 1]);
    }
}

pub struct Outlet {
    gain: Gain,
    /// How many frames late the sound is on leaving the devices.
    lag: i64,
    delay: Delay,
}

impl Outlet {
    /// `delay` brings it into step with the slowest of the paths that it joins.
    pub fn new(gain: Gain, lag: usize, delay: usize) -> Self {
        Self { gain, lag: lag as i64, delay: Delay::new(delay) }
    }
}

pub struct Strip {
    stages: Vec<Stage>,
    outlets: Vec<Outlet>,
    /// One block.
    signal: Stereo,
}

/// Where a device put out NaN or infinity.
#[derive(Clone, Copy, Debug)]
pub struct Fault {
    stage: usize,
    now: i64,
}

impl Strip {
    pub fn new(stages: Vec<Stage>, outlets: Vec<Outlet>, block: usize) -> Self {
        Self { stages, outlets, signal: Stereo::silent(block) }
    }

    /// Audio thread. Fills `frames` of each outlet's buffer, a whole number of blocks, from the song's sample `start`.
    /// `inputs` are summed in their order, which is what makes the result the same on any number of threads.
    pub fn run(&mut self, start: i64, frames: usize, inputs: &[Stereo], outputs: &mut [Stereo]) -> Result<(), Fault> {
        for offset in (0..frames).step_by(self.signal.frames()) {
            let (now, block) = (start + offset as i64, offset..offset + self.signal.frames());
            self.signal.clear();
            inputs.iter().for_each(|input| audio::add(self.signal.all_mut(), input.part(block.clone())));
            for (index, stage) in self.stages.iter_mut().enumerate() {
                stage.run(now, &mut self.signal).map_err(|_| Fault { stage: index, now })?;
            }
            for (outlet, output) in self.outlets.iter_mut().zip(&mut *outputs) {
                audio::copy(output.part_mut(block.clone()), self.signal.all());
                outlet.gain.apply(now - outlet.lag, output.part_mut(block.clone()));
                outlet.delay.apply(output.part_mut(block.clone()));
            }
        }
        Ok(())
    }

    pub fn explain(&self, fault: Fault) -> Error {
        self.stages[fault.stage].blame(fault.now)
    }
}
