//! How well each chord explains a stretch of music.

use super::listen::Cell;
use super::quality::Quality;
use super::{Classes, weights as w};

/// What detection can tell apart, each with the cost of being rarer than a plain triad.
fn kinds() -> [(Quality, f64); 13] {
    [
        (Quality::MAJOR, 0.0),
        (Quality::new(3, 7, None), 0.0),
        (Quality::new(3, 6, None), w::DIMINISHED),
        (Quality::new(4, 8, None), w::AUGMENTED),
        (Quality::new(5, 7, None), w::SUS4),
        (Quality::new(2, 7, None), w::SUS2),
        (Quality { third: None, ..Quality::MAJOR }, w::POWER),
        (Quality::new(4, 7, Some(10)), w::DOMINANT_SEVENTH),
        (Quality::new(4, 7, Some(11)), w::MAJOR_SEVENTH),
        (Quality::new(3, 7, Some(10)), w::MINOR_SEVENTH),
        (Quality::new(3, 6, Some(10)), w::DIMINISHED_SEVENTH),
        (Quality::new(3, 6, Some(9)), w::DIMINISHED_SEVENTH),
        (Quality::new(5, 7, Some(10)), w::SUSPENDED_SEVENTH),
    ]
}

/// Cells in a row, summed.
#[derive(Default)]
pub(super) struct Stretch {
    /// How many of them have any sound.
    pub length: f64,
    thin: f64,
    pub heard: [f64; 12],
    insistence: [f64; 12],
    pub bass: Option<u8>,
}

impl Stretch {
    pub fn add(&mut self, cell: &Cell) {
        let Some(lowest) = cell.bass else { return };
        self.length += 1.0;
        self.thin += f64::from(cell.is_thin);
        for class in 0..12 {
            self.heard[class] += cell.heard[class];
            self.insistence[class] += cell.insistence[class];
        }
        // The first bass note stands for the chord, unless the real bass comes in late.
        self.bass = self.bass.filter(|&bass| bass <= lowest + 7).or(Some(lowest));
    }

    /// The best chord on `root` and its cost, unless the root never sounds.
    pub fn best_on(&self, root: usize, key: Classes) -> Option<(Quality, f64)> {
        let bass = ((usize::from(self.bass.filter(|_| self.heard[root] > 0.0)?) + 12 - root) % 12) as u8;
        let (mut insistence, mut absence, mut foreign) = ([0.0; 12], [0.0; 12], [0.0; 12]);
        for interval in 0..12 {
            let class = (root + interval) % 12;
            insistence[interval] = self.insistence[class];
            absence[interval] = (1.0 - self.heard[class] / (w::ENOUGH * self.length)).max(0.0);
            foreign[interval] = if key.has(class as u8) { 0.0 } else { w::UNHEARD_AND_FOREIGN };
        }
        let beside_root = insistence[1..].iter().sum::<f64>();
        let cost = |quality: Quality, rarity: f64| {
            let (mut unexplained, mut each) = (beside_root, rarity + absence[0] * w::NO_ROOT);
            let mut inversion = if bass == 0 { 0.0 } else { w::OTHER_BASS };
            for (tone, missing, in_bass) in [
                (quality.third, w::NO_THIRD, w::THIRD_IN_BASS),
                (quality.fifth, w::NO_FIFTH, w::FIFTH_IN_BASS),
                (quality.seventh, w::NO_SEVENTH, w::SEVENTH_IN_BASS),
            ] {
                let Some(tone) = tone else { continue };
                let interval = usize::from(tone);
                unexplained -= insistence[interval];
                each += absence[interval] * (missing + foreign[interval]);
                inversion = if tone == bass { in_bass } else { inversion };
            }
            unexplained + self.length * (each + inversion) + if bass == 0 { 0.0 } else { self.thin * w::THIN_INVERSION }
        };
        // Only a plain triad's third and fifth may be taken on trust.
        let is_heard = |tone: Option<u8>| tone.is_none_or(|tone| absence[usize::from(tone)] < 1.0);
        let is_told = |quality: Quality| {
            is_heard(quality.seventh)
                && (matches!(quality.third, Some(3 | 4)) || is_heard(quality.third) && is_heard(quality.fifth))
                && (quality.fifth == Some(7) || is_heard(quality.fifth))
        };
        let told = kinds().into_iter().filter(|(quality, _)| is_told(*quality));
        told.map(|(quality, rarity)| (quality, cost(quality, rarity))).min_by(|a, b| a.1.total_cmp(&b.1))
    }
}
