//! What the prompt and the notation cost. The counts never vary, so they are tests, and this shows what they found.

use std::path::Path;

use anyhow::Result;

use super::Job;
use crate::process;
use crate::workspace::Profile;

pub const JOB: Job = Job { name: "tokens", about: "the prompt, the tools and the notation, in o200k tokens", run };

fn run(_: &Path) -> Result<bool> {
    process::build(Profile::Debug)?;
    let mut tests = process::cargo();
    let ran = tests.args(["test", "--workspace", "--test", "e2e", "tools::tokens", "--", "--nocapture"]).output()?;
    for (_, figure) in String::from_utf8_lossy(&ran.stdout).lines().filter_map(|line| line.split_once("figure: ")) {
        println!("  {figure}");
    }
    Ok(ran.status.success())
}
