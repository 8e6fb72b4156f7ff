//! `cargo xtask demo`: the whole loop on a song of our own.

use anyhow::{Result, bail};

pub fn run() -> Result<()> {
    bail!("the demo is not written yet")
}
