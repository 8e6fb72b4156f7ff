//! A look over a large document as it streams past, so that one past a limit is refused before it fills the memory.

use std::io::{BufRead, Read};

use barwright_song::limits::{MAX_DEPTH, MAX_SOUNDING};

use super::parse::MAX_ELEMENTS;
use super::tag::{self, Scanner};
use crate::ImportError;

/// More of one tag, or of the text after it, is passed over.
const LONGEST: u64 = 1 << 16;

/// Whatever it is unsure of, or cannot read, is left to the parser.
pub fn survey(mut source: impl BufRead) -> Result<(), ImportError> {
    // Only UTF-16 has zero bytes.
    if source.fill_buf().is_ok_and(|head| head.iter().take(4).any(|&byte| byte == 0)) {
        return Ok(());
    }
    let (mut tally, mut piece, mut follows_bracket) = (Tally::default(), Vec::new(), false);
    while source.by_ref().take(LONGEST).read_until(b'<', &mut piece).is_ok_and(|length| length > 0) {
        tally.take(&piece, follows_bracket)?;
        follows_bracket = piece.last() == Some(&b'<');
        piece.clear();
    }
    Ok(())
}

#[derive(Default)]
struct Tally {
    depth: usize,
    elements: usize,
    notes: u64,
    /// What ends the comment or character data that we are in.
    awaited: Option<&'static [u8]>,
}

impl Tally {
    fn take(&mut self, piece: &[u8], follows_bracket: bool) -> Result<(), ImportError> {
        match piece {
            _ if !follows_bracket || self.awaited.is_some() => {}
            [b'!', b'-', ..] => self.awaited = Some(b"-->"),
            [b'!', b'[', ..] => self.awaited = Some(b"]]>"),
            [b'!' | b'?', ..] => {}
            [b'/', ..] => self.depth = self.depth.saturating_sub(1),
            _ => self.element(piece)?,
        }
        self.awaited = self.awaited.filter(|end| !piece.windows(3).any(|bytes| bytes == *end));
        Ok(())
    }

    fn element(&mut self, piece: &[u8]) -> Result<(), ImportError> {
        let Some(end) = piece.iter().rposition(|&byte| byte == b'>') else { return Ok(()) };
        let text = str::from_utf8(&piece[..end]).unwrap_or_default();
        let name = tag::name(text).trim_end_matches('/');
        self.elements += 1;
        self.notes += u64::from(name == "Note");
        if self.depth >= MAX_DEPTH {
            return Err(ImportError::TooDeep);
        } else if self.elements > MAX_ELEMENTS {
            return Err(ImportError::TooManyElements);
        } else if self.notes > MAX_SOUNDING {
            return Err(ImportError::TooManyNotes);
        }
        self.depth += usize::from(!piece[..end].ends_with(b"/"));
        // DAWs write the time and the duration first. A number that ends in a digit is left to the parser.
        let is_endless = |value: &str| {
            !value.ends_with(|last: char| last.is_ascii_digit())
                && value.parse().is_ok_and(|time: f64| !time.is_finite())
        };
        let mut times = Scanner::new(text).take(2).filter(|found| matches!(found.name, "time" | "duration"));
        if matches!(name, "Note" | "Clip") && times.any(|found| is_endless(found.value)) {
            return Err(ImportError::EndlessTime);
        }
        Ok(())
    }
}
