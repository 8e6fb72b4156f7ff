//! What one player cannot do: notes out of range, too many at once, and phrases with no breath.

use barwright_song::Span;

use super::instruments::{Family, Instrument};
use super::passage::{BLOCKED, Part, Passage, Tone, strikes};
use super::{Finding, Kind};

/// Seconds that notes may overlap and still be a legato line.
const LEGATO: f64 = 0.12;
/// The seconds for which a bow can sound three or four strings.
const BROKEN_CHORD: f64 = 0.7;
/// The shortest gap to breathe in, and the longest phrase, in seconds.
const BREATH: f64 = 0.2;
const LONGEST_PHRASE: f64 = 12.0;

pub fn check(passage: &Passage) -> Vec<Finding> {
    let mut findings = Vec::new();
    for (part, instrument) in passage.asked().filter_map(|part| Some((part, part.instrument.as_ref()?))) {
        findings.extend(part.tones.iter().filter_map(|tone| out_of_range(passage, instrument, tone)));
        if !instrument.is_section && instrument.family != Family::Keyboard {
            findings.extend(chords(passage, part, instrument));
        }
        if !instrument.is_section && matches!(instrument.family, Family::Wind | Family::Voice) {
            findings.extend(long_phrases(passage, part));
        }
    }
    findings
}

fn out_of_range(passage: &Passage, instrument: &Instrument, tone: &Tone) -> Option<Finding> {
    let [low, high] = [instrument.range.start(), instrument.range.end()].map(|&key| Tone { key: key.into(), ..*tone });
    (tone.key < low.key || tone.key > high.key).then(|| {
        let side = if tone.key < low.key { "low" } else { "high" };
        let [name, low, high] = [tone, &low, &high].map(|tone| passage.name(tone));
        passage.finding(Kind::Range, tone, format!("{name} is too {side} for {} ({low}-{high})", instrument.name))
    })
}

fn chords(passage: &Passage, part: &Part, instrument: &Instrument) -> Vec<Finding> {
    let (mut findings, mut held) = (Vec::new(), Vec::<Tone>::new());
    for strike in strikes(&part.tones, BLOCKED) {
        // Strings that were plucked or struck ring on with no help.
        let rings = matches!(instrument.family, Family::Fretted | Family::Struck);
        held.retain(|old| !rings && old.off > strike[0].on + LEGATO && strike.iter().all(|new| new.key != old.key));
        held.extend(&strike);
        held.sort_by_key(|tone| tone.key);
        let sustained = held.iter().filter(|tone| tone.off > strike[0].on + BROKEN_CHORD).count();
        let (name, most) = (instrument.name, instrument.most_notes);
        let limit = match instrument.family {
            _ if held.len() > most => format!("plays {most} at a time"),
            Family::Bowed if sustained > 2 => "can hold only 2".to_owned(),
            Family::Bowed if held.len() > 1 && held[1].key < second_string(instrument) => {
                "has only one string that low".to_owned()
            }
            _ => continue,
        };
        let text = format!("{} is {} notes, and one {name} {limit}", passage.chord(&held), held.len());
        findings.push(passage.finding(Kind::Chords, &strike[0], text));
    }
    findings
}

/// Strings are a fifth apart, and the double bass's lowest reaches a little further.
fn second_string(instrument: &Instrument) -> i32 {
    i32::from(*instrument.range.start()) + 7
}

fn long_phrases(passage: &Passage, part: &Part) -> Vec<Finding> {
    let mut phrases: Vec<(Tone, Tone)> = Vec::new();
    for tone in &part.tones {
        match phrases.last_mut().filter(|(_, last)| tone.on < last.off + BREATH) {
            Some((_, last)) if tone.off > last.off => *last = *tone,
            Some(_) => {}
            None => phrases.push((*tone, *tone)),
        }
    }
    let meter = passage.score.meter_map();
    let finding = |(first, last): (Tone, Tone)| {
        let span = Span::new(first.felt(), last.span.end);
        let text = format!("{:.1} s with no breath, to bar {}", last.off - first.on, meter.bars(span).last);
        Finding { span, ..passage.finding(Kind::Breath, &first, text) }
    };
    phrases.into_iter().filter(|(first, last)| last.off - first.on > LONGEST_PHRASE).map(finding).collect()
}
