//! Results go to stdout, and everything else to stderr. Neither panics when its reader has gone.

use std::fmt::Display;
use std::io::{self, Write};
use std::process::ExitCode;

use barwright_song::Warning;
use barwright_workbench::Error;

/// Names in a shared song could otherwise carry escape codes to the terminal.
pub fn printable(text: impl Display) -> String {
    text.to_string().replace(|c: char| c.is_control() && c != '\n' && c != '\t', "\u{fffd}")
}

pub fn result(text: impl Display) -> anyhow::Result<()> {
    Ok(writeln!(io::stdout(), "{}", printable(text))?)
}

pub fn note(text: impl Display) {
    // There is nowhere left to report a failure to.
    let _ = writeln!(io::stderr(), "{}", printable(text).replace('\n', " "));
}

pub fn warn(warnings: &[Warning]) {
    warnings.iter().for_each(|warning| note(format_args!("warning: {warning}")));
}

pub fn fail(error: &anyhow::Error) -> ExitCode {
    if error.downcast_ref::<io::Error>().is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe) {
        return ExitCode::SUCCESS;
    }
    note(format_args!("error: {error}"));
    ExitCode::from(if matches!(error.downcast_ref(), Some(Error::Misuse(_))) { 2 } else { 1 })
}
