//! Queries that look for faults.

use crate::Definition;

pub fn all() -> Vec<Definition> {
    vec![]
}
