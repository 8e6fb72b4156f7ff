//! From lines to notes.

use barwright_song::{Bars, Key, Score, Ticks};

use super::print::HITS;
use super::{Part, time};
use crate::refusal::{Result, refusal, refuse};
use crate::{drums, select, words};

/// What one line says of one bar.
#[derive(Debug)]
pub struct Line {
    pub bar: u32,
    /// A drum line speaks only for its own drum.
    pub drum: Option<Key>,
    pub notes: Vec<Written>,
}

#[derive(Clone, Copy, Debug)]
pub struct Written {
    pub start: Ticks,
    /// A drum line gives none.
    pub length: Option<Ticks>,
    pub key: Key,
    pub loudness: Loudness,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Loudness {
    Unsaid,
    /// From a `v80` earlier in the line.
    Line(u8),
    Own(u8),
    /// From a mark in a drum line.
    Hit(u8),
}

impl Loudness {
    pub fn or(self, unsaid: u8) -> u8 {
        match self {
            Self::Unsaid => unsaid,
            Self::Line(velocity) | Self::Own(velocity) | Self::Hit(velocity) => velocity,
        }
    }
}

impl Part<'_> {
    /// A line with no bar number goes in the bar after the one before it, and the first in `first_bar`.
    pub(super) fn parse(&self, text: &str, first_bar: Option<u32>) -> Result<Vec<Line>> {
        let text = words::plain(text).replace("\\n", "\n").replace('`', "");
        let (mut lines, mut next_bar) = (Vec::new(), first_bar);
        for source in text.split(['\n', '\r', ';']).map(str::trim).filter(|line| !line.is_empty()) {
            let (bars, body) = match source.split_once(':').filter(|(head, _)| is_bar_list(head)) {
                Some((head, body)) => (bar_list(self.score, head)?, body),
                None => {
                    let missing = || {
                        refusal!(
                            "\"{source}\" does not say which bar it is; start it with one, such as \"9: {source}\""
                        )
                    };
                    (vec![next_bar.ok_or_else(missing)?], source)
                }
            };
            let pieces: Vec<&str> = body.trim().trim_matches('|').split('|').collect();
            let bars = match bars.as_slice() {
                &[only] => bar_list(self.score, &format!("{only}-{}", u64::from(only) + pieces.len() as u64 - 1))?,
                _ => bars,
            };
            // A drum's name is given once, ahead of the first of its bars.
            let drum = self.drum_of(pieces[0]);
            for (&bar, (index, piece)) in bars.iter().zip(pieces.iter().enumerate().cycle()) {
                lines.push(match drum {
                    Some((key, marks)) => self.drum_line(bar, key, if index == 0 { marks } else { piece })?,
                    None => self.note_line_from(bar, piece)?,
                });
            }
            next_bar = if drum.is_some() { bars.first().copied() } else { bars.last().map(|bar| bar + 1) };
        }
        Ok(lines)
    }

    /// The drum and the marks, if this is a drum line.
    fn drum_of<'t>(&self, text: &'t str) -> Option<(Key, &'t str)> {
        let is_marks = |rest: &str| !rest.trim().is_empty() && rest.chars().all(|c| "Xxo.-_ ".contains(c));
        let (name, marks) =
            text.trim().match_indices(' ').map(|(at, _)| text.trim().split_at(at)).find(|(_, rest)| is_marks(rest))?;
        let name = name.trim_end_matches(':');
        Some((drums::key(self.track, name).or_else(|| self.spelling(1).parse(name, None).ok())?, marks))
    }

    fn drum_line(&self, bar: u32, key: Key, marks: &str) -> Result<Line> {
        let (span, name) = (self.meter.bar(bar), drums::name(self.track, key));
        let marks: Vec<char> = marks.chars().filter(|mark| !mark.is_whitespace()).collect();
        let step = span.length() / marks.len().max(1) as i64;
        if step * marks.len() as i64 != span.length() || step.0 % (Ticks::BEAT.0 / 24) != 0 {
            let sixteenths = (span.length().beats() * 4.0).round();
            refuse!(
                "bar {bar}, {name}: {} steps do not divide the bar; write {sixteenths} for sixteenths",
                marks.len()
            );
        }
        let mut notes = Vec::new();
        for (&mark, index) in marks.iter().zip(0..).filter(|(mark, _)| !".-_".contains(**mark)) {
            let Some(&(_, velocity, _)) = HITS.iter().find(|hit| hit.0 == mark) else {
                refuse!("bar {bar}, {name}: \"{mark}\" is not a step; write X, x, o or a full stop");
            };
            notes.push(Written {
                start: span.start + step * index,
                length: None,
                key,
                loudness: Loudness::Hit(velocity),
            });
        }
        Ok(Line { bar, drum: Some(key), notes })
    }

    fn note_line_from(&self, bar: u32, text: &str) -> Result<Line> {
        let mut reader =
            Reader { next: self.meter.bar_start(bar), length: None, loudness: Loudness::Unsaid, notes: Vec::new() };
        for word in split_words(text).iter().filter(|word| *word != "-") {
            reader.read(self, bar, word).map_err(|why| refusal!("bar {bar}, at \"{word}\": {why}"))?;
        }
        Ok(Line { bar, drum: None, notes: reader.notes })
    }

    fn key(&self, bar: u32, name: &str, above: Option<Key>) -> Result<Key> {
        let pitch = self.spelling(bar).parse(name, above);
        match drums::key(self.track, name).filter(|_| pitch.is_err() || self.track.is_kit()) {
            Some(drum) => Ok(drum),
            None if self.track.plays_drums_on(select::home_channel(self.score, self.track)) => pitch.map_err(|_| {
                refusal!(
                    "this kit has no such drum; it has {}",
                    words::list(drums::names(self.track).into_iter().map(|d| d.0), 22)
                )
            }),
            None => pitch,
        }
    }
}

