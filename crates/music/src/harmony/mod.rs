//! Keys, scales and chords: their names, and finding them in the notes. `docs/harmony.md` describes it.

mod classes;
mod keys;
mod listen;
mod quality;
mod scale;
mod symbol;

use barwright_song::{Score, Ticks};

pub use classes::Classes;
pub use keys::Keys;
pub use scale::Scale;
pub use symbol::Symbol;

/// The chord that the harmony lane has at `at`.
pub fn chord_at(score: &Score, at: Ticks) -> Option<Symbol> {
    Symbol::of(score.chords.before(at + Ticks(1)).filter(|chord| chord.span.contains(at))?)
}
