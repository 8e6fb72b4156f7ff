//! A stand-in for a DAW. It edits the elements of a project.xml, and numbers their ids afresh at each export.

use std::collections::HashMap;
use std::fs::File;
use std::io::{Read, Write};
use std::path::Path;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Element {
    pub name: String,
    /// Still escaped.
    attributes: Vec<(String, String)>,
    pub children: Vec<Element>,
}

impl Element {
    /// Reads XML that has no character data and no comments.
    pub fn parse(text: &str) -> Self {
        let mut open = vec![Self::default()];
        for tag in text.split('<').skip(1).filter(|tag| !tag.starts_with('?')) {
            let tag = tag.rsplit_once('>').unwrap().0;
            if !tag.starts_with('/') {
                let inner = tag.trim_end_matches('/');
                let (name, rest) = inner.split_once(char::is_whitespace).unwrap_or((inner, ""));
                let parts: Vec<&str> = rest.split('"').collect();
                let attribute = |pair: &[&str]| (pair[0].trim().trim_end_matches('=').to_owned(), pair[1].to_owned());
                let attributes = parts.chunks_exact(2).map(attribute).collect();
                open.push(Self { name: name.to_owned(), attributes, children: Vec::new() });
            }
            if tag.starts_with('/') || tag.ends_with('/') {
                let closed = open.pop().unwrap();
                open.last_mut().unwrap().children.push(closed);
            }
        }
        open.remove(0).children.remove(0)
    }

    /// One tag a line.
    pub fn text(&self) -> String {
        let attributes: String = self.attributes.iter().map(|(name, value)| format!(" {name}=\"{value}\"")).collect();
        match self.children.iter().map(Self::text).collect::<String>() {
            inner if inner.is_empty() => format!("<{}{attributes}/>\n", self.name),
            inner => format!("<{0}{attributes}>\n{inner}</{0}>\n", self.name),
        }
    }

    pub fn get(&self, name: &str) -> Option<&str> {
        self.attributes.iter().find(|(own, _)| own == name).map(|(_, value)| value.as_str())
    }

    pub fn number(&self, name: &str) -> f64 {
        self.get(name).unwrap().parse().unwrap()
    }

    pub fn set(&mut self, name: &str, value: impl ToString) {
        match self.attributes.iter_mut().find(|(own, _)| own == name) {
            Some((_, old)) => *old = value.to_string(),
            None => self.attributes.push((name.to_owned(), value.to_string())),
        }
    }

    pub fn add_to(&mut self, name: &str, amount: f64) {
        self.set(name, self.number(name) + amount);
    }

    /// Itself, then all that it holds.
    pub fn visit(&mut self, visit: &mut impl FnMut(&mut Self)) {
        visit(self);
        self.children.iter_mut().for_each(|child| child.visit(visit));
    }

    pub fn find(&mut self, fits: &impl Fn(&Self) -> bool) -> Option<&mut Self> {
        if fits(self) { Some(self) } else { self.children.iter_mut().find_map(|child| child.find(fits)) }
    }

    #[track_caller]
    pub fn first(&mut self, name: &str) -> &mut Self {
        self.find(&|element| element.name == name).unwrap()
    }

    pub fn remove_all(&mut self, fits: impl Fn(&Self) -> bool) {
        self.visit(&mut |parent| parent.children.retain(|child| !fits(child)));
    }
}

/// Tracks are known by their ids in the file that was opened.
#[derive(Clone)]
pub struct Daw {
    pub project: Element,
    pub other_entries: Vec<(String, Vec<u8>)>,
}

impl Daw {
    pub fn open(path: &Path) -> Self {
        let mut zip = zip::ZipArchive::new(File::open(path).unwrap()).unwrap();
        let mut daw = Self { project: Element::default(), other_entries: Vec::new() };
        for index in 0..zip.len() {
            let (mut entry, mut bytes) = (zip.by_index(index).unwrap(), Vec::new());
            entry.read_to_end(&mut bytes).unwrap();
            match String::from_utf8_lossy(entry.name_raw()).into_owned() {
                name if name == "project.xml" => daw.project = Element::parse(str::from_utf8(&bytes).unwrap()),
                name => daw.other_entries.push((name, bytes)),
            }
        }
        daw
    }

