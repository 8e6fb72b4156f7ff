//! DAWproject files to and from songs.

mod error;

use std::io::{Seek, Write};
use std::path::Path;

use barwright_song::media::{MediaSink, MediaSource};
use barwright_song::{Imported, Song, Warning};

pub use error::{ExportError, ImportError};

#[derive(Clone, Copy, Debug, Default)]
pub struct ExportOptions {
    /// Writes each pass of a loop, and each alias, as a clip of its own.
    pub unroll: bool,
}

pub fn import(_path: &Path, _media: &mut dyn MediaSink) -> Result<Imported, ImportError> {
    Err(ImportError::Read(std::io::ErrorKind::Unsupported.into()))
}

pub fn export(
    _song: &Song,
    _media: &dyn MediaSource,
    _options: &ExportOptions,
    _out: &mut (impl Write + Seek),
) -> Result<Vec<Warning>, ExportError> {
    Err(ExportError::Write(std::io::ErrorKind::Unsupported.into()))
}
