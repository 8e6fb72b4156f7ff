//! Operations on key, chords and voicing.

use crate::Definition;

pub fn all() -> Vec<Definition> {
    vec![]
}
