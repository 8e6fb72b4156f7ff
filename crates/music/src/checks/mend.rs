//! Changes a keyboard part as little as will let two hands play it, and never its melody.

use std::collections::{HashMap, HashSet};
use std::ops::RangeInclusive;

use barwright_song::{Id, Span, Ticks};

use super::Kind;
use super::hands::{Fault, Hands};
use super::passage::{BLOCKED, Passage, Tone};
use super::piano::Pianist;

/// Seconds on either side of a fault that a remedy is tried in.
const AROUND: f64 = 1.5;
/// A fault may take several remedies, and one remedy may bring out another fault.
const ROUNDS: usize = 8;
const OCTAVES: [i32; 4] = [12, -12, 24, -24];
const KEYBOARD: RangeInclusive<i32> = 21..=108;

/// A note, and what it becomes, if anything.
pub type Remedy = (Tone, Option<Tone>);

/// There are none if no part is for a keyboard.
pub fn mend(passage: &Passage) -> Option<Vec<Remedy>> {
    let mut remedies = Vec::new();
    for pianist in Some(Pianist::all(passage)).filter(|all| !all.is_empty())? {
        let is_fixed = |tone: &Tone| {
            !passage.parts[tone.part].is_asked || !passage.span.contains(crate::select::felt_start(tone.span.start))
        };
        let fixed =
            pianist.tones.iter().filter(|tone| is_fixed(tone) || is_melody(tone, near(&pianist.tones, tone.on)));
        let mender = Mender { pianist: &pianist, fixed: fixed.map(identity).collect() };
        let mut tones = pianist.tones.clone();
        for _ in 0..ROUNDS {
            let (shared, faults) = pianist.play(&tones);
            let moments = faults.iter().filter(|fault| fault.excess > 0.0).map(|it| shared[it.strike][it.hand][0]);
            let mended =
                moments.filter(|tone| passage.span.contains(tone.felt())).filter(|at| mender.ease(&mut tones, at));
            if mended.count() == 0 {
                break;
            }
        }
        let now: HashMap<_, Tone> = tones.iter().map(|tone| (identity(tone), *tone)).collect();
        let all = pianist.tones.iter().map(|old| (*old, now.get(&identity(old)).copied()));
        remedies.extend(all.filter(|(old, new)| Some(*old) != *new));
    }
    Some(remedies)
}

type Identity = (usize, Id, Ticks);

fn identity(tone: &Tone) -> Identity {
    (tone.part, tone.id, tone.span.start)
}

/// The notes that start around a moment, from early enough to include those still held.
fn near(tones: &[Tone], seconds: f64) -> &[Tone] {
    let from = |seconds: f64| tones.partition_point(|tone| tone.on < seconds);
    &tones[from(seconds - 3.0 * AROUND)..from(seconds + AROUND)]
}

/// What sounds with `tone` as it starts.
fn company<'a>(tone: &'a Tone, all: &'a [Tone]) -> impl Iterator<Item = &'a Tone> {
    let sounds =
        |other: &&Tone| other.on <= tone.on + BLOCKED && (other.off > tone.on + 0.1 || other.on > tone.on - BLOCKED);
    all.iter().filter(sounds).filter(|other| identity(other) != identity(tone))
}

/// The top note as it starts, unless it is a low one that is held while others come in far above it.
fn is_melody(tone: &Tone, all: &[Tone]) -> bool {
    let is_under =
        |other: &Tone| tone.key < 60 && other.key > tone.key + 12 && (tone.on..tone.off - 0.1).contains(&other.on);
    company(tone, all).all(|other| other.key <= tone.key) && !all.iter().any(is_under)
}

struct Mender<'a> {
    pianist: &'a Pianist,
    fixed: HashSet<Identity>,
}

