//! Import and export, checked with `midly` as an independent reader. The public corpus is in the end-to-end tests.
#![allow(clippy::unwrap_used, reason = "a panic is how a test fails")]

mod edited;
mod properties;
mod ranges;
mod reading;

use barwright_midi::{ExportOptions, export, import};
use barwright_song::{Id, Imported, Song, SongId, Span};
use midly::{Format, Smf, Timing, TrackEventKind};

/// A file whose tracks are written in hex, without their ends.
fn file(format: u16, division: u16, tracks: &[&str]) -> Vec<u8> {
    let mut bytes =
        [b"MThd\0\0\0\x06", [format, tracks.len() as u16, division].map(u16::to_be_bytes).as_flattened()].concat();
    for track in tracks {
        let body = hex(&format!("{track} 00ff2f00"));
        bytes.extend([b"MTrk", &(body.len() as u32).to_be_bytes(), &body[..]].concat());
    }
    bytes
}

fn hex(text: &str) -> Vec<u8> {
    let digits: Vec<u8> = text.chars().filter_map(|digit| digit.to_digit(16)).map(|digit| digit as u8).collect();
    digits.chunks(2).map(|pair| pair[0] << 4 | pair[1]).collect()
}

fn song(bytes: &[u8]) -> Song {
    let Imported { score, origin, .. } = import(bytes).unwrap();
    Song::imported(SongId(1), score, origin)
}

fn track(song: &Song, index: usize) -> Id {
    song.score.tracks.iter().nth(index).unwrap().id
}

/// Each note's beat, length and key.
fn notes(song: &Song, index: usize) -> Vec<(f64, f64, u8)> {
    let notes = song.score.notes(track(song, index), Span::ALL);
    notes.iter().map(|note| (note.start.beats(), note.length.beats(), note.key.number())).collect()
}

/// What `midly` reads. Each track is its events as `tick:hex`, with spaces between.
#[derive(Debug, PartialEq)]
struct Read {
    format: Format,
    timing: Timing,
    tracks: Vec<String>,
}

fn read(bytes: &[u8]) -> Read {
    let smf = Smf::parse(bytes).unwrap();
    let tracks = smf.tracks.iter().map(|events| {
        let mut tick = 0;
        let words = events.iter().map(|event| {
            tick += u64::from(event.delta.as_int());
            format!("{tick}:{}", spelled(event.kind))
        });
        words.collect::<Vec<_>>().join(" ")
    });
    Read { format: smf.header.format, timing: smf.header.timing, tracks: tracks.collect() }
}

fn spelled(kind: TrackEventKind<'_>) -> String {
    const BEFORE_THE_EVENT: usize = 14 + 8 + 1;
    let header = midly::Header::new(Format::SingleTrack, Timing::Metrical(96.into()));
    let mut bytes = Vec::new();
    midly::write(&header, [&[midly::TrackEvent { delta: 0.into(), kind }]], &mut bytes).unwrap();
    bytes[BEFORE_THE_EVENT..].iter().map(|byte| format!("{byte:02x}")).collect()
}

fn exported(song: &Song) -> Read {
    read(&export(song, &ExportOptions::default()).unwrap().0)
}

#[track_caller]
fn assert_round_trip(bytes: &[u8]) {
    assert_eq!(exported(&song(bytes)), read(bytes));
}
