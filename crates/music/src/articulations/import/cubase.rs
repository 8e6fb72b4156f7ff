//! Cubase's `.expressionmap`. Each sound slot is an articulation.

use barwright_song::{Articulation, Channel, Switch};

use super::xml::{Element, subtrees};
use super::{Found, cc_switch, key_switch};
use crate::articulations::text;

fn objects<'a>(elements: &'a [Element], class: &str) -> Vec<&'a [Element]> {
    subtrees(elements, |element| element.get("class") == Some(class))
}

/// The value of one of an object's own fields.
fn field<'a>(object: &'a [Element], name: &str) -> Option<&'a str> {
    let depth = object.first()?.depth + 1;
    object.iter().find(|element| element.depth == depth && element.get("name") == Some(name))?.get("value")
}

pub fn read(elements: &[Element]) -> Found {
    let mut found = Found::named(field(elements, "name").unwrap_or_default());
    let slots = objects(elements, "PSoundSlot");
    let channel = |slot: &[Element]| {
        Channel::new(field(objects(slot, "PSlotMidiAction").first()?, "channel")?.trim().parse::<i64>().ok()?)
    };
    // A channel that all slots share chooses nothing, and the track has its own.
    let channels_choose = slots.iter().any(|slot| channel(slot) != channel(slots[0]));
    for slot in slots {
        let mut articulation = Articulation { name: name(slot), ..Articulation::default() };
        for event in objects(slot, "POutputEvent") {
            match switch(event) {
                Some(switch) => articulation.switches.push(switch),
                None => drop(found.left_out.insert(format!("an output of {}", articulation.name))),
            }
        }
        for action in objects(slot, "PSlotMidiAction") {
            // Before slots had a list of outputs, they had one key.
            if articulation.switches.is_empty() {
                articulation.switches.extend(field(action, "key").and_then(|key| key_switch(key, None)));
            }
            for (name, usual, what) in [
                ("transpose", 0.0, "transposition"),
                ("velocityFact", 1.0, "velocity scaling"),
                ("lengthFact", 1.0, "length scaling"),
            ] {
                let is_set =
                    field(action, name).and_then(|value| value.parse::<f64>().ok()).is_some_and(|v| v != usual);
                found.left_out.extend(is_set.then(|| what.to_owned()));
            }
        }
        articulation.switches.extend(channel(slot).filter(|_| channels_choose).map(Switch::Channel));
        found.add(articulation);
    }
    found
}

/// The slot's name or, where that was left as "Slot 3", those of its articulations.
fn name(slot: &[Element]) -> String {
    let members = subtrees(slot, |element| element.tag == "member" && element.get("name") == Some("name"));
    let own = members.first().and_then(|member| field(member, "s")).unwrap_or_default().trim();
    let visuals = objects(slot, "USlotVisuals").into_iter();
    let labels: Vec<&str> = visuals
        .filter_map(|visual| field(visual, "description").filter(|text| !text.is_empty()).or(field(visual, "text")))
        .collect();
    let is_unnamed = matches!(own.trim_end_matches(|c: char| c.is_ascii_digit() || c == ' '), "" | "Slot");
    if is_unnamed && !labels.is_empty() { labels.join(" ") } else { own.to_owned() }
}

fn switch(event: &[Element]) -> Option<Switch> {
    let (first, second) = (field(event, "data1")?, field(event, "data2"));
    match field(event, "status")?.trim().parse::<u8>().ok()? & 0xf0 {
        0x90 => key_switch(first, second),
        0xb0 => cc_switch(first, second?),
        0xc0 => text::data(first).ok().map(Switch::Program),
        _ => None,
    }
}
