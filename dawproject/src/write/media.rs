//! Audio, and the files that go in the archive.

use std::collections::{HashMap, HashSet};

use barwright_song::media::{Blob, FileRef};
use barwright_song::origin::{ArchiveEntry, DawprojectOrigin};
use barwright_song::{Audio, Id, Time, Timeline, Warp};

use super::{Site, Writer};
use crate::archive::{METADATA, PROJECT, is_enclosed};
use crate::clock::{Clock, TimeUnit, time_text};
use crate::files::Index;
use crate::schema::BOOLEANS;
use crate::xml::{Attributes, Document, Node};

pub(super) struct Packing<'a> {
    origin: &'a DawprojectOrigin,
    index: Index<'a>,
    /// The entries that the source document refers to.
    referred: HashSet<&'a str>,
    added: Vec<ArchiveEntry>,
    /// By name in lower case, as some systems tell no difference.
    taken: HashMap<String, Blob>,
}

fn referred<'a>(document: &Document, index: &Index<'a>) -> HashSet<&'a str> {
    let (mut names, mut waiting) = (HashSet::new(), vec![Document::ROOT]);
    while let Some(node) = waiting.pop() {
        if !matches!(document.name(node), "Notes" | "Points") {
            waiting.extend(document.children(node));
            names.extend(
                document.attribute(node, "path").and_then(|path| index.find(&path)).map(|entry| entry.name.as_str()),
            );
        }
    }
    names
}

impl<'a> Packing<'a> {
    pub fn new(document: &Document, origin: &'a DawprojectOrigin) -> Self {
        let index = Index::new(&origin.entries);
        let taken = origin.entries.iter().map(|entry| (entry.name.to_lowercase(), entry.blob)).collect();
        Self { origin, referred: referred(document, &index), index, added: Vec::new(), taken }
    }

    /// The name that `blob` has in the archive. Other bytes get another name, as hosts may cache by it.
    fn pack(&mut self, path: &str, blob: Blob, folder: &str) -> String {
        if let Some(entry) = self.index.find(path).filter(|entry| entry.blob == blob) {
            return entry.name.clone();
        }
        let wanted = path.replace('\\', "/");
        let lower = wanted.to_lowercase();
        let is_plain = is_enclosed(&wanted) && !wanted.ends_with('/') && !wanted.contains(char::is_control);
        let is_free =
            ![PROJECT, METADATA].contains(&lower.as_str()) && self.taken.get(&lower).is_none_or(|held| *held == blob);
        let name = if is_plain && is_free {
            wanted
        } else {
            let is_word =
                |text: &&str| text.chars().all(|character| character.is_ascii_alphanumeric() || character == '-');
            let extension = wanted.rsplit_once('.').map(|(_, extension)| extension).filter(is_word);
            format!("{folder}/{blob}.{}", extension.unwrap_or("bin"))
        };
        self.taken.insert(name.to_lowercase(), blob);
        self.added.push(ArchiveEntry { name: name.clone(), blob });
        name
    }

    /// The source's entries, but for those that only removed things referred to, and the new ones.
    pub fn finish(self, document: &Document) -> Vec<ArchiveEntry> {
        let still = referred(document, &self.index);
        let is_kept =
            |name: &str| still.contains(name) || !self.referred.contains(name) || [PROJECT, METADATA].contains(&name);
        self.origin.entries.iter().filter(|entry| is_kept(&entry.name)).cloned().chain(self.added).collect()
    }
}

fn describe(audio: &Audio) -> Attributes {
    vec![
        ("algorithm", audio.algorithm.clone()),
        ("channels", Some(audio.channels.to_string())),
        ("sampleRate", Some(audio.sample_rate.to_string())),
        ("duration", Some(audio.seconds.to_string())),
    ]
}

impl Writer<'_> {
    pub(super) fn file(&mut self, node: Node, file: &FileRef, folder: &str) {
        let path = match file.blob {
            Some(blob) => self.packing.pack(&file.path, blob, folder),
            // A path that was relative to the source is written so again.
            None => {
                let beside = Some(&self.packing.origin.folder).filter(|folder| !folder.is_empty());
                beside
                    .and_then(|folder| file.path.strip_prefix(folder)?.strip_prefix('/'))
                    .unwrap_or(&file.path)
                    .to_owned()
            }
        };
        self.document.set(node, "path", &path);
        let is_external = file.external && file.blob.is_none();
        if BOOLEANS.read(self.document, node, "external").unwrap_or(false) != is_external {
            self.document.put(node, "external", BOOLEANS.word(is_external).as_deref());
        }
    }

    pub(super) fn audio(&mut self, site: Site, old: &Timeline, new: &Timeline) {
        let (before, after) = old.audio.unshared(&new.audio);
        let mut gone: HashMap<Id, &Audio> = before.into_iter().map(|audio| (audio.id, audio)).collect();
        let mut written = Vec::new();
        for audio in after {
            let is_alike =
                gone.get(&audio.id).is_some_and(|old| (&old.warps, old.video) == (&audio.warps, audio.video));
            written.push((is_alike.then(|| gone.remove(&audio.id)).flatten(), audio));
        }
        for node in gone.into_keys().filter_map(|id| self.places.node(id)) {
            let warps = self.document.parent(node).filter(|&parent| self.document.name(parent) == "Warps");
            self.document.remove(warps.unwrap_or(node));
        }
        for (old, audio) in written {
            let node = old.and_then(|old| self.places.node(old.id)).unwrap_or_else(|| self.add_audio(site, audio));
            self.document.update(node, old.map(describe), describe(audio));
            if old.is_none_or(|old| old.file != audio.file) {
                let file = self.document.child(node, "File").unwrap_or_else(|| self.document.add(node, "File"));
                self.file(file, &audio.file, "audio");
            }
        }
    }

    fn add_audio(&mut self, site: Site, audio: &Audio) -> Node {
        let name = if audio.video { "Video" } else { "Audio" };
        let Some(&first) = audio.warps.first() else { return self.add_content(site, name) };
        let (warps, unit) = (self.add_content(site, "Warps"), TimeUnit::of(first.at));
        self.document.set(warps, "contentTimeUnit", TimeUnit::Seconds.word());
        self.document.set(warps, "timeUnit", unit.word());
        let node = self.append(warps, name);
        let [own, seconds] = [unit, TimeUnit::Seconds].map(|unit| Clock::new(self.tempo, site.origin, unit));
        // It takes two pins to say a speed, and with one the file plays at its own.
        let second = (audio.warps.len() == 1).then(|| {
            let at = match first.at {
                Time::Musical(at) => seconds.value(at),
                Time::Seconds(at) => at,
            };
            Warp { at: Time::Seconds(at + 1.0), file_seconds: first.file_seconds + 1.0 }
        });
        for warp in audio.warps.iter().chain(&second) {
            let time = match warp.at {
                Time::Musical(at) => own.value(at),
                Time::Seconds(at) if unit == TimeUnit::Seconds => at,
                Time::Seconds(at) => seconds.ticks(at).unwrap_or_default().beats(),
            };
            let pin = self.document.add(warps, "Warp");
            self.document.set(pin, "time", &time_text(time));
            self.document.set(pin, "contentTime", &warp.file_seconds.to_string());
        }
        node
    }
}
