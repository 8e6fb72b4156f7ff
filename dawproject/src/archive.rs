//! The zip around a project. Entries are streamed, and none is ever unpacked to disk.

use std::collections::HashSet;
use std::fs::File;
use std::io::{self, BufReader, Read, Seek, Write};
use std::path::Path;

use barwright_song::media::{MediaSink, MediaSource};
use barwright_song::origin::ArchiveEntry;
use zip::result::ZipError;
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipArchive, ZipWriter};

use crate::notices::Notices;
use crate::{ExportError, ImportError, xml};

pub const PROJECT: &str = "project.xml";
pub const METADATA: &str = "metadata.xml";
pub const MAX_PROJECT: u64 = 512 << 20;
pub const MAX_METADATA: u64 = 16 << 20;
/// A smaller project.xml is quick enough to read whole, and its refusal can then give the line.
const SURVEYED_FROM: u64 = 64 << 20;
/// Larger entries are mostly audio, which deflates slowly and hardly shrinks.
const MAX_DEFLATED: u64 = 1 << 20;

/// Whether unpacking an entry of this name stays inside the folder, on any system.
pub fn is_enclosed(name: &str) -> bool {
    let is_rooted = name.starts_with(['/', '\\']) || name.as_bytes().get(1) == Some(&b':');
    !name.is_empty() && !is_rooted && !name.contains('\0') && name.split(['/', '\\']).all(|part| part != "..")
}

pub struct Archive {
    zip: ZipArchive<BufReader<File>>,
    /// By index, and counted from the folder that holds project.xml.
    names: Vec<String>,
}

impl Archive {
    pub fn open(path: &Path) -> Result<Self, ImportError> {
        let mut file = File::open(path).map_err(ImportError::Read)?;
        // A folder opens, and fails only when it is read.
        file.read(&mut [0]).map_err(ImportError::Read)?;
        let zip = ZipArchive::new(BufReader::with_capacity(1 << 16, file)).map_err(|_| ImportError::NotAnArchive)?;
        let mut names: Vec<String> =
            zip.file_names_raw().map(|raw| String::from_utf8_lossy(raw).into_owned()).collect();
        for (name, decoded) in names.iter_mut().zip(zip.file_names()) {
            // Archivers often write UTF-8 without saying so. Only what is not UTF-8 is in the old code page.
            if let Some(decoded) = decoded.ok().filter(|_| name.contains(char::REPLACEMENT_CHARACTER)) {
                *name = decoded.into_owned();
            }
        }
        // Someone who unpacks a project and zips its folder again leaves everything one level down.
        let folders = names.iter().filter_map(|name| {
            let (folder, file) = name.split_at(name.rfind(['/', '\\']).map_or(0, |slash| slash + 1));
            file.eq_ignore_ascii_case(PROJECT).then_some(folder)
        });
        let Some(folder) = folders.min_by_key(|folder| folder.len()).map(str::to_owned) else {
            let is_draft = names.iter().any(|name| name == "project.json");
            return Err(if is_draft { ImportError::JsonDraft } else { ImportError::NoProject });
        };
        for name in &mut names {
            let inner = name.strip_prefix(&folder).unwrap_or(name);
            *name = [PROJECT, METADATA].into_iter().find(|own| own.eq_ignore_ascii_case(inner)).unwrap_or(inner).into();
        }
        Ok(Self { zip, names })
    }

    /// Refuses a large project.xml that is plainly past a limit, without holding it in memory.
    pub fn survey(&mut self) -> Result<(), ImportError> {
        let index = self.names.iter().position(|known| known == PROJECT);
        let entry = index.and_then(|index| self.zip.by_index(index).ok());
        match entry.filter(|entry| (SURVEYED_FROM..=MAX_PROJECT).contains(&entry.size())) {
            Some(entry) => xml::survey(BufReader::with_capacity(1 << 18, entry.take(MAX_PROJECT))),
            None => Ok(()),
        }
    }

