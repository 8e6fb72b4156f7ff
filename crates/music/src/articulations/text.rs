//! Maps as text: `legato: C0 100ms; spiccato: cc32=42; dynamics: cc1`.

use std::collections::BTreeMap;

use barwright_song::{Articulation, ArticulationMap, Key, Score, Switch, Ticks};

use crate::pitch::Spelling;
use crate::refusal::{Result, refusal, refuse};
use crate::{select, words};

/// What a keyswitch is struck with unless the map says.
pub const USUAL_VELOCITY: u8 = 100;
const LONGEST_DELAY_MS: f64 = 1000.0;

fn spelling(middle_c: i8) -> Spelling {
    Spelling::at(&Score::default(), Ticks::ZERO, middle_c)
}

/// A name without what would end it in a line of text or in a list.
pub fn tidy(name: &str) -> String {
    let name = words::plain(name).replace(|c: char| c.is_control() || ";,=".contains(c), " ");
    name.trim_start_matches(['#', '/', ' ']).split_whitespace().collect::<Vec<_>>().join(" ")
}

/// Gives `read` the name and the rest of each entry, and how its keys are named.
fn entries(text: &str, middle_c: i8, mut read: impl FnMut(String, &str, Spelling) -> Result<()>) -> Result<()> {
    let text = words::plain(text).replace("\\n", "\n").replace(['`', '"', '“', '”'], "");
    let lines =
        text.split(['\n', '\r']).map(str::trim).filter(|line| !line.starts_with('#') && !line.starts_with("//"));
    let mut keys = spelling(middle_c);
    for entry in lines.flat_map(|line| line.split(';')).map(str::trim).filter(|entry| !entry.is_empty()) {
        let parts = entry.rsplit_once(':').or(entry.split_once('\t')).or(entry.split_once('='));
        let Some((name, body)) = parts.map(|(name, body)| (tidy(name), body.trim())).filter(|p| !p.0.is_empty()) else {
            refuse!("\"{}\" is not a line of a map; write a name, a colon and its key", entry.escape_debug());
        };
        if words::folded(&name).replace(['-', '_'], " ") == "middle c" {
            let octave = body.trim_start_matches(['c', 'C']).parse().ok().filter(|octave| (2..=5).contains(octave));
            keys = spelling(octave.ok_or_else(|| refusal!("middle C is C3, C4 or C5, not \"{body}\""))?);
        } else {
            read(name.clone(), body, keys).map_err(|why| refusal!("in \"{name}\": {why}"))?;
        }
    }
    Ok(())
}

pub fn parse(name: &str, text: &str, middle_c: i8) -> Result<ArticulationMap> {
    let mut map = ArticulationMap { name: name.to_owned(), ..ArticulationMap::default() };
    entries(text, middle_c, |name, body, keys| {
        let body = joined(body);
        if let Some(number) = body.strip_prefix("cc").filter(|number| number.parse::<u32>().is_ok()) {
            map.controllers.insert(words::folded(&name), data(number)?);
            return Ok(());
        }
        if map.articulations.iter().any(|other| words::folded(&other.name) == words::folded(&name)) {
            refuse!("that name is there twice; give each articulation its own");
        }
        let mut articulation = Articulation { name, ..Articulation::default() };
        body.split_whitespace().try_for_each(|word| read_word(&mut articulation, word, keys))?;
        map.articulations.push(articulation);
        Ok(())
    })?;
    if map.articulations.is_empty() && map.controllers.is_empty() {
        refuse!(
            "the map is empty; write a line for each articulation, such as \"legato: C0 100ms; spiccato: cc32=42\""
        );
    }
    Ok(map)
}

/// In lower case, with `CC 32 = 1` and `100 ms` each as one word.
fn joined(body: &str) -> String {
    let spaced = words::folded(&body.replace(", ", " ").replace('+', " "));
    let pairs = [(" =", "="), ("= ", "="), (" ms", "ms"), ("channel", "ch"), ("program", "pc"), ("velocity", "v")];
    let text = pairs.iter().fold(spaced, |text, (from, to)| text.replace(from, to));
    ["cc", "ch", "pc", "v", "group"].iter().fold(text, |text, word| text.replace(&format!("{word} "), word))
}

/// A MIDI data byte.
pub fn data(text: &str) -> Result<u8> {
    let number = text.trim().parse().ok().filter(|&number| number < 128);
    number.ok_or_else(|| refusal!("\"{}\" is not a number from 0 to 127", text.escape_debug()))
}

pub fn delay(ms: f64) -> Result<f64> {
    // DAWs show it as a negative track delay, and libraries as a positive one.
    if !(0.0..=LONGEST_DELAY_MS).contains(&ms.abs()) {
        refuse!("a delay is 0 to {LONGEST_DELAY_MS} ms, not {ms}");
    }
    Ok(ms.abs())
}

