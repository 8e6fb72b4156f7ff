//! `dump`. Programs rely on these fields: add to them, but never rename or remove one.

use std::io::{BufWriter, Write};
use std::path::PathBuf;

use barwright_song::{Meter, Mode, Point, Role, Score, Song, Span, Target, TempoMap, Ticks, Track};
use barwright_workbench::Music;
use serde::Serialize;

use crate::output;

#[derive(clap::Args)]
#[command(after_help = "Example:\n  barwright dump demo.barwright > demo.json")]
pub struct Args {
    song: PathBuf,
}

pub fn run(args: &Args) -> anyhow::Result<()> {
    let Music { song, warnings, .. } = Music::load(&args.song)?;
    output::warn(&warnings);
    let mut out = BufWriter::new(std::io::stdout().lock());
    serde_json::to_writer(&mut out, &Dump::of(&song)).map_err(std::io::Error::from)?;
    writeln!(out)?;
    Ok(out.flush()?)
}

#[derive(Serialize)]
struct Dump<'a> {
    tempo: Vec<Tempo>,
    meter: Vec<MeterChange>,
    markers: Vec<Marker<'a>>,
    keys: Vec<Key>,
    chords: Vec<Chord<'a>>,
    tracks: Vec<Part<'a>>,
    takes: Vec<Take<'a>>,
}

#[derive(Serialize)]
struct Tempo {
    beat: f64,
    bpm: f64,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    ramp: bool,
}

#[derive(Serialize)]
struct MeterChange {
    beat: f64,
    #[serde(flatten)]
    meter: Meter,
}

#[derive(Serialize)]
struct Marker<'a> {
    beat: f64,
    name: &'a str,
}

#[derive(Serialize)]
struct Key {
    beat: f64,
    tonic: String,
    mode: &'static str,
}

#[derive(Serialize)]
struct Chord<'a> {
    beat: f64,
    length: f64,
    root: String,
    quality: &'a str,
    bass: Option<String>,
}

#[derive(Serialize)]
struct Take<'a> {
    name: &'a str,
    beat: f64,
    length: f64,
    tracks: Vec<TakePart<'a>>,
}

#[derive(Serialize)]
struct TakePart<'a> {
    name: &'a str,
    notes: Vec<Note>,
}

#[derive(Serialize)]
struct Part<'a> {
    name: &'a str,
    role: &'static str,
    /// A linear gain.
    volume: f64,
    /// From -1 to 1.
    pan: f64,
    muted: bool,
    notes: Vec<Note>,
    controllers: Vec<Controller>,
    automation: Vec<Automation<'a>>,
}

#[derive(Serialize)]
struct Note {
    beat: f64,
    length: f64,
    seconds: f64,
    key: u8,
    velocity: f32,
    channel: u8,
}

#[derive(Serialize)]
struct Controller {
    kind: String,
    channel: u8,
    points: Vec<Value>,
}

#[derive(Serialize)]
struct Automation<'a> {
    parameter: &'a str,
    points: Vec<Value>,
}

#[derive(Serialize)]
struct Value {
    beat: f64,
    value: f64,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    ramp: bool,
}

impl<'a> Dump<'a> {
    fn of(song: &'a Song) -> Self {
        let score = &song.score;
        let tempo_map = score.tempo_map();
        let tempo = |point: &Point| Tempo { beat: point.at.beats(), bpm: point.value, ramp: point.ramp };
        let mut tempo: Vec<Tempo> = score.tempo.iter().map(tempo).collect();
        if let Some(last) = tempo.last_mut() {
            // It has nothing to ramp to, whatever its file said.
            last.ramp = false;
        }
        if tempo.first().is_none_or(|first| first.beat > 0.0) {
            tempo.insert(0, Tempo { beat: 0.0, bpm: tempo_map.bpm(Ticks::ZERO), ramp: false });
        }
        let mut meter: Vec<MeterChange> =
            score.meter.iter().map(|c| MeterChange { beat: c.at.beats(), meter: c.meter }).collect();
        if meter.first().is_none_or(|first| first.beat > 0.0) {
            meter.insert(0, MeterChange { beat: 0.0, meter: Meter::COMMON });
        }
        Self {
            tempo,
            meter,
            markers: score
                .markers
                .iter()
                .map(|marker| Marker { beat: marker.at.beats(), name: &marker.name })
                .collect(),
            keys: score.keys.iter().map(Key::of).collect(),
            chords: score.chords.iter().map(Chord::of).collect(),
            tracks: score.tracks.iter().map(|track| Part::of(score, track, &tempo_map)).collect(),
            takes: song.takes.iter().map(|take| Take::of(score, take, &tempo_map)).collect(),
        }
    }
}

