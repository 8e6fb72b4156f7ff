//! What the crate's tests share.

mod editing;
mod random;
mod reading;
mod refusals;

use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{self, Cursor, Read, Write};

use barwright_song::media::{Blob, MediaSink, MediaSource, ReadSeek};
use barwright_song::{Clip, Id, Score, Song, SongId, Span, Ticks, Track};
use zip::write::SimpleFileOptions;

use crate::xml::Document;
use crate::{ExportOptions, ImportError};

/// A valid project with a little of everything.
const SESSION: &str = include_str!("session.xml");

#[derive(Default)]
struct Media(Vec<(Blob, Vec<u8>)>);

impl MediaSink for Media {
    fn put(&mut self, source: &mut dyn Read) -> io::Result<Blob> {
        let (mut bytes, mut hasher, mut hash) = (Vec::new(), DefaultHasher::new(), [0; 32]);
        source.read_to_end(&mut bytes)?;
        bytes.hash(&mut hasher);
        hash[..8].copy_from_slice(&hasher.finish().to_le_bytes());
        let blob = Blob { hash, size: bytes.len() as u64 };
        self.0.push((blob, bytes));
        Ok(blob)
    }
}

impl MediaSource for Media {
    fn open(&self, blob: Blob) -> io::Result<Box<dyn ReadSeek>> {
        let (_, bytes) = self.0.iter().find(|(known, _)| *known == blob).ok_or(io::ErrorKind::NotFound)?;
        Ok(Box::new(Cursor::new(bytes.clone())))
    }
}

