//! Finding an articulation by what people, or another library, call it.

use std::collections::BTreeSet;

use barwright_song::ArticulationMap;

use crate::refusal::{Result, refusal, refuse};
use crate::words;

/// Words that mean the first on their line.
const SYNONYMS: [&[&str]; 13] = [
    &["sustain", "sus", "sustains", "sustained", "long", "longs", "arco"],
    &["legato", "leg"],
    &["staccato", "stac", "stacc"],
    &["staccatissimo", "staccatiss", "stacciss"],
    &["spiccato", "spic", "spicc"],
    &["pizzicato", "pizz"],
    &["tremolo", "trem", "tremolos"],
    &["marcato", "marc"],
    &["harmonics", "harmonic", "harm", "flageolet"],
    &["sforzando", "sfz", "sforzato"],
    &["sordino", "sord", "muted", "mute", "cs"],
    &["trill", "trills"],
    &["short", "shorts"],
];

fn terms(name: &str) -> BTreeSet<String> {
    let usual = |word: &str| SYNONYMS.iter().find(|line| line.contains(&word)).map_or(word, |line| line[0]).to_owned();
    let name = words::folded(name);
    name.split(|c: char| !c.is_alphanumeric()).filter(|word| !matches!(*word, "" | "con")).map(usual).collect()
}

/// Libraries put these before a technique, as in "Short Spiccato", and they add nothing to it.
fn essence(name: &str) -> BTreeSet<String> {
    let mut terms = terms(name);
    let kinds = ["spiccato", "staccato", "staccatissimo", "pizzicato", "legno", "tremolo", "legato"];
    if kinds.iter().any(|kind| terms.contains(*kind)) {
        terms.retain(|term| term != "short" && term != "sustain");
    }
    terms
}

fn those(map: &ArticulationMap, fits: impl Fn(&str) -> bool) -> Vec<usize> {
    map.articulations.iter().enumerate().filter(|(_, each)| fits(&each.name)).map(|(index, _)| index).collect()
}

/// The articulation that is the same technique as `name`.
pub fn equivalent(map: &ArticulationMap, name: &str) -> Option<usize> {
    let readings: [fn(&str) -> BTreeSet<String>; 3] = [|name| [words::folded(name)].into(), terms, essence];
    readings.into_iter().find_map(|read| {
        let wanted = read(name);
        those(map, |own| !wanted.is_empty() && read(own) == wanted).first().copied()
    })
}

/// The same, or else the only one whose name has those words in it.
pub fn find(map: &ArticulationMap, typed: &str) -> Result<usize> {
    let wanted = terms(typed);
    let holding = those(map, |own| !wanted.is_empty() && terms(own).is_superset(&wanted));
    let list = |indexes: &[usize]| words::list(indexes.iter().map(|&index| map.articulations[index].name.clone()), 24);
    match (equivalent(map, typed), holding.as_slice()) {
        (Some(index), _) | (None, &[index]) => Ok(index),
        (None, []) => {
            refuse!("the map has no \"{}\"; use one of {}", typed.escape_debug(), list(&those(map, |_| true)))
        }
        (None, several) => refuse!("\"{}\" could be {}; choose one", typed.escape_debug(), list(several)),
    }
}

/// Reads `a=b, c=d`. A refusal shows `example`.
pub fn pairs<'a>(text: &'a str, example: &str) -> Result<Vec<(&'a str, &'a str)>> {
    let pair = |entry: &'a str| {
        let sides = entry.split_once('=').or(entry.rsplit_once(':')).map(|(left, right)| (left.trim(), right.trim()));
        sides.ok_or_else(|| refusal!("\"{}\" is not a pair; write such as \"{example}\"", entry.trim().escape_debug()))
    };
    text.split([',', ';', '\n']).filter(|entry| !entry.trim().is_empty()).map(pair).collect()
}
