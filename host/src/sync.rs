//! `sync`.

use std::path::PathBuf;

use barwright_workbench::Session;

use crate::output;

#[derive(clap::Args)]
#[command(after_help = "Example:\n  barwright sync demo.barwright newer.dawproject")]
pub struct Args {
    song: PathBuf,
    /// A newer .dawproject or .mid from the DAW. With none, the song's inbox and what a DAW's script has sent are merged
    snapshot: Option<PathBuf>,
    /// Merge it even if it looks like another song
    #[arg(long, requires = "snapshot")]
    force: bool,
    /// Leave a request for a fresh snapshot, for a DAW's helper to answer
    #[arg(long, conflicts_with = "snapshot")]
    request: bool,
}

pub fn run(args: &Args) -> anyhow::Result<()> {
    let mut session = Session::open(&args.song)?;
    let mut synced = match &args.snapshot {
        Some(path) => session.sync(path, args.force)?,
        None => session.sync_inbox(args.request)?,
    };
    output::warn(&std::mem::take(&mut synced.warnings));
    output::result(synced.report())?;
    session.snapshot_line().filter(|_| args.snapshot.is_some()).map_or(Ok(()), output::result)
}
