//! Edits to the form and the tracks of real songs, and the files that they export as.

use barwright_tests::{Sandbox, corpus};
use serde_json::Value;

use crate::dawproject::{assert_valid, files, schema_errors, tracks};

const SONG: &str = "song.barwright";

fn edit(sandbox: &Sandbox, command: &str) -> String {
    sandbox.ok(&["edit", SONG].into_iter().chain(command.split(' ')).collect::<Vec<_>>())
}

/// Each note's key, and its start in beats and in seconds, for the tracks that have any.
fn played(dump: &Value) -> Vec<Vec<(i64, f64, f64)>> {
    let number = |note: &Value, field: &str| note[field].as_f64().unwrap();
    let notes = |track: &Value| {
        let notes = track["notes"].as_array().unwrap().iter();
        let mut notes: Vec<_> =
            notes.map(|n| (number(n, "key") as i64, number(n, "beat"), number(n, "seconds"))).collect();
        notes.sort_by(|a, b| a.partial_cmp(b).unwrap());
        notes
    };
    tracks(dump).iter().map(notes).filter(|notes| !notes.is_empty()).collect()
}

#[track_caller]
fn assert_plays_alike(sandbox: &Sandbox, file: &str) {
    sandbox.ok(&["export", SONG, file]);
    let (song, exported) = (sandbox.dump(SONG), sandbox.dump(file));
    let (ours, theirs) = (played(&song).concat(), played(&exported).concat());
    assert_eq!(ours.len(), theirs.len(), "{file}");
    for (a, b) in ours.iter().zip(&theirs) {
        assert!(a.0 == b.0 && (a.1 - b.1).abs() < 0.01 && (a.2 - b.2).abs() < 0.02, "{file}: {a:?} became {b:?}");
    }
    assert_eq!((&song["meter"], &song["markers"]), (&exported["meter"], &exported["markers"]), "{file}");
}

/// Makes any song at least nine bars long, and then changes it in every way.
const RESHAPING: [&str; 13] = [
    "add-track Viola --sound viola --after first",
    "write --track Viola --notes 1-8:C4/1",
    "duplicate-track Viola --name Twin",
    "marker Turn --at 3",
    "duplicate-bars 2-3",
    "insert-bars 2 --meter 5/8",
    "cut-bars 4",
    "move-bars 5 --at 1",
    "meter --pickup 1/8",
    "split-clip 9 --track Viola",
    "move-clip 20 --track Viola --bars 9 --alias",
    "track Viola --rename Alto --volume -4 --pan 30 --color teal --after Twin",
    "fit-timecode 01:00:11:05 --at 6 --fps 25",
];

#[test]
#[cfg_attr(not(corpus), ignore = "needs the corpus")]
fn a_reshaped_project_exports_as_valid_files_that_play_the_same() {
    for source in files("dawproject", "dawproject").iter().filter(|path| !path.to_string_lossy().contains("legacy")) {
        println!("{}", source.display());
        let sandbox = Sandbox::new();
        sandbox.import(source);
        RESHAPING.iter().for_each(|command| drop(edit(&sandbox, command)));
        assert_plays_alike(&sandbox, "out.dawproject");
        assert_plays_alike(&sandbox, "out.mid");
        if schema_errors(&sandbox, source, "project.xml", "schema/Project.xsd").is_none() {
            assert_valid(&sandbox, &sandbox.path("out.dawproject"));
        }
    }
}

#[test]
#[cfg_attr(not(corpus), ignore = "needs the corpus")]
fn a_reshaped_midi_file_does_too_and_undoes_exactly() {
    for source in ["midi/claire_de_lune.mid", "midi/cc0-game-over.mid", "midi/test-karaoke-kar.mid"] {
        println!("{source}");
        let sandbox = Sandbox::new();
        sandbox.import(corpus(source));
        let original = sandbox.dump(SONG);
        for command in RESHAPING {
            let report = edit(&sandbox, command);
            assert!(report.lines().count() <= 24, "{report}");
        }
        assert_plays_alike(&sandbox, "out.mid");
        assert_plays_alike(&sandbox, "out.dawproject");
        assert_valid(&sandbox, &sandbox.path("out.dawproject"));
        RESHAPING.iter().for_each(|_| drop(sandbox.ok(&["undo", SONG])));
        assert!(sandbox.dump(SONG) == original);
    }
}

#[test]
fn a_take_is_stored_exported_and_undone() {
    let sandbox = Sandbox::new();
    sandbox.ok(&["new", SONG]);
    for command in ["add-track Bass", "write 1-2:C2/1", "transpose 7 --bars 2 --take A"] {
        edit(&sandbox, command);
    }
    let keys = |file: &str| played(&sandbox.dump(file)).concat().iter().map(|note| note.0).collect::<Vec<_>>();
    sandbox.ok(&["export", SONG, "a.mid", "--take", "a"]);
    assert_eq!((keys(SONG), keys("a.mid")), (vec![36, 36], vec![36, 43]));
    assert!(sandbox.fails(&["render", SONG, "b.wav", "--take", "B"]).contains("use one of A"));
    edit(&sandbox, "keep A");
    assert_eq!(keys(SONG), [36, 43]);
    assert!(sandbox.ok(&["undo", SONG]).contains("Takes added: A"));
}
