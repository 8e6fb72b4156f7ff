//! Operations on timing and velocity.

mod accent;
mod groove;
mod humanise;
mod quantise;
mod velocity;

use crate::Definition;

pub fn all() -> Vec<Definition> {
    vec![
        Definition::of::<quantise::Quantise>(),
        Definition::of::<humanise::Humanise>(),
        Definition::of::<groove::Groove>(),
        Definition::of::<velocity::Velocity>(),
        Definition::of::<accent::Accent>(),
    ]
}