fn zipped(entries: &[(&str, &[u8])]) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in entries {
        zip.start_file(name, SimpleFileOptions::default()).unwrap();
        zip.write_all(bytes).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

fn entry(archive: &[u8], name: &str) -> Option<Vec<u8>> {
    let (mut zip, mut bytes) = (zip::ZipArchive::new(Cursor::new(archive)).unwrap(), Vec::new());
    zip.by_name(name).ok()?.read_to_end(&mut bytes).unwrap();
    Some(bytes)
}

/// A project with one track, `t`, that holds `lanes`. `rest` follows in the arrangement.
fn project(lanes: &str, rest: &str) -> String {
    format!(
        r#"<Project version="1.0"><Transport><Tempo unit="bpm" value="120" id="tempo"/></Transport><Structure>
<Track id="t" name="Keys" contentType="notes"><Channel id="c"><Volume id="v" unit="decibel" value="0"/></Channel></Track>
</Structure><Arrangement><Lanes><Lanes track="t">{lanes}</Lanes></Lanes>{rest}</Arrangement></Project>"#
    )
}

#[derive(Default)]
struct Opened {
    song: Song,
    media: Media,
    warnings: Vec<String>,
}

impl Opened {
    fn archive(bytes: &[u8]) -> Result<Self, ImportError> {
        let (mut file, mut media) = (tempfile::NamedTempFile::new().unwrap(), Media::default());
        file.write_all(bytes).unwrap();
        let imported = crate::import(file.path(), &mut media)?;
        let warnings = imported.warnings.iter().map(ToString::to_string).collect();
        Ok(Self { song: Song::imported(SongId(1), imported.score, imported.origin), media, warnings })
    }

    fn xml(text: &str) -> Self {
        let entries =
            [("project.xml", text.as_bytes()), ("audio/take.wav", b"sound"), ("plugins/synth.vstpreset", b"state")];
        Self::archive(&zipped(&entries)).unwrap()
    }

    fn track(&self, name: &str) -> Track {
        self.song.score.tracks.iter().find(|track| track.name == name).unwrap().clone()
    }

    fn clips(&self, track: &str) -> Vec<Clip> {
        self.song.score.timeline(self.track(track).id).clips.iter().cloned().collect()
    }

    /// Start and length in beats, and key.
    fn notes(&self, track: &str) -> Vec<(f64, f64, u8)> {
        let notes = self.song.score.notes(self.track(track).id, Span::ALL);
        notes.iter().map(|note| (note.start.beats(), note.length.beats(), note.key.number())).collect()
    }

    fn export(&self, unroll: bool) -> (Vec<u8>, Vec<String>) {
        let mut out = Cursor::new(Vec::new());
        let warnings = crate::export(&self.song, &self.media, &ExportOptions { unroll }, &mut out).unwrap();
        (out.into_inner(), warnings.iter().map(ToString::to_string).collect())
    }

    /// The project.xml of an export, once it is seen to sound as the song does and to refer to nothing that it lacks.
    #[track_caller]
    fn written(&self, unroll: bool) -> String {
        let (archive, _) = self.export(unroll);
        let text = String::from_utf8(entry(&archive, "project.xml").unwrap()).unwrap();
        let again = Self::archive(&archive).unwrap_or_else(|error| panic!("{error}\n{text}"));
        let (ours, theirs) = (heard(&self.song.score), heard(&again.song.score));
        for (ours, theirs) in ours.iter().zip(&theirs) {
            assert_eq!(ours, theirs, "\n{text}");
        }
        assert_eq!(ours.len(), theirs.len(), "\n{text}");
        check_references(&text);
        text
    }
}

#[track_caller]
fn check_references(text: &str) {
    let document = Document::parse(text.into()).unwrap();
    let values =
        |name| document.subtree(Document::ROOT).filter_map(|node| document.token(node, name)).collect::<Vec<_>>();
    let ids = values("id");
    assert_eq!(ids.len(), ids.iter().collect::<std::collections::HashSet<_>>().len(), "an id is repeated\n{text}");
    for reference in ["track", "destination", "reference", "parameter"].into_iter().flat_map(values) {
        assert!(ids.contains(&reference), "{reference} is not there\n{text}");
    }
}

/// All that can be heard of a score, as lines that hold no ids.
fn heard(score: &Score) -> Vec<String> {
    let probes = || (0..130).map(|step| Ticks::BEAT / 2 * step + Ticks(9973));
    let name = |id: Option<Id>| id.and_then(|id| score.track(id)).map(|track| track.name.clone());
    let tempo = score.tempo_map();
    let mut lines = vec![
        format!("{:.6?}", probes().map(|at| tempo.seconds(at)).collect::<Vec<_>>()),
        format!("{:?}", score.meter_map()),
    ];
    let mut markers: Vec<_> = score.markers.iter().map(|marker| (marker.at, &marker.name, marker.color)).collect();
    markers.sort();
    lines.push(format!("{markers:?}"));
    for track in score.tracks.iter() {
        let master = score.master().map(|master| master.id).filter(|&master| master != track.id);
        let routes: Vec<_> = track.sends.iter().map(|send| (name(send.to), send.before_fader)).collect();
        let devices: Vec<_> =
            track.devices.iter().map(|device| (&device.name, device.state.as_ref().map(|state| state.blob))).collect();
        let values: Vec<_> =
            track.parameters().map(|parameter| (parameter.value, parameter.unit, parameter.plugin_id)).collect();
        let place = (name(track.parent), name(track.output).or(name(master)), track.role, track.solo, track.color);
        lines.push(format!("{} {place:?} {routes:?} {devices:?} {values:?}", track.name));
        let mut parts = Vec::new();
        for note in score.notes(track.id, Span::ALL) {
            let curves = note.expression.iter().flat_map(|curves| curves.iter());
            let curves: Vec<Vec<_>> =
                curves.map(|curve| curve.points.iter().map(|point| (point.at, point.value)).collect()).collect();
            parts.push(format!(
                "{:?}",
                (note.start, note.length, note.key, note.channel, note.velocity, note.release, curves)
            ));
        }
        for target in score.targets(track.id) {
            let curve = score.curve(track.id, target);
            let aim = match target {
                barwright_song::Target::Parameter(id) => {
                    format!("{:?}", track.parameters().position(|held| held.id == id))
                }
                other => format!("{other:?}"),
            };
            if !curve.0.is_empty() {
                parts.push(format!(
                    "{aim} {:.2?}",
                    probes().map(|at| curve.value_at(at).map(|value| value + 1e-4)).collect::<Vec<_>>()
                ));
            }
        }
        let placements = score.placements(track.id, Span::ALL);
        let audio = placements.iter().flat_map(|placement| score.timeline(placement.timeline).audio.iter());
        parts.extend(
            audio
                .map(|audio| format!("{:?} {:?}", audio.file.blob, audio.warps))
                .collect::<std::collections::BTreeSet<_>>(),
        );
        parts.sort();
        lines.append(&mut parts);
    }
    lines
}
