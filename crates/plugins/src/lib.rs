//! Hosts other people's plugins.
//!
//! A [`Catalog`] finds them, and a [`PluginRack`] loads a song's for the engine. Their code should only ever run in a
//! [`child`] process.
#![allow(unsafe_code, reason = "plugins are reached through a C ABI")]

mod catalog;
pub mod child;
mod denormals;
mod rack;
mod vst3;

pub use catalog::{Catalog, Contents, Format, Plugin, Prober, probe, search_folders};
pub use rack::PluginRack;
