//! The lines that both directions share: ASCII, with tabs between fields and only whole numbers, so that neither a
//! DAW's locale nor its text encoding matters.

use std::fmt::{Display, Write};
use std::str::{FromStr, Split};

use barwright_song::Ticks;

const FIRST_WORD: &str = "barwright";
const VERSION: &str = "1";
const LAST_LINE: &str = "end";

// The protocol promises this resolution, whatever the model's becomes.
const _: () = assert!(Ticks::BEAT.0 == 8_064_000);

pub fn file(lines: &[String]) -> String {
    format!("{FIRST_WORD}\t{VERSION}\n{}{LAST_LINE}\n", lines.iter().flat_map(|line| [line, "\n"]).collect::<String>())
}

/// Studio One cannot rename a file, so its script's are seen while they are being written.
pub fn is_complete(text: &str) -> bool {
    text.trim_end().lines().next_back() == Some(LAST_LINE)
}

/// The lines after the first, with their numbers.
pub fn lines(text: &str) -> Result<impl Iterator<Item = (Fields<'_>, usize)>, String> {
    let mut lines = text.trim_start_matches('\u{feff}').lines().map(|line| Fields(line.split('\t')));
    match lines.next().map(|mut first| (first.word(), first.word())) {
        Some((Some(FIRST_WORD), Some(VERSION))) => Ok(lines.zip(2..)),
        _ => Err("it is from another version of the scripts".to_owned()),
    }
}

pub struct Fields<'a>(Split<'a, char>);

impl<'a> Fields<'a> {
    pub fn word(&mut self) -> Option<&'a str> {
        self.0.next()
    }

    pub fn number<T: FromStr>(&mut self) -> Option<T> {
        self.word()?.parse().ok()
    }

    pub fn flag(&mut self) -> Option<bool> {
        self.number::<u8>().map(|flag| flag != 0)
    }

    pub fn ticks(&mut self) -> Option<Ticks> {
        self.number().map(Ticks).filter(|at| (-Ticks::LIMIT..=Ticks::LIMIT).contains(at))
    }

    pub fn text(&mut self) -> Option<String> {
        let mut pieces = self.word()?.split('%');
        let mut bytes = pieces.next()?.as_bytes().to_vec();
        for piece in pieces {
            let (digits, rest) = piece.split_at_checked(2)?;
            bytes.push(u8::from_str_radix(digits, 16).ok()?);
            bytes.extend(rest.bytes());
        }
        Some(String::from_utf8_lossy(&bytes).into_owned())
    }
}

/// Text as a field.
pub struct Text<'a>(pub &'a str);

impl Display for Text<'_> {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.0.bytes().try_for_each(|byte| match byte {
            b' '..=b'~' if byte != b'%' => out.write_char(byte.into()),
            _ => write!(out, "%{byte:02X}"),
        })
    }
}
