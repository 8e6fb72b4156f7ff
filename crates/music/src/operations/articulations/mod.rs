//! Operations on articulation maps and drum maps.

use crate::Definition;

pub fn all() -> Vec<Definition> {
    vec![]
}
