//! Whether one pianist can play a part, which may be on one track or on a track for each hand.

use std::collections::BTreeMap;

use barwright_song::{Span, Ticks, Track};

use super::hands::{self, Fault, Hands, LEFT, REACH, RIGHT};
use super::instruments::{Family, words_of};
use super::passage::{Part, Passage, Tone};
use super::{Finding, Kind};
use crate::{pedal, select};

const HAND_WORDS: [(&str, usize); 4] = [("left", LEFT), ("lh", LEFT), ("right", RIGHT), ("rh", RIGHT)];
const SIDES: [&str; 2] = ["left", "right"];

/// A part, its place in the passage, and its hand.
type Member<'a> = (&'a Part<'a>, usize, Option<usize>);

pub struct Pianist {
    /// In order of time.
    pub tones: Vec<Tone>,
    /// The hand that each part is for, if its name says.
    hands: BTreeMap<usize, Option<usize>>,
    pedal: Vec<Span>,
}

impl Pianist {
    /// Those with a part that was asked about. Tracks whose names differ only in the hand share one.
    pub fn all(passage: &Passage) -> Vec<Self> {
        let mut players: BTreeMap<(Vec<String>, Option<usize>), Vec<Member>> = BTreeMap::new();
        for (place, part) in passage.parts.iter().enumerate() {
            let mut words = words_of(&part.track.name);
            let hand = HAND_WORDS.iter().find(|(word, _)| words.iter().any(|own| own == word)).map(|(_, hand)| *hand);
            words.retain(|own| own != "hand" && HAND_WORDS.iter().all(|(word, _)| own != word));
            let is_keyboard = part.instrument.as_ref().map(|instrument| instrument.family == Family::Keyboard);
            if is_keyboard.unwrap_or(hand.is_some() && words.is_empty()) {
                players.entry((words, hand.is_none().then_some(place))).or_default().push((part, place, hand));
            }
        }
        let pianist = |parts: Vec<Member>| {
            let mut tones: Vec<Tone> = parts.iter().flat_map(|(part, ..)| &part.tones).copied().collect();
            tones.sort_by_key(|tone| tone.span.start);
            let presses =
                |track: &Track| pedal::presses(passage.score, track.id, select::home_channel(passage.score, track));
            let pedal = Span::union(parts.iter().flat_map(|(part, ..)| presses(part.track)));
            Self { tones, pedal, hands: parts.iter().map(|&(_, place, hand)| (place, hand)).collect() }
        };
        players.into_values().filter(|parts| parts.iter().any(|(part, ..)| part.is_asked)).map(pianist).collect()
    }

    fn written(&self, tone: &Tone) -> Option<usize> {
        self.hands.get(&tone.part).copied().flatten()
    }

    /// How `tones` are best shared, and what is wrong even so.
    pub fn play(&self, tones: &[Tone]) -> (Vec<Hands>, Vec<Fault>) {
        let shared = hands::share(tones, &|tone| self.written(tone));
        // Legato pedalling goes down just after the chord.
        let is_pedalled = |tone: &Tone| {
            let next = self.pedal.get(self.pedal.partition_point(|press| press.end <= tone.span.start));
            next.is_some_and(|press| press.start < tone.span.start + Ticks::BEAT / 2)
        };
        let faults = hands::faults(&shared, &is_pedalled);
        (shared, faults)
    }
}

pub fn check(passage: &Passage) -> Vec<Finding> {
    let mut findings = Vec::new();
    for pianist in Pianist::all(passage) {
        let (shared, faults) = pianist.play(&pianist.tones);
        findings.extend(faults.iter().map(|fault| describe(passage, fault, &shared[fault.strike][fault.hand])));
        for (hand, keys) in shared.iter().flat_map(|hands| hands.iter().enumerate()) {
            let taken: Vec<Tone> =
                keys.iter().filter(|tone| pianist.written(tone) == Some(1 - hand)).copied().collect();
            findings.extend(taken.first().map(|first| {
                let text = format!("the {} hand has to take {}", SIDES[hand], passage.chord(&taken));
                passage.finding(Kind::Split, first, text)
            }));
        }
    }
    findings
}

fn describe(passage: &Passage, fault: &Fault, keys: &[Tone]) -> Finding {
    let (side, chord, other) = (SIDES[fault.hand], passage.chord(keys), fault.other.unwrap_or(keys[0]));
    let name = passage.name(&other);
    let text = match fault.kind {
        Kind::Span => format!("{chord} is {} semitones in the {side} hand, which reaches {REACH}", hands::width(keys)),
        Kind::Density => format!("{chord} is {} notes in the {side} hand", keys.len()),
        Kind::Speed => format!("the {side} hand cannot keep this up at {:.0} bpm", passage.tempo.bpm(other.span.start)),
        Kind::Leap => {
            format!("the {side} hand has {:.0} ms to get from {name} to {chord}", (keys[0].on - other.on) * 1000.0)
        }
        Kind::Hold => format!("no hand is free to keep {name} down; pedal or shorten it"),
        _ => format!("the {side} hand crosses {name} to play {chord}"),
    };
    passage.finding(fault.kind, &keys[0], text)
}
