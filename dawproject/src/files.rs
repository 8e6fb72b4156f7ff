//! The audio and plugin states that a project names.

use std::collections::HashMap;
use std::path::Path;

use barwright_song::media::FileRef;
use barwright_song::origin::{ArchiveEntry, DawprojectOrigin};
use barwright_song::{Id, Score, Span, Ticks};

use crate::notices::Notices;

/// Finds entries as a DAW would, whichever way a path's slashes lean.
pub struct Index<'a>(HashMap<String, &'a ArchiveEntry>);

impl<'a> Index<'a> {
    pub fn new(entries: &'a [ArchiveEntry]) -> Self {
        let loose = entries.iter().map(|entry| (Self::loose(&entry.name), entry));
        Self(loose.chain(entries.iter().map(|entry| (entry.name.clone(), entry))).collect())
    }

    /// It starts with a slash, as no entry's exact name does.
    fn loose(path: &str) -> String {
        let parts = path.split(['/', '\\']).filter(|part| !matches!(*part, "" | "."));
        parts.flat_map(|part| ["/", part]).collect::<String>().to_lowercase()
    }

    pub fn find(&self, path: &str) -> Option<&'a ArchiveEntry> {
        self.0.get(path).or_else(|| self.0.get(&Self::loose(path))).copied()
    }
}

/// Gives each file in the archive its blob, and each one outside it a path that holds wherever the song is kept.
pub fn attach(score: &mut Score, origin: &DawprojectOrigin) {
    let index = Index::new(&origin.entries);
    let attach = |file: &mut FileRef| {
        let is_absolute = file.path.starts_with(['/', '\\']) || file.path.contains(':');
        if !file.external {
            file.blob = index.find(&file.path).map(|entry| entry.blob);
        } else if !is_absolute && !origin.folder.is_empty() {
            file.path = format!("{}/{}", origin.folder, file.path.replace('\\', "/"));
        }
    };
    let mut tracks: Vec<_> = score.tracks.iter().cloned().collect();
    tracks.iter_mut().flat_map(|track| &mut track.devices).filter_map(|device| device.state.as_mut()).for_each(attach);
    score.tracks = tracks.into_iter().collect();
    let with_audio: Vec<Id> = score.timelines().filter(|held| !held.audio.is_empty()).map(|held| held.id).collect();
    for id in with_audio {
        score.edit_timeline(id, |timeline| {
            let mut audio: Vec<_> = timeline.audio.iter().cloned().collect();
            audio.iter_mut().for_each(|audio| attach(&mut audio.file));
            timeline.audio = audio.into_iter().collect();
        });
    }
}

/// Each file that a track uses, once, with where it is first played.
fn used(score: &Score) -> impl Iterator<Item = (Id, Option<Ticks>, &FileRef)> {
    score.tracks.iter().flat_map(|track| {
        let states = track.devices.iter().filter_map(|device| device.state.as_ref());
        let mut files: HashMap<&str, _> = states.map(|file| (file.path.as_str(), (None, file))).collect();
        let audio = |timeline| score.timeline(timeline).audio.iter().map(|audio| &audio.file);
        let held: Vec<&FileRef> = score.reachable_from(track.id).into_iter().flat_map(audio).collect();
        if held.iter().any(|file| file.blob.is_none()) {
            for placement in score.placements(track.id, Span::ALL) {
                for file in audio(placement.timeline) {
                    files.entry(&file.path).or_insert((Some(placement.window.start), file));
                }
            }
        }
        for file in held {
            files.entry(&file.path).or_insert((None, file));
        }
        files.into_values().map(|(at, file)| (track.id, at, file))
    })
}

pub fn report_missing(score: &Score, notices: &mut Notices) {
    for (track, at, FileRef { path, external, blob }) in used(score) {
        // Even asking about a network path would send the user's sign-in to the machine that the file names.
        let is_remote = path.chars().take(2).all(|character| matches!(character, '/' | '\\'));
        if *external && is_remote {
            notices.add(Some(track), at, format!("{path:?} is on another machine, and was not looked for"));
        } else if *external && !Path::new(path).is_file() {
            notices.add(Some(track), at, format!("{path:?} is missing; export again with the files included"));
        } else if !external && blob.is_none() {
            notices.add(Some(track), at, format!("{path:?} is missing from the archive"));
        }
    }
}

pub fn report_unpacked(score: &Score, notices: &mut Notices) {
    for (track, at, file) in used(score).filter(|(_, _, file)| file.blob.is_none()) {
        let reason = if file.external {
            "is outside the archive and is not packed; keep it where the project looks for it"
        } else {
            "is missing, so the export lacks it too"
        };
        notices.add(Some(track), at, format!("{:?} {reason}", file.path));
    }
}
