//! What `cargo xtask eval` runs.
#![allow(clippy::print_stderr, clippy::print_stdout, reason = "this is a terminal program")]

use std::process::{Command, ExitCode};

use barwright_tests::{jobs, program};

fn main() -> ExitCode {
    let named = |word: String| word.parse().ok().and_then(jobs::find).ok_or(format!("there is no job {word}"));
    let chosen: Result<Vec<_>, String> = std::env::args().skip(1).map(named).collect();
    // Unlike the tests, this keeps the user's environment, which is where the model is chosen.
    let ended = chosen.and_then(|chosen| {
        let chosen = if chosen.is_empty() { jobs::all() } else { chosen };
        jobs::evaluate(&chosen, &|| Command::new(program()), &mut |line| println!("{line}"))
    });
    ended.inspect_err(|why| eprintln!("error: {why}")).map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}
