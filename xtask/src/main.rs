//! The project's own commands: `cargo xtask --help`.
#![allow(clippy::print_stderr, clippy::print_stdout, reason = "this is a terminal program")]

mod bench;
mod bundle;
mod demo;
mod packages;
mod process;
mod test;
mod tools;
mod workspace;

use std::process::{Command, ExitCode};

use anyhow::Result;
use clap::Parser;

use crate::packages::Purpose;
use crate::workspace::Profile;

/// Builds, bundles, tests and benchmarks Barwright, and installs what that takes.
#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Builds the VST3 and CLAP plugins into target/bundled
    Bundle {
        /// Build without optimisation, into target/debug/bundled
        #[arg(long)]
        debug: bool,
    },
    /// Fetches the hosts and plugins that the tests need, and runs the tests
    Test(test::Options),
    /// Bundles the plugin, makes a song, edits it, and renders it before and after
    Demo {
        /// Build without optimisation
        #[arg(long)]
        debug: bool,
    },
    /// Times Barwright beside other hosts
    Bench {
        /// The jobs to time; all of them if none is named
        #[arg(value_name = "JOB")]
        jobs: Vec<String>,
    },
    /// Gives the jobs' requests to the configured model, and prints passes, turns and tokens
    Eval {
        /// The numbers of the jobs; all of them if none is named
        #[arg(value_name = "JOB")]
        jobs: Vec<u32>,
    },
    /// Installs all that building, linting and testing need, and does nothing more
    Setup,
}

impl Task {
    fn run(self) -> Result<()> {
        match self {
            Self::Bundle { debug } => {
                packages::ensure(&[Purpose::Build])?;
                let folder = bundle::run(if debug { Profile::Debug } else { Profile::Release })?;
                println!("{}", folder.display());
                Ok(())
            }
            Self::Test(options) => test::run(&options),
            Self::Demo { debug } => {
                packages::ensure(&[Purpose::Build])?;
                demo::run(if debug { Profile::Debug } else { Profile::Release })
            }
            Self::Bench { jobs } => {
                packages::ensure(&[Purpose::Build, Purpose::Peers])?;
                bench::run(&jobs)
            }
            Self::Eval { jobs } => {
                packages::ensure(&[Purpose::Build])?;
                process::build(Profile::Debug)?;
                let mut eval = Command::new(Profile::Debug.dir().join("examples").join("eval"));
                process::run(eval.args(jobs.iter().map(u32::to_string)))
            }
            Self::Setup => {
                packages::ensure(&[Purpose::Build, Purpose::Peers, Purpose::Test, Purpose::Lint])?;
                tools::python()?;
                tools::plugins().map(drop)
            }
        }
    }
}

fn main() -> ExitCode {
    match Task::parse().run() {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}
