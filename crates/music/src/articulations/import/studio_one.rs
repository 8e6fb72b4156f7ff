//! Studio One's `.keyswitch`: sound variations, or the plain key switches that came before them.

use barwright_song::{Articulation, Switch};

use super::xml::Element;
use super::{Found, cc_switch, key_switch};
use crate::articulations::text;

pub fn read(elements: &[Element]) -> Found {
    let mut found = Found::named(elements.first().and_then(|root| root.get("name")).unwrap_or_default());
    let mut folders: Vec<&Element> = Vec::new();
    for element in elements.iter().filter(|element| element.tag == "Attributes") {
        folders.retain(|folder| folder.depth < element.depth);
        if element.get("folder") == Some("1") {
            folders.push(element);
            continue;
        }
        let names: Vec<&str> =
            folders.last().into_iter().chain([&element]).filter_map(|each| each.get("name")).collect();
        let held = element.get("momentary") == Some("1");
        let mut articulation = Articulation { name: names.join(" "), held, ..Articulation::default() };
        match element.get("activation").filter(|steps| !steps.is_empty()) {
            // With a sequence, `pitch` is only the key that the player presses to choose it.
            Some(steps) => {
                for step in steps.split('|').map(str::trim).filter(|step| !step.starts_with("off")) {
                    match switch(step) {
                        Some(switch) => articulation.switches.push(switch),
                        None => drop(found.left_out.insert(format!("the step \"{}\"", step.escape_debug()))),
                    }
                }
            }
            None => articulation.switches.extend(element.get("pitch").and_then(|key| key_switch(key, None))),
        }
        found.add(articulation);
    }
    found
}

/// Reads such as `note24.100`, `cc32.5` or `pc3`.
fn switch(step: &str) -> Option<Switch> {
    let (kind, numbers) = step.split_at(step.find(|c: char| c.is_ascii_digit())?);
    let (first, second) = numbers.split_once('.').map_or((numbers, None), |(first, second)| (first, Some(second)));
    match kind {
        "note" | "on" => key_switch(first, second),
        "cc" | "bc" => cc_switch(first, second?),
        "pc" => text::data(first).ok().map(Switch::Program),
        _ => None,
    }
}
