//! Standard MIDI Files to and from songs. `docs/midi-files.md` says what goes where.

mod clock;
mod export;
mod import;
mod mark;
mod text;

pub use export::{ExportError, ExportOptions, export};
pub use import::{ImportError, import, is_complete};

/// The kinds of meta event that we read.
mod meta {
    pub const NAME: u8 = 0x03;
    pub const MARKER: u8 = 0x06;
    pub const END_OF_TRACK: u8 = 0x2f;
    pub const TEMPO: u8 = 0x51;
    pub const METER: u8 = 0x58;
    pub const KEY: u8 = 0x59;
}

/// Status bytes. A channel message's has its channel in the low four bits.
mod status {
    pub const NOTE_OFF: u8 = 0x80;
    pub const NOTE_ON: u8 = 0x90;
    pub const KEY_PRESSURE: u8 = 0xa0;
    pub const CONTROLLER: u8 = 0xb0;
    pub const PROGRAM: u8 = 0xc0;
    pub const PRESSURE: u8 = 0xd0;
    pub const BEND: u8 = 0xe0;
    pub const SYSEX: u8 = 0xf0;
    pub const ESCAPE: u8 = 0xf7;
    pub const META: u8 = 0xff;

    pub fn has_two_data_bytes(status: u8) -> bool {
        !matches!(status & 0xf0, PROGRAM | PRESSURE)
    }

    /// A number below [`KEY_SLOTS`] for a note message's channel and key.
    pub fn key_slot(status: u8, key: u8) -> usize {
        usize::from(status & 0x0f) << 7 | usize::from(key & 0x7f)
    }

    pub const KEY_SLOTS: usize = 16 * 128;
}
