//! Reading what people type, and writing short English.

use unicode_normalization::UnicodeNormalization;

use crate::refusal::{Result, refuse};

/// Plain forms for what word processors and input methods put in: long dashes, full-width digits, ♯ and ♭.
pub fn plain(text: &str) -> String {
    let plain = |character| match character {
        '\u{2010}'..='\u{2015}' | '\u{2212}' => '-',
        '♯' => '#',
        '♭' => 'b',
        other => other,
    };
    text.nfkc().filter(|&character| character != '\u{feff}').map(plain).collect()
}

/// For comparing names whatever their case and spacing.
pub fn folded(text: &str) -> String {
    plain(text).to_lowercase().split_whitespace().collect::<Vec<_>>().join(" ")
}

/// The choice that `typed` is most likely a slip for.
pub fn nearest<'a>(typed: &str, choices: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let typed = folded(typed);
    let likeness = |choice: &str| {
        let choice = folded(choice);
        strsim::jaro_winkler(&typed, &choice).max(if choice.contains(&typed) { 0.85 } else { 0.0 })
    };
    let scored = choices.into_iter().map(|choice| (likeness(choice), choice)).filter(|(score, _)| *score > 0.8);
    scored.reduce(|best, next| if next.0 > best.0 { next } else { best }).map(|(_, choice)| choice)
}

/// A name for a `kind` of thing, trimmed.
pub fn one_line<'a>(name: &'a str, kind: &str) -> Result<&'a str> {
    if name.trim().is_empty() || name.trim().contains(char::is_control) {
        refuse!("give the {kind} a name on one line");
    }
    Ok(name.trim())
}

/// `name`, with a number after it if it is `taken`.
pub fn unused<'a>(name: &str, taken: impl IntoIterator<Item = &'a str>) -> String {
    let taken: Vec<String> = taken.into_iter().map(folded).collect();
    let mut choices = std::iter::once(name.to_owned()).chain((2..).map(|number| format!("{name} {number}")));
    choices.find(|choice| !taken.contains(&folded(choice))).unwrap_or_default()
}

/// "1 note", "2 notes".
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// The first few, with commas, and how many more there are.
pub fn list(items: impl IntoIterator<Item = String>, most: usize) -> String {
    let items: Vec<String> = items.into_iter().collect();
    match items.len().checked_sub(most) {
        Some(more @ 1..) => format!("{} and {more} more", items[..most].join(", ")),
        _ => items.join(", "),
    }
}

/// With at most `places` decimals, and no trailing zeros.
pub fn decimal(value: f64, places: i32) -> String {
    let scale = 10f64.powi(places);
    // Adding zero turns -0 into 0.
    ((value * scale).round() / scale + 0.0).to_string()
}
