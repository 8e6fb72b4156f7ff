//! DAWproject files to and from songs.
//!
//! A song keeps the archive that it came from. An export reads that again, compares it with the song, and changes in
//! the document only what differs, so whatever the song has no place for comes out as it went in.

mod archive;
mod clock;
mod error;
mod files;
mod metadata;
mod notices;
mod read;
mod scale;
mod schema;
mod write;
mod xml;

#[cfg(test)]
mod tests;

use std::io::{Seek, Write};
use std::path::Path;

use barwright_song::media::{MediaSink, MediaSource};
use barwright_song::origin::{DawprojectOrigin, Origin, Renaming};
use barwright_song::{Imported, Song, Warning, limits};

use archive::{Archive, MAX_METADATA, MAX_PROJECT, METADATA, PROJECT};
pub use error::{ExportError, ImportError};
use notices::Notices;
use xml::Document;

#[derive(Clone, Copy, Debug, Default)]
pub struct ExportOptions {
    /// Writes each pass of a loop, and each alias, as a clip of its own.
    pub unroll: bool,
}

/// Nothing is put in `media` until the project has been read and found within the limits.
pub fn import(path: &Path, media: &mut dyn MediaSink) -> Result<Imported, ImportError> {
    let mut archive = Archive::open(path)?;
    archive.survey()?;
    let document = Document::parse(archive.read(PROJECT, MAX_PROJECT)?.ok_or(ImportError::TooLarge)?)?;
    let read::Reading { mut score, mut notices, .. } = read::read(&document, &Renaming::default())?;
    limits::check(&score)?;
    let has_external = document
        .subtree(Document::ROOT)
        .any(|node| matches!(document.name(node), "File" | "State") && read::file(&document, node).external);
    let application = document.child(Document::ROOT, "Application").map(|node| document.string(node, "name"));
    drop(document);

    if let Ok(Some(bytes)) = archive.read(METADATA, MAX_METADATA) {
        score.info = metadata::read(bytes).unwrap_or_else(|| {
            notices.add(None, None, "metadata.xml is not well-formed, so its title and credits are not shown");
            Default::default()
        });
    }
    // The folder tells where the user keeps things, so a song holds it only if it needs it.
    let whole_path = std::path::absolute(path).ok().filter(|_| has_external);
    let folder = whole_path.as_deref().and_then(Path::parent).map(|folder| folder.to_string_lossy().into_owned());
    let entries = archive.store(media, &mut notices)?;
    let origin = DawprojectOrigin {
        application: application.unwrap_or_default(),
        entries,
        folder: folder.unwrap_or_default(),
        ids: Renaming::default(),
    };
    files::attach(&mut score, &origin);
    files::report_missing(&score, &mut notices);
    Ok(Imported { warnings: notices.into_warnings(&score), score, origin: Origin::Dawproject(origin) })
}

/// Gives what the file could not carry.
pub fn export(
    song: &Song,
    media: &dyn MediaSource,
    options: &ExportOptions,
    out: &mut (impl Write + Seek),
) -> Result<Vec<Warning>, ExportError> {
    limits::check(&song.score)?;
    let blank = DawprojectOrigin::default();
    let origin = if let Some(Origin::Dawproject(origin)) = song.origin.as_deref() { origin } else { &blank };
    let source = |name: &str, limit: u64| {
        let entry = origin.entries.iter().find(|entry| entry.name == name && entry.blob.size <= limit);
        entry.map(|entry| media.read(entry.blob).map_err(|error| ExportError::source_of(name, error))).transpose()
    };
    let project = source(PROJECT, MAX_PROJECT)?;
    let is_new = project.is_none();
    let unreadable = |error| ExportError::source_of(PROJECT, error);
    let mut document = Document::parse(project.unwrap_or_else(|| write::BLANK.into())).map_err(unreadable)?;
    let mut reading = read::read(&document, &origin.ids).map_err(unreadable)?;
    files::attach(&mut reading.score, origin);

    let mut notices = Notices::default();
    reading.score.info.clone_from(&song.score.info);
    let entries = if !is_new && !options.unroll && reading.score == song.score {
        origin.entries.clone()
    } else {
        write::write(&mut document, reading, &song.score, origin, *options, &mut notices)
    };
    files::report_unpacked(&song.score, &mut notices);

    let mut rewritten = Vec::new();
    let info = source(METADATA, MAX_METADATA)?.map(|bytes| metadata::read(bytes).unwrap_or_default());
    if info.as_ref() != Some(&song.score.info) {
        rewritten.push((METADATA, metadata::write(&song.score.info, &info.unwrap_or_default(), &mut notices)));
    }
    if is_new || document.is_edited(Document::ROOT) {
        rewritten.push((PROJECT, document.to_text()));
    }
    drop(document);
    archive::write(&rewritten, &entries, media, out)?;
    Ok(notices.into_warnings(&song.score))
}
