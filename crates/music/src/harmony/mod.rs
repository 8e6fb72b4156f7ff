//! Keys, scales and chords: their names, finding them in the notes, and voicing them. See `docs/harmony.md`.

mod classes;
mod detect;
mod fit;
pub(crate) mod follow;
mod keys;
mod lane;
pub(crate) mod leading;
mod listen;
mod quality;
pub(crate) mod revoice;
mod scale;
mod symbol;
pub(crate) mod voicing;
mod weights;

pub use classes::Classes;
pub use detect::detect;
pub use keys::Keys;
pub use lane::{Progression, chord_at, chords_in};
pub(crate) use lane::{changed_chords, differences, joined, set_chords, set_keys, sounding_at};
pub use listen::audible;
pub(crate) use listen::pitched_notes;
pub use scale::Scale;
pub use symbol::Symbol;
