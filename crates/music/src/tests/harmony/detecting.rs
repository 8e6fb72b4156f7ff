use barwright_song::{Articulation, ArticulationMap, Key, Switch, Track};
use serde_json::json;

use crate::tests::{Bench, note};

fn chords(bench: &mut Bench) -> String {
    let before = bench.song.clone();
    let answer = bench.run("chords", json!({}));
    assert!(bench.song == before);
    answer.lines().skip(2).collect::<Vec<_>>().join("\n")
}

fn heard(notes: &str) -> String {
    let mut bench = Bench::with_tracks(&["Keys"]);
    bench.write("Keys", notes);
    chords(&mut bench)
}

#[test]
fn sevenths_and_slash_basses_are_named() {
    let notes = "1: D2+D3+F+A+C/1 | G2+F3+B+D/1 | E2+G3+C+E/2 F2+A3+C+E | Ab2+Eb3+Ab+C/1 | B2+D3+F+A/1 | G2+D3+G+C/1";
    assert_eq!(heard(notes), "1-4: Dm7 | G7 | C/E Fmaj7@3 | Ab\n5-6: Bm7b5 | Gsus4");
}

#[test]
fn arpeggios_and_passing_notes_make_no_changes() {
    let arpeggios = "1: C3/8 G3 E4 G3 C3 G3 E4 G3 | A2/8 E3 C4 E3 A2 E3 C4 E3 | F2/8 C3 A3 C3 G2 D3 B3 D3";
    assert_eq!(heard(arpeggios), "1-3: C | Am | F G@3");
    assert_eq!(heard("1: C3+G+E/1 C5/8@1 D5 E5 F5 G5 F5 E5 D5 | G2+D3+B/1 D5/8@1 C5 B4 A4 G4/2"), "1-2: C | G");
}

#[test]
fn a_chord_that_is_pushed_starts_early_and_silence_has_none() {
    assert_eq!(heard("1: C3+G+E:7/8 F2+F3+A+C:9/8; 4: G2+G3+B+D/1"), "1-2: C F@4.5 | F\n4: G");
}

#[test]
fn played_timing_does_not_move_a_change() {
    let early = [(3.9, 4.2, 41), (3.95, 4.0, 57), (4.06, 3.8, 60), (4.1, 3.7, 65)];
    let mut bench =
        Bench::playing([(0.03, 4.1, 48), (0.0, 4.12, 55), (0.1, 3.7, 64)].into_iter().chain(early).map(note));
    assert_eq!(chords(&mut bench), "1-2: C | F");
}

#[test]
fn the_pedal_holds_a_chord_together() {
    let mut bench = Bench::with_tracks(&["Keys"]);
    bench.write("Keys", "1: A1/16 r/16 r/8 C4+E+G/4 C4+E+G C4+E+G");
    let dry = chords(&mut bench);
    bench.run("curve", json!({"lane": "cc64", "points": "1=127 2=0"}));
    assert_eq!(chords(&mut bench), "1: Am7");
    assert_ne!(dry, "1: Am7");
}

#[test]
fn drums_keyswitches_and_muted_tracks_are_not_heard() {
    let mut bench = Bench::with_tracks(&["Keys", "Drums", "Spare"]);
    bench.write("Drums", "1: hat xxxxxxxx; 1: snare xxxx");
    assert!(bench.refused("chords", json!({})).contains("no pitched notes"));
    bench.write("Keys", "1: F#0+C3+E+G/1");
    bench.write("Spare", "1: Ab1+Ab2+Eb3/1");
    let switches = vec![Switch::Key { key: Key::from_bits(18), velocity: 100 }];
    let articulations = vec![Articulation { name: "Long".into(), switches, ..Default::default() }];
    let tracks = bench.song.score.tracks.iter().cloned().map(|mut track: Track| {
        track.articulations = Some(ArticulationMap {
            name: "Library".into(),
            articulations: articulations.clone(),
            ..Default::default()
        });
        track.mute.value = f64::from(track.name == "Spare");
        track
    });
    bench.song.score.tracks = tracks.collect();
    assert_eq!(chords(&mut bench), "1: C");
}

#[test]
fn detection_fills_the_lane_and_the_key_once() {
    let mut bench = Bench::with_tracks(&["Keys"]);
    bench.write("Keys", "1,4: F2+F3+Ab+C/1; 2: Db2+F3+Ab+Db/1; 3: C2+E3+G+C/1");
    let report = bench.run("detect-chords", json!({}));
    assert_eq!(report, "Key: 1=F minor, was none\nChords, bars 1-4: set\n+ 1-4: Fm | Db | C | Fm");
    assert_eq!(bench.run("detect-chords", json!({"key": true})), "Nothing changed");
    bench.run("set-chords", json!({"chords": "2: Bbm"}));
    assert!(bench.run("chords", json!({})).ends_with("The harmony lane differs in bar 2"));
}
