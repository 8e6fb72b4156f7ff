//! What follows the root in a chord symbol.

use std::fmt;

use super::Classes;

const MINOR_THIRD: u8 = 3;
const MAJOR_THIRD: u8 = 4;
const FIFTH: u8 = 7;
const SIXTH: u8 = 9;
const MINOR_SEVENTH: u8 = 10;
const MAJOR_SEVENTH: u8 = 11;
/// The tones above the seventh, as semitones above the root.
const EXTENSIONS: [(&str, u8); 7] = [("b9", 1), ("9", 2), ("#9", 3), ("11", 5), ("#11", 6), ("b13", 8), ("13", 9)];
/// Other ways to write a word, tried in this order.
const SYNONYMS: [(&str, &str); 15] = [
    ("halfdiminished", "ø"),
    ("halfdim", "ø"),
    ("diminished", "dim"),
    ("augmented", "aug"),
    ("dominant", ""),
    ("omit", "no"),
    ("dom", ""),
    ("major", "maj"),
    ("minor", "m"),
    ("madd", "m add"),
    ("malt", "m alt"),
    ("maj", "maj"),
    ("min", "m"),
    ("ma", "maj"),
    ("mi", "m"),
];

/// Each tone is in semitones above the root.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Quality {
    /// 2 or 5 in a suspended chord.
    pub third: Option<u8>,
    pub fifth: Option<u8>,
    /// 9 in a diminished seventh chord.
    pub seventh: Option<u8>,
    /// Sixths, ninths and the rest.
    pub extensions: Classes,
}

impl Quality {
    pub const MAJOR: Self = Self::new(MAJOR_THIRD, FIFTH, None);

    pub const fn new(third: u8, fifth: u8, seventh: Option<u8>) -> Self {
        Self { third: Some(third), fifth: Some(fifth), seventh, extensions: Classes::NONE }
    }

    pub fn intervals(self) -> Classes {
        Classes::of([Some(0), self.third, self.fifth, self.seventh].into_iter().flatten()) | self.extensions
    }

    /// What may be held over it without changing what it is.
    pub fn tensions(self) -> Classes {
        let has = |interval: u8| self.extensions.has(interval);
        let usual: &[u8] = match (self.third, self.fifth, self.seventh) {
            (Some(MINOR_THIRD), Some(6), Some(SIXTH)) => &[2, 5, 8, 11],
            (Some(MINOR_THIRD), Some(6), _) => &[2, 5, 8],
            (Some(MINOR_THIRD), _, None) if !has(SIXTH) => &[2, 5, 10],
            (Some(MINOR_THIRD), ..) => &[2, 5, 9],
            (Some(MAJOR_THIRD), Some(8), _) => &[2, 6],
            (Some(MAJOR_THIRD), _, Some(MINOR_SEVENTH)) => &[2, 6, 9],
            (Some(MAJOR_THIRD), _, _) => &[2, 6, 9, 11],
            _ => &[2, 5, 9, 10],
        };
        let is_ruled_out = |interval: u8| (interval == 2 && (has(1) || has(3))) || (interval == 9 && has(8));
        Classes::of(usual.iter().copied().filter(|&interval| !is_ruled_out(interval))) & !self.intervals()
    }

    pub fn parse(text: &str) -> Option<Self> {
        let text = in_plain_words(text);
        let mut reader = Reader { rest: &text, quality: Self::MAJOR };
        reader.head();
        while !reader.rest.trim().is_empty() {
            reader.modifier()?;
        }
        let Self { third, fifth, seventh, .. } = reader.quality;
        if seventh == Some(SIXTH) && (third, fifth) != (Some(MINOR_THIRD), Some(6)) {
            reader.quality.seventh = None;
            reader.extend(&[SIXTH]);
        }
        Some(reader.quality)
    }
}

