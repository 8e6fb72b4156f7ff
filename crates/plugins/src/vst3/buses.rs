//! Agrees on a plugin's audio buses, and fits our stereo to them.

use std::mem;

use vst3::ComPtr;
use vst3::Steinberg::Vst::BusDirections_::{kInput, kOutput};
use vst3::Steinberg::Vst::BusTypes_::kMain;
use vst3::Steinberg::Vst::MediaTypes_::{kAudio, kEvent};
use vst3::Steinberg::Vst::SpeakerArr::kStereo;
use vst3::Steinberg::Vst::{
    AudioBusBuffers, AudioBusBuffers__type0, BusInfo, IAudioProcessor, IAudioProcessorTrait, IComponent,
    IComponentTrait, SpeakerArrangement,
};
use vst3::Steinberg::kResultOk;

const INPUT: i32 = kInput as i32;
const OUTPUT: i32 = kOutput as i32;
const AUDIO: i32 = kAudio as i32;
const EVENT: i32 = kEvent as i32;

#[derive(Clone, Copy)]
struct Bus {
    speakers: SpeakerArrangement,
    channels: usize,
    main: bool,
}

/// The buses that a plugin settled on.
pub(super) struct Layout {
    inputs: Vec<Bus>,
    outputs: Vec<Bus>,
}

impl Layout {
    /// Main thread, while inactive. Asks for stereo on the main buses, and takes what it gets.
    pub fn negotiate(component: &ComPtr<IComponent>, processor: &ComPtr<IAudioProcessor>) -> Self {
        let read = || Self { inputs: buses(component, processor, INPUT), outputs: buses(component, processor, OUTPUT) };
        let propose = |layout: Self, main: Option<SpeakerArrangement>| {
            let [mut inputs, mut outputs] = [layout.inputs, layout.outputs].map(|buses| -> Vec<_> {
                buses.iter().map(|bus| main.filter(|_| bus.main).unwrap_or(bus.speakers)).collect()
            });
            let counts = (inputs.len() as i32, outputs.len() as i32);
            // SAFETY: each array is as long as its count.
            unsafe { processor.setBusArrangements(inputs.as_mut_ptr(), counts.0, outputs.as_mut_ptr(), counts.1) }
        };
        if propose(read(), Some(kStereo)) != kResultOk {
            // A refusal is a counter-offer, which some plugins want to see accepted.
            propose(read(), None);
        }
        read()
    }

    /// Main thread, while inactive. Sidechains and extra outputs stay off.
    pub fn activate(&self, component: &ComPtr<IComponent>) {
        // SAFETY: each index is below the count that the plugin gave.
        unsafe {
            for (direction, buses) in [(INPUT, &self.inputs), (OUTPUT, &self.outputs)] {
                for (index, bus) in (0..).zip(buses) {
                    component.activateBus(AUDIO, direction, index, bus.main.into());
                }
                for index in 0..component.getBusCount(EVENT, direction) {
                    component.activateBus(EVENT, direction, index, 1);
                }
            }
        }
    }

    /// For the inputs and the outputs.
    pub fn buffers(&self, frames: usize) -> [Buffers; 2] {
        [&self.inputs, &self.outputs].map(|buses| Buffers::new(buses, frames))
    }
}

pub(super) fn takes_events(component: &ComPtr<IComponent>) -> bool {
    // SAFETY: it takes no pointer.
    unsafe { component.getBusCount(EVENT, INPUT) > 0 }
}

fn buses(component: &ComPtr<IComponent>, processor: &ComPtr<IAudioProcessor>, direction: i32) -> Vec<Bus> {
    let bus = |index| {
        // SAFETY: the index is below the count, and both results are plain data.
        let (info, speakers) = unsafe {
            let (mut info, mut speakers): (BusInfo, SpeakerArrangement) = mem::zeroed();
            component.getBusInfo(AUDIO, direction, index, &mut info);
            processor.getBusArrangement(direction, index, &mut speakers);
            (info, speakers)
        };
        // Where its two answers differ, the larger is the one that cannot overrun.
        let channels = (info.channelCount.clamp(0, 64) as usize).max(speakers.count_ones() as usize);
        Bus { speakers, channels, main: index == 0 && (direction == OUTPUT || info.busType == kMain as i32) }
    };
    // SAFETY: it takes no pointer.
    (0..unsafe { component.getBusCount(AUDIO, direction) }).map(bus).collect()
}

