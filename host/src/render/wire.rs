//! What the engine's process tells the command: a kind, a length, and that many bytes.

use std::io::{self, Read, Write};

use barwright_song::Warning;
use serde::{Deserialize, Serialize};

const NEWS: u8 = b'n';
const SOUND: u8 = b's';
/// A plugin can write over the engine's memory, so no length is taken on trust.
const LONGEST: u32 = 1 << 28;

/// The left and the right sample, as little-endian floats.
pub type Frame = [[u8; 4]; 2];

#[derive(Serialize, Deserialize)]
pub enum News {
    Scanning(String),
    Warnings(Vec<Warning>),
    /// Sound follows: this many frames, and perhaps a tail.
    Started {
        frames: u64,
    },
    Finished {
        peak: f32,
    },
    Failed(String),
}

pub enum Message<'a> {
    News(News),
    Sound(&'a [Frame]),
}

pub fn send_news(pipe: impl Write, news: &News) -> io::Result<()> {
    send(pipe, NEWS, &serde_json::to_vec(news)?)
}

/// `scratch` saves an allocation for each call.
pub fn send_sound(pipe: impl Write, left: &[f32], right: &[f32], scratch: &mut Vec<Frame>) -> io::Result<()> {
    scratch.clear();
    scratch.extend(left.iter().zip(right).map(|(left, right)| [left.to_le_bytes(), right.to_le_bytes()]));
    send(pipe, SOUND, scratch.as_flattened().as_flattened())
}

fn send(mut pipe: impl Write, kind: u8, bytes: &[u8]) -> io::Result<()> {
    let [a, b, c, d] = u32::try_from(bytes.len()).map_err(io::Error::other)?.to_le_bytes();
    pipe.write_all(&[kind, a, b, c, d])?;
    pipe.write_all(bytes)
}

pub fn receive(mut pipe: impl Read, bytes: &mut Vec<u8>) -> io::Result<Message<'_>> {
    let mut header = [0; 5];
    pipe.read_exact(&mut header)?;
    let [kind, length @ ..] = header;
    let length = Some(u32::from_le_bytes(length)).filter(|&length| length <= LONGEST);
    bytes.resize(length.ok_or(io::ErrorKind::InvalidData)? as usize, 0);
    pipe.read_exact(bytes)?;
    match kind {
        NEWS => Ok(Message::News(serde_json::from_slice(bytes)?)),
        SOUND => Ok(Message::Sound(bytes.as_chunks().0.as_chunks().0)),
        _ => Err(io::ErrorKind::InvalidData.into()),
    }
}