/// Lower case, with one word for each sign, and spaces in place of brackets.
fn in_plain_words(text: &str) -> String {
    let mut words = String::new();
    let mut rest = text;
    while let Some(first) = rest.chars().next() {
        let starts = |word: &str| rest.get(..word.len()).is_some_and(|head| head.eq_ignore_ascii_case(word));
        let synonym = SYNONYMS.iter().find(|(word, _)| starts(word) && !(*word == "madd" && first == 'M'));
        let after = &rest[first.len_utf8()..];
        let (taken, word) = match (synonym, first) {
            _ if starts("dim") && !starts("dimin") => (3, "dim".to_owned()),
            _ if first == 'M' && starts("madd") => (1, String::new()),
            (Some((word, plain)), _) => (word.len(), (*plain).to_owned()),
            (None, 'M' | 'j') => (1, "maj".to_owned()),
            (None, 'Δ' | '∆' | '△' | '^') if after.starts_with(|c: char| c.is_ascii_digit()) => {
                (first.len_utf8(), "maj".to_owned())
            }
            (None, 'Δ' | '∆' | '△' | '^') => (first.len_utf8(), "maj7".to_owned()),
            (None, '°' | 'o') if words.is_empty() => (first.len_utf8(), "dim".to_owned()),
            (None, '(' | ')' | ',' | '/' | '[' | ']') => (1, " ".to_owned()),
            (None, other) => (other.len_utf8(), other.to_lowercase().to_string()),
        };
        words += &word;
        rest = &rest[taken..];
    }
    words
}

struct Reader<'a> {
    rest: &'a str,
    quality: Quality,
}

impl Reader<'_> {
    fn takes(&mut self, words: &[&str]) -> bool {
        let rest = words.iter().find_map(|word| self.rest.trim_start().strip_prefix(word));
        self.rest = rest.unwrap_or(self.rest);
        rest.is_some()
    }

    fn extend(&mut self, intervals: &[u8]) {
        self.quality.extensions = self.quality.extensions | Classes::of(intervals.iter().copied());
    }

    /// The triad, and the number that stacks thirds on it.
    fn head(&mut self) {
        let mut seventh = MINOR_SEVENTH;
        if self.takes(&["ø"]) {
            self.quality = Quality::new(MINOR_THIRD, 6, Some(MINOR_SEVENTH));
        } else if self.takes(&["dim"]) {
            (self.quality, seventh) = (Quality::new(MINOR_THIRD, 6, None), SIXTH);
        } else if self.takes(&["aug", "+"]) {
            self.quality.fifth = Some(8);
        } else if !["maj", " maj", " -"].iter().any(|other| self.rest.starts_with(other)) && self.takes(&["m", "-"]) {
            self.quality.third = Some(MINOR_THIRD);
        }
        if self.takes(&["maj"]) {
            seventh = MAJOR_SEVENTH;
        }
        // In brackets, as in C(9), a number adds only its own tone.
        if self.rest.starts_with(' ') && !self.rest.trim_start().starts_with('7') {
            return;
        }
        let stacks: [(&str, &[u8]); 4] = [("7", &[]), ("9", &[2]), ("11", &[2, 5]), ("13", &[2, 9])];
        if let Some((_, extensions)) = stacks.into_iter().find(|(number, _)| self.takes(&[number])) {
            self.quality.seventh = Some(seventh);
            self.extend(extensions);
        } else if self.takes(&["5"]) && self.quality == Quality::MAJOR {
            self.quality.third = None;
        }
    }

    fn modifier(&mut self) -> Option<()> {
        if self.takes(&["sus2"]) {
            self.quality.third = Some(2);
        } else if self.takes(&["sus4", "sus"]) {
            self.quality.third = Some(5);
            // Csus7 is C7sus4.
            self.quality.seventh = self.quality.seventh.or(self.takes(&["7"]).then_some(MINOR_SEVENTH));
        } else if self.takes(&["no3"]) {
            self.quality.third = None;
        } else if self.takes(&["no5"]) {
            self.quality.fifth = None;
        } else if self.takes(&["alt"]) {
            (self.quality.seventh, self.quality.fifth) = (Some(MINOR_SEVENTH), None);
            self.quality.extensions = Classes::of([1, 3, 6, 8]);
        } else if self.takes(&["maj7"]) {
            self.quality.seventh = Some(MAJOR_SEVENTH);
        } else if self.takes(&["b5", "-5"]) {
            self.quality.fifth = Some(6);
        } else if self.takes(&["#5", "+5", "aug"]) || (self.rest.trim() == "+" && self.takes(&["+"])) {
            self.quality.fifth = Some(8);
        } else {
            let is_added = self.takes(&["add"]);
            let shift = if self.takes(&["b", "-"]) { -1 } else { i8::from(self.takes(&["#", "+"])) };
            // A bare C4 is far more likely a note than a chord.
            let fourth: &[&str] = if is_added || shift != 0 { &["11", "4"] } else { &["11"] };
            let degrees: [(&[&str], u8); 3] = [(&["9", "2"], 2), (fourth, 5), (&["13", "6"], 9)];
            let (_, natural) = degrees.into_iter().find(|(numbers, _)| self.takes(numbers))?;
            let interval =
                natural.checked_add_signed(shift).filter(|&i| EXTENSIONS.iter().any(|known| known.1 == i))?;
            // In C13b9, the flat ninth stands in for the one that 13 implies.
            if !is_added && natural != SIXTH {
                self.quality.extensions = self.quality.extensions & !Classes::of([natural]);
            }
            self.extend(&[interval]);
        }
        Some(())
    }
}

