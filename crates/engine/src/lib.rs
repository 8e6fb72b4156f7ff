//! Turns a song into samples, with built-in instruments. It knows no audio device and no plugin ABI.
//!
//! [`midi_events`] is what a track plays, in ticks. [`Mix::build`] puts that and the automation on samples, and asks a
//! [`Rack`] for each device's [`Processor`]. [`Mix::render`] then streams the result.

mod audio;
mod chain;
mod clock;
mod gain;
mod lane;
mod midi;
mod mix;
mod processor;
mod routing;
mod sounds;
mod stage;
mod strip;
mod tail;
mod workers;

#[cfg(test)]
mod tests;

pub use gain::fader_gains;
pub use midi::{Midi, Timed, midi_events};
pub use mix::{Error, Mix, Output, Rendered, Settings};
pub use processor::{Block, Event, NoPlugins, ParameterChange, Processor, Rack, Transport};
pub use sounds::Instrument;
