//! Nothing is lost: not to a kill, a full disk, other processes or a newer format.

mod kills;

use std::fs;

use barwright_tests::Sandbox;

use crate::midi::{each_note, steady_file};

const SONG: &str = "song.barwright";

/// A sandbox with [`SONG`] in it, imported from `in.mid`.
fn with_song(tracks: usize, beats: usize) -> Sandbox {
    let sandbox = Sandbox::new();
    fs::write(sandbox.path("in.mid"), steady_file(tracks, beats)).unwrap();
    sandbox.import("in.mid");
    sandbox
}

fn raise(track: &str) -> [&str; 7] {
    ["edit", SONG, "transpose", "--track", track, "--by", "1"]
}

fn files(sandbox: &Sandbox) -> Vec<String> {
    let entries = sandbox.path("").read_dir().unwrap().map(Result::unwrap).filter(|entry| entry.path().is_file());
    let mut names: Vec<String> = entries.map(|entry| entry.file_name().into_string().unwrap()).collect();
    names.sort();
    names
}

/// Has eight threads each raise a track five times, and gives how many of each one's edits were acknowledged.
fn edit_together(sandbox: &Sandbox, track_of: impl Fn(usize) -> String + Sync) -> [usize; 8] {
    let edit = |writer| (0..5).filter(|_| sandbox.run(&raise(&track_of(writer))).code == Some(0)).count();
    std::thread::scope(|scope| {
        std::array::from_fn(|writer| scope.spawn(move || edit(writer))).map(|t| t.join().unwrap())
    })
}

#[test]
fn eight_processes_on_different_tracks_all_succeed() {
    let sandbox = with_song(8, 4);
    assert_eq!(edit_together(&sandbox, |writer| format!("T{writer}")), [5; 8]);
    assert_eq!(each_note(&sandbox.dump(SONG), "key"), [[65.0; 4]; 8]);
    assert_eq!(files(&sandbox), ["in.mid", SONG]);
}

#[test]
fn eight_processes_on_one_track_lose_no_acknowledged_edit_and_can_undo_them_all() {
    let sandbox = with_song(1, 4);
    let acknowledged: usize = edit_together(&sandbox, |_| "T0".to_owned()).iter().sum();
    assert!(acknowledged >= 5);
    assert_eq!(each_note(&sandbox.dump(SONG), "key"), [[60.0 + acknowledged as f64; 4]]);
    (0..acknowledged).for_each(|_| drop(sandbox.ok(&["undo", SONG])));
    assert_eq!(sandbox.dump(SONG), sandbox.dump("in.mid"));
}

#[test]
fn a_song_from_a_newer_format_is_refused_untouched() {
    const FORMAT_AT: usize = 60;
    let sandbox = with_song(1, 4);
    let mut bytes = fs::read(sandbox.path(SONG)).unwrap();
    bytes[FORMAT_AT + 3] += 1;
    fs::write(sandbox.path(SONG), &bytes).unwrap();
    for command in [&raise("T0")[..], &["dump", SONG], &["undo", SONG], &["log", SONG], &["export", SONG, "out.mid"]] {
        assert!(sandbox.fails(command).contains("song.barwright is from a newer Barwright"));
    }
    assert!(fs::read(sandbox.path(SONG)).unwrap() == bytes);
    assert_eq!(files(&sandbox), ["in.mid", SONG]);
}

/// A limit on the size of files stands in for the disk. It is raised until each command fits.
#[cfg(unix)]
#[test]
fn on_a_full_disk_a_command_fails_in_one_line_and_changes_nothing() {
    use barwright_tests::{Run, program};
    let sandbox = with_song(1, 3000);
    fs::write(sandbox.path("out.mid"), "the last good export").unwrap();
    fs::write(sandbox.path("new.mid"), steady_file(2, 3000)).unwrap();
    let state = || (sandbox.ok(&["dump", SONG]), fs::read(sandbox.path("out.mid")).unwrap(), files(&sandbox));
    for command in [
        &raise("T0")[..],
        &["export", SONG, "out.mid"],
        &["undo", SONG],
        &["sync", SONG, "new.mid", "--force"],
        &["import", "out.mid", SONG, "--force"],
    ] {
        let before = state();
        let mut blocks = 1;
        loop {
            let script = "trap '' XFSZ; ulimit -f \"$0\"; exec \"$@\"";
            let mut shell = sandbox.command("sh");
            let run =
                Run::of(shell.args(["-c", script, &blocks.to_string()]).arg(program()).args(command).output().unwrap());
            if run.code == Some(0) {
                break;
            }
            assert!(run.code == Some(1) && run.stderr.lines().count() == 1 && blocks < 10_000, "{command:?}: {run:?}");
            assert!(state() == before, "{command:?} in {blocks} blocks");
            blocks = blocks * 2 + 8;
        }
        assert!(blocks > 1 && state() != before, "{command:?}");
    }
}
