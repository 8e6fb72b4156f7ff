//! What names a VST3 class.

use std::ffi::c_char;
use std::fmt;

use vst3::Steinberg::TUID;

/// Its text is the same on every system, though its bytes in memory are not.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct ClassId(u128);

impl ClassId {
    /// Takes 32 hex digits, with or without a UUID's dashes and braces.
    pub fn parse(text: &str) -> Option<Self> {
        let digits = text.trim().replace(['-', '{', '}'], "");
        let well_formed = digits.len() == 32 && digits.bytes().all(|digit| digit.is_ascii_hexdigit());
        u128::from_str_radix(&digits, 16).ok().filter(|_| well_formed).map(Self)
    }

    pub fn from_memory(id: TUID) -> Self {
        Self(u128::from_be_bytes(swap_on_windows(id.map(|byte| byte.to_ne_bytes()[0]))))
    }

    pub fn in_memory(self) -> TUID {
        swap_on_windows(self.0.to_be_bytes()).map(|byte| c_char::from_ne_bytes([byte]))
    }
}

/// Windows keeps the first three fields of a GUID little-endian.
fn swap_on_windows(mut bytes: [u8; 16]) -> [u8; 16] {
    if cfg!(windows) {
        for field in [0..4, 4..6, 6..8] {
            bytes[field].reverse();
        }
    }
    bytes
}

impl fmt::Display for ClassId {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{:032X}", self.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_is_the_id_that_the_sdk_makes() {
        let id = ClassId::from_memory(vst3::uid(0xA77E_A27C, 0x1F18_4322, 0xBBD2_AD93, 0x73A2_B7A0));
        assert_eq!(id.to_string(), "A77EA27C1F184322BBD2AD9373A2B7A0");
        assert_eq!(ClassId::from_memory(id.in_memory()), id);
        for text in ["a77ea27c-1f18-4322-bbd2-ad9373a2b7a0", "{A77EA27C-1F18-4322-BBD2-AD9373A2B7A0}"] {
            assert_eq!(ClassId::parse(text), Some(id));
        }
        for text in ["", "1986230833", "+77EA27C1F184322BBD2AD9373A2B7A0"] {
            assert_eq!(ClassId::parse(text), None);
        }
    }
}
