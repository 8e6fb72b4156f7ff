//! Queries that describe the song.

mod read;
mod stats;

use crate::Definition;

pub fn all() -> Vec<Definition> {
    vec![Definition::of::<read::Read>(), Definition::of::<stats::Stats>()]
}
