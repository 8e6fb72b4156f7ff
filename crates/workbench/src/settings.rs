//! What the user has chosen, in their own folder. Nothing here ever comes from a song or a DAW project.

use std::collections::BTreeMap;
use std::io::Write;
use std::path::{Path, PathBuf};

use barwright_agent::Secret;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::ModelSettings;
use crate::error::{Error, Result};
use crate::files::write_file;

pub(crate) struct Settings {
    folder: PathBuf,
}

const MODEL: &str = "model";

impl Settings {
    pub fn at(folder: PathBuf) -> Self {
        Self { folder }
    }

    pub fn model(&self) -> Result<ModelSettings> {
        let table = read::<toml::Table>(&self.file())?.remove(MODEL);
        let why = |error| Error::file(&self.file(), format!("{}; correct it or delete the file", one_line(&error)));
        table.map_or(Ok(ModelSettings::default()), |table| table.try_into().map_err(why))
    }

    /// Settings that this version does not know are kept.
    pub fn set_model(&self, model: &ModelSettings) -> Result<()> {
        let mut all = read::<toml::Table>(&self.file())?;
        let mut table = all.get(MODEL).and_then(toml::Value::as_table).cloned().unwrap_or_default();
        table.extend(toml::Table::try_from(model).map_err(|why| Error::file(&self.file(), why))?);
        all.insert(MODEL.to_owned(), table.into());
        write(&self.file(), &all, false)
    }

    /// Each key is saved for one address, so that choosing another service never sends it there.
    pub fn key(&self, base_url: &str) -> Result<Option<Secret>> {
        Ok(self.keys()?.remove(address(base_url)).map(Secret::new))
    }

    pub fn set_key(&self, base_url: &str, key: &str) -> Result<()> {
        let mut keys = self.keys()?;
        keys.insert(address(base_url).to_owned(), key.trim().to_owned());
        keys.retain(|_, key| !key.is_empty());
        write(&self.key_file(), &keys, true)
    }

    fn keys(&self) -> Result<BTreeMap<String, String>> {
        // The parser's own message could quote a key.
        read(&self.key_file())
            .map_err(|_| Error::file(&self.key_file(), "this cannot be read; delete it and enter the key again"))
    }

    fn file(&self) -> PathBuf {
        self.folder.join("settings.toml")
    }

    fn key_file(&self) -> PathBuf {
        self.folder.join("keys.toml")
    }
}

fn address(base_url: &str) -> &str {
    base_url.trim().trim_end_matches('/')
}

fn one_line(error: &toml::de::Error) -> String {
    error.message().lines().collect::<Vec<_>>().join(", ")
}

fn read<T: DeserializeOwned + Default>(path: &Path) -> Result<T> {
    let text = match std::fs::read(path) {
        Ok(bytes) => decode(&bytes),
        Err(cause) if cause.kind() == std::io::ErrorKind::NotFound => return Ok(T::default()),
        Err(cause) => return Err(Error::io(path, &cause)),
    };
    toml::from_str(&text).map_err(|error| {
        let line =
            error.span().map_or(0, |span| text.bytes().take(span.start).filter(|&byte| byte == b'\n').count()) + 1;
        Error::file(path, format!("line {line}: {}; correct it or delete the file", one_line(&error)))
    })
}

/// Notepad and PowerShell save with a byte-order mark, and sometimes as UTF-16.
fn decode(bytes: &[u8]) -> String {
    encoding_rs::UTF_8.decode(bytes).0.into_owned()
}

fn write(path: &Path, value: &impl Serialize, is_private: bool) -> Result<()> {
    let text = toml::to_string(value).map_err(|why| Error::file(path, why))?;
    let io = |cause| Error::io(path, &cause);
    path.parent().map_or(Ok(()), std::fs::create_dir_all).map_err(io)?;
    write_file(path, |out| {
        if is_private {
            keep_private(out.get_ref()).map_err(io)?;
        }
        out.write_all(text.as_bytes()).map_err(io)
    })
}

#[cfg(unix)]
fn keep_private(file: &std::fs::File) -> std::io::Result<()> {
    file.set_permissions(std::os::unix::fs::PermissionsExt::from_mode(0o600))
}

/// On Windows the user's own folder is private already.
#[cfg(not(unix))]
fn keep_private(_: &std::fs::File) -> std::io::Result<()> {
    Ok(())
}