/// Some plugins use aligned vector loads.
#[derive(Clone, Copy)]
#[repr(C, align(64))]
struct Line([f32; 16]);

/// Memory for every channel of every bus in one direction, whether it is active or not.
pub(super) struct Buffers {
    buses: Vec<Bus>,
    lines: Vec<Line>,
    /// Samples from one channel to the next.
    stride: usize,
    channels: Vec<*mut f32>,
    headers: Vec<AudioBusBuffers>,
}

impl Buffers {
    fn new(buses: &[Bus], frames: usize) -> Self {
        let (stride, channels) = (frames.max(1).next_multiple_of(16), buses.iter().map(|bus| bus.channels).sum());
        Self {
            buses: buses.to_vec(),
            lines: vec![Line([0.0; 16]); channels * stride / 16],
            stride,
            channels: Vec::with_capacity(channels),
            headers: Vec::with_capacity(buses.len()),
        }
    }

    fn samples(&mut self) -> &mut [f32] {
        // SAFETY: a line is 16 floats with no padding.
        unsafe { std::slice::from_raw_parts_mut(self.lines.as_mut_ptr().cast(), self.lines.len() * 16) }
    }

    /// The main bus's first channel, and its second if it has one.
    fn main(&mut self, frames: usize) -> (Option<&mut [f32]>, Option<&mut [f32]>) {
        let (count, stride) = (self.buses.first().filter(|bus| bus.main).map_or(0, |bus| bus.channels), self.stride);
        let mut channels = self.samples().chunks_exact_mut(stride).take(count).map(|channel| &mut channel[..frames]);
        (channels.next(), channels.next())
    }

    /// Plugins write over their inputs, and leave silent outputs unwritten.
    pub fn clear(&mut self) {
        self.samples().fill(0.0);
    }

    pub fn put(&mut self, left: &[f32], right: &[f32]) {
        match self.main(left.len()) {
            (Some(first), Some(second)) => {
                first.copy_from_slice(left);
                second.copy_from_slice(right);
            }
            (Some(mono), None) => mono.iter_mut().zip(left).zip(right).for_each(|((mono, l), r)| *mono = (l + r) * 0.5),
            _ => {}
        }
    }

    /// A plugin with no output, such as a meter, leaves the sound as it was.
    pub fn take(&mut self, left: &mut [f32], right: &mut [f32]) {
        if let (Some(first), second) = self.main(left.len()) {
            left.copy_from_slice(first);
            right.copy_from_slice(second.unwrap_or(first));
        }
    }

    /// The count and the array for a call to `process`. They are made afresh, as plugins write over these too.
    pub fn headers(&mut self) -> (i32, *mut AudioBusBuffers) {
        let (start, stride) = (self.lines.as_mut_ptr().cast::<f32>(), self.stride);
        self.channels.clear();
        self.channels.extend((0..self.lines.len() * 16 / stride).map(|channel| start.wrapping_add(channel * stride)));
        self.headers.clear();
        let mut next = self.channels.as_mut_ptr();
        for bus in &self.buses {
            let silent = if bus.main { 0 } else { u64::MAX.unbounded_shr(64 - bus.channels as u32) };
            let pointers = AudioBusBuffers__type0 { channelBuffers32: next };
            self.headers.push(AudioBusBuffers {
                numChannels: bus.channels as i32,
                silenceFlags: silent,
                __field0: pointers,
            });
            next = next.wrapping_add(bus.channels);
        }
        (
            self.headers.len() as i32,
            if self.headers.is_empty() { std::ptr::null_mut() } else { self.headers.as_mut_ptr() },
        )
    }
}
