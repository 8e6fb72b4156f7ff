//! Finding the header and the tracks in a file, whatever is wrapped round them or wrong with their lengths.

use barwright_song::Warning;

use super::ImportError;
use crate::clock;

const HEADER: &[u8] = b"MThd";
const TRACK: &[u8] = b"MTrk";
const END_OF_TRACK: &[u8] = b"\xff\x2f\x00";

pub(super) struct Container<'a> {
    pub format: u16,
    pub division: u16,
    pub tracks: Vec<&'a [u8]>,
    pub other_chunks: Vec<u8>,
    pub warnings: Vec<Warning>,
    pub is_complete: bool,
}

impl<'a> Container<'a> {
    pub fn read(file: &'a [u8]) -> Result<Self, ImportError> {
        if file.is_empty() {
            return Err(ImportError::Empty);
        }
        let file = riff_data(file).unwrap_or(file);
        // Old Macs and some download sites put a header of their own first.
        let start = find(&file[..file.len().min(4096)], HEADER).ok_or(ImportError::NotMidi)?;
        let Some((&[_, _, _, _, _, _, _, _, f0, f1, n0, n1, d0, d1], rest)) = file[start..].split_first_chunk() else {
            return Err(ImportError::NoTracks);
        };
        let [format, promised, division] = [[f0, f1], [n0, n1], [d0, d1]].map(u16::from_be_bytes);
        let mut found = Self {
            format,
            division,
            tracks: Vec::new(),
            other_chunks: Vec::new(),
            warnings: Vec::new(),
            is_complete: false,
        };
        // A later version of the standard may lengthen the header.
        let after_header = chunk(&file[start..]).map(|(_, after)| after).filter(|after| after.starts_with(TRACK));
        found.read_chunks(after_header.filter(|_| !rest.starts_with(TRACK)).unwrap_or(rest))?;
        if found.tracks.is_empty() && promised > 0 {
            return Err(if start == 0 { ImportError::NoTracks } else { ImportError::NotMidi });
        }
        let has_last_end = found.tracks.last().is_none_or(|track| track.ends_with(END_OF_TRACK));
        found.is_complete = has_last_end && found.tracks.len() >= promised.into();
        if found.tracks.len() < promised.into() {
            found.warn(format!("only {} of the file's {promised} tracks are there", found.tracks.len()));
        }
        if format > 2 {
            found.format = 1;
            found.warn(format!("there is no MIDI file format {format}, so it was read as format 1"));
        }
        if !clock::is_usable(division) {
            found.division = 480;
            found.warn("the file does not say how long a tick is, so 480 to a quarter note was assumed".to_owned());
        }
        Ok(found)
    }

    fn read_chunks(&mut self, mut rest: &'a [u8]) -> Result<(), ImportError> {
        let (mut skipped, mut has_bad_length) = (0, false);
        while !rest.is_empty() {
            let is_track = rest.starts_with(TRACK) && rest.len() >= 8;
            let declared = chunk(rest).filter(|(body, after)| {
                let leads_on = after.is_empty() || after.starts_with(TRACK);
                if is_track {
                    leads_on || body.ends_with(END_OF_TRACK)
                } else {
                    has_tag(rest) && !rest.starts_with(HEADER) && (leads_on || has_tag(after))
                }
            });
            let (body, after) = declared.unwrap_or_else(|| {
                let unsure = &rest[if is_track { 8 } else { 1 }..];
                unsure.split_at(find(unsure, TRACK).unwrap_or(unsure.len()))
            });
            let whole = &rest[..rest.len() - after.len()];
            match (is_track, declared) {
                (true, _) => self.tracks.push(body),
                (false, Some(_)) => self.other_chunks.extend(whole),
                // Old transfer programs pad a file with zeros or end-of-file marks.
                (false, None) => skipped += whole.iter().filter(|byte| !matches!(byte, 0 | 0x1a)).count(),
            }
            has_bad_length |= is_track && declared.is_none() && body.ends_with(END_OF_TRACK);
            if self.tracks.len() > u16::MAX.into() {
                return Err(ImportError::TooMany("65,535 tracks"));
            }
            rest = after;
        }
        if has_bad_length {
            self.warn("a track's stated length is wrong, so it was read to its end".to_owned());
        }
        if skipped > 0 {
            self.warn("some bytes outside the tracks make no sense, and were skipped".to_owned());
        }
        Ok(())
    }

    fn warn(&mut self, message: String) {
        self.warnings.push(Warning::new(message));
    }
}

fn has_tag(bytes: &[u8]) -> bool {
    bytes.get(..4).is_some_and(|tag| tag.iter().all(|byte| matches!(byte, b' '..=b'~')))
}

/// The body of the chunk that `bytes` starts with, and what follows it.
fn chunk(bytes: &[u8]) -> Option<(&[u8], &[u8])> {
    let (length, rest) = bytes.get(4..)?.split_first_chunk()?;
    rest.split_at_checked(u32::from_be_bytes(*length) as usize)
}

/// The MIDI file inside an `.rmi`.
fn riff_data(file: &[u8]) -> Option<&[u8]> {
    let mut rest = file.strip_prefix(b"RIFF")?.get(4..)?.strip_prefix(b"RMID")?;
    loop {
        let (length, body) = rest.get(4..)?.split_first_chunk()?;
        let length = u32::from_le_bytes(*length) as usize;
        if rest.starts_with(b"data") {
            return body.get(..length);
        }
        rest = body.get(length..)?.get(length % 2..)?;
    }
}

fn find(bytes: &[u8], tag: &[u8]) -> Option<usize> {
    bytes.windows(tag.len()).position(|window| window == tag)
}
