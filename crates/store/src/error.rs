//! What can go wrong with a song file, in words for its owner.

use std::io;
use std::path::{Path, PathBuf};

use barwright_song::Stale;
use rusqlite::ErrorCode;

use crate::header::FORMAT;

#[derive(Debug, thiserror::Error)]
pub enum StoreError {
    #[error("there is no song at {0}; check the path, or make one with `barwright new` or `barwright import`")]
    Missing(PathBuf),
    #[error("{0} already exists; choose another name, or pass --force to replace it")]
    Exists(PathBuf),
    #[error("{0} is a folder, not a song; give the path of a .barwright file")]
    Folder(PathBuf),
    #[error("{0} is empty; restore it from a backup, or make it again with `barwright import --force`")]
    Empty(PathBuf),
    #[error("{0} is truncated; if it is still being copied, wait, and otherwise restore it from a backup")]
    Truncated(PathBuf),
    #[error("{path} is damaged ({detail}); restore it from a backup, or import the song again")]
    Damaged { path: PathBuf, detail: String },
    #[error("{0} is not a Barwright song; make one from a .dawproject or a .mid with `barwright import`")]
    NotASong(PathBuf),
    #[error("{0} is another program's database, not a Barwright song; give the path of a .barwright file")]
    OtherDatabase(PathBuf),
    #[error("{path} is from a newer Barwright (format {format}, and this one reads up to {FORMAT}); update Barwright")]
    Newer { path: PathBuf, format: u32 },
    #[error("{0} or its folder is read-only; allow writing to it, or work on a copy elsewhere")]
    ReadOnly(PathBuf),
    #[error("there is no room on the disk to save {0}; free some space and try again")]
    Full(PathBuf),
    #[error("another program is keeping {0} busy; wait for it or close it, then try again")]
    Busy(PathBuf),
    #[error("cannot use {path}: {cause}; check its folder, its permissions and the free space on its disk")]
    Io { path: PathBuf, cause: io::Error },
    #[error(transparent)]
    Stale(#[from] Stale),
}

/// A [`StoreError`] that does not yet know which file it is about.
#[derive(Debug)]
pub(crate) enum Fault {
    Io(io::Error),
    Sql(rusqlite::Error),
    Damaged(String),
}

impl From<io::Error> for Fault {
    fn from(error: io::Error) -> Self {
        Self::Io(error)
    }
}

impl From<rusqlite::Error> for Fault {
    fn from(error: rusqlite::Error) -> Self {
        Self::Sql(error)
    }
}

impl Fault {
    fn about(self, path: &Path) -> StoreError {
        use io::ErrorKind as Kind;
        let path = path.to_owned();
        match self {
            Self::Damaged(detail) => StoreError::Damaged { path, detail },
            Self::Io(cause) => match cause.kind() {
                Kind::StorageFull | Kind::QuotaExceeded | Kind::FileTooLarge => StoreError::Full(path),
                Kind::ReadOnlyFilesystem => StoreError::ReadOnly(path),
                Kind::ResourceBusy => StoreError::Busy(path),
                Kind::IsADirectory => StoreError::Folder(path),
                _ => StoreError::Io { path, cause },
            },
            Self::Sql(error) => match error.sqlite_error_code() {
                Some(ErrorCode::DiskFull) => StoreError::Full(path),
                Some(ErrorCode::ReadOnly) => StoreError::ReadOnly(path),
                Some(ErrorCode::DatabaseBusy | ErrorCode::DatabaseLocked) => StoreError::Busy(path),
                Some(
                    ErrorCode::SystemIoFailure
                    | ErrorCode::CannotOpen
                    | ErrorCode::PermissionDenied
                    | ErrorCode::OutOfMemory
                    | ErrorCode::TooBig,
                ) => StoreError::Io { path, cause: io::Error::other(error.to_string()) },
                // Our statements are fixed, so one that fails otherwise has met tables or values that we never wrote.
                _ => StoreError::Damaged { path, detail: one_line(&error) },
            },
        }
    }
}

pub(crate) fn one_line(error: &dyn std::error::Error) -> String {
    error.to_string().chars().take_while(|c| !c.is_control()).take(80).collect()
}

pub(crate) trait About<T> {
    fn about(self, path: &Path) -> Result<T, StoreError>;
}

impl<T, E: Into<Fault>> About<T> for Result<T, E> {
    fn about(self, path: &Path) -> Result<T, StoreError> {
        self.map_err(|error| error.into().about(path))
    }
}
