//! The DAW scripts, as the program installs them: in Ardour, and in stand-ins for REAPER and Studio One.

#[cfg(target_os = "linux")]
mod ardour;
#[cfg(target_os = "linux")]
mod install;
mod reaper;
mod studio_one;

use std::path::PathBuf;

use barwright_tests::{Sandbox, repository};

const SONG: &str = "song.barwright";
const NOTHING_TO_APPLY: &str = "There is nothing to apply";

/// With an empty song, and the DAW's scripts in `daw`. Barwright's folder has a name that no script may trip over.
fn sandbox(daw: &str) -> Sandbox {
    let mut sandbox = Sandbox::new();
    let name = if cfg!(windows) { "Zoë's ]] 100%" } else { "Zoë's \"home\" ]] \\n 100%" };
    sandbox.set("BARWRIGHT_HOME", sandbox.path(name));
    sandbox.ok(&["scripts", "install", daw, "--to", "daw"]);
    sandbox.ok(&["new", SONG]);
    sandbox
}

fn driver(name: &str) -> PathBuf {
    repository().join("tests/e2e/scripts").join(name)
}

/// Runs an operation whose words are apart by `|`.
#[track_caller]
fn edit(sandbox: &Sandbox, words: &str) {
    sandbox.ok(&["edit", SONG].into_iter().chain(words.split('|')).collect::<Vec<_>>());
}

#[track_caller]
fn sync(sandbox: &Sandbox) -> String {
    sandbox.ok(&["sync", SONG])
}

/// The beat and key of each note that the song has on a track.
#[track_caller]
fn notes(sandbox: &Sandbox, name: &str) -> Vec<(f64, u64)> {
    let dump = sandbox.dump(SONG);
    let track = dump["tracks"].as_array().unwrap().iter().find(|track| track["name"] == name).unwrap();
    let notes = track["notes"].as_array().unwrap().iter();
    notes.map(|note| (note["beat"].as_f64().unwrap(), note["key"].as_u64().unwrap())).collect()
}

/// Ardour or a stand-in, which keeps its project open and runs each line that it is given.
struct Daw(crate::bridge::support::Running);

impl Daw {
    /// Gives what the line came to, which it leaves in a file.
    fn run(&mut self, sandbox: &Sandbox, line: &str) -> String {
        self.0.run(&[&line.replace('\n', " ")]);
        std::fs::read_to_string(sandbox.path("result.txt")).unwrap()
    }
}
