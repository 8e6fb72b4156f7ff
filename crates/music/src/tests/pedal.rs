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
