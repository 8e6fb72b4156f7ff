use barwright_song::{Id, Meter, MeterChange, Span};
use serde_json::json;

use crate::harmony::chords_in;
use crate::notation::chords;
use crate::tests::{Bench, beats};

fn set(bench: &mut Bench, text: &str) -> String {
    bench.run("set-chords", json!({"chords": text}))
}

fn lane(bench: &Bench) -> String {
    chords::lines(&bench.song.score.meter_map(), &chords_in(&bench.song.score, Span::ALL)).join("\n")
}

#[test]
fn what_people_type_is_placed_and_reads_back_the_same() {
    let cases = [
        ("5: Am7 D7@3", "5: Am7 D7@3"),
        ("1: a-7 D7 | G△ | % | N.C. E7(b9, #11)", "1-4: Am7 D7@3 | Gmaj7 | Gmaj7 | N.C. E7b9#11@3"),
        ("1-4: C Am F G", "1-4: C | Am | F | G"),
        ("1–8: | C | G/B |", "1-8: C | G/B | C | G/B"),
        ("1: C / / G7@4; F", ""),
        ("1: C / / G7; F", "1-2: C G7@4 | F"),
        ("1-4,9-12: C; 5-8: F", "1-4,9-12: C\n5-8: F"),
    ];
    for (typed, read) in cases {
        let mut bench = Bench::default();
        if read.is_empty() {
            assert!(bench.refused("set-chords", json!({"chords": typed})).contains("say which beat"));
            continue;
        }
        set(&mut bench, typed);
        assert_eq!(lane(&bench), read, "{typed}");
        assert_eq!(set(&mut bench, read), "Nothing changed");
    }
}

#[test]
fn a_line_replaces_only_its_own_bars_from_its_first_chord() {
    let mut bench = Bench::default();
    set(&mut bench, "1-4: C");
    assert_eq!(set(&mut bench, "2: G@3"), "Chords, bar 2: changed\n- 2: C\n+ 2: C G@3");
    assert_eq!(set(&mut bench, "3: -"), "Chords, bar 3: cleared\n- 3: C");
    bench.run("set-chords", json!({"chords": "F", "bars": "4@3-4@4"}));
    assert_eq!(lane(&bench), "1-2: C | C G@3\n4: C F@3");
}

#[test]
fn mistakes_say_what_to_write() {
    let mut bench = Bench::default();
    bench.song.score.meter.insert(MeterChange { id: Id(1), at: beats(4.0), meter: Meter::new(7, 8).unwrap() });
    let mistakes = [
        ("Am", "does not say which bar"),
        ("1: C4 E4", "bar 1: \"C4\" is not a chord"),
        ("1: C F G", "say which beat F is on"),
        ("2: C F", "say which beat F is on"),
        ("1: C@3 F@2", "out of order"),
        ("1: C F@5", "outside the bar"),
        ("1-2: C | F | G", "make them agree"),
        ("99999: C", "far past the song's end"),
        (" ", "no chords to set"),
    ];
    for (typed, advice) in mistakes {
        let refusal = bench.refused("set-chords", json!({"chords": typed}));
        assert!(refusal.contains(advice), "{typed}: {refusal}");
    }
    set(&mut bench, "2: C F@5");
    assert_eq!(bench.song.score.chords.last().unwrap().span, Span::from_beats(6.0, 7.5));
}

#[test]
fn read_and_the_overview_show_the_key_and_the_chords() {
    let mut bench = Bench::with_tracks(&["Keys"]);
    bench.write("Keys", "1-4: G2+D3+B/1");
    assert!(bench.run("read", json!({})).contains("\nKey, from the notes: 1=G major\nKeys"));
    set(&mut bench, "1: G | Em7 | G");
    assert_eq!(
        bench.run("set-key", json!({"key": "e minor", "bars": "2"})),
        "Key: 1=G major, 2=E minor, 3=G major, was none"
    );
    assert!(bench.run("read", json!({})).contains("3=G major\nChords: 1-3: G | Em7 | G\n"));
    assert!(bench.run("read", json!({"bars": "2"})).starts_with("Chords, bar 2\n2: Em7\nKeys"));
    assert!(bench.run("set-key", json!({"key": "G"})).starts_with("Key: 1=G major, was"));
}

#[test]
fn the_agent_sets_harmony_only_in_its_scope() {
    let mut bench = Bench::with_tracks(&["Keys"]);
    bench.write("Keys", "1-4: C4/1");
    set(&mut bench, "1-4: C");
    bench.run("set-key", json!({"key": "C"}));
    (bench.is_agent, bench.scope.span) = (true, Some(Span::from_beats(4.0, 8.0)));
    set(&mut bench, "F");
    assert_eq!(lane(&bench), "1-4: C | F | C | C");
    assert!(bench.refused("set-chords", json!({"chords": "3: G"})).contains("the chords from bar 3"));
    assert!(bench.refused("set-key", json!({"key": "G", "bars": "4"})).contains("the key from bar 4"));
}
