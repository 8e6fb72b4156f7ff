//! Operations on controllers and automation.

mod bake_pedal;
mod curve;

pub use self::curve::Shape;
use crate::Definition;

pub fn all() -> Vec<Definition> {
    vec![Definition::of::<curve::DrawCurve>(), Definition::of::<bake_pedal::BakePedal>()]
}
