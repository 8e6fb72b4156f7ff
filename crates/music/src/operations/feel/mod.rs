//! Operations on timing and velocity.

use crate::Definition;

pub fn all() -> Vec<Definition> {
    vec![]
}
