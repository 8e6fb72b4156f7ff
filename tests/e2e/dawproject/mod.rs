//! DAWproject files, through the program.

mod dialects;
mod limits;
mod public;

use std::collections::HashSet;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use barwright_tests::{Sandbox, corpus};
use serde_json::Value;

const SONG: &str = "song.barwright";
const OUT: &str = "out.dawproject";

pub fn entry(archive: &Path, name: &str) -> Vec<u8> {
    let (mut zip, mut bytes) = (zip::ZipArchive::new(File::open(archive).unwrap()).unwrap(), Vec::new());
    zip.by_name(name).unwrap().read_to_end(&mut bytes).unwrap();
    bytes
}

pub fn project(archive: &Path) -> String {
    String::from_utf8(entry(archive, "project.xml")).unwrap()
}

/// Exports the sandbox's song, and gives the file.
fn export(sandbox: &Sandbox, flags: &[&str]) -> PathBuf {
    let _ = std::fs::remove_file(sandbox.path(OUT));
    sandbox.ok(&[&["export", SONG, OUT], flags].concat());
    sandbox.path(OUT)
}

fn edit(sandbox: &Sandbox, operation: &[&str]) {
    sandbox.ok(&[&["edit", SONG], operation].concat());
}

pub fn schema_errors(sandbox: &Sandbox, archive: &Path, name: &str, schema: &str) -> Option<String> {
    std::fs::write(sandbox.path(name), entry(archive, name)).unwrap();
    let output =
        sandbox.command("xmllint").args(["--noout", "--schema"]).arg(corpus(schema)).arg(name).output().unwrap();
    (!output.status.success()).then(|| String::from_utf8_lossy(&output.stderr).into_owned())
}

/// The schema, and what it cannot check: that references lead somewhere and that times are numbers.
#[track_caller]
pub fn assert_valid(sandbox: &Sandbox, archive: &Path) {
    assert_eq!(schema_errors(sandbox, archive, "project.xml", "schema/Project.xsd"), None);
    let text = project(archive);
    let values = |name: &str| -> Vec<String> {
        text.split(&format!(" {name}=\"")).skip(1).map(|rest| rest.split('"').next().unwrap().to_owned()).collect()
    };
    let ids: HashSet<String> = values("id").into_iter().collect();
    for reference in ["track", "destination", "reference", "parameter"].into_iter().flat_map(values) {
        assert!(ids.contains(&reference), "{reference} is not in\n{text}");
    }
    assert!(
        ["time", "duration"].into_iter().flat_map(values).all(|time| time.parse::<f64>().is_ok_and(f64::is_finite))
    );
}

pub fn tracks(dump: &Value) -> &[Value] {
    dump["tracks"].as_array().unwrap()
}

/// Beat, length and key.
fn notes(track: &Value) -> Vec<[f64; 3]> {
    let notes = track["notes"].as_array().unwrap().iter();
    notes.map(|note| ["beat", "length", "key"].map(|field| note[field].as_f64().unwrap())).collect()
}

fn all_notes(dump: &Value) -> Vec<Vec<[f64; 3]>> {
    tracks(dump).iter().map(notes).filter(|notes| !notes.is_empty()).collect()
}

pub fn files(folder: &str, extension: &str) -> Vec<PathBuf> {
    let all = std::fs::read_dir(corpus(folder)).unwrap().map(|entry| entry.unwrap().path());
    let found: Vec<PathBuf> = all.filter(|path| path.extension().is_some_and(|own| own == extension)).collect();
    assert!(!found.is_empty());
    found
}