impl Mender<'_> {
    /// Applies the best remedy for the faults at the start of `at`, if any helps.
    fn ease(&self, tones: &mut Vec<Tone>, at: &Tone) -> bool {
        let around = near(tones, at.on).to_vec();
        let (shared, faults) = self.pianist.play(&around);
        let here = faults.iter().filter(|fault| (shared[fault.strike][fault.hand][0].on - at.on).abs() <= BLOCKED);
        let candidates = here.flat_map(|fault| self.candidates(fault, &shared));
        let rated = candidates.filter_map(|remedies| {
            let harm = harm(&remedies, &around)?;
            let mut tried = around.clone();
            apply(&mut tried, &remedies);
            let left = trouble(&self.pianist.play(&tried).1);
            (left < trouble(&faults)).then_some((left + harm, remedies))
        });
        let best = rated.min_by(|a, b| a.0.total_cmp(&b.0));
        best.map(|(_, remedies)| apply(tones, &remedies)).is_some()
    }

    fn candidates(&self, fault: &Fault, shared: &[Hands]) -> Vec<Vec<Remedy>> {
        let free = |keys: &[Tone]| keys.iter().filter(|it| !self.fixed.contains(&identity(it))).copied().collect();
        let keys = &shared[fault.strike][fault.hand];
        if let (Kind::Hold, Some(held)) = (fault.kind, fault.other) {
            let short = Tone { span: Span::new(held.span.start, keys[0].span.start), off: keys[0].on, ..held };
            return if self.fixed.contains(&identity(&held)) { vec![] } else { vec![vec![(held, Some(short))]] };
        }
        let earlier = shared[..fault.strike].iter().map(|hands| &hands[fault.hand]).rfind(|keys| !keys.is_empty());
        let mut groups: Vec<Vec<Tone>> = vec![free(keys)];
        groups.extend(earlier.filter(|_| fault.kind == Kind::Leap).map(|keys| free(keys)));
        let singles: Vec<Vec<Tone>> = groups.iter().filter(|all| all.len() > 1).flatten().map(|&it| vec![it]).collect();
        let mut candidates = Vec::new();
        for group in singles.iter().chain(&groups).filter(|group| !group.is_empty()) {
            let moved = |by: i32| group.iter().map(|&tone| (tone, Some(Tone { key: tone.key + by, ..tone }))).collect();
            candidates.extend(OCTAVES.map(moved));
            candidates.push(group.iter().map(|&tone| (tone, None)).collect());
        }
        candidates
    }
}

fn trouble(faults: &[Fault]) -> f64 {
    faults.iter().filter(|fault| fault.excess > 0.0).map(|fault| 20.0 + fault.excess).sum()
}

/// What the remedies cost the music, or none if they are out of the question.
fn harm(remedies: &[Remedy], all: &[Tone]) -> Option<f64> {
    let is_staying = |other: &&Tone| remedies.iter().all(|(old, _)| old != *other);
    let mut harm = 0.0;
    for (old, new) in remedies {
        let others: Vec<i32> = company(old, all).filter(is_staying).map(|other| other.key).collect();
        let (lowest, is_doubled) =
            (*others.iter().min().unwrap_or(KEYBOARD.end()), others.iter().any(|key| (key - old.key) % 12 == 0));
        let takes_over = |key: i32| old.key < lowest && key > lowest && (lowest - old.key) % 12 != 0;
        harm += match new {
            None => f64::from(if is_doubled { 2 } else { 6 } + if takes_over(i32::MAX) { 8 } else { 0 }),
            Some(new) if new.key == old.key => 1.0,
            Some(new) => {
                // It must not hide the melody, now or while it is held, nor strike a key that is down.
                let overlapping = || all.iter().filter(is_staying).filter(|other| other.span.overlaps(old.span));
                let hides = |other: &Tone| other.key < new.key && other.key > old.key && is_melody(other, all);
                if !KEYBOARD.contains(&new.key) || overlapping().any(|other| other.key == new.key || hides(other)) {
                    return None;
                }
                let is_muddy = others.iter().any(|&key| key.min(new.key) < 48 && (key - new.key).abs() < 7);
                let changes_bass = takes_over(new.key) || (old.key > lowest && new.key < lowest);
                let touches = [(old.key < lowest, 2.0), (is_muddy, 3.0), (changes_bass, 8.0)];
                f64::from((new.key - old.key).abs()) / 8.0
                    + touches.iter().filter(|it| it.0).map(|it| it.1).sum::<f64>()
            }
        };
    }
    Some(harm)
}

fn apply(tones: &mut Vec<Tone>, remedies: &[Remedy]) {
    tones.retain_mut(|tone| match remedies.iter().find(|(old, _)| old == tone) {
        Some((_, new)) => new.map(|new| *tone = new).is_some(),
        None => true,
    });
}
