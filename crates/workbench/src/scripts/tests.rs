//! Open workbenches taking what scripts send, and finding the DAWs. `tests/e2e/scripts` runs the scripts themselves.

use std::fs;
use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use barwright_song::{Scope, Span};

use super::report::Report;
use super::wire::Text;
use super::{Daw, install};
use crate::{ChatEntry, Command, State, Workbench};

/// C2 in bar 1 of Bass, which is selected.
const BASS: &str =
    "project\tREAPER\tNight/Drive\nrange\t0\t32256000\ntrack\t7\tBass\t1\t\nnote\t0\t32256000\t36\t100\t0";

fn leave(home: &Path, name: &str, lines: &str) {
    fs::create_dir_all(home.join("scripts")).unwrap();
    fs::write(home.join("scripts").join(name), format!("barwright\t1\n{lines}\nend\n")).unwrap();
}

#[track_caller]
fn until(workbench: &Workbench, holds: impl Fn(&State) -> bool) -> Arc<State> {
    let deadline = Instant::now() + Duration::from_secs(120);
    loop {
        let state = workbench.state();
        if holds(&state) {
            return state;
        }
        assert!(Instant::now() < deadline, "{:#?}", state.chat);
        std::thread::sleep(Duration::from_millis(5));
    }
}

fn open(home: &Path, commands: &[&str]) -> Workbench {
    let workbench = Workbench::start_in(home.to_owned(), || ());
    workbench.send(Command::NewSong);
    for text in commands {
        workbench.send(Command::Send { text: (*text).to_owned(), scope: Scope::default() });
    }
    until(&workbench, |state| state.song.is_some() && state.chat.len() >= 2 * commands.len());
    workbench
}

fn pointed(state: &State) -> Option<String> {
    Some(state.selection.as_ref()?.1.describe(&state.song.as_ref()?.song.score))
}

#[test]
fn a_workbench_with_no_song_starts_one_and_every_window_of_it_follows_the_selection() {
    let home = tempfile::tempdir().unwrap();
    let first = Workbench::start_in(home.path().to_owned(), || ());
    leave(home.path(), "a.send", BASS);
    let state = until(&first, |state| pointed(state).as_deref() == Some("Bass, bar 1"));
    let path = state.song.as_ref().unwrap().path.clone();
    assert!(path.ends_with("songs/NightDrive.barwright"), "{path:?}");

    let second = Workbench::start_in(home.path().to_owned(), || ());
    second.send(Command::Open(path));
    until(&second, |state| state.song.is_some());
    // A selection from before a window first looks is not news to it, so this one keeps coming.
    let bar = std::cell::Cell::new(1_i64);
    until(&second, |state| {
        if !home.path().join("scripts/a.update").exists() {
            let range = format!("range\t32256000\t{}", bar.replace(bar.get() + 1) + 32_256_000);
            leave(home.path(), "a.update", &BASS.replace("range\t0\t32256000", &range));
        }
        pointed(state).as_deref() == Some("Bass, bar 2")
    });
    until(&first, |state| pointed(state).as_deref() == Some("Bass, bar 2"));
}

#[test]
fn a_song_keeps_to_its_project_and_keeps_its_offer_fresh() {
    let home = tempfile::tempdir().unwrap();
    let bass = open(home.path(), &["/add-track Bass", "/write “1: C2/1”"]);
    leave(home.path(), "a.send", BASS);
    until(&bass, |state| state.selection.is_some());

    // The other project has a track of the same name, but other music.
    leave(home.path(), "b.send", &BASS.replace("\t36\t", "\t50\t"));
    let empty = open(home.path(), &[]);
    let keys = |state: &State| -> Vec<u8> {
        let score = &state.song.as_ref().unwrap().song.score;
        score.tracks.iter().flat_map(|track| score.notes(track.id, Span::ALL)).map(|note| note.key.number()).collect()
    };
    assert_eq!(keys(&until(&empty, |state| state.selection.is_some())), [50]);
    assert_eq!(keys(&bass.state()), [36]);

    bass.send(Command::Send { text: "/transpose --by 12".to_owned(), scope: Scope::default() });
    until(&bass, |state| keys(state) == [48]);
    let offer = |name: &str| fs::read_to_string(home.path().join("scripts").join(name)).unwrap();
    let change = "passage\t0\t32256000\tbar 1\nchange\t0\t32256000\t36\t100\t0\t0\t32256000\t48\t100\t0";
    assert_eq!(offer("a.offer"), format!("barwright\t1\ntrack\t7\tBass\t0\t\n{change}\nend\n"));
    assert_eq!(offer("b.offer"), "barwright\t1\nend\n");
}

#[test]
fn a_damaged_sending_is_named_and_a_half_written_one_waits() {
    let home = tempfile::tempdir().unwrap();
    let workbench = open(home.path(), &[]);
    leave(home.path(), "b.send", "note\t0");
    fs::write(home.path().join("scripts/a.send"), format!("barwright\t1\n{BASS}\n")).unwrap();
    let state = until(&workbench, |state| !state.chat.is_empty());
    assert!(
        matches!(&state.chat[..], [ChatEntry::Error(why)] if why.contains("line 2 is damaged")),
        "{:?}",
        state.chat
    );
    leave(home.path(), "a.send", BASS);
    until(&workbench, |state| state.selection.is_some());
}

#[test]
fn reports_keep_text_pass_over_what_is_new_and_refuse_what_is_wrong() {
    let name = "B\tass\nend\n100% ドラム";
    let text = format!("\u{feff}barwright\t1\r\nlater\t1\r\ntrack\t1\t{}\t0\t\tlater\r\nend\r\n", Text(name));
    assert_eq!(Report::parse(&text).unwrap().tracks[0].name, name);
    assert!(Report::parse("barwright\t2\nend\n").unwrap_err().contains("another version"));
    for line in [
        "note\t0\t1\t128\t100\t0",
        "note\t0\t-1\t60\t100\t0",
        "note\t-9223372036854775808\t1\t60\t100\t0",
        "point\tcc128\t0\t0\t0\t0",
        "meter\t0\t4\t0",
        "tempo\t0\t0\t0",
        "range\t5\t5",
        "marker\t0\t%é",
        "track\t1\tTwin\t0\t",
    ] {
        let text = format!("barwright\t1\ntrack\t1\tBass\t0\t\n{line}\nend\n");
        assert_eq!(Report::parse(&text).unwrap_err(), "line 3 is damaged", "{line}");
    }
}

#[test]
fn daws_are_found_by_the_names_that_each_system_gives_their_folders() {
    let root = tempfile::tempdir().unwrap();
    let found = [
        (Daw::Ardour, "Ardour8/scripts"),
        (Daw::Ardour, "ardour7/scripts"),
        (Daw::Reaper, "REAPER/Scripts"),
        (Daw::StudioOne, "Studio One 7/Scripts"),
        (Daw::StudioOne, "Studio Pro 8.app/Contents/Scripts"),
    ];
    for path in found.iter().map(|(_, path)| *path).chain(["ardour6/scripts", "Studio One Remote"]) {
        fs::create_dir_all(root.path().join(path)).unwrap();
    }
    let folders = install::find(root.path(), root.path(), &[root.path().to_owned()]);
    let folders: Vec<_> = folders.into_iter().map(|folder| (folder.daw, folder.path)).collect();
    assert_eq!(folders, found.map(|(daw, path)| (daw, root.path().join(path))));
}
