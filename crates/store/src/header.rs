//! Telling a song from other files, without letting SQLite touch them.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use crate::StoreError;
use crate::error::About;

/// Raise this whenever an older Barwright would misread a song, or drop part of it on saving.
pub(crate) const FORMAT: u32 = 1;
pub(crate) const APPLICATION_ID: u32 = u32::from_be_bytes(*b"Barw");

const MAGIC: &[u8] = b"SQLite format 3\0";
const LENGTH: usize = 100;

/// Errors name the file as `shown`. With a journal, the file's length means nothing until SQLite has rolled it back.
pub(crate) fn check(path: &Path, shown: &Path, has_journal: bool) -> Result<(), StoreError> {
    let file = File::open(path).about(shown)?;
    let size = file.metadata().about(shown)?.len();
    let mut header = Vec::with_capacity(LENGTH);
    file.take(LENGTH as u64).read_to_end(&mut header).about(shown)?;
    let path = shown.to_owned();
    if header.is_empty() {
        return Err(StoreError::Empty(path));
    }
    if header.iter().zip(MAGIC).any(|(found, wanted)| found != wanted) {
        return Err(StoreError::NotASong(path));
    }
    let Ok(header) = <[u8; LENGTH]>::try_from(header) else { return Err(StoreError::Truncated(path)) };
    let word = |at: usize| u32::from_be_bytes([header[at], header[at + 1], header[at + 2], header[at + 3]]);
    let (page_size, pages, format, application) = (word(16) >> 16, word(28), word(60), word(68));
    if application != APPLICATION_ID {
        Err(StoreError::OtherDatabase(path))
    } else if format > FORMAT {
        Err(StoreError::Newer { path, format })
    } else if !has_journal && size < u64::from(page_size) * u64::from(pages) {
        Err(StoreError::Truncated(path))
    } else {
        Ok(())
    }
}
