//! Every operation. Adding one takes a file here and a line in the list.

mod add_track;
mod curve;
mod read;
mod tempo;
mod transpose;
mod write;

use std::sync::LazyLock;

use crate::refusal::{Result, refusal};
use crate::{Definition, words};

static ALL: LazyLock<Vec<Definition>> = LazyLock::new(|| {
    vec![
        Definition::of::<read::Read>(),
        Definition::of::<write::Write>(),
        Definition::of::<transpose::Transpose>(),
        Definition::of::<curve::DrawCurve>(),
        Definition::of::<tempo::SetTempo>(),
        Definition::of::<add_track::AddTrack>(),
    ]
});

pub fn all() -> &'static [Definition] {
    &ALL
}

pub fn find(name: &str) -> Result<&'static Definition> {
    let wanted = words::folded(name).replace(['_', ' '], "-");
    all().iter().find(|definition| definition.name == wanted).ok_or_else(|| {
        let names = all().iter().map(|definition| definition.name);
        let choices =
            words::nearest(&wanted, names.clone()).map_or_else(|| names.collect::<Vec<_>>().join(", "), str::to_owned);
        refusal!("there is no operation \"{}\"; try {choices}", name.escape_debug())
    })
}
