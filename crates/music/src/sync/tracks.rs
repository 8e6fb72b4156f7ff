//! Which of a snapshot's tracks is which of the song's.

use std::collections::HashMap;

use barwright_song::{Id, Role, Score, Song, Track};

use super::likeness::{Profile, best_pairs};
use crate::words;

/// A track with another name is the same one if its music is this alike.
pub const ALIKE: f64 = 0.25;

#[derive(Clone, Copy, Debug)]
pub struct Pair {
    pub song: Id,
    pub theirs: Id,
    pub likeness: f64,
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

pub fn same_devices(a: &Track, b: &Track) -> bool {
    a.devices.iter().map(|device| &device.name).eq(b.devices.iter().map(|device| &device.name))
}

/// For each name, how often it has come so far.
fn turns_among_namesakes<'a>(names: impl IntoIterator<Item = &'a String>) -> Vec<usize> {
    let mut counts: HashMap<&String, usize> = HashMap::new();
    names.into_iter().map(|name| *counts.entry(name).and_modify(|count| *count += 1).or_default()).collect()
}

pub fn pair(song: &Song, snapshot: &Score) -> Vec<Pair> {
    let (known, theirs) = (known(song), snapshot.tracks.iter().collect::<Vec<_>>());
    let profiles: Vec<Profile> = theirs.iter().map(|track| Profile::of(snapshot, track.id)).collect();
    let best = |ours: &Known, other| ours.profiles.iter().map(|own| own.likeness(other)).fold(0.0, f64::max);
    let table: Vec<Vec<f64>> =
        known.iter().map(|ours| profiles.iter().map(|other| best(ours, other)).collect()).collect();
    let likeness = |ours: usize, other: usize| table[ours][other];
    let names: Vec<String> = theirs.iter().map(|track| words::folded(&track.name)).collect();
    // Among tracks with one name and the same notes, only their order is left to go by.
    let turns = turns_among_namesakes(known.iter().filter_map(|known| known.names.first()));
    let their_turns = turns_among_namesakes(&names);
    let mut scored = Vec::new();
    for (left, ours) in known.iter().enumerate() {
        let namesake = names.iter().position(|name| ours.names.contains(name));
        for (right, other) in theirs.iter().enumerate() {
            let (same_name, same_role) = (ours.names.contains(&names[right]), ours.track.role == other.role);
            // Where both names are still in use, they stand unless the two tracks have swapped them.
            let crossed = known.iter().position(|known| known.names.contains(&names[right])).zip(namesake);
            let is_swap = crossed.filter(|_| !same_name).map(|(other_left, other_right)| {
                let crosswise = likeness(left, right).min(likeness(other_left, other_right));
                crosswise > likeness(left, other_right).max(likeness(other_left, right))
            });
            let masters = [ours.track.role, other.role].iter().filter(|&&role| role == Role::Master).count();
            let is_renamed = same_role && likeness(left, right) >= ALIKE && is_swap != Some(false);
            if masters == 2 || (masters == 0 && (same_name || is_renamed)) {
                let hints = [
                    (same_name || is_swap == Some(true), 3.0),
                    (same_role, 1.0),
                    (same_devices(ours.track, other), 0.4),
                    (ours.profiles.iter().any(|own| own.channels == profiles[right].channels), 0.3),
                    (ours.track.color == other.color, 0.2),
                    (turns[left] == their_turns[right], 0.1),
                ];
                let hints: f64 = hints.iter().filter(|(holds, _)| *holds).map(|(_, weight)| weight).sum();
                scored.push((
                    4.0 * likeness(left, right) + hints + 0.05 / (1 + left.abs_diff(right)) as f64,
                    left,
                    right,
                ));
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
