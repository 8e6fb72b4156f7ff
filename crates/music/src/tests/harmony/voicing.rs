use serde_json::json;

use crate::harmony::leading::is_muddy;
use crate::harmony::{Classes, Symbol};
use crate::tests::{Bench, note};

fn playing(parts: &[(&str, &str)]) -> Bench {
    let mut bench = Bench::with_tracks(&parts.iter().map(|part| part.0).collect::<Vec<_>>());
    parts.iter().for_each(|(track, notes)| drop(bench.write(track, notes)));
    bench
}

#[test]
fn every_style_voices_every_chord_in_range_with_its_own_tones() {
    let qualities = ["", "m", "5", "7", "m9", "13b9", "7alt", "dim7", "sus4", "6/9", "aug", "/G", "m7/F", "no3no5"];
    let names: Vec<String> =
        qualities.iter().flat_map(|quality| ["C", "Eb", "F#", "A"].map(|root| format!("{root}{quality}"))).collect();
    for style in ["close", "open", "drop2", "shell", "rootless", "power", "roots"] {
        let mut bench = Bench::with_tracks(&["Keys"]);
        bench.run("set-chords", json!({"chords": format!("1: {}", names.join(" | "))}));
        bench.run("voice-chords", json!({"style": style}));
        let heard = bench.heard("Keys");
        for (name, bar) in names.iter().zip(0..) {
            let chord = Symbol::parse(name).unwrap().unwrap();
            let keys: Vec<u8> = heard.iter().filter(|note| note.0 == f64::from(bar * 4)).map(|note| note.2).collect();
            let classes = Classes::of(keys.iter().copied());
            assert!(!keys.is_empty() && classes & chord.tones() == classes, "{style} {name}: {keys:?}");
            // A power chord on a diminished fifth has no clearer voicing.
            let is_clear = !keys.windows(2).any(|pair| is_muddy(pair[0], pair[1]));
            assert!(is_clear || (style == "power" && name.contains("dim")), "{style} {name}: {keys:?}");
            if ["open", "shell", "roots"].contains(&style) {
                assert_eq!(keys[0] % 12, chord.lowest().pitch_class(), "{style} {name}");
            }
        }
    }
}

#[test]
fn voicings_lead_smoothly_in_the_rhythm_given() {
    let mut bench = playing(&[("Keys", "1-3: C6/1")]);
    bench.run("set-chords", json!({"chords": "1: C | F G@4"}));
    bench.run("voice-chords", json!({"rhythm": "X--.x---", "range": "B3-A4"}));
    assert_eq!(bench.read("Keys"), "1: v100 C4+E+G/4. C4+E+G/2@3\n2: v80 C4+F+A/4. C4+F+A/4@3 B3+D+G\n3: v100 C6/1");
    assert!(bench.refused("voice-chords", json!({"range": "C4-D4"})).contains("widen the range"));
    assert!(bench.refused("voice-chords", json!({"rhythm": "x.x.x"})).contains("do not divide"));
    assert!(bench.refused("voice-chords", json!({"velocity": 300})).contains("1 to 127"));
}

#[test]
fn mud_is_lifted_or_thinned_between_the_same_bass_and_top() {
    let mut bench = playing(&[("Keys", "1: C2+E+G+C+G4/1 | F2+A+F+A+C/1 | C2+E+G/1")]);
    let report = bench.run("clear-mud", json!({}));
    assert_eq!(bench.read("Keys"), "1: C2+G+E+C+G/1\n2: F2+F+A+C/1\n3: C2+E+G/1");
    assert!(report.contains("still muddy in bar 3"), "{report}");
}

#[test]
fn smoothing_keeps_common_tones_the_tune_and_a_lone_bass() {
    let mut bench = playing(&[("Pad", "1: C4+E+G/1 | F4+A+C/1 | G3+B+D/1 | C4+E+G/1")]);
    let report = bench.run("smooth-voices", json!({}));
    assert!(report.ends_with("was 60; 0 parallels in the outer voices, was 3"), "{report}");
    assert_eq!(bench.read("Pad"), "1,4: C4+E+G/1\n2: C4+F+A/1\n3: B3+D+G/1");

    let mut bench = playing(&[("Piano", "1: C3+G+C+E/1 E5/4@1 | F3+C+F+A/1 F5/4@1 | G2+D+G+B/1 D5/4@1")]);
    let tune = |bench: &Bench| bench.heard("Piano").into_iter().filter(|note| note.1 == 1.0).collect::<Vec<_>>();
    let before = tune(&bench);
    assert!(bench.run("smooth-voices", json!({})).contains("changed"));
    assert_eq!(tune(&bench), before);
    assert_eq!(bench.heard("Piano").chunks(5).map(|chord| chord[0].2 % 12).collect::<Vec<_>>(), [0, 5, 7]);
}

#[test]
fn each_part_follows_in_its_own_way() {
    let mut bench = playing(&[
        ("Bass", "1-3: C2/4 C2 G2 C2"),
        ("Keys", "1-3: C4+E+G/1"),
        ("Harp", "1-3: C4/8 E4 G4 C5 G4 E4 C4/4"),
        ("Lead", "1-3: E5/4 D5/8 B4 G4/2"),
        ("Drums", "1-3: snare x.x."),
    ]);
    let drums = bench.read("Drums");
    bench.run("set-chords", json!({"chords": "2: Abmaj7", "follow": true}));
    let bar = |bench: &mut Bench, track: &str| bench.read(track).lines().last().unwrap().to_owned();
    assert_eq!(bar(&mut bench, "Bass"), "2: Ab1/4 Ab1 Eb2 Ab1@4");
    assert_eq!(bar(&mut bench, "Keys"), "2: C4+Eb+G/1");
    assert_eq!(bar(&mut bench, "Harp"), "2: C4/8 Eb4 G4 C5 G4@3 Eb4 C4/4");
    assert_eq!(bar(&mut bench, "Lead"), "2: Eb5/4 D5/8 Bb4 G4/2@3");
    assert_eq!(bench.read("Drums"), drums);
    assert_eq!(bench.run("follow-chords", json!({})), "Nothing changed");
}

#[test]
fn a_note_that_must_move_takes_the_root_that_an_inversion_lacks() {
    let mut bench = Bench::with_tracks(&["Keys", "Bass"]);
    bench.write("Keys", "1: G3+B3+D4/1");
    bench.write("Bass", "1: E2/1");
    bench.run("set-chords", json!({"chords": "1: Cmaj7/E", "follow": true}));
    assert_eq!(bench.heard("Keys"), [(0.0, 4.0, 55), (0.0, 4.0, 59), (0.0, 4.0, 60)]);
    assert_eq!(bench.heard("Bass"), [(0.0, 4.0, 40)]);
}

#[test]
fn a_held_note_that_clashes_is_struck_again_at_the_change() {
    let mut bench = Bench::playing([(0.0, 8.0, 60), (0.0, 8.0, 64), (0.0, 8.0, 67)].map(note));
    assert!(bench.refused("follow-chords", json!({})).contains("set-chords"));
    bench.run("set-chords", json!({"chords": "2: Cm", "follow": true}));
    assert_eq!(bench.heard("Keys"), [(0.0, 8.0, 60), (0.0, 4.0, 64), (0.0, 8.0, 67), (4.0, 4.0, 63)]);
}
