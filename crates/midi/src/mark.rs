//! The meta events that belong to the whole song.

use barwright_song::{Message, Meter};

use crate::{meta, text};

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Mark {
    /// Microseconds a quarter note.
    Tempo(u32),
    /// The denominator is a power of two, and the numerator fits a byte.
    Meter(Meter),
    Key {
        sharps: i8,
        minor: bool,
    },
    Marker(String),
}

pub(crate) const MICROSECONDS_A_MINUTE: f64 = 60_000_000.0;

impl Mark {
    /// What holds until a file says otherwise.
    pub const DEFAULTS: [Self; 2] = [Self::Tempo(500_000), Self::Meter(Meter::COMMON)];
    pub const KINDS: [u8; 4] = [meta::TEMPO, meta::METER, meta::KEY, meta::MARKER];

    /// There is none for any other message, nor for one that makes no sense.
    pub fn decode(message: &Message) -> Option<Self> {
        let Message::Meta(kind, bytes) = message else { return None };
        match (*kind, bytes.as_slice()) {
            (meta::TEMPO, &[a, b, c, ..]) => Some(u32::from_be_bytes([0, a, b, c])).filter(|&t| t > 0).map(Self::Tempo),
            (meta::METER, &[numerator, power @ ..=10, ..]) => Meter::new(numerator, 1u16 << power).map(Self::Meter),
            (meta::KEY, &[sharps, mode @ (0 | 1), ..]) if (-7..=7).contains(&sharps.cast_signed()) => {
                Some(Self::Key { sharps: sharps.cast_signed(), minor: mode == 1 })
            }
            (meta::MARKER, name) => Some(Self::Marker(text::decode(name))),
            _ => None,
        }
    }

    pub fn kind(&self) -> u8 {
        match self {
            Self::Tempo(_) => meta::TEMPO,
            Self::Meter(_) => meta::METER,
            Self::Key { .. } => meta::KEY,
            Self::Marker(_) => meta::MARKER,
        }
    }

    /// Of several on one tick, the last of those with the most force holds. That is the last track's tempo or meter, as
    /// in any player, but the first track's key, since later tracks may be transposing instruments.
    pub fn force(&self, track: usize) -> usize {
        if matches!(self, Self::Key { .. }) { usize::MAX - track } else { track }
    }

    pub fn encode(&self) -> Message {
        let bytes = match self {
            Self::Tempo(microseconds) => microseconds.to_be_bytes()[1..].to_vec(),
            Self::Meter(Meter { numerator, denominator }) => {
                // The metronome's click, in 24ths of a quarter note, is dotted in compound time.
                let is_compound = *denominator >= 8 && *numerator > 3 && numerator % 3 == 0;
                let click = (if is_compound { 3 * 96 } else { 96 } / denominator).max(1);
                vec![*numerator as u8, denominator.ilog2() as u8, click as u8, 8]
            }
            Self::Key { sharps, minor } => vec![sharps.cast_unsigned(), u8::from(*minor)],
            Self::Marker(name) => name.clone().into_bytes(),
        };
        Message::Meta(self.kind(), bytes)
    }
}
