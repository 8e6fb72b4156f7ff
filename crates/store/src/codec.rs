//! How patches and checkpoints become bytes: MessagePack with named fields, so that fields can be added, in zlib,
//! whose checksum finds damage.

use std::io::{self, Read, Write};

use flate2::Compression;
use flate2::bufread::ZlibDecoder;
use flate2::write::ZlibEncoder;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::error::{Fault, one_line};

/// Well above a song at the limit of five million notes.
const MAX_SIZE: u64 = 4 << 30;

/// The bytes to store, and their size before deflating.
pub(crate) fn encode(value: &impl Serialize) -> Result<(Vec<u8>, usize), Fault> {
    let plain = rmp_serde::to_vec_named(value).map_err(io::Error::other)?;
    Ok((deflate(&plain)?, plain.len()))
}

/// The value, and its size as [`encode`] gave it.
pub(crate) fn decode<T: DeserializeOwned>(stored: &[u8]) -> Result<(T, usize), Fault> {
    let plain = inflate(stored, MAX_SIZE)?;
    let value = rmp_serde::from_slice(&plain).map_err(|error| Fault::Damaged(one_line(&error)))?;
    Ok((value, plain.len()))
}

pub(crate) fn deflate(plain: &[u8]) -> io::Result<Vec<u8>> {
    let mut encoder = ZlibEncoder::new(Vec::new(), Compression::new(2));
    encoder.write_all(plain)?;
    encoder.finish()
}

pub(crate) fn inflate(stored: &[u8], max_size: u64) -> Result<Vec<u8>, Fault> {
    let mut plain = Vec::new();
    match ZlibDecoder::new(stored).take(max_size + 1).read_to_end(&mut plain) {
        Ok(size) if size as u64 <= max_size => Ok(plain),
        _ => Err(Fault::Damaged("some of its data fails its checksum".to_owned())),
    }
}