fn read_word(articulation: &mut Articulation, word: &str, keys: Spelling) -> Result<()> {
    let after = |prefix| word.strip_prefix(prefix).filter(|rest: &&str| rest.starts_with(|c: char| c.is_ascii_digit()));
    let unknown = || refusal!("\"{word}\" is not a switch; write such as C0, v1, cc32=42, pc5, ch2, 100ms or held");
    let switches = &mut articulation.switches;
    if let Some(rest) = after("cc") {
        let (number, value) =
            rest.split_once('=').ok_or_else(|| refusal!("{word} needs a value, such as {word}=42"))?;
        switches.push(Switch::Cc { number: data(number)?, value: data(value)? });
    } else if let Some(number) = after("pc") {
        switches.push(Switch::Program(data(number)?));
    } else if let Some(number) = after("ch") {
        switches.push(Switch::Channel(select::channel(number.parse().unwrap_or(0))?));
    } else if let Some(number) = after("v") {
        let Some(Switch::Key { velocity, .. }) = switches.last_mut() else { refuse!("{word} must follow its key") };
        *velocity = data(number)?.max(1);
    } else if let Some(number) = after("group") {
        articulation.group = data(number)?.saturating_sub(1);
    } else if let Some(number) = word.strip_suffix("ms") {
        articulation.delay_ms = delay(number.parse().map_err(|_| unknown())?)?;
    } else if word == "held" {
        articulation.held = true;
    } else if word != "-" {
        let is_key = word.ends_with(|c: char| c.is_ascii_digit()) && !word.contains(['=', ',']);
        let key = keys.parse(word, None).map_err(|why| match why {
            _ if !is_key => unknown(),
            why if word.contains("-2") => {
                refusal!("{why}; if the library calls middle C C3, start with \"middle c: C3\"")
            }
            why => why,
        })?;
        switches.push(Switch::Key { key, velocity: USUAL_VELOCITY });
    }
    Ok(())
}

/// A line for each entry, after one that says how keys are named, so that it means the same under any setting.
pub fn print(map: &ArticulationMap, middle_c: i8) -> String {
    let keys = spelling(middle_c);
    let line = |articulation: &Articulation| {
        let word = |switch: &Switch| match *switch {
            Switch::Key { key, velocity: USUAL_VELOCITY } => keys.name(key),
            Switch::Key { key, velocity } => format!("{} v{velocity}", keys.name(key)),
            Switch::Cc { number, value } => format!("cc{number}={value}"),
            Switch::Program(number) => format!("pc{number}"),
            Switch::Channel(channel) => format!("ch{}", channel.index() + 1),
        };
        let mut parts: Vec<String> = articulation.switches.iter().map(word).collect();
        parts.extend(articulation.held.then(|| "held".to_owned()));
        parts.extend((articulation.group > 0).then(|| format!("group{}", u16::from(articulation.group) + 1)));
        parts.extend((articulation.delay_ms > 0.0).then(|| format!("{}ms", articulation.delay_ms)));
        format!("{}: {}", articulation.name, if parts.is_empty() { "-".to_owned() } else { parts.join(" ") })
    };
    let has_keys = map.articulations.iter().flat_map(Articulation::keys).next().is_some();
    let heading = has_keys.then(|| format!("middle c: C{middle_c}"));
    let controllers = map.controllers.iter().map(|(purpose, number)| format!("{purpose}: cc{number}"));
    heading.into_iter().chain(map.articulations.iter().map(line)).chain(controllers).collect::<Vec<_>>().join("\n")
}

/// Reads `kick: 36; snare: D2`.
pub fn parse_drums(text: &str, middle_c: i8) -> Result<BTreeMap<Key, String>> {
    let mut drums: BTreeMap<Key, String> = BTreeMap::new();
    entries(text, middle_c, |name, body, keys| {
        if !name.contains(char::is_alphabetic) {
            refuse!("a drum's name comes first, then its key, such as \"kick: 36\"");
        }
        for word in body.split([' ', ',', '\t']).filter(|word| !word.is_empty()) {
            if let Some(other) = drums.insert(keys.parse(word, None)?, name.clone()) {
                refuse!("{word} is already \"{other}\"; give each key one name");
            }
        }
        Ok(())
    })?;
    if drums.is_empty() {
        refuse!("the map is empty; write a line for each drum, such as \"kick: 36; snare: 38\"");
    }
    Ok(drums)
}

pub fn print_drums(drums: &BTreeMap<Key, String>) -> String {
    drums.iter().map(|(key, name)| format!("{name}: {}", key.number())).collect::<Vec<_>>().join("\n")
}
