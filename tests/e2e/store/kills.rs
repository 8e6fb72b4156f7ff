//! 200 kills, spread over the moments of an import, an edit, a sync and an export.

use std::fs;
use std::process::Stdio;
use std::time::Instant;

use barwright_tests::{Sandbox, program};

use super::{SONG, files, raise, with_song};
use crate::midi::steady_file;

/// Kills `command` until that has landed `kills` times. Each time `state` must be as before it or as after it, and
/// `target` is then put back as it was.
fn survives(sandbox: &Sandbox, command: &[&str], target: &str, kills: u32, state: impl Fn() -> Vec<u8>) {
    let (original, tidy, before) = (fs::read(sandbox.path(target)).unwrap(), files(sandbox), state());
    let started = Instant::now();
    sandbox.ok(command);
    let (mut lifetime, after) = (started.elapsed(), state());
    assert!(before != after);
    let mut landed = 0;
    for attempt in 1..=kills * 20 {
        fs::write(sandbox.path(target), &original).unwrap();
        let mut quiet = sandbox.command(program());
        let mut child = quiet.args(command).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
        // Steps of the golden ratio cover the run evenly, and the root leans them to its end, where the writing is.
        std::thread::sleep(lifetime.mul_f64((f64::from(attempt) * 0.618_034).fract().sqrt()));
        child.kill().unwrap();
        let finished = child.wait().unwrap().success();
        let now = state();
        assert!(now == after || (now == before && !finished), "{command:?}, attempt {attempt}");
        // This follows the machine's load, so that about one run in five gets to finish.
        lifetime = lifetime.mul_f64(if finished { 0.85 } else { 1.04 });
        landed += u32::from(!finished);
        if landed == kills {
            break;
        }
    }
    assert_eq!(landed, kills);
    sandbox.ok(command);
    assert_eq!(files(sandbox), tidy);
}

#[test]
fn a_killed_import_leaves_the_old_song_or_the_new() {
    let sandbox = with_song(1, 4);
    fs::write(sandbox.path("in.mid"), steady_file(2, 100)).unwrap();
    survives(&sandbox, &["import", "in.mid", SONG, "--force"], SONG, 50, || sandbox.ok(&["dump", SONG]).into());
}

#[test]
fn a_killed_edit_leaves_the_old_revision_or_the_new() {
    let sandbox = with_song(1, 100);
    survives(&sandbox, &raise("T0"), SONG, 60, || sandbox.ok(&["dump", SONG]).into());
}

#[test]
fn a_killed_sync_leaves_the_old_revision_or_the_new_with_its_snapshot() {
    let sandbox = with_song(2, 50);
    fs::write(sandbox.path("longer.mid"), steady_file(2, 60)).unwrap();
    sandbox.ok(&["export", "longer.mid", "new.dawproject"]);
    sandbox.ok(&raise("T0"));
    // An export needs the stored snapshot as well as the notes.
    survives(&sandbox, &["sync", SONG, "new.dawproject"], SONG, 50, || {
        sandbox.ok(&["export", SONG, "out.dawproject"]);
        let exported = crate::dawproject::entry(&sandbox.path("out.dawproject"), "project.xml");
        fs::remove_file(sandbox.path("out.dawproject")).unwrap();
        exported
    });
}

#[test]
fn a_killed_export_leaves_the_old_file_or_the_new() {
    let sandbox = with_song(1, 100);
    fs::write(sandbox.path("out.mid"), "the last good export").unwrap();
    survives(&sandbox, &["export", SONG, "out.mid"], "out.mid", 40, || fs::read(sandbox.path("out.mid")).unwrap());
}
