//! Operations that write, move and reshape notes.

mod transpose;
mod write;

use crate::Definition;

pub fn all() -> Vec<Definition> {
    vec![Definition::of::<write::Write>(), Definition::of::<transpose::Transpose>()]
}
