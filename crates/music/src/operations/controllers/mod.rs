//! Operations on controllers and automation.

mod curve;

use crate::Definition;

pub fn all() -> Vec<Definition> {
    vec![Definition::of::<curve::DrawCurve>()]
}
