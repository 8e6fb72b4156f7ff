//! Replacing a file whole or not at all.

use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use crate::lock::{Lock, beside};

/// Has `write` fill a new file, which then takes the place of any at `path`. If that is a symbolic link, the file that
/// it points to is replaced. A failure leaves nothing, and what a kill leaves is cleared by the next write.
pub fn write_atomically<T, E: From<io::Error>>(
    path: &Path,
    write: impl FnOnce(&mut File) -> Result<T, E>,
) -> Result<T, E> {
    // A device or a pipe is there to be written to, not to be replaced.
    if fs::metadata(path).is_ok_and(|found| !found.is_file() && !found.is_dir()) {
        return write(&mut File::options().write(true).open(path)?);
    }
    let mut draft = Draft::begin(resolve(path)?)?;
    let result = write(&mut draft.file)?;
    draft.file.sync_all()?;
    draft.publish()?;
    Ok(result)
}

/// The absolute path that `path` leads to, through any symbolic links. Only its folder need exist.
pub(crate) fn resolve(path: &Path) -> io::Result<PathBuf> {
    const MAX_LINKS: usize = 40;
    let mut path = std::path::absolute(path)?;
    for _ in 0..MAX_LINKS {
        let (Some(folder), Some(name)) = (path.parent(), path.file_name()) else {
            return Err(ErrorKind::IsADirectory.into());
        };
        let folder = folder.canonicalize().map_err(|error| match error.kind() {
            ErrorKind::NotFound => io::Error::new(ErrorKind::NotFound, "its folder does not exist"),
            _ => error,
        })?;
        match fs::read_link(folder.join(name)) {
            Ok(target) => path = folder.join(target),
            Err(_) => return Ok(folder.join(name)),
        }
    }
    Err(io::Error::other("its symbolic links go round in a circle"))
}

/// A file being written beside its target. It is removed unless published.
pub(crate) struct Draft {
    pub file: File,
    pub path: PathBuf,
    target: PathBuf,
    /// Whoever holds this knows that any draft found is a dead process's.
    _lock: Lock,
}

impl Draft {
    /// `target` must come from [`resolve`].
    pub fn begin(target: PathBuf) -> io::Result<Self> {
        let old = fs::metadata(&target).ok();
        match &old {
            Some(old) if old.is_dir() => return Err(io::Error::new(ErrorKind::IsADirectory, "it is a folder")),
            Some(old) if old.permissions().readonly() => {
                return Err(io::Error::new(ErrorKind::PermissionDenied, "it is read-only"));
            }
            _ => {}
        }
        let lock = Lock::acquire(beside(&target, "draft-lock"))?;
        let path = beside(&target, "draft");
        let _ = fs::remove_file(&path);
        let file = File::create_new(&path)?;
        if let Some(old) = old {
            // Not every file system has permissions to keep.
            let _ = file.set_permissions(old.permissions());
        }
        Ok(Self { file, path, target, _lock: lock })
    }

    /// The file must have been synced.
    pub fn publish(self) -> io::Result<()> {
        fs::rename(&self.path, &self.target)?;
        // This makes the new name outlast a power cut, where a folder can be synced at all.
        if let Some(Ok(folder)) = self.target.parent().map(File::open) {
            let _ = folder.sync_all();
        }
        Ok(())
    }
}

impl Drop for Draft {
    fn drop(&mut self) {
        let _ = fs::remove_file(&self.path);
    }
}
