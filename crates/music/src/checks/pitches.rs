//! Notes that do not belong: wrong ones, clashes between parts, and close intervals low down.

use barwright_song::{Span, Ticks};

use super::instruments::Family;
use super::passage::{BLOCKED, NEARBY, Passage, Tone};
use super::{Finding, Kind};
use crate::harmony::{self, Symbol};

/// A note that is not in the chord needs a reason to last this long.
const HELD: Ticks = Ticks(Ticks::BEAT.0 * 7 / 8);
/// Seconds that two notes must sound together to be heard as an interval.
const HEARD: f64 = 0.3;
/// Below these keys, intervals under a fifth, and the fifth itself, lose their pitch.
const LOWEST_CLOSE: i32 = 48;
const LOWEST_FIFTH: i32 = 34;

pub fn check(passage: &Passage) -> Vec<Finding> {
    let mut findings = Vec::new();
    let is_near = |tone: &&Tone| tone.span.overlaps(passage.span) || passage.span.contains(tone.felt());
    for tone in passage.asked().flat_map(|part| &part.tones).filter(is_near) {
        let company: Vec<&Tone> = passage.during(tone.span).filter(|other| *other != tone).collect();
        findings.extend(wrong(passage, tone, &company).map(|text| passage.finding(Kind::Wrong, tone, text)));
        findings.extend(clash(passage, tone, &company));
        findings.extend(mud(passage, tone, &company));
    }
    findings
}

/// The chord of the harmony lane. A note that is pushed ahead of a change belongs to the new chord.
fn chord_under(passage: &Passage, tone: &Tone) -> Option<Symbol> {
    let (start, later) = (tone.felt(), tone.felt() + (tone.span.length() * 3 / 4).min(Ticks::BEAT * 3 / 4));
    let next = harmony::chord_at(passage.score, later).filter(|chord| chord.tones().has(tone.key));
    next.or(harmony::chord_at(passage.score, start))
}

/// The semitones to the nearest note that comes just before it in its part, and to the nearest just after.
fn steps(passage: &Passage, tone: &Tone) -> [Option<i32>; 2] {
    let tones = &passage.parts[tone.part].tones;
    let starting = |from: Ticks, to: Ticks| {
        let [from, to] = [from, to.max(from)].map(|at| tones.partition_point(|other| other.span.start < at));
        tones[from..to].iter()
    };
    let (slack, middle) = (Ticks::BEAT / 2, tone.span.start + tone.span.length() / 2);
    let before = starting(tone.span.start - Ticks::WHOLE, tone.span.start)
        .filter(|other| other.on < tone.on - BLOCKED && other.span.end > tone.span.start - slack)
        .filter(|other| other.span.end < middle);
    // A note may be repeated before it moves on.
    let after = starting(middle.max(tone.span.end - slack), tone.span.end + slack).filter(|it| it.key != tone.key);
    let nearest = |others: &mut dyn Iterator<Item = &Tone>| others.map(|other| (other.key - tone.key).abs()).min();
    [nearest(&mut { before }), nearest(&mut { after })]
}

/// Whether it moves on as passing notes, neighbours, appoggiaturas and suspensions do.
fn resolves(passage: &Passage, tone: &Tone, is_chromatic: bool) -> bool {
    let is_brief = tone.span.length() <= Ticks::BEAT * if is_chromatic { 1 } else { 2 } + Ticks::BEAT / 8;
    is_brief
        && match steps(passage, tone) {
            [_, Some(1)] | [Some(1 | 2), Some(2)] => true,
            [_, Some(2)] => !is_chromatic,
            _ => false,
        }
}

/// Whether nothing else nearby, in any part, has its pitch class, though a semitone away is well used.
fn is_foreign(passage: &Passage, tone: &Tone) -> bool {
    let mut neighbours = 0;
    for other in passage.during(Span::new(tone.span.start - NEARBY, tone.span.start + NEARBY)) {
        match (other.key - tone.key).rem_euclid(12) {
            0 if other != tone => return false,
            1 | 11 => neighbours += 1,
            _ => {}
        }
    }
    neighbours >= 3
}

