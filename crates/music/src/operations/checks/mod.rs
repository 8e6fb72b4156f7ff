//! Looking for faults, and mending them.

mod check;
mod fix_playability;

use crate::Definition;

pub fn all() -> Vec<Definition> {
    vec![Definition::of::<check::Check>(), Definition::of::<fix_playability::FixPlayability>()]
}
