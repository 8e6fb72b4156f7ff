//! Which of a snapshot's tracks is which of the song's, and whether it is this song at all.

use barwright_song::{Id, Role, Score, Song, Track};

use super::likeness::{Features, Profile, best_pairs};
use crate::words;

/// A track with another name is the same one if its music is this alike.
const ALIKE: f64 = 0.35;
/// Fewer shapes than this are too few to tell songs apart by.
const TELLING: usize = 24;

#[derive(Clone, Copy, Debug)]
pub struct Pair {
    pub song: Id,
    pub theirs: Id,
    likeness: f64,
}

/// A track that the DAW may have: one that it had, or one that we added and the user may have carried over.
struct Known<'a> {
    track: &'a Track,
    names: Vec<String>,
    profiles: Vec<Profile>,
}

fn known<'a>(song: &'a Song) -> Vec<Known<'a>> {
    let added = song.score.tracks.iter().filter(|track| song.baseline.track(track.id).is_none());
    let describe = |track: &'a Track| {
        let Track { id, .. } = *track;
        let sides = [&song.baseline, &song.score].into_iter().filter_map(|score| Some((score, score.track(id)?)));
        let (names, profiles) = sides.map(|(score, side)| (words::folded(&side.name), Profile::of(score, id))).unzip();
        Known { track, names, profiles }
    };
    song.baseline.tracks.iter().chain(added).map(describe).collect()
}

pub fn pair(song: &Song, snapshot: &Score) -> Vec<Pair> {
    let (known, theirs) = (known(song), snapshot.tracks.iter().collect::<Vec<_>>());
    let profiles: Vec<Profile> = theirs.iter().map(|track| Profile::of(snapshot, track.id)).collect();
    let likeness = |ours: usize, other: usize| {
        known[ours].profiles.iter().map(|p| p.likeness(&profiles[other])).fold(0.0, f64::max)
    };
    let same_devices = |a: &Track, b: &Track| a.devices.iter().map(|d| &d.name).eq(b.devices.iter().map(|d| &d.name));
    let mut scored = Vec::new();
    for (left, ours) in known.iter().enumerate() {
        for (right, other) in theirs.iter().enumerate() {
            let (same_name, same_role) =
                (ours.names.contains(&words::folded(&other.name)), ours.track.role == other.role);
            let masters = [ours.track.role, other.role].iter().filter(|&&role| role == Role::Master).count();
            let likeness = likeness(left, right);
            if masters == 2 || (masters == 0 && (same_name || (same_role && likeness >= ALIKE))) {
                // Music outweighs a name, so two tracks that swap names are still followed.
                let hints = [
                    (same_name, 3.0),
                    (same_role, 1.0),
                    (same_devices(ours.track, other), 0.4),
                    (ours.track.color == other.color, 0.2),
                ];
                let hints: f64 = hints.iter().filter(|(holds, _)| *holds).map(|(_, weight)| weight).sum();
                scored.push((4.0 * likeness + hints + 0.1 / (1 + left.abs_diff(right)) as f64, left, right));
            }
        }
    }
    let mut pairs = best_pairs(scored);
    // With no music or name to go by, a track in the same place with the same devices was renamed.
    for (left, ours) in known.iter().enumerate().take(song.baseline.tracks.len()) {
        let before = pairs.iter().filter(|pair| pair.0 < left).max().map(|pair| pair.1);
        let right = before.map_or(0, |before| before + 1);
        let Some(other) = theirs.get(right).filter(|_| pairs.iter().all(|pair| pair.0 != left && pair.1 != right))
        else {
            continue;
        };
        let are_empty = ours.profiles[0].is_empty() && profiles[right].is_empty();
        if ours.track.role == other.role && same_devices(ours.track, other) && (are_empty || !other.devices.is_empty())
        {
            pairs.push((left, right));
        }
    }
    let pair = |(left, right): (usize, usize)| Pair {
        song: known[left].track.id,
        theirs: theirs[right].id,
        likeness: likeness(left, right),
    };
    pairs.into_iter().map(pair).collect()
}

/// Songs from one template share their track names, so where there is enough music, only the music counts.
pub fn is_same_song(song: &Song, snapshot: &Score, pairs: &[Pair]) -> bool {
    let shapes = |score: &Score| -> Features {
        score.tracks.iter().flat_map(|track| Profile::of(score, track.id).shapes.into_iter()).collect()
    };
    let regular = |score: &Score| score.tracks.iter().filter(|track| track.role == Role::Regular).count();
    let (base, ours, theirs) = (shapes(&song.baseline), shapes(&song.score), shapes(snapshot));
    let fewest = base.len().max(ours.len()).min(theirs.len());
    if fewest >= TELLING {
        return [base, ours]
            .iter()
            .any(|side| side.len() > 0 && 4 * side.shared_with(&theirs) >= side.len().min(theirs.len()));
    }
    let is_evidence = |pair: &&Pair| {
        let same_name = |track: &Track| {
            [&song.baseline, &song.score].iter().any(|side| side.track(pair.song).is_some_and(|t| t.name == track.name))
        };
        snapshot
            .track(pair.theirs)
            .is_some_and(|track| track.role == Role::Regular && (pair.likeness >= ALIKE || same_name(track)))
    };
    2 * pairs.iter().filter(is_evidence).count()
        >= regular(&song.baseline).max(regular(&song.score)).min(regular(snapshot).max(1))
}
