//! Whether a snapshot is of this song at all.

use barwright_song::{Role, Score, Song, Span, Track};

use super::likeness::{Features, Profile};
use super::tracks::{ALIKE, Pair, same_devices};

/// Fewer shapes than this are too few to tell songs apart by.
const TELLING: usize = 24;
/// A few notes must be this alike to count by themselves.
const NEARLY_THE_SAME: f64 = 0.85;
/// What DAWs call new tracks, before a number.
const STOCK_NAMES: [&str; 6] = ["", "inst", "instrument", "audio", "track", "midi"];

/// Songs from one template share their track names, so where there is enough music, only the music counts.
pub fn is_same_song(song: &Song, snapshot: &Score, pairs: &[Pair]) -> bool {
    let shapes = |score: &Score| -> Features {
        score.tracks.iter().flat_map(|track| Profile::of(score, track.id).shapes).collect()
    };
    let (base, ours, theirs) = (shapes(&song.baseline), shapes(&song.score), shapes(snapshot));
    if base.len().max(ours.len()).min(theirs.len()) >= TELLING {
        let shares_a_quarter = |side: &Features| 4 * side.shared_with(&theirs) >= side.len().min(theirs.len()).max(1);
        return shares_a_quarter(&base) || shares_a_quarter(&ours);
    }
    let regular = |score: &Score| score.tracks.iter().filter(|track| track.role == Role::Regular).count();
    let keeps_every_track = song.baseline.tracks.iter().all(|track| pairs.iter().any(|pair| pair.song == track.id));
    let is_evidence = |pair: &&Pair| {
        let sides = [&song.baseline, &song.score].into_iter().filter_map(|side| side.track(pair.song));
        let Some(new) = snapshot.track(pair.theirs).filter(|track| track.role == Role::Regular) else { return false };
        let same_name = sides.clone().any(|old| old.name == new.name);
        let same_setup = same_name || sides.clone().any(|old| same_devices(old, new));
        let is_emptied = |old: &Track| {
            let had_notes = !song.baseline.notes(old.id, Span::ALL).is_empty();
            let had_lanes = !song.baseline.targets(old.id).is_empty();
            (had_notes && pair.likeness == 0.0) || (had_lanes && snapshot.targets(new.id).is_empty())
        };
        let is_intact = keeps_every_track && !song.baseline.track(pair.song).is_some_and(is_emptied);
        pair.likeness >= if same_setup { ALIKE } else { NEARLY_THE_SAME }
            || (same_name && (is_intact || !is_stock(&new.name)))
    };
    let fewest = regular(&song.baseline).max(regular(&song.score)).min(regular(snapshot).max(1));
    2 * pairs.iter().filter(is_evidence).count() >= fewest
}

fn is_stock(name: &str) -> bool {
    STOCK_NAMES.contains(&name.trim_matches(|character: char| !character.is_alphabetic()).to_lowercase().as_str())
}