    /// A whole entry. There is none if it is absent or larger than `limit`.
    pub fn read(&mut self, name: &str, limit: u64) -> Result<Option<Vec<u8>>, ImportError> {
        let Some(index) = self.names.iter().position(|known| known == name) else { return Ok(None) };
        let entry = self.zip.by_index(index).map_err(|error| damaged(name, error))?;
        let size = entry.size();
        if size > limit {
            return Ok(None);
        }
        let mut bytes = Vec::with_capacity(size as usize + 1);
        entry.take(size + 1).read_to_end(&mut bytes).map_err(|error| damaged(name, error))?;
        if bytes.len() as u64 > size { Err(damaged(name, "it is larger than it says")) } else { Ok(Some(bytes)) }
    }

    pub fn store(
        &mut self,
        media: &mut dyn MediaSink,
        notices: &mut Notices,
    ) -> Result<Vec<ArchiveEntry>, ImportError> {
        let (mut entries, mut seen) = (Vec::new(), HashSet::new());
        for (index, name) in self.names.iter().enumerate().filter(|(_, name)| !name.is_empty() && seen.insert(*name)) {
            if !is_enclosed(name) {
                notices.add(None, None, format!("{name:?} is left out, as its name leads outside the archive"));
                continue;
            }
            let stored = self.zip.by_index(index).map_err(|error| error.to_string()).and_then(|entry| {
                let mut entry = Watched { inner: entry, failure: None };
                let stored = media.put(&mut entry);
                entry.failure.map_or(Ok(stored), Err)
            });
            match stored {
                Ok(Ok(blob)) => entries.push(ArchiveEntry { name: name.clone(), blob }),
                Ok(Err(source)) => return Err(ImportError::Store { entry: name.clone(), source }),
                Err(reason) if name == METADATA => notices.add(None, None, format!("{name} is left out ({reason})")),
                Err(reason) => return Err(damaged(name, reason)),
            }
        }
        Ok(entries)
    }
}

fn damaged(name: &str, reason: impl ToString) -> ImportError {
    ImportError::Entry { entry: name.to_owned(), reason: reason.to_string() }
}

/// Tells a failure to read from a failure to write, when both come out of one copy.
struct Watched<R> {
    inner: R,
    failure: Option<String>,
}

impl<R: Read> Read for Watched<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.inner.read(buffer).inspect_err(|error| {
            if error.kind() != io::ErrorKind::Interrupted {
                self.failure = Some(error.to_string());
            }
        })
    }
}

/// Writes `rewritten` entries, then those of `stored` that have other names.
pub fn write(
    rewritten: &[(&str, String)],
    stored: &[ArchiveEntry],
    media: &dyn MediaSource,
    out: impl Write + Seek,
) -> Result<(), ExportError> {
    let failed = |error: ZipError| match error {
        ZipError::Io(error) => error,
        other => io::Error::other(other),
    };
    let deflated = SimpleFileOptions::default().compression_method(CompressionMethod::Deflated);
    let mut zip = ZipWriter::new(out);
    for (name, text) in rewritten {
        zip.start_file(name, deflated).map_err(failed)?;
        zip.write_all(text.as_bytes())?;
    }
    let mut seen: HashSet<&str> = rewritten.iter().map(|&(name, _)| name).collect();
    for ArchiveEntry { name, blob } in
        stored.iter().filter(|entry| is_enclosed(&entry.name) && seen.insert(&entry.name))
    {
        if name.ends_with('/') && blob.size == 0 {
            zip.add_directory(name, SimpleFileOptions::default()).map_err(failed)?;
            continue;
        }
        let is_media = blob.size > MAX_DEFLATED && name != PROJECT;
        let options = if is_media { deflated.compression_method(CompressionMethod::Stored) } else { deflated };
        zip.start_file(name, options.large_file(blob.size >= u32::MAX.into())).map_err(failed)?;
        let opened = media.open(*blob).map_err(|error| ExportError::source_of(name, error))?;
        let mut source = BufReader::with_capacity(1 << 18, Watched { inner: opened, failure: None });
        match (io::copy(&mut source, &mut zip), source.into_inner().failure) {
            (_, Some(reason)) => return Err(ExportError::source_of(name, reason)),
            (Ok(size), _) if size != blob.size => return Err(ExportError::source_of(name, "it is cut short")),
            (copied, _) => copied?,
        };
    }
    Ok(zip.finish().map_err(failed)?.flush()?)
}
