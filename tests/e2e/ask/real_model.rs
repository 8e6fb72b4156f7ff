//! `barwright ask` with the small real model that `cargo xtask test --real-model` serves.

use barwright_tests::{Sandbox, corpus};

use super::SONG;

#[test]
#[ignore = "opt-in: run `cargo xtask test --real-model`"]
fn moves_one_track_of_a_bitwig_song_up_an_octave() {
    let mut sandbox = Sandbox::new();
    let url = std::env::var("BARWRIGHT_TEST_MODEL_URL").expect("run `cargo xtask test --real-model`");
    sandbox.set("BARWRIGHT_BASE_URL", url);
    sandbox.import(corpus("dawproject/bitwig-5.3.12-note-loops-playstart.dawproject"));
    let before = sandbox.dump(SONG);
    let mut expected = before.clone();
    let track = expected["tracks"].as_array_mut().unwrap().iter_mut().find(|track| track["name"] == "Inst 2").unwrap();
    for note in track["notes"].as_array_mut().unwrap() {
        note["key"] = (note["key"].as_i64().unwrap() + 12).into();
    }
    assert_ne!(expected, before);

    let run = sandbox.run(&["ask", SONG, "Move Inst 2 up an octave"]);
    println!("{}{}", run.stderr, run.stdout);
    assert_eq!(run.code, Some(0));
    assert_eq!(sandbox.dump(SONG), expected);
    sandbox.ok(&["undo", SONG]);
    assert_eq!(sandbox.dump(SONG), before);
}
