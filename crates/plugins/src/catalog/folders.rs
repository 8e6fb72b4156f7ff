//! Where plugins are installed.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::{env, fs};

/// Those in `VST3_PATH`, then the user's, then the system's.
pub fn search_folders() -> Vec<PathBuf> {
    let under = |variable: &str, folder: &str| env::var_os(variable).map(|root| Path::new(&root).join(folder));
    let fixed = |folder: &str| Some(PathBuf::from(folder));
    let standard = match env::consts::OS {
        "windows" => vec![under("LOCALAPPDATA", r"Programs\Common\VST3"), under("COMMONPROGRAMFILES", "VST3")],
        "macos" => vec![
            under("HOME", "Library/Audio/Plug-Ins/VST3"),
            fixed("/Library/Audio/Plug-Ins/VST3"),
            fixed("/Network/Library/Audio/Plug-Ins/VST3"),
        ],
        _ => vec![
            under("HOME", ".vst3"),
            fixed("/usr/local/lib/vst3"),
            fixed("/usr/lib/vst3"),
            fixed("/usr/local/lib64/vst3"),
            fixed("/usr/lib64/vst3"),
        ],
    };
    let extra = env::var_os("VST3_PATH").unwrap_or_default();
    // An empty entry has no absolute form, so it does not stand for the working folder.
    let extra = env::split_paths(&extra).filter_map(|folder| std::path::absolute(folder).ok());
    extra.chain(standard.into_iter().flatten()).collect()
}

/// Every bundle under `folders`, in their order, and once however many links lead to it.
pub(super) fn bundles(folders: &[PathBuf]) -> Vec<PathBuf> {
    let (mut found, mut seen) = (Vec::new(), HashSet::new());
    let mut waiting: Vec<_> = folders.iter().rev().cloned().collect();
    while let Some(path) = waiting.pop() {
        let is_bundle = path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("vst3"));
        if !(is_bundle || path.is_dir()) || !path.canonicalize().is_ok_and(|real| seen.insert(real)) {
            continue;
        }
        if is_bundle {
            found.push(path);
        } else if let Ok(entries) = fs::read_dir(&path) {
            let mut entries: Vec<_> = entries.flatten().map(|entry| entry.path()).collect();
            entries.sort_by(|a, b| b.cmp(a));
            waiting.extend(entries);
        }
    }
    found
}
