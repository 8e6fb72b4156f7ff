//! Making a track, and finding it a place in the list.

use barwright_song::{Role, Score, Track};

use crate::draft::Draft;
use crate::words;

/// Given to new tracks in turn.
const COLORS: [[u8; 3]; 8] = [
    [0xf0, 0x8a, 0x4b],
    [0x5a, 0xa9, 0xe6],
    [0x7f, 0xc8, 0x6b],
    [0xc3, 0x8d, 0xe8],
    [0xe8, 0xc5, 0x47],
    [0x4e, 0xc9, 0xbe],
    [0xec, 0x6f, 0x91],
    [0x96, 0x9f, 0xf2],
];

/// An instrument track to go after the others. It is not in the song yet.
pub fn new(draft: &mut Draft, name: &str) -> Track {
    let tracks = draft.score().tracks.clone();
    // Effects and the master stay at the end, where DAWs have them.
    let is_trailing = |track: &&Track| track.parent.is_none() && matches!(track.role, Role::Effect | Role::Master);
    let next = tracks.iter().rev().take_while(is_trailing).last().map(|track| track.rank);
    let previous = tracks.iter().rev().find(|track| !is_trailing(track)).map(|track| track.rank);
    let rank = match (previous, next) {
        (Some(previous), Some(next)) => previous + ((next - previous) / 1024).max(1),
        (Some(previous), None) => previous + Track::RANK_STEP,
        (None, next) => next.unwrap_or_default() - Track::RANK_STEP,
    };
    let mut track = Track::new(&mut draft.ids, rank, name);
    track.color = Some(COLORS[tracks.iter().filter(|track| track.role == Role::Regular).count() % COLORS.len()]);
    track.output = draft.score().master().map(|master| master.id);
    track.drums = track.is_kit().then_some(true);
    track
}

pub fn unused_name(score: &Score, name: &str) -> String {
    words::unused(name, score.tracks.iter().map(|track| track.name.as_str()))
}
