//! Operations that write, move and reshape notes.

mod arpeggiate;
mod copy;
mod delete;
mod harmonise;
mod invert;
mod legato;
mod merge_voices;
mod note;
mod relocate;
mod repeat;
mod reverse;
mod split_voices;
mod stretch;
mod strum;
mod transpose;
mod write;

use crate::Definition;

pub fn all() -> Vec<Definition> {
    vec![
        Definition::of::<write::Write>(),
        Definition::of::<note::OneNote>(),
        Definition::of::<delete::Delete>(),
        Definition::of::<relocate::Move>(),
        Definition::of::<copy::Copy>(),
        Definition::of::<repeat::Repeat>(),
        Definition::of::<transpose::Transpose>(),
        Definition::of::<harmonise::Harmonise>(),
        Definition::of::<arpeggiate::Arpeggiate>(),
        Definition::of::<strum::Strum>(),
        Definition::of::<invert::Invert>(),
        Definition::of::<reverse::Reverse>(),
        Definition::of::<stretch::Stretch>(),
        Definition::of::<legato::Legato>(),
        Definition::of::<split_voices::SplitVoices>(),
        Definition::of::<merge_voices::MergeVoices>(),
    ]
}
