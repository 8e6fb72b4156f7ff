//! Shares a keyboard part between two hands, as well as it can be, and finds what is still too much for them.

use super::Kind;
use super::passage::{BLOCKED, Tone, strikes};

/// A major tenth.
pub const REACH: i32 = 16;
/// What a hand covers without moving.
const POSITION: i32 = 12;
/// Seconds to leave one place and find another, and for each semitone between them.
const LIFT: f64 = 0.06;
const TRAVEL: f64 = 0.007;
/// Notes that are all held, and follow one another within this many seconds, are a rolled chord.
const ROLL: f64 = 0.15;
/// So many strikes of one hand take at least so many seconds: single notes, then chords.
const FASTEST: [(usize, usize, f64); 2] = [(1, 12, 0.58), (2, 6, 0.45)];
/// How many ways of sharing are followed at once.
const BEAM: usize = 8;

/// Costs: of what cannot be played, of leaving the hand that a note was written for, and of crossing.
const IMPOSSIBLE: f64 = 100.0;
const REASSIGNED: f64 = 20.0;
const CROSSED: f64 = 8.0;

pub const LEFT: usize = 0;
pub const RIGHT: usize = 1;

/// What the left and the right hand strike at one moment, each from the bottom up.
pub type Hands = [Vec<Tone>; 2];

pub struct Fault {
    pub kind: Kind,
    /// Which strike, and which hand.
    pub strike: usize,
    pub hand: usize,
    /// How far beyond what can be done, roughly in semitones.
    pub excess: f64,
    /// The note that the hand comes from, holds or crosses.
    pub other: Option<Tone>,
}

/// The outer notes of a hand's last strike.
type Place = Option<(Tone, Tone)>;

#[derive(Clone, Copy, Default)]
struct Way {
    cost: f64,
    places: [Place; 2],
    earlier: usize,
    choice: usize,
}

/// `written` gives the hand of a note whose track is for one hand.
pub fn share(tones: &[Tone], written: &dyn Fn(&Tone) -> Option<usize>) -> Vec<Hands> {
    let choices: Vec<Vec<Hands>> = strikes(tones, BLOCKED).iter().map(|strike| choices(strike, written)).collect();
    let mut steps = vec![vec![Way::default()]];
    for choices in &choices {
        let mut ways = Vec::new();
        for (choice, hands) in choices.iter().enumerate() {
            let own: f64 = [LEFT, RIGHT].into_iter().map(|hand| grip_cost(&hands[hand], hand, written)).sum();
            for (earlier, way) in steps[steps.len() - 1].iter().enumerate() {
                let places = moved(way.places, hands);
                let moves = [LEFT, RIGHT].map(|hand| move_cost(way.places[hand], &hands[hand]));
                let crossing = if crossed(places).is_some() { CROSSED } else { 0.0 };
                ways.push(Way {
                    cost: way.cost + own + moves[LEFT] + moves[RIGHT] + crossing,
                    places,
                    earlier,
                    choice,
                });
            }
        }
        ways.sort_by(|a, b| a.cost.total_cmp(&b.cost));
        let mut kept: Vec<Way> = Vec::new();
        for way in ways {
            if kept.len() < BEAM && kept.iter().all(|other| other.places != way.places) {
                kept.push(way);
            }
        }
        steps.push(kept);
    }
    let mut best = 0;
    let backwards = choices.into_iter().rev().zip(steps.iter().rev()).map(|(mut choices, ways)| {
        let way = ways[best];
        best = way.earlier;
        choices.swap_remove(way.choice)
    });
    let mut shared: Vec<Hands> = backwards.collect();
    shared.reverse();
    shared
}

fn choices(strike: &[Tone], written: &dyn Fn(&Tone) -> Option<usize>) -> Vec<Hands> {
    let mut choices: Vec<Hands> = (0..=strike.len()).map(|at| [strike[..at].to_vec(), strike[at..].to_vec()]).collect();
    let (left, right) = strike.iter().partition(|tone| written(tone) == Some(LEFT));
    choices.extend(Some([left, right]).filter(|as_written| !choices.contains(as_written)));
    choices
}

fn moved(places: [Place; 2], hands: &Hands) -> [Place; 2] {
    [LEFT, RIGHT].map(|hand| hands[hand].first().copied().zip(hands[hand].last().copied()).or(places[hand]))
}

pub fn width(keys: &[Tone]) -> i32 {
    keys.first().zip(keys.last()).map_or(0, |(low, high)| high.key - low.key)
}

/// How many notes have no finger. A thumb can take two neighbouring keys.
fn surplus(keys: &[Tone], hand: usize) -> usize {
    let Some(more) = keys.len().checked_sub(5).filter(|&more| more > 0) else { return 0 };
    let thumb = if hand == LEFT { &keys[keys.len() - 2..] } else { &keys[..2] };
    more - usize::from(width(thumb) <= 2)
}

fn grip_cost(keys: &[Tone], hand: usize, written: &dyn Fn(&Tone) -> Option<usize>) -> f64 {
    let excess = f64::from((width(keys) - REACH).max(0)) + surplus(keys, hand) as f64;
    let reassigned = keys.iter().filter(|tone| written(tone).is_some_and(|meant| meant != hand)).count();
    let from_home = |tone: &Tone| f64::from(if hand == LEFT { tone.key - 60 } else { 60 - tone.key }.max(0));
    let awkwardness = f64::from((width(keys) - POSITION).max(0)) + 0.05 * keys.iter().map(from_home).sum::<f64>();
    // No tempo makes a grip possible, so a leap is the lesser fault.
    10.0 * impossible(excess) + REASSIGNED * reassigned as f64 + awkwardness
}

