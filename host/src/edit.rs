//! `edit`.

use std::path::PathBuf;

use barwright_song::Scope;
use barwright_workbench::{Invocation, Session};

use crate::output;

#[derive(clap::Args)]
pub struct Args {
    song: PathBuf,
    /// An operation and its flags
    #[arg(required = true, trailing_var_arg = true, allow_hyphen_values = true)]
    operation: Vec<String>,
}

/// Lists the operations in the help. They are parsed by the workbench, as the chat's `/commands` are.
pub fn with_operations(command: clap::Command) -> clap::Command {
    let line = |operation: clap::Command| {
        format!("  {:<14}{}\n", operation.get_name(), operation.get_about().unwrap_or_default())
    };
    command.after_help(format!(
        "Operations (add --help to one for its flags):\n{}\nExample:\n  barwright edit demo.barwright transpose --track Bass --bars 9-16 --by 12",
        barwright_workbench::subcommands().map(line).collect::<String>()
    ))
}

pub fn run(args: &Args) -> anyhow::Result<()> {
    match Invocation::parse(&args.operation)? {
        Ok(invocation) => output::result(Session::open(&args.song)?.run(&invocation, &Scope::default())?),
        Err(help) => output::result(help.trim_end()),
    }
}