    pub fn empty() -> Self {
        let project = r#"<Project version="1.0"><Application name="Bitwig Studio" version="5.3"/>
            <Transport><Tempo unit="bpm" value="100" id="tempo"/><TimeSignature denominator="4" numerator="4"/></Transport>
            <Structure/><Arrangement><Lanes timeUnit="beats"/></Arrangement></Project>"#;
        Self { project: Element::parse(project), other_entries: vec![("metadata.xml".into(), b"<MetaData/>".into())] }
    }

    pub fn export(&self, path: &Path) {
        let (mut project, mut ids) = (self.project.clone(), HashMap::new());
        project.visit(&mut |element| {
            let Some(old) = element.get("id").map(str::to_owned) else { return };
            let new = format!("id{}", 9_000_000 - ids.len());
            element.set("id", ids.entry(old).or_insert(new));
        });
        project.visit(&mut |element| {
            for name in ["track", "destination", "reference", "parameter"] {
                if let Some(new) = element.get(name).and_then(|old| ids.get(old)) {
                    element.set(name, new);
                }
            }
        });
        let mut zip = zip::ZipWriter::new(File::create(path).unwrap());
        let options = zip::write::SimpleFileOptions::default().compression_method(zip::CompressionMethod::Stored);
        for (name, bytes) in self.other_entries.iter().chain([&("project.xml".into(), project.text().into())]) {
            zip.start_file(name.as_str(), options).unwrap();
            zip.write_all(bytes).unwrap();
        }
        zip.finish().unwrap();
    }

    /// In the order that `dump` has them.
    pub fn track_ids(&mut self) -> Vec<String> {
        let mut ids = Vec::new();
        let mut note = |element: &mut Element| {
            ids.extend(element.get("id").filter(|_| element.name == "Track").map(str::to_owned));
        };
        self.project.first("Structure").visit(&mut note);
        ids
    }

    #[track_caller]
    pub fn track(&mut self, id: &str) -> &mut Element {
        self.project.find(&|element| element.get("id") == Some(id)).unwrap()
    }

    #[track_caller]
    pub fn lanes(&mut self, track: &str) -> &mut Element {
        self.project.first("Arrangement").find(&|element| element.get("track") == Some(track)).unwrap()
    }

    #[track_caller]
    pub fn clips(&mut self, track: &str) -> &mut Vec<Element> {
        &mut self.lanes(track).first("Clips").children
    }

    /// It goes first, so every other track's number changes. Its id is its name.
    pub fn add_track(&mut self, name: &str, clips: impl IntoIterator<Item = Element>) {
        let track = format!(
            r#"<Track contentType="notes" id="{name}" name="{name}"><Channel role="regular" id="{name}-channel">
            <Pan unit="normalized" value="0.5"/><Volume unit="linear" value="1" id="{name}-volume"/></Channel></Track>"#
        );
        self.project.first("Structure").children.insert(0, Element::parse(&track));
        let lanes = Element::parse(&format!(r#"<Lanes track="{name}"><Clips/></Lanes>"#));
        self.project.first("Arrangement").first("Lanes").children.insert(0, lanes);
        self.clips(name).extend(clips);
    }

    pub fn remove_track(&mut self, id: &str) {
        self.project.remove_all(|element| element.get("id") == Some(id) || element.get("track") == Some(id));
    }

    /// Changes the notes of a track's clips that start at `time` in them.
    pub fn edit_notes(&mut self, track: &str, time: f64, edit: impl Fn(&mut Element)) {
        self.lanes(track).visit(&mut |note| {
            if note.name == "Note" && note.number("time") == time {
                edit(note);
            }
        });
    }
}

/// A clip with a note on each beat.
pub fn clip(time: f64, keys: &[i64]) -> Element {
    let note = |(beat, key)| format!(r#"<Note time="{beat}" duration="0.75" channel="0" key="{key}" vel="0.7"/>"#);
    let notes: String = keys.iter().enumerate().map(note).collect();
    Element::parse(&format!(r#"<Clip time="{time}" duration="{}"><Notes>{notes}</Notes></Clip>"#, keys.len()))
}
