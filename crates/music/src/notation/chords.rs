//! Lines of chord symbols, such as `5: Am7 D7@3 | G`. They never share a line with notes, so `C7` means one thing.

use barwright_song::{Bars, MeterMap, Score, Span, Ticks};

use super::{parse, time};
use crate::harmony::{self, Progression, Scale, Symbol};
use crate::refusal::{Result, refusal, refuse};
use crate::words;

const BARS_A_LINE: usize = 4;
const NO_CHORD: &str = "N.C.";

/// Four bars to a line, with a line that comes again given once. Lines with no chord are left out.
pub fn lines(meter: &MeterMap, chords: &[(Span, Symbol)]) -> Vec<String> {
    let mut numbers: Vec<u32> = Vec::new();
    for bars in chords.iter().map(|(span, _)| meter.bars(*span)) {
        numbers.extend(numbers.last().map_or(bars.first, |last| bars.first.max(last + 1))..=bars.last);
    }
    let mut shared: Vec<(String, Vec<Bars>)> = Vec::new();
    for row in numbers.chunk_by(|a, b| a + 1 == *b).flat_map(|run| run.chunks(BARS_A_LINE)) {
        let mut texts: Vec<String> = row.iter().map(|&bar| bar_text(meter, chords, bar)).collect();
        if texts.iter().all(|text| *text == texts[0]) {
            texts.truncate(1);
        }
        let (text, bars) = (texts.join(" | "), Bars { first: row[0], last: row[row.len() - 1] });
        match shared.iter_mut().find(|(known, _)| *known == text).map(|(_, runs)| runs) {
            Some(runs) => match runs.last_mut().filter(|run| run.last + 1 == bars.first) {
                Some(run) => run.last = bars.last,
                None => runs.push(bars),
            },
            None => shared.push((text, vec![bars])),
        }
    }
    shared.iter().map(|(text, runs)| format!("{}: {text}", super::print::bar_list(runs))).collect()
}

pub fn bar_text(meter: &MeterMap, chords: &[(Span, Symbol)], bar: u32) -> String {
    let (span, mut words) = (meter.bar(bar), Vec::new());
    let mut say = |name: String, at: Ticks| {
        words.push(if at == span.start { name } else { format!("{name}@{}", time::exact_beat_text(meter, bar, at)) });
    };
    let mut reached = span.start;
    let later = &chords[chords.partition_point(|(chord, _)| chord.end <= span.start)..];
    for (part, symbol) in later.iter().map_while(|(chord, symbol)| Some((chord.intersect(span)?, symbol))) {
        if reached < part.start {
            say(NO_CHORD.to_owned(), reached);
        }
        say(symbol.to_string(), part.start);
        reached = part.end;
    }
    if reached < span.end {
        say(NO_CHORD.to_owned(), reached);
    }
    words.join(" ")
}

/// Such as `1=C major, 9=D major`.
pub fn keys_text(meter: &MeterMap, changes: impl IntoIterator<Item = (Ticks, Scale)>) -> String {
    words::list(changes.into_iter().map(|(at, scale)| format!("{}={scale}", time::position_text(meter, at))), 12)
}

