//! Where a user's settings, caches and unfiled songs are.

use std::path::PathBuf;

/// `BARWRIGHT_HOME`, or the system's folder for this program's data. It may not exist yet.
pub fn home() -> PathBuf {
    let chosen = std::env::var_os("BARWRIGHT_HOME").filter(|path| !path.is_empty()).map(PathBuf::from);
    let standard = || directories::ProjectDirs::from("", "", "Barwright").map(|dirs| dirs.data_local_dir().to_owned());
    chosen.or_else(standard).unwrap_or_else(|| PathBuf::from(".barwright"))
}
