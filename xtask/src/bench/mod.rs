//! `cargo xtask bench`: Barwright timed beside other hosts.

use anyhow::{Result, bail};

pub fn run(jobs: &[String]) -> Result<()> {
    bail!("the benchmark ({jobs:?}) is not written yet")
}
