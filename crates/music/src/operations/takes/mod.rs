//! Operations on alternatives.

mod drop_take;
mod keep;
mod list;

use crate::Definition;

pub fn all() -> Vec<Definition> {
    vec![Definition::of::<list::Takes>(), Definition::of::<keep::Keep>(), Definition::of::<drop_take::DropTake>()]
}
