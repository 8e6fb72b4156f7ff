//! Other programs' articulation maps. A file's kind is told from what is in it.

mod cubase;
mod reaticulate;
mod studio_one;
mod xml;

use std::collections::BTreeSet;

use barwright_song::{Articulation, ArticulationMap, Key, Switch};

use super::text;
use crate::refusal::{Result, refusal, refuse};
use crate::words;

/// One map of a file, with what a map here cannot hold.
#[derive(Clone, Default)]
pub struct Found {
    pub map: ArticulationMap,
    pub left_out: BTreeSet<String>,
}

impl Found {
    fn named(name: &str) -> Self {
        Self { map: ArticulationMap { name: text::tidy(name), ..ArticulationMap::default() }, ..Self::default() }
    }

    /// Adds it under a name of its own. One that sends nothing could never be told from another, so it is left out.
    fn add(&mut self, articulation: Articulation) {
        let name = text::tidy(&articulation.name);
        if articulation.switches.is_empty() {
            let is_spacer = !name.contains(char::is_alphanumeric);
            self.left_out.extend((!is_spacer).then(|| format!("{name}, which sends nothing")));
            return;
        }
        let name = if name.is_empty() { "unnamed".to_owned() } else { name };
        let taken: BTreeSet<String> = self.map.articulations.iter().map(|other| other.name.to_lowercase()).collect();
        let mut names = std::iter::once(name.clone()).chain((2..).map(|number| format!("{name} {number}")));
        let name = names.find(|name| !taken.contains(&name.to_lowercase())).unwrap_or_default();
        self.map.articulations.push(Articulation { name, ..articulation });
    }
}

/// A keyswitch from a file's numbers. With no velocity, these programs strike it as hard as they can.
fn key_switch(key: &str, velocity: Option<&str>) -> Option<Switch> {
    let velocity = velocity.map_or(Ok(127), text::data).ok()?.max(1);
    Some(Switch::Key { key: Key::from_bits(text::data(key).ok()?), velocity })
}

fn cc_switch(number: &str, value: &str) -> Option<Switch> {
    Some(Switch::Cc { number: text::data(number).ok()?, value: text::data(value).ok()? })
}

/// Every map in the file at `path`, which holds `content`.
pub fn read(path: &str, content: &str, middle_c: i8) -> Result<Vec<Found>> {
    let file = path.rsplit(['/', '\\']).next().unwrap_or(path);
    let (stem, extension) = file.rsplit_once('.').unwrap_or((file, ""));
    let content = content.trim_start_matches(|c: char| c == '\u{feff}' || c.is_whitespace());
    if content.is_empty() {
        refuse!("{file} is empty; export it again, or give the map as text");
    }
    let in_file = |why| refusal!("{file}: {why}");
    let mut found = if content.starts_with('<') {
        let elements = xml::elements(content).map_err(in_file)?;
        match elements.first().map(|root| root.tag.as_str()) {
            Some("InstrumentMap") => vec![cubase::read(&elements)],
            Some("Music.KeySwitchList") => vec![studio_one::read(&elements)],
            _ => refuse!("{file} is neither a Cubase expression map nor Studio One sound variations; export it again"),
        }
    } else if extension.eq_ignore_ascii_case("reabank") {
        reaticulate::read(content)
    } else {
        vec![Found { map: text::parse("", content, middle_c).map_err(in_file)?, ..Found::default() }]
    };
    found.retain(|each| !each.map.articulations.is_empty());
    found.iter_mut().filter(|each| each.map.name.is_empty()).for_each(|each| each.map.name = text::tidy(stem));
    if found.is_empty() {
        refuse!("{file} has no articulation that sends a switch; choose another file, or give the map as text");
    }
    Ok(found)
}

/// The map that `bank` names, by some of its words or its number, or the only one.
pub fn pick(mut found: Vec<Found>, bank: Option<&str>) -> Result<Found> {
    let wanted = words::folded(bank.unwrap_or_default());
    let names: Vec<String> = found.iter().map(|each| words::folded(&each.map.name)).collect();
    let those = |fits: &dyn Fn(usize) -> bool| (0..names.len()).filter(|&index| fits(index)).collect::<Vec<_>>();
    let readings = [
        those(&|index| names[index] == wanted || wanted == format!("#{}", index + 1)),
        those(&|index| wanted.split(' ').all(|word| names[index].split([' ', '/']).any(|own| own == word))),
        those(&|index| wanted.split(' ').all(|word| names[index].contains(word))),
    ];
    let fitting = readings.into_iter().find(|fitting| !fitting.is_empty());
    if let Some(&[only]) = fitting.as_deref() {
        return Ok(found.swap_remove(only));
    }
    let choices = fitting.unwrap_or_else(|| those(&|_| true)).into_iter();
    let choices = words::list(choices.map(|index| format!("#{} {}", index + 1, found[index].map.name)), 40);
    refuse!("choose one bank, by words from its name or by its number: {choices}")
}
