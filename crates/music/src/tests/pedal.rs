//! The sustain pedal.

use serde_json::json;

use super::{Bench, note};

fn pedalled() -> Bench {
    let notes = [(0.0, 0.5, 48), (1.0, 0.5, 55), (2.0, 0.5, 48), (3.5, 0.5, 60), (4.0, 1.0, 50), (9.0, 1.0, 52)];
    let mut bench = Bench::playing(notes.map(note));
    bench.run("curve", json!({"lane": "pedal", "points": "1@1.25=127 2=0 2@1.25=127 3@3=0"}));
    bench
}

#[test]
fn baked_notes_ring_until_the_pedal_lifts_or_their_key_is_struck_again() {
    let mut bench = pedalled();
    bench.run("bake-pedal", json!({}));
    let rung = [(0.0, 2.0, 48), (1.0, 3.0, 55), (2.0, 2.0, 48), (3.5, 0.5, 60), (4.0, 6.0, 50), (9.0, 1.0, 52)];
    assert_eq!(bench.heard("Keys"), rung);
    assert!(bench.song.score.targets(bench.id("Keys")).is_empty());
}

#[test]
fn baking_some_bars_leaves_the_pedal_of_the_others() {
    let mut bench = pedalled();
    bench.run("bake-pedal", json!({"bars": "2"}));
    assert!(bench.read("Keys").ends_with("cc64: 1@1.25=127 2=0 3=127 3@3=0"), "{}", bench.read("Keys"));
}

#[test]
fn the_pedal_waits_for_a_late_chord_and_lets_the_old_one_go() {
    let chords = [(0.0, 4.2, [48, 52, 55]), (4.04, 3.9, [50, 53, 57]), (8.0, 8.0, [43, 47, 50])];
    let mut bench =
        Bench::playing(chords.into_iter().flat_map(|(at, length, keys)| keys.map(|key| note((at, length, key)))));
    bench.run("pedal", json!({}));
    let presses = |bench: &Bench| -> Vec<[f64; 2]> {
        let presses = crate::pedal::presses(&bench.song.score, bench.id("Keys"), Default::default());
        presses.iter().map(|press| [press.start, press.end].map(|at| (at.beats() * 100.0).round() / 100.0)).collect()
    };
    assert_eq!(presses(&bench), [[0.14, 4.04], [4.21, 8.0], [8.14, 15.97]]);
    bench.run("pedal", json!({"every": "bar"}));
    assert_eq!(presses(&bench)[2..], [[8.14, 12.0], [12.14, 15.97]]);
}
