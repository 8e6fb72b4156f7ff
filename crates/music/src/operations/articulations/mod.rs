//! Operations on articulation maps and drum maps.

mod articulate;
mod articulation_map;
mod compensate_delay;
mod convert;
mod drum_map;
mod maps;

use crate::Definition;

pub fn all() -> Vec<Definition> {
    vec![
        Definition::of::<articulation_map::SetMap>(),
        Definition::of::<maps::Maps>(),
        Definition::of::<articulate::Articulate>(),
        Definition::of::<compensate_delay::CompensateDelay>(),
        Definition::of::<convert::Convert>(),
        Definition::of::<drum_map::DrumMap>(),
    ]
}
