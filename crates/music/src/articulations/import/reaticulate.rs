//! Reaticulate's `.reabank`: REAPER's banks of programs, where `//!` lines say what each program sends.

use std::collections::HashMap;

use barwright_song::{Articulation, Channel, Switch};

use super::{Found, cc_switch, key_switch};
use crate::articulations::text;

type Attributes<'a> = HashMap<&'a str, &'a str>;

pub fn read(content: &str) -> Vec<Found> {
    let mut banks: Vec<Found> = Vec::new();
    // Where each bank is in the list, by its id and by its path, for others to clone.
    let (mut known, mut clones) = (HashMap::new(), Vec::new());
    let mut attributes = Attributes::new();
    for line in content.split(['\n', '\r']).map(str::trim) {
        if let Some(rest) = line.strip_prefix("//!") {
            attributes.extend(pairs(rest));
            continue;
        }
        let (word, rest) = first_word(line);
        if word.eq_ignore_ascii_case("bank") {
            let name = first_word(first_word(rest).1).1;
            let path = format!("{}/{}", attributes.get("g").unwrap_or(&""), attributes.get("n").unwrap_or(&name));
            known.extend(attributes.get("id").map(|id| (id.to_string(), banks.len())));
            known.insert(path, banks.len());
            clones.extend(attributes.get("clone").map(|source| (banks.len(), *source)));
            banks.push(Found::named(name));
            attributes.clear();
        } else if let Some((program, bank)) = text::data(word).ok().zip(banks.last_mut()) {
            add(bank, program, rest, &std::mem::take(&mut attributes));
        }
    }
    for (clone, source) in clones {
        let Some(mut copy) = known.get(source).map(|&index| banks[index].clone()) else { continue };
        let own = std::mem::take(&mut banks[clone]);
        copy.map.name = own.map.name;
        own.map.articulations.into_iter().for_each(|articulation| copy.add(articulation));
        banks[clone] = copy;
    }
    banks
}

fn first_word(text: &str) -> (&str, &str) {
    text.split_once(char::is_whitespace).map_or((text, ""), |(word, rest)| (word, rest.trim_start()))
}

/// Reads `a=b c="d e"`.
fn pairs(mut text: &str) -> Vec<(&str, &str)> {
    let mut pairs = Vec::new();
    while let Some((before, after)) = text.split_once('=') {
        let (value, rest) = match after.strip_prefix('"') {
            Some(quoted) => quoted.split_once('"').unwrap_or((quoted, "")),
            None => first_word(after),
        };
        pairs.push((before.split_whitespace().last().unwrap_or_default(), value));
        text = rest;
    }
    pairs
}

fn add(bank: &mut Found, program: u8, name: &str, attributes: &Attributes) {
    let group = attributes.get("g").and_then(|group| text::data(group).ok()).map_or(0, |group| group.saturating_sub(1));
    let mut articulation = Articulation { name: name.to_owned(), group, ..Articulation::default() };
    for output in attributes.get("o").into_iter().flat_map(|outputs| outputs.split('/')).filter(|o| !o.is_empty()) {
        if output.contains('%') {
            bank.left_out.insert("outputs that depend on another group".to_owned());
        } else if read_output(&mut articulation, output).is_none() {
            bank.left_out.insert(format!("the output \"{}\"", output.escape_debug()));
        }
    }
    // A plain REAPER bank has no attributes, and its programs are what is sent.
    if attributes.is_empty() {
        articulation.switches.push(Switch::Program(program));
    }
    let transforms = ["transpose", "velocity", "pitchrange", "velrange"].into_iter();
    bank.left_out.extend(transforms.filter(|name| attributes.contains_key(name)).map(str::to_owned));
    bank.add(articulation);
}

/// Reads `type@channel:first,second`, of which any part may be missing.
fn read_output(articulation: &mut Articulation, output: &str) -> Option<()> {
    let (head, numbers) = output.split_once(':').unwrap_or((output, ""));
    let (kind, channel) = head.split_once('@').unwrap_or((head, "-"));
    let (first, second) = numbers.split_once(',').map_or((numbers, None), |(first, second)| (first, Some(second)));
    let route = match channel {
        "-" => None,
        // A leading dash sends to that channel without taking the notes there, which a map here cannot say.
        _ if kind.starts_with('-') => return None,
        number => Some(Switch::Channel(Channel::new(number.parse::<u8>().ok()?.checked_sub(1)?)?)),
    };
    let switch = match kind.trim_start_matches('-') {
        "" => None,
        "note" | "note-hold" => Some(key_switch(first, second)?),
        "cc" => Some(cc_switch(first, second?)?),
        "program" => Some(Switch::Program(text::data(first).ok()?)),
        _ => return None,
    };
    let routed = articulation.switches.iter().find(|switch| matches!(switch, Switch::Channel(_))).copied();
    if routed.zip(route).is_some_and(|(one, other)| one != other) {
        return None;
    }
    articulation.held |= kind.ends_with("note-hold");
    articulation.switches.extend(switch.into_iter().chain(route.filter(|_| routed.is_none())));
    Some(())
}
