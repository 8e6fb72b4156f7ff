//! Bytes that a song refers to but does not hold: audio, plugin states and source documents.

use std::fmt;
use std::io::{self, Read, Seek};

use serde::{Deserialize, Serialize};

use crate::is_default;

/// Names some bytes by their BLAKE3 hash.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Blob {
    #[serde(with = "serde_bytes")]
    pub hash: [u8; 32],
    pub size: u64,
}

impl fmt::Debug for Blob {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "Blob({self}, {} bytes)", self.size)
    }
}

impl fmt::Display for Blob {
    /// Enough of the hash to name a file by.
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.hash[..8].iter().try_for_each(|byte| write!(out, "{byte:02x}"))
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FileRef {
    /// Inside the archive that it came from or, if `external`, on disk.
    pub path: String,
    #[serde(default, skip_serializing_if = "is_default")]
    pub external: bool,
    /// Absent if the file is external or was missing.
    #[serde(default, skip_serializing_if = "is_default")]
    pub blob: Option<Blob>,
}

pub trait ReadSeek: Read + Seek + Send {}

impl<T: Read + Seek + Send> ReadSeek for T {}

/// Where a song's blobs are read from.
pub trait MediaSource: Send + Sync {
    fn open(&self, blob: Blob) -> io::Result<Box<dyn ReadSeek>>;

    /// For small things, such as a plugin's state.
    fn read(&self, blob: Blob) -> io::Result<Vec<u8>> {
        let mut bytes = Vec::new();
        self.open(blob)?.read_to_end(&mut bytes)?;
        Ok(bytes)
    }
}

/// Where an import puts them, a piece at a time.
pub trait MediaSink {
    fn put(&mut self, bytes: &mut dyn Read) -> io::Result<Blob>;
}
