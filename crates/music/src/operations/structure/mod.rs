//! Operations on tracks, clips, bars, markers, tempo and meter.

mod add_track;
mod tempo;

use crate::Definition;

pub fn all() -> Vec<Definition> {
    vec![Definition::of::<tempo::SetTempo>(), Definition::of::<add_track::AddTrack>()]
}
