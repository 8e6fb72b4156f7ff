//! A lock between threads, processes, and copies of this library in one process.
//!
//! SQLite's POSIX locks belong to a process, so they do not keep our VST3 and our CLAP apart inside one DAW. This one
//! belongs to an open file. That file exists only while the lock is held, so a song's folder stays tidy.

use std::ffi::OsString;
use std::fs::{self, File, TryLockError};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::thread;
use std::time::{Duration, Instant};

/// Long enough for someone to store gigabytes of audio. A suspended process must not hang a DAW for good.
const PATIENCE: Duration = Duration::from_secs(120);

pub(crate) struct Lock {
    path: PathBuf,
    file: Option<File>,
}

impl Lock {
    /// Fails with [`ErrorKind::ResourceBusy`] if someone else will not let go.
    pub fn acquire(path: PathBuf) -> io::Result<Self> {
        let deadline = Instant::now() + PATIENCE;
        loop {
            let file = open(&path)?;
            match file.try_lock() {
                Ok(()) if is_at(&file, &path) => return Ok(Self { path, file: Some(file) }),
                Ok(()) | Err(TryLockError::WouldBlock) => drop(file),
                // Some network drives have no such locks. SQLite's own still keep processes apart there.
                Err(TryLockError::Error(_)) => return Ok(Self { path, file: Some(file) }),
            }
            if Instant::now() > deadline {
                return Err(io::Error::new(ErrorKind::ResourceBusy, "another program is writing to it"));
            }
            thread::sleep(Duration::from_micros(fastrand::u64(200..3000)));
        }
    }
}

impl Drop for Lock {
    fn drop(&mut self) {
        // Unix must remove it while holding it. Windows removes it only if nobody has it open, ourselves included.
        if cfg!(windows) {
            self.file = None;
        }
        let _ = fs::remove_file(&self.path);
    }
}

#[cfg(not(windows))]
fn open(path: &Path) -> io::Result<File> {
    // Another user's lock file can still be locked through a handle for reading.
    File::options().append(true).create(true).open(path).or_else(|error| File::open(path).map_err(|_| error))
}

#[cfg(windows)]
fn open(path: &Path) -> io::Result<File> {
    use std::os::windows::fs::OpenOptionsExt;
    const SHARE_ALL_BUT_DELETE: u32 = 0x1 | 0x2;
    const HIDDEN: u32 = 0x2;
    let mut options = File::options();
    options.read(true).write(true).create(true).share_mode(SHARE_ALL_BUT_DELETE).attributes(HIDDEN);
    // A file that is being removed refuses everyone for a moment.
    for _ in 0..50 {
        match options.open(path) {
            Err(error) if error.kind() != ErrorKind::NotFound => thread::sleep(Duration::from_millis(2)),
            result => return result,
        }
    }
    options.open(path)
}

/// The last holder may have removed the file between our opening and our locking it.
#[cfg(unix)]
fn is_at(file: &File, path: &Path) -> bool {
    use std::os::unix::fs::MetadataExt;
    matches!((file.metadata(), fs::metadata(path)), (Ok(held), Ok(named)) if held.ino() == named.ino())
}

#[cfg(not(unix))]
fn is_at(_: &File, _: &Path) -> bool {
    true
}

/// A hidden file beside `path`, such as `.Song.barwright.lock`.
pub(crate) fn beside(path: &Path, suffix: &str) -> PathBuf {
    let name = path.file_name().unwrap_or_default();
    let mut hidden = OsString::from(".");
    // File systems allow 255 bytes.
    if name.len() > 200 {
        hidden.push(blake3::hash(name.as_encoded_bytes()).to_hex().as_str());
    } else {
        hidden.push(name);
    }
    hidden.push(".");
    hidden.push(suffix);
    path.with_file_name(hidden)
}
