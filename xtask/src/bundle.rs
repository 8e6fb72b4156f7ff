//! `cargo xtask bundle`: the VST3 and CLAP bundles.

use std::path::PathBuf;

use anyhow::{Result, bail};

use crate::workspace::Profile;

pub fn run(profile: Profile) -> Result<PathBuf> {
    bail!("bundling ({profile:?}) is not written yet")
}
