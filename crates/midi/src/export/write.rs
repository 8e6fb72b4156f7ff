//! Events as bytes.

use barwright_song::Message;

use super::ExportError;
use super::order::Placed;
use crate::{meta, status};

pub(super) fn header(format: u16, tracks: usize, division: u16) -> Result<Vec<u8>, ExportError> {
    let tracks = u16::try_from(tracks).map_err(|_| ExportError::TooLarge("the number of tracks"))?;
    Ok([b"MThd\0\0\0\x06", [format, tracks, division].map(u16::to_be_bytes).as_flattened()].concat())
}

/// The track runs from the tick `start` to `end` or its last event, whichever is later.
pub(super) fn track(file: &mut Vec<u8>, events: &[Placed], start: i64, end: i64) -> Result<(), ExportError> {
    let (mut out, mut tick, mut running) = (Vec::with_capacity(4 * events.len() + 8), start, None);
    let end_of_track = Message::Meta(meta::END_OF_TRACK, Vec::new());
    let events = events.iter().map(|event| (event.tick, &event.message));
    for (at, message) in events.chain([(end, &end_of_track)]) {
        number(&mut out, (at - tick).max(0)).ok_or(ExportError::TooLarge("the silence between two events"))?;
        tick = tick.max(at);
        let (lead, bytes): (&[u8], _) = match message {
            &Message::Stray([status, first, second]) => {
                out.extend((running != Some(status)).then_some(status));
                out.push(first);
                out.extend(status::has_two_data_bytes(status).then_some(second));
                running = Some(status);
                continue;
            }
            Message::Meta(kind, bytes) => (&[status::META, *kind], bytes),
            Message::Sysex(bytes) => (&[status::SYSEX], bytes),
            Message::Escape(bytes) => (&[status::ESCAPE], bytes),
        };
        running = None;
        out.extend(lead);
        number(&mut out, bytes.len()).ok_or(ExportError::TooLarge("a sysex or a text"))?;
        out.extend(bytes);
    }
    file.extend(b"MTrk");
    file.extend(u32::try_from(out.len()).map_err(|_| ExportError::TooLarge("a track's length"))?.to_be_bytes());
    file.append(&mut out);
    Ok(())
}

/// A variable-length quantity, which has at most 28 bits.
fn number(out: &mut Vec<u8>, value: impl TryInto<u32>) -> Option<()> {
    let value = value.try_into().ok().filter(|&value| value < 1 << 28)?;
    out.extend([21, 14, 7].into_iter().filter(|shift| value >> shift > 0).map(|shift| (value >> shift) as u8 | 0x80));
    out.push(value as u8 & 0x7f);
    Some(())
}
