//! Operations on controllers and automation.

mod bake_pedal;
mod clear_curve;
mod curve;
mod pedal;
mod scale_curve;
mod shape_phrases;
mod thin_curve;

pub use self::curve::Shape;
use crate::Definition;

pub fn all() -> Vec<Definition> {
    vec![
        Definition::of::<curve::DrawCurve>(),
        Definition::of::<shape_phrases::ShapePhrases>(),
        Definition::of::<scale_curve::ScaleCurve>(),
        Definition::of::<thin_curve::ThinCurve>(),
        Definition::of::<clear_curve::ClearCurve>(),
        Definition::of::<pedal::Pedal>(),
        Definition::of::<bake_pedal::BakePedal>(),
    ]
}
