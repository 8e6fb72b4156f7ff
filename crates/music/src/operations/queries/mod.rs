//! Queries that describe the song.

mod read;

use crate::Definition;

pub fn all() -> Vec<Definition> {
    vec![Definition::of::<read::Read>()]
}
