//! Operations on alternatives.

use crate::Definition;

pub fn all() -> Vec<Definition> {
    vec![]
}
