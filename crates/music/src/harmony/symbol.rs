//! Chord symbols.

use std::fmt;

use barwright_song::{Chord, Id, Mode, NoteName, Span};

use super::quality::Quality;
use super::scale::{split_name, within};
use super::{Classes, Scale};
use crate::refusal::{Result, refusal};
use crate::words;

/// A chord, wherever it is played. It prints in one form, however it was typed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Symbol {
    pub root: NoteName,
    pub(super) quality: Quality,
    /// Never the root.
    pub bass: Option<NoteName>,
}

impl Symbol {
    /// Reads such as `Abmaj7`, `A♭Δ7`, `F#m7b5/A` or `E7(b9,#11)`. `N.C.` is no chord.
    pub fn parse(text: &str) -> Result<Option<Self>> {
        let plain = words::plain(text.trim());
        if plain.replace('.', "").eq_ignore_ascii_case("nc") {
            return Ok(None);
        }
        let read = || {
            let (root, rest) = split_name(&plain)?;
            let slash = rest.rsplit_once('/').and_then(|(quality, bass)| Some((quality, split_name(bass)?)));
            let (quality, bass) = match slash {
                Some((quality, (bass, ""))) => (quality, Some(bass)),
                _ => (rest, None),
            };
            let bass = bass.filter(|bass| bass.pitch_class() != root.pitch_class());
            Some(Self { root, quality: Quality::parse(quality)?, bass })
        };
        read().map(Some).ok_or_else(|| {
            let text = text.escape_debug();
            refusal!("\"{text}\" is not a chord; write such as C, Am7, Bbmaj7, G7sus4, F#m7b5/A, E7b9 or N.C.")
        })
    }

    /// The symbol of an entry in the harmony lane.
    pub fn of(chord: &Chord) -> Option<Self> {
        Some(Self { root: chord.root, quality: Quality::parse(&chord.quality)?, bass: chord.bass })
    }

    /// As an entry for the harmony lane.
    pub fn placed(self, id: Id, span: Span) -> Chord {
        Chord { id, span, root: self.root, quality: self.quality.to_string(), bass: self.bass }
    }

    /// All that the symbol names, its bass included.
    pub fn tones(self) -> Classes {
        self.quality.intervals().transposed(self.root.pitch_class()) | Classes::of([self.lowest().pitch_class()])
    }

    /// What else may be held over it, such as a ninth. Those that are also in the key sound safest.
    pub fn tensions(self) -> Classes {
        self.quality.tensions().transposed(self.root.pitch_class()) & !self.tones()
    }

    /// Its pitch classes without a slash bass, with those that say the most about it first.
    pub(super) fn ranked(self) -> Vec<u8> {
        let Quality { third, fifth, seventh, extensions } = self.quality;
        let colours = [9, 8, 6, 3, 1, 5, 2].into_iter().filter(|&interval| extensions.has(interval));
        let telling = [third, seventh, fifth.filter(|&fifth| fifth != 7)].into_iter().flatten();
        let mut seen = Classes::NONE;
        let intervals = telling.chain(colours).chain([0]).chain(fifth).filter(|&interval| {
            let is_new = !seen.has(interval);
            seen = seen | Classes::of([interval]);
            is_new
        });
        intervals.map(|interval| (self.root.pitch_class() + interval) % 12).collect()
    }

    /// The scale nearest to `key` that holds the chord, from which passing notes come.
    pub fn scale_in(self, key: Scale) -> Classes {
        let (tones, sharp_ninth) = (self.tones(), self.root.pitch_class() + 3);
        if tones & key.classes() == tones {
            return key.classes();
        }
        let modes = [Mode::Major, Mode::HarmonicMinor, Mode::MelodicMinor];
        let scales = modes.into_iter().flat_map(|mode| (0..12).map(move |tonic| Scale::on(tonic, mode)));
        let distance = |scale: &Scale| {
            let blurs_third = scale.classes().has(sharp_ninth) && !tones.has(sharp_ninth);
            2 * (scale.classes() & !key.classes()).count()
                + u32::from(scale.mode != Mode::Major)
                + 4 * u32::from(blurs_third)
        };
        let nearest = scales.filter(|scale| tones & scale.classes() == tones).min_by_key(distance);
        nearest.map_or(tones | self.tensions(), Scale::classes)
    }

    pub fn lowest(self) -> NoteName {
        self.bass.unwrap_or(self.root)
    }

    /// Spelt as it would be in `key` moved as far, but with no Cb, E# or double accidental for a root.
    pub fn transposed(self, semitones: i32, key: Scale) -> Self {
        if semitones % 12 == 0 {
            return self;
        }
        let shift = i32::from(key.transposed(semitones).tonic.0) - i32::from(key.tonic.0);
        let root = within(i32::from(self.root.0) + shift, -6..=10);
        let shift = i32::from(root.0) - i32::from(self.root.0);
        Self { root, bass: self.bass.map(|bass| within(i32::from(bass.0) + shift, -8..=12)), ..self }
    }
}

impl fmt::Display for Symbol {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}{}", self.root, self.quality)?;
        self.bass.map_or(Ok(()), |bass| write!(out, "/{bass}"))
    }
}
