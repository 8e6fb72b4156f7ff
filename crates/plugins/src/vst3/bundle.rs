//! What can be learnt from a bundle without running it.

use std::env::consts::{ARCH, OS};
use std::fs;
use std::path::{Path, PathBuf};

use serde::Deserialize;

use super::{AUDIO_CLASS, ClassId, describe};
use crate::Plugin;

pub(crate) const FOREIGN: &str = "it holds no build for this system";

/// The library for this system. A bare file, as older Windows plugins are, is its own.
pub(crate) fn library(bundle: &Path) -> Option<PathBuf> {
    if bundle.is_file() {
        return Some(bundle.to_owned());
    }
    let (folders, extension) = match (OS, ARCH) {
        ("macos", _) => (vec!["MacOS".to_owned()], None),
        ("windows", "aarch64") => (vec!["arm64-win".to_owned(), "arm64x-win".to_owned()], Some("vst3")),
        ("windows", _) => (vec![format!("{ARCH}-win")], Some("vst3")),
        (_, "x86") => (vec!["i686-linux".to_owned(), "i386-linux".to_owned()], Some("so")),
        _ => (vec![format!("{ARCH}-linux")], Some("so")),
    };
    let entries = folders.iter().filter_map(|folder| fs::read_dir(bundle.join("Contents").join(folder)).ok());
    let files = entries.flatten().flatten().map(|entry| entry.path());
    // People rename bundles, so a library of another name will do.
    files
        .filter(|file| extension.is_none_or(|wanted| file.extension().is_some_and(|found| found == wanted)))
        .min_by_key(|file| (file.file_stem() != bundle.file_stem(), file.clone()))
}

#[derive(Deserialize)]
struct ModuleInfo {
    #[serde(rename = "Classes")]
    classes: Vec<Class>,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Class {
    #[serde(rename = "CID")]
    id: String,
    category: String,
    name: String,
    #[serde(default)]
    vendor: String,
    #[serde(default)]
    version: String,
    #[serde(default, rename = "Sub Categories")]
    sub_categories: Vec<String>,
}

/// The plugins in its `moduleinfo.json`, if it has one that lists any.
pub(crate) fn declared_plugins(bundle: &Path) -> Option<Vec<Plugin>> {
    let places = ["Contents/Resources/moduleinfo.json", "Contents/moduleinfo.json"];
    let text = places.iter().find_map(|place| fs::read_to_string(bundle.join(place)).ok())?;
    let classes = json5::from_str::<ModuleInfo>(&text).ok()?.classes.into_iter();
    let plugin = |class: Class| {
        Some(describe(
            ClassId::parse(&class.id)?,
            class.name,
            class.vendor,
            class.version,
            &class.sub_categories.join("|"),
        ))
    };
    let plugins: Vec<_> = classes.filter(|class| class.category == AUDIO_CLASS).map(plugin).collect::<Option<_>>()?;
    (!plugins.is_empty()).then_some(plugins)
}