fn wrong(passage: &Passage, tone: &Tone, company: &[&Tone]) -> Option<String> {
    let length = tone.off - tone.on;
    let brushed = company.iter().find(|meant| {
        let is_beside = meant.part == tone.part && (1..=2).contains(&(meant.key - tone.key).abs());
        let is_faint = length < 0.07 && meant.off - meant.on > 2.0 * length && tone.velocity < 0.6 * meant.velocity;
        is_beside && is_faint && (meant.on - tone.on).abs() < BLOCKED
    });
    if let Some(meant) = brushed {
        return Some(format!("{} looks like a key brushed beside {}", passage.name(tone), passage.name(meant)));
    }
    if let Some(chord) = chord_under(passage, tone) {
        if chord.tones().has(tone.key) {
            return None;
        }
        let is_foreign = is_foreign(passage, tone) || is_out_of_key(passage, tone);
        let is_avoided = !chord.tensions().has(tone.key) && tone.span.length() >= HELD;
        return ((is_foreign || is_avoided) && !resolves(passage, tone, is_foreign))
            .then(|| format!("{} does not fit {chord}", passage.name(tone)));
    }
    let above = |other: &Tone| (tone.key - other.key).rem_euclid(12);
    let heard = || company.iter().filter(|other| tone.together(other) > (length / 2.0).min(0.1));
    let rubbing: Vec<_> = heard().filter(|other| matches!(above(other), 1 | 11)).collect();
    let rubs = rubbing.iter().map(|other| tone.together(other)).sum::<f64>() > (length / 2.0).min(HEARD);
    // A borrowed chord's new note is its third, fifth or seventh, or has its own fifth above it.
    let is_supported = heard().any(|other| matches!(above(other), 3..=5 | 7 | 10));
    let is_stranded = !is_supported && heard().next().is_some() && steps(passage, tone)[1] != Some(1);
    ((rubs || is_stranded) && is_foreign(passage, tone) && !resolves(passage, tone, true)).then(|| {
        let against =
            rubbing.first().map_or(String::new(), |other| format!(", against {}", passage.other(tone, other)));
        format!("{} is foreign to the music around it{against}", passage.name(tone))
    })
}

fn is_out_of_key(passage: &Passage, tone: &Tone) -> bool {
    let key = passage.score.keys.before(tone.felt() + Ticks(1));
    key.is_some_and(|key| !harmony::Scale::of(key).classes().has(tone.key))
}

/// Two parts are told of once, under the later note. If only one was asked about, it is under that.
fn is_ours_to_tell(passage: &Passage, tone: &Tone, other: &Tone) -> bool {
    !passage.parts[other.part].is_asked || (tone.felt(), tone.key) > (other.felt(), other.key)
}

fn pair_finding(passage: &Passage, kind: Kind, [tone, other]: [&Tone; 2], text: String) -> Finding {
    let later = Tone { span: if other.felt() > tone.felt() { other.span } else { tone.span }, ..*tone };
    passage.finding(kind, &later, text)
}

/// A minor second or ninth that is held. A major seventh is an ordinary colour.
fn clash(passage: &Passage, tone: &Tone, company: &[&Tone]) -> Option<Finding> {
    let other = company.iter().find(|other| {
        let shared = || tone.span.intersect(other.span).unwrap_or(tone.span);
        let is_declared = || {
            let chord = harmony::chord_at(passage.score, shared().start + shared().length() / 2);
            chord.is_some_and(|chord| chord.tones().has(tone.key) && chord.tones().has(other.key))
        };
        let (first_out, last_out) = if tone.off < other.off { (tone, **other) } else { (**other, tone) };
        let is_suspension =
            || first_out.off < last_out.off - HEARD && matches!(steps(passage, first_out)[1], Some(1 | 2));
        other.part != tone.part
            && matches!((other.key - tone.key).abs(), 1 | 13)
            && shared().length() >= HELD
            && tone.together(other) >= HEARD
            && is_ours_to_tell(passage, tone, other)
            && !is_declared()
            && !is_suspension()
    })?;
    let interval = if (other.key - tone.key).abs() == 1 { "semitone" } else { "minor ninth" };
    let text = format!("{} is held a {interval} from {}", passage.name(tone), passage.other(tone, other));
    Some(pair_finding(passage, Kind::Clash, [tone, other], text))
}

fn mud(passage: &Passage, tone: &Tone, company: &[&Tone]) -> Option<Finding> {
    let is_fretted =
        |tone: &Tone| passage.parts[tone.part].instrument.as_ref().is_some_and(|it| it.family == Family::Fretted);
    let other = company.iter().find(|other| {
        let limit = match (other.key - tone.key).abs() {
            // Guitars are tuned in fourths, and their ordinary chords have them low down.
            5 if is_fretted(tone) && is_fretted(other) => 0,
            1..=6 => LOWEST_CLOSE,
            7 => LOWEST_FIFTH,
            _ => 0,
        };
        tone.key.min(other.key) < limit && tone.together(other) >= HEARD && is_ours_to_tell(passage, tone, other)
    })?;
    let text = format!("{} and {} are too close this low", passage.name(tone), passage.other(tone, other));
    Some(pair_finding(passage, Kind::Mud, [tone, other], text))
}