impl Key {
    fn of(key: &barwright_song::KeyChange) -> Self {
        let mode = match key.mode {
            Mode::Major => "major",
            Mode::Minor => "minor",
            Mode::Dorian => "dorian",
            Mode::Phrygian => "phrygian",
            Mode::Lydian => "lydian",
            Mode::Mixolydian => "mixolydian",
            Mode::Locrian => "locrian",
            Mode::HarmonicMinor => "harmonic minor",
            Mode::MelodicMinor => "melodic minor",
        };
        Self { beat: key.at.beats(), tonic: key.tonic.to_string(), mode }
    }
}

impl<'a> Chord<'a> {
    fn of(chord: &'a barwright_song::Chord) -> Self {
        Self {
            beat: chord.span.start.beats(),
            length: chord.span.length().beats(),
            root: chord.root.to_string(),
            quality: &chord.quality,
            bass: chord.bass.map(|bass| bass.to_string()),
        }
    }
}

impl<'a> Take<'a> {
    fn of(score: &'a Score, take: &'a barwright_song::Take, tempo: &TempoMap) -> Self {
        let tracks = take.parts.iter().map(|part| TakePart {
            name: score.track(part.track).map_or(&part.track_name, |track| &track.name),
            notes: part.notes.iter().map(|note| Note::of(note, tempo)).collect(),
        });
        let (beat, length) = (take.span.start.beats(), take.span.length().beats());
        Self { name: &take.name, beat, length, tracks: tracks.collect() }
    }
}

impl Note {
    fn of(note: &barwright_song::Note, tempo: &TempoMap) -> Self {
        Self {
            beat: note.start.beats(),
            length: note.length.beats(),
            seconds: tempo.seconds(note.start),
            key: note.key.number(),
            velocity: note.velocity.fraction(),
            channel: note.channel.index(),
        }
    }
}

impl<'a> Part<'a> {
    fn of(score: &'a Score, track: &'a Track, tempo: &TempoMap) -> Self {
        let notes = score.notes(track.id, Span::ALL).into_iter().map(|note| Note::of(&note, tempo));
        let (mut controllers, mut automation) = (Vec::new(), Vec::new());
        for target in score.targets(track.id) {
            let value = |point: Point| Value { beat: point.at.beats(), value: point.value, ramp: point.ramp };
            let points: Vec<Value> = score.curve(track.id, target).0.into_iter().map(value).collect();
            match target {
                _ if points.is_empty() => {}
                Target::Midi(channel, control) => {
                    controllers.push(Controller { kind: control.to_string(), channel: channel.index(), points })
                }
                Target::Parameter(id) => {
                    automation.extend(score.parameter(id).map(|(_, p)| Automation { parameter: &p.name, points }))
                }
                Target::Expression(_) => {}
            }
        }
        let role = match track.role {
            Role::Regular => "regular",
            Role::Group => "group",
            Role::Effect => "effect",
            Role::Master => "master",
            Role::Vca => "vca",
            Role::Folder => "folder",
        };
        let (volume, pan) = (track.volume.gain_of(track.volume.value), track.pan.pan_of(track.pan.value));
        Self {
            name: &track.name,
            role,
            volume,
            pan,
            muted: track.mute.is_on(),
            notes: notes.collect(),
            controllers,
            automation,
        }
    }
}
