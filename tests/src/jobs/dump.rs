//! What `barwright dump` prints, with the arithmetic that checkers need. It shares no code with the product.

use std::ops::Range;

use serde::Deserialize;

/// A note played this many beats early belongs to the bar that it was meant for.
pub(super) const EARLY: f64 = 0.1;

#[derive(Clone, Debug, PartialEq, Deserialize)]
pub struct Dump {
    pub tempo: Vec<Point>,
    pub meter: Vec<Meter>,
    pub markers: Vec<Marker>,
    pub keys: Vec<Key>,
    pub chords: Vec<Chord>,
    pub tracks: Vec<Track>,
    pub takes: Vec<Take>,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
pub struct Meter {
    pub beat: f64,
    pub numerator: u32,
    pub denominator: u32,
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
pub struct Marker {
    pub beat: f64,
    pub name: String,
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
pub struct Key {
    pub beat: f64,
    pub tonic: String,
    pub mode: String,
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
pub struct Chord {
    pub beat: f64,
    pub length: f64,
    pub root: String,
    pub quality: String,
    pub bass: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
pub struct Track {
    pub name: String,
    pub volume: f64,
    pub pan: f64,
    pub muted: bool,
    pub notes: Vec<Note>,
    pub controllers: Vec<Lane>,
    pub automation: Vec<Lane>,
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
pub struct Take {
    pub name: String,
    pub beat: f64,
    pub length: f64,
    pub tracks: Vec<TakePart>,
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
pub struct TakePart {
    pub name: String,
    pub notes: Vec<Note>,
}

#[derive(Clone, Copy, Debug, Deserialize)]
pub struct Note {
    pub beat: f64,
    pub length: f64,
    pub seconds: f64,
    pub key: i32,
    /// From 0 to 1.
    pub velocity: f64,
    pub channel: u8,
}

/// A note is the same note at another tempo.
impl PartialEq for Note {
    fn eq(&self, other: &Self) -> bool {
        self.identity() == other.identity()
    }
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
pub struct Lane {
    /// Such as `cc11`, or a parameter's name.
    #[serde(alias = "parameter")]
    pub kind: String,
    #[serde(default)]
    pub channel: u8,
    pub points: Vec<Point>,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
pub struct Point {
    pub beat: f64,
    #[serde(alias = "bpm")]
    pub value: f64,
    #[serde(default)]
    pub ramp: bool,
}

impl Dump {
    /// A track's name, with its number if that is not enough.
    pub fn label(&self, index: usize) -> String {
        let name = &self.tracks[index].name;
        match self.tracks.iter().filter(|track| track.name == *name).count() {
            _ if name.trim().is_empty() => format!("Track {}", index + 1),
            1 => name.trim().to_owned(),
            _ => format!("{} #{}", name.trim(), index + 1),
        }
    }

    pub fn track(&self, label: &str) -> Result<&Track, String> {
        let found = (0..self.tracks.len()).find(|&index| self.label(index).eq_ignore_ascii_case(label));
        found.map(|index| &self.tracks[index]).ok_or_else(|| format!("there is no track {label}"))
    }

    /// The tracks that `before` does not have.
    pub fn new_tracks(&self, before: &Self) -> Vec<&Track> {
        self.tracks.iter().filter(|track| before.tracks.iter().all(|old| old.name != track.name)).collect()
    }

    fn meter_at(&self, beat: f64) -> Meter {
        *self.meter.iter().rfind(|meter| meter.beat <= beat + 1e-9).unwrap_or(&self.meter[0])
    }

    fn barlines(&self) -> impl Iterator<Item = f64> {
        std::iter::successors(Some(0.0), |&start| {
            let meter = self.meter_at(start);
            let change = self.meter.iter().find(|change| change.beat > start + 1e-9);
            let full = start + 4.0 * f64::from(meter.numerator) / f64::from(meter.denominator);
            Some(change.map_or(full, |change| change.beat.min(full)))
        })
    }

    /// The beat that a bar starts on.
    pub fn bar(&self, bar: u32) -> f64 {
        self.barlines().nth(bar as usize - 1).unwrap()
    }

    /// The beats of these bars, the last included.
    pub fn bars(&self, first: u32, last: u32) -> Range<f64> {
        self.bar(first)..self.bar(last + 1)
    }

    /// The bar that a note starting at `beat` belongs to.
    pub fn bar_at(&self, beat: f64) -> u32 {
        self.barlines().take_while(|&start| start <= beat + EARLY).count().max(1) as u32
    }

    /// The beat that `bar@pulse` names.
    pub fn position(&self, bar: u32, pulse: f64) -> f64 {
        let start = self.bar(bar);
        start + (pulse - 1.0) * 4.0 / f64::from(self.meter_at(start).denominator)
    }

    pub fn seconds(&self, beat: f64) -> f64 {
        let stretch = |(index, point): (usize, &Point)| {
            let next = self.tempo.get(index + 1);
            let beats = (next.map_or(beat, |next| next.beat.min(beat)) - point.beat).max(0.0);
            match next.filter(|next| point.ramp && next.value != point.value && beats > 0.0) {
                Some(next) => {
                    let slope = (next.value - point.value) / (next.beat - point.beat);
                    60.0 / slope * (slope * beats / point.value).ln_1p()
                }
                None => 60.0 * beats / point.value,
            }
        };
        self.tempo.iter().enumerate().map(stretch).sum()
    }

    pub fn chord_at(&self, beat: f64) -> Option<&Chord> {
        self.chords.iter().find(|chord| (chord.beat..chord.beat + chord.length).contains(&beat))
    }
}

impl Track {
    /// The notes that are felt to start in `beats`.
    pub fn notes_in(&self, beats: Range<f64>) -> Vec<Note> {
        self.notes.iter().filter(|note| beats.contains(&(note.beat + EARLY))).copied().collect()
    }

    pub fn sounding_at(&self, beat: f64) -> Vec<Note> {
        self.notes.iter().filter(|note| (note.beat..note.end()).contains(&beat)).copied().collect()
    }

    /// A controller such as `cc11`, or an automated parameter.
    pub fn lane(&self, kind: &str) -> Result<&Lane, String> {
        self.lanes().find(|lane| lane.kind == kind).ok_or_else(|| format!("{} has no {kind}", self.name))
    }

    pub fn lanes(&self) -> impl Iterator<Item = &Lane> {
        self.controllers.iter().chain(&self.automation)
    }
}

impl Note {
    pub fn end(&self) -> f64 {
        self.beat + self.length
    }

    pub(super) fn identity(&self) -> (u64, u64, i32, u64, u8) {
        (self.beat.to_bits(), self.length.to_bits(), self.key, self.velocity.to_bits(), self.channel)
    }
}

impl Lane {
    /// From 0 to 1 for a controller. There is none before the first point.
    pub fn value_at(&self, beat: f64) -> Option<f64> {
        value_at(&self.points, beat)
    }
}

pub(super) fn value_at(points: &[Point], beat: f64) -> Option<f64> {
    let after = points.partition_point(|point| point.beat <= beat);
    let point = points[..after].last()?;
    Some(match points.get(after).filter(|_| point.ramp) {
        Some(next) => point.value + (next.value - point.value) * (beat - point.beat) / (next.beat - point.beat),
        None => point.value,
    })
}