/// Each stretch that the text speaks for, with its chords. Lines with no bar number start at `within`, and a lone one
/// repeats to fill it.
pub fn parse(score: &Score, text: &str, within: Option<Span>) -> Result<Vec<(Span, Progression)>> {
    let meter = score.meter_map();
    let text = words::plain(text).replace("\\n", "\n").replace('`', "");
    let is_heading = |line: &str| line.to_lowercase().starts_with("chords") && !line.contains(':');
    let sources: Vec<&str> =
        text.split(['\n', '\r', ';']).map(str::trim).filter(|line| !line.is_empty() && !is_heading(line)).collect();
    let mut pieces = std::collections::BTreeMap::new();
    let mut next_bar = within.map(|span| meter.bar_at(span.start));
    for source in &sources {
        let (head, body) = source.split_once(':').filter(|(head, _)| parse::is_bar_list(head)).unzip();
        let mut texts: Vec<&str> = body.unwrap_or(source).trim().trim_matches('|').split('|').collect();
        let asked = within.filter(|_| head.is_none() && sources.len() == 1).map(|span| meter.bars(span));
        let mut bars: Vec<u32> = match (head, asked, next_bar) {
            (Some(head), ..) => parse::bar_list(score, head)?,
            (None, Some(asked), _) => (asked.first..=asked.last).collect(),
            (None, None, Some(bar)) => vec![bar],
            (None, None, None) => {
                refuse!(
                    "\"{}\" does not say which bar it is; start it with one, such as \"9: Am7\"",
                    source.escape_debug()
                )
            }
        };
        // As many chords as bars, with no barlines, is a chord a bar.
        if let &[only] = texts.as_slice()
            && !only.contains('@')
            && split_words(only).len() == bars.len()
        {
            texts = split_words(only);
        }
        match bars.as_slice() {
            &[only] => bars = parse::bar_list(score, &format!("{only}-{}", u64::from(only) + texts.len() as u64 - 1))?,
            _ if texts.len() > bars.len() => {
                refuse!(
                    "\"{}\" has {} bars, for a range of {}; make them agree",
                    source.escape_debug(),
                    texts.len(),
                    bars.len()
                )
            }
            _ => {}
        }
        next_bar = bars.last().map(|bar| bar + 1);
        pieces.extend(bars.into_iter().zip(texts.into_iter().cycle()));
    }
    let mut written: Vec<(Span, Progression)> = Vec::new();
    for (bar, text) in pieces {
        let whole = meter.bar(bar);
        // Part of a bar was asked for, and the text does not place its chords itself.
        let span = within.and_then(|span| span.intersect(whole)).filter(|_| !text.contains('@')).unwrap_or(whole);
        let before = match written.last().filter(|(earlier, _)| earlier.end == span.start) {
            Some((_, chords)) => harmony::sounding_at(chords, span.start - Ticks(1)).map(|chord| chord.1),
            None => harmony::chord_at(score, span.start - Ticks(1)),
        };
        let (span, chords) = parse_bar(&meter, span, text, before).map_err(|why| refusal!("bar {bar}: {why}"))?;
        match written.last_mut().filter(|(earlier, _)| earlier.end == span.start) {
            Some((earlier, so_far)) => {
                earlier.end = span.end;
                so_far.extend(chords);
            }
            None => written.push((span, chords)),
        }
    }
    if written.is_empty() {
        refuse!("there are no chords to set; write them such as \"5: Am7 D7@3 | G\", or N.C. to clear a bar");
    }
    Ok(written.into_iter().map(|(span, chords)| (span, harmony::joined(chords))).collect())
}

/// Splits at spaces and commas, except inside brackets.
fn split_words(text: &str) -> Vec<&str> {
    let mut in_brackets = false;
    let words = text.split(|character: char| {
        in_brackets = character == '(' || (in_brackets && character != ')');
        !in_brackets && (character.is_whitespace() || character == ',')
    });
    words.filter(|word| !word.is_empty()).collect()
}

/// The bar from its first chord on, and its chords.
fn parse_bar(meter: &MeterMap, span: Span, text: &str, mut last: Option<Symbol>) -> Result<(Span, Progression)> {
    let words = Some(split_words(text)).filter(|words| !words.is_empty()).unwrap_or(vec!["%"]);
    let (share, pulse) = (span.length() / words.len() as i64, meter.meter_at(span.start).pulse());
    let is_even = !text.contains('@') && share > Ticks::ZERO && share.0 % (pulse.0 / 2).max(1) == 0;
    let is_even = is_even && (share.0 % pulse.0 == 0 || share < pulse);
    let mut changes: Vec<(Ticks, Option<Symbol>)> = Vec::new();
    for (word, index) in words.into_iter().zip(0..) {
        let (name, beat) = word.split_once('@').map_or((word, None), |(name, beat)| (name, Some(beat)));
        last = match name {
            "%" | "/" | "." => last,
            "-" => None,
            _ => Symbol::parse(name)?,
        };
        let at = match beat {
            Some(beat) => time::parse_beat(meter, meter.bar_at(span.start), beat)?,
            None if index == 0 || is_even => span.start + share * index,
            None => refuse!("say which beat {name} is on, such as {name}@3, or put | between bars"),
        };
        if !span.contains(at) || changes.last().is_some_and(|(earlier, _)| *earlier >= at) {
            refuse!("\"{word}\" is out of order or outside the bar; write chords in the order that they are played");
        }
        changes.push((at, last));
    }
    let ends = changes.iter().skip(1).map(|(at, _)| *at).chain([span.end]);
    let chords = changes.iter().zip(ends).filter_map(|((at, symbol), end)| Some((Span::new(*at, end), (*symbol)?)));
    Ok((Span::new(changes.first().map_or(span.start, |(at, _)| *at), span.end), chords.collect()))
}
