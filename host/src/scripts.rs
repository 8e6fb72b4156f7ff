//! `scripts`.

use std::path::PathBuf;

use anyhow::{bail, ensure};
use barwright_workbench::{Daw, ScriptFolder, script_folders};

use crate::output;

#[derive(clap::Args)]
#[command(after_help = "Example:\n  barwright scripts install reaper")]
pub struct Args {
    #[command(subcommand)]
    action: Action,
}

#[derive(clap::Subcommand)]
enum Action {
    /// List the DAWs that were found, and whether each has the scripts
    List,
    /// Install or update the scripts
    Install {
        /// With none, every DAW that is found
        daw: Option<Daw>,
        /// The DAW's script folder, if it is not found, as with a portable REAPER
        #[arg(long, value_name = "FOLDER", requires = "daw")]
        to: Option<PathBuf>,
    },
}

const ADVICE: &str = "start the DAW once, or name its script folder: `barwright scripts install DAW --to FOLDER`";

pub fn run(args: Args) -> anyhow::Result<()> {
    match args.action {
        Action::List => list(),
        Action::Install { daw: Some(daw), to: Some(path) } => install(&[ScriptFolder { daw, path }]),
        Action::Install { daw, .. } => {
            let mut folders = script_folders();
            folders.retain(|folder| daw.is_none_or(|daw| daw == folder.daw));
            let missing = daw.map_or("no Ardour, REAPER or Studio One was".to_owned(), |daw| format!("{daw} was not"));
            ensure!(!folders.is_empty(), "{missing} found; {ADVICE}");
            install(&folders)
        }
    }
}

fn list() -> anyhow::Result<()> {
    let folders = script_folders();
    if folders.is_empty() {
        return output::result(format_args!("No Ardour, REAPER or Studio One was found; {ADVICE}"));
    }
    folders.iter().try_for_each(|folder| {
        output::result(format_args!("{:<12}{:<15}{}", folder.daw, folder.status()?, folder.path.display()))
    })
}

/// Studio One's folder needs an administrator, which should not hold up the others.
fn install(folders: &[ScriptFolder]) -> anyhow::Result<()> {
    let mut failures = Vec::new();
    for folder in folders {
        match folder.install() {
            Ok(files) => {
                files.iter().try_for_each(|file| output::result(format_args!("Wrote {}", file.display())))?;
                output::result(folder.daw.next_step())?;
            }
            Err(why) => failures.push(why.to_string()),
        }
    }
    if !failures.is_empty() {
        bail!("{}, or install with --to into a folder of your own and copy the files", failures.join("; "));
    }
    Ok(())
}
