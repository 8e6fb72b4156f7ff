//! `undo`, `redo` and `log`.

use std::path::PathBuf;
use std::time::SystemTime;

use barwright_workbench::{Author, LogEntry, LogKind, Session};

use crate::output;

#[derive(clap::Args)]
pub struct Args {
    song: PathBuf,
}

pub fn undo(args: &Args) -> anyhow::Result<()> {
    output::result(Session::open(&args.song)?.undo()?)
}

pub fn redo(args: &Args) -> anyhow::Result<()> {
    output::result(Session::open(&args.song)?.redo()?)
}

pub fn log(args: &Args) -> anyhow::Result<()> {
    let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs();
    Session::open(&args.song)?.log()?.iter().try_for_each(|entry| output::result(line(entry, now)))
}

fn line(entry: &LogEntry, now: u64) -> String {
    let author = match entry.author {
        Author::Person => "you",
        Author::Agent => "agent",
        Author::Daw => "DAW",
    };
    let what = match entry.kind {
        LogKind::Start => entry.label.clone(),
        LogKind::Edit => format!("{} -> {}", entry.label, entry.summary),
        LogKind::Undo => format!("undo: {}", entry.label),
        LogKind::Redo => format!("redo: {}", entry.label),
    };
    format!("{:>4}  {:<11} {author:<6} {what}", entry.revision, ago(now.saturating_sub(entry.unix_seconds)))
}

fn ago(seconds: u64) -> String {
    match seconds {
        0..60 => "just now".to_owned(),
        60..7200 => format!("{} min ago", seconds / 60),
        7200..172_800 => format!("{} h ago", seconds / 3600),
        _ => format!("{} days ago", seconds / 86_400),
    }
}