impl fmt::Display for Quality {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let has = |interval: u8| self.extensions.has(interval);
        if *self == (Self { fifth: None, extensions: Classes::of([1, 3, 6, 8]), ..Self::new(4, 7, Some(10)) }) {
            return write!(out, "7alt");
        }
        let has_ninth = has(1) || has(2) || has(3);
        let (number, implied): (&str, &[u8]) = match self.seventh {
            Some(_) if has_ninth && has(9) && (!has(2) || !has(1) && !has(3)) => ("13", &[2, 9]),
            Some(_) if has_ninth && has(5) && !has(6) && (!has(2) || !has(1) && !has(3)) => ("11", &[2, 5]),
            Some(_) if has(2) && !has(1) && !has(3) => ("9", &[2]),
            Some(_) => ("7", &[]),
            None if has(9) && has(2) => ("6/9", &[2, 9]),
            None if has(9) => ("6", &[9]),
            None => ("", &[]),
        };
        let (triad, is_fifth_told) = match (self.third, self.fifth, self.seventh) {
            (Some(MINOR_THIRD), Some(6), None | Some(SIXTH)) => ("dim", true),
            (Some(MINOR_THIRD), ..) => ("m", false),
            (Some(MAJOR_THIRD), Some(8), None) => ("aug", true),
            (None, Some(FIFTH), None) if number.is_empty() => ("5", true),
            _ => ("", false),
        };
        let mut text = match (triad, self.seventh) {
            ("m", Some(MAJOR_SEVENTH)) => format!("m(maj{number})"),
            (_, Some(MAJOR_SEVENTH)) => format!("maj{number}"),
            _ => format!("{triad}{number}"),
        };
        text += match self.third {
            Some(2) => "sus2",
            Some(5) => "sus4",
            _ => "",
        };
        text += match self.fifth.filter(|_| !is_fifth_told) {
            // Cb5 would be a C flat.
            Some(6) if text.is_empty() => "(b5)",
            Some(8) if text.is_empty() => "(#5)",
            Some(6) => "b5",
            Some(8) => "#5",
            _ => "",
        };
        let told = EXTENSIONS.iter().filter(|(_, interval)| has(*interval) && !implied.contains(interval));
        let (altered, natural): (Vec<&str>, Vec<&str>) =
            told.map(|e| e.0).partition(|name| name.starts_with(['b', '#']));
        let prefix = if self.seventh.is_some() { "" } else { "add" };
        text.extend(altered.iter().map(|name| format!("{prefix}{name}")));
        text.extend(natural.iter().map(|name| format!("add{name}")));
        text += if self.third.is_none() && triad != "5" { "no3" } else { "" };
        text += if self.fifth.is_none() { "no5" } else { "" };
        out.write_str(&text)
    }
}