pub(super) fn bar_list(score: &Score, text: &str) -> Result<Vec<u32>> {
    let runs = text.split(',').map(|run| select::writable(score, select::bar_range(score, run)?));
    let mut bars: Vec<u32> =
        runs.collect::<Result<Vec<Bars>>>()?.into_iter().flat_map(|run| run.first..=run.last).collect();
    bars.sort_unstable();
    bars.dedup();
    Ok(bars)
}

pub(super) fn is_bar_list(text: &str) -> bool {
    let numbers = text.trim().trim_start_matches(['b', 'B']).trim_start_matches("ar").trim_start_matches('s');
    let is_note = text.len() - numbers.len() == 1;
    !is_note && !numbers.is_empty() && numbers.chars().all(|c| c.is_ascii_digit() || ",- ".contains(c))
}

/// Splits at spaces and commas, and turns a chord in brackets into one with plus signs.
fn split_words(text: &str) -> Vec<String> {
    let (mut words, mut in_chord) = (vec![String::new()], false);
    for character in text.chars() {
        let Some(word) = words.last_mut() else { break };
        match character {
            '[' | '(' | ']' | ')' => in_chord = "[(".contains(character),
            ' ' | ',' | '\t' if in_chord => word.push('+'),
            ' ' | ',' | '\t' => words.push(String::new()),
            other => word.push(other),
        }
    }
    words.retain(|word| !word.is_empty());
    words
}

/// What carries over from one word of a line to the next.
struct Reader {
    next: Ticks,
    length: Option<Ticks>,
    loudness: Loudness,
    notes: Vec<Written>,
}

impl Reader {
    fn read(&mut self, part: &Part, bar: u32, word: &str) -> Result<()> {
        let (mut rest, mut own) = (word, None);
        if let Some((head, number)) =
            word.rsplit_once(['v', 'V']).filter(|(_, n)| n.starts_with(|c: char| c.is_ascii_digit()))
        {
            let velocity = number.parse::<u8>().ok().filter(|velocity| (1..=127).contains(velocity));
            (rest, own) = (head, Some(velocity.ok_or_else(|| refusal!("a velocity is v1 to v127, and comes last"))?));
        }
        let (names, mut marks) = rest.split_at(rest.find(['/', ':', '@']).unwrap_or(rest.len()));
        while !marks.is_empty() {
            let is_beat = marks.starts_with('@');
            let end = if is_beat { marks.find(['/', ':']) } else { marks.find('@') }.unwrap_or(marks.len());
            match is_beat {
                true => self.next = time::parse_beat(&part.meter, bar, &marks[1..end])?,
                false => self.length = Some(time::parse_length(&marks[..end])?),
            }
            marks = &marks[end..];
        }
        if names.is_empty() {
            self.loudness = own.map_or(self.loudness, Loudness::Line);
            return Ok(());
        }
        if names.parse::<u8>().is_ok_and(|number| number < 12) && rest.contains('/') {
            refuse!("a length goes on the end of its note, such as C4/4 or C4:{rest}");
        }
        let is_rest = matches!(names.to_lowercase().as_str(), "r" | "rest");
        let mut keys: Vec<Key> = Vec::new();
        for name in names.split('+').filter(|name| !is_rest && !name.is_empty()) {
            keys.push(part.key(bar, name, keys.last().copied())?);
        }
        let length =
            self.length.ok_or_else(|| refusal!("the first note of a line needs a length, such as {names}/4"))?;
        let span = part.meter.bar(bar);
        if self.next >= span.end {
            refuse!(
                "the bar ({}) is already full; start the next line, or give this note an @beat",
                part.meter.meter_at(span.start)
            );
        }
        let (start, loudness) = (self.next, own.map_or(self.loudness, Loudness::Own));
        self.notes.extend(keys.into_iter().map(|key| Written { start, length: Some(length), key, loudness }));
        self.next += length;
        Ok(())
    }
}
