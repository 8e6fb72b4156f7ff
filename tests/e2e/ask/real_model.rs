//! `barwright ask` with the small real model that `cargo xtask test --real-model` serves.

use barwright_tests::Sandbox;

use super::SONG;

/// Only that track may change, and one undo must bring it back.
fn check_up_an_octave(mut sandbox: Sandbox, name: &str, request: &str) {
    let url = std::env::var("BARWRIGHT_TEST_MODEL_URL").expect("run `cargo xtask test --real-model`");
    sandbox.set("BARWRIGHT_BASE_URL", url);
    let before = sandbox.dump(SONG);
    let mut expected = before.clone();
    let track = expected["tracks"].as_array_mut().unwrap().iter_mut().find(|track| track["name"] == name).unwrap();
    for note in track["notes"].as_array_mut().unwrap() {
        note["key"] = (note["key"].as_i64().unwrap() + 12).into();
    }
    assert_ne!(expected, before);

    let run = sandbox.run(&["ask", SONG, request]);
    println!("> {request}\n{}{}", run.stderr, run.stdout);
    assert_eq!(run.code, Some(0));
    assert_eq!(sandbox.dump(SONG), expected);
    sandbox.ok(&["undo", SONG]);
    assert_eq!(sandbox.dump(SONG), before);
}

#[test]
#[ignore = "opt-in: run `cargo xtask test --real-model`"]
fn moves_the_bass_up_an_octave() {
    check_up_an_octave(super::song(), "Bass", "Move the bass up an octave");
}

#[cfg(corpus)]
#[test]
#[ignore = "opt-in: run `cargo xtask test --real-model`"]
fn moves_a_track_of_a_bitwig_song_up_an_octave() {
    let sandbox = Sandbox::new();
    sandbox.import(barwright_tests::corpus("dawproject/bitwig-5.3.12-note-loops-playstart.dawproject"));
    check_up_an_octave(sandbox, "Inst 2", "Move Inst 2 up an octave");
}
