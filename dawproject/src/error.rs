//! Why a file could not be read or written. The caller adds the file's name.

use std::io;

use barwright_song::limits::{LimitError, MAX_DEPTH};

#[derive(Debug, thiserror::Error)]
pub enum ImportError {
    #[error("cannot be read ({0}); check the path and that the file is all there")]
    Read(io::Error),
    #[error("is not a zip archive, or is cut short; export the DAWproject again")]
    NotAnArchive,
    #[error("holds no project.xml, so it is not a DAWproject; export one from your DAW")]
    NoProject,
    #[error("is in the JSON draft of DAWproject from 2020; export it again from a current version of your DAW")]
    JsonDraft,
    #[error("{entry:?} cannot be unpacked ({reason}); export the DAWproject again")]
    Entry { entry: String, reason: String },
    #[error("{entry:?} cannot be stored ({source}); check that the disk has room")]
    Store { entry: String, source: io::Error },
    #[error("project.xml is over 512 MB; export fewer tracks at a time")]
    TooLarge,
    #[error("project.xml has more than 12 million elements; export fewer tracks at a time")]
    TooManyElements,
    #[error("project.xml has more than 5 million notes; export fewer tracks at a time")]
    TooManyNotes,
    #[error("project.xml has a time that is not a finite number; export the DAWproject again")]
    EndlessTime,
    #[error(
        "project.xml has more aliases of long clips than can be read; turn them into loops, or export fewer tracks"
    )]
    TooManyAliases,
    #[error("project.xml is nested more than {MAX_DEPTH} deep; flatten its folders and clips")]
    TooDeep,
    #[error("project.xml, line {line}: {problem}; export the DAWproject again")]
    Malformed { line: usize, problem: String },
    #[error(transparent)]
    Limit(#[from] LimitError),
}

#[derive(Debug, thiserror::Error)]
pub enum ExportError {
    #[error("cannot be written ({0}); check that the disk has room")]
    Write(#[from] io::Error),
    #[error("the song's copy of {entry:?} cannot be read ({reason}); sync or import the DAWproject again")]
    Source { entry: String, reason: String },
    #[error(transparent)]
    Limit(#[from] LimitError),
}

impl ExportError {
    pub(crate) fn source_of(entry: &str, reason: impl ToString) -> Self {
        Self::Source { entry: entry.to_owned(), reason: reason.to_string() }
    }
}