fn impossible(excess: f64) -> f64 {
    if excess > 0.0 { IMPOSSIBLE + 5.0 * excess } else { 0.0 }
}

/// The semitones that a hand must shift, and how many of them it has no time for.
fn leap(from: Place, keys: &[Tone]) -> Option<(i32, f64)> {
    let ((low, high), first, last) = (from?, keys.first()?, keys.last()?);
    let covered = (high.key - low.key).max(width(keys)).max(POSITION);
    let (shift, time) = ((last.key - low.key).max(high.key - first.key) - covered, first.on - low.on);
    let is_rolled = time < ROLL && high.off > first.on + ROLL;
    let possible = if is_rolled { time / TRAVEL } else { (time - LIFT) / TRAVEL };
    Some((shift, f64::from(shift) - possible.max(f64::from(REACH - POSITION))))
}

fn move_cost(from: Place, keys: &[Tone]) -> f64 {
    let hurry = from.zip(keys.first()).map_or(0.0, |((old, _), new)| 0.03 / (new.on - old.on).max(BLOCKED));
    leap(from, keys).map_or(0.0, |(shift, excess)| hurry * f64::from(1 + shift.max(0)) + impossible(excess))
}

/// The lowest notes of each hand, if the left is wholly above the right while both are playing.
fn crossed(places: [Place; 2]) -> Option<[Tone; 2]> {
    let ((left, _), (right, top)) = places[LEFT].zip(places[RIGHT])?;
    (left.key > top.key && left.together(&right) > 0.0).then_some([left, right])
}

pub fn faults(shared: &[Hands], is_pedalled: &dyn Fn(&Tone) -> bool) -> Vec<Fault> {
    let (mut faults, mut places, mut held) = (Vec::new(), [None; 2], Vec::<Tone>::new());
    let mut runs: [Vec<(f64, usize)>; 2] = Default::default();
    for (strike, hands) in shared.iter().enumerate() {
        let count = faults.len();
        for (hand, keys) in hands.iter().enumerate().filter(|(_, keys)| !keys.is_empty()) {
            runs[hand].push((keys[0].on, keys.len()));
            let is_rushed = FASTEST.iter().any(|&(notes, strikes, seconds)| {
                let run = runs[hand].len().checked_sub(strikes).map(|first| &runs[hand][first..]);
                run.is_some_and(|run| run.iter().all(|each| each.1 >= notes) && keys[0].on - run[0].0 < seconds)
            });
            let from = places[hand].map(|(low, high): (Tone, Tone)| if low.key < keys[0].key { low } else { high });
            let excesses = [
                (Kind::Span, f64::from(width(keys) - REACH), None),
                (Kind::Density, surplus(keys, hand) as f64, None),
                (Kind::Speed, f64::from(u8::from(is_rushed)) * keys.len() as f64, None),
                (Kind::Leap, leap(places[hand], keys).map_or(0.0, |(_, excess)| excess), from),
            ];
            let found = excesses.into_iter().filter(|(_, excess, _)| *excess > 0.0);
            faults.extend(found.map(|(kind, excess, other)| Fault { kind, strike, hand, excess, other }));
        }
        let hand = if hands[LEFT].is_empty() { RIGHT } else { LEFT };
        let (struck, now) = (hands.concat(), hands[hand][0]);
        held.retain(|tone| tone.off > now.on + ROLL);
        if faults.len() == count && !is_pedalled(&now) {
            let lost = dropped(&held, &struck, now.on);
            held.retain(|tone| !lost.contains(tone));
            faults.extend(lost.into_iter().map(|tone| Fault {
                kind: Kind::Hold,
                strike,
                hand,
                excess: 1.0,
                other: Some(tone),
            }));
        }
        held.extend(struck);
        let was_crossed = crossed(places);
        places = moved(places, hands);
        if let Some(tones) = crossed(places).filter(|_| was_crossed.is_none()) {
            faults.push(Fault { kind: Kind::Crossing, strike, hand, excess: 0.0, other: Some(tones[1 - hand]) });
        }
    }
    faults
}

/// The held notes that two hands must let go to play `struck`. The highest are kept first, and a roll is forgiven.
fn dropped(held: &[Tone], struck: &[Tone], now: f64) -> Vec<Tone> {
    let fits = |keys: &[Tone]| {
        let fit = |keys: &[Tone], hand| width(keys) <= REACH && surplus(keys, hand) == 0;
        (0..=keys.len()).any(|at| fit(&keys[..at], LEFT) && fit(&keys[at..], RIGHT))
    };
    let mut lost: Vec<Tone> = held.iter().filter(|tone| tone.on < now - 2.0 * ROLL).copied().collect();
    lost.sort_by_key(|tone| -tone.key);
    let mut down = struck.to_vec();
    lost.retain(|tone| {
        let mut with = [down.as_slice(), &[*tone]].concat();
        with.sort_by_key(|tone| tone.key);
        let is_lost = !fits(&with);
        if !is_lost {
            down = with;
        }
        is_lost
    });
    lost
}
