//! Naming tracks, bars and arguments.

use barwright_song::{Id, Marker, Scope, Span};
use serde_json::json;

use super::{Bench, beats, note};
use crate::select;

#[test]
fn tracks_are_found_in_any_case_and_twins_by_number() {
    let bench = Bench::with_tracks(&["Flûte", "Gtr", "Gtr", "Kick, Snare"]);
    let ids: Vec<Id> = bench.song.score.tracks.iter().map(|track| track.id).collect();
    let find = |names| select::tracks(&bench.song.score, names).map_err(|refusal| refusal.0);
    assert_eq!(find(" FLU\u{302}TE"), Ok(vec![ids[0]]));
    assert_eq!(find("kick, snare"), Ok(vec![ids[3]]));
    assert_eq!(find("gtr #3, #1"), Ok(vec![ids[0], ids[2]]));
    assert_eq!(find("Gtr"), Err("2 tracks are called \"Gtr\"; choose by number: \"Gtr #2\", \"Gtr #3\"".into()));
    assert!(find("Flute").unwrap_err().contains("(did you mean \"Flûte\"?)"));
}

#[test]
fn bars_are_read_as_people_write_them() {
    let mut bench = Bench::playing([]);
    bench.song.score.markers.insert(Marker { id: Id(1), at: beats(4.0), name: "Chorus".into(), color: None });
    let bars = |text| select::bars(&bench.song.score, text).map_err(|refusal| refusal.0);
    for text in ["2-4", "2–4", " 2 — 4 ", "Bars 2 to 4", "2..4", "2-end", "2-", "chorus"] {
        assert_eq!(bars(text), Ok(Span::from_beats(4.0, 16.0)), "{text}");
    }
    assert_eq!(bars("3-5"), Err("the song ends at bar 4, so it has no bar 5; choose bars within 1-4".into()));
    assert_eq!(bars("4-2"), Err("bars 4-2 run backwards; write 2-4".into()));
    assert!(bars("0-2").is_err() && bars("-").is_err() && bars("99999999999").is_err());
}

#[test]
fn the_scope_fills_in_what_the_arguments_leave_out() {
    let mut bench = Bench::playing([(0.0, 1.0, 60), (3.97, 1.0, 60), (7.97, 1.0, 60)].map(note));
    bench.scope = Scope { tracks: vec![bench.id("Keys")], span: Some(Span::from_beats(4.0, 8.0)) };
    bench.run("transpose", json!({"by": "+7", "track": null, "bars": ""}));
    assert_eq!(bench.heard("Keys").iter().map(|note| note.2).collect::<Vec<_>>(), [60, 67, 60]);
}

#[test]
fn wrong_arguments_come_back_with_the_fix() {
    let mut bench = Bench::playing([note((0.0, 1.0, 120))]);
    let mut refused = |arguments| bench.refused("transpose", arguments);
    assert!(
        refused(json!({"semitones": 2})).starts_with("transpose has no argument \"semitones\"; it takes by, track")
    );
    assert_eq!(refused(json!({"by": "octave"})), "by must be a whole number, not \"octave\"");
    assert!(refused(json!({})).starts_with("transpose needs by (Semitones"));
    assert_eq!(refused(json!({"by": 12})), "C9 at 1@1 in Keys would leave MIDI's range; move it by less");
}

#[test]
fn a_selection_narrows_by_beat_pitch_voice_velocity_and_length() {
    let moved = |mut arguments: serde_json::Value| {
        let mut bench = Bench::with_tracks(&["Keys"]);
        bench.write("Keys", "1: C3/1 E4+G/4@1 F4+A/4v50 B4/8 C5");
        let before = bench.heard("Keys");
        arguments["by"] = json!(24);
        bench.run("transpose", arguments);
        before.iter().filter(|note| !bench.heard("Keys").contains(note)).map(|note| note.2).collect::<Vec<_>>()
    };
    assert_eq!(moved(json!({"bars": "1@2-1@3"})), [65, 69, 71, 72]);
    assert_eq!(moved(json!({"pitch": "C-1–E4, c5"})), [48, 64, 72]);
    assert_eq!(moved(json!({"voice": "top"})), [67, 69, 71, 72]);
    assert_eq!(moved(json!({"voice": "inner"})), [64, 65]);
    assert_eq!(moved(json!({"voice": "bottom"})), [48]);
    assert_eq!(moved(json!({"velocity": "-60"})), [65, 69]);
    assert_eq!(moved(json!({"length": "1/4-", "pitch": "G4-"})), [67, 69]);
}

#[test]
fn the_agent_stays_in_the_scope_and_off_locked_tracks() {
    let mut bench = Bench::with_tracks(&["Bass", "Keys"]);
    bench.write("Bass", "1-4: C2/1");
    bench.write("Keys", "1-4: C4/1");
    (bench.is_agent, bench.scope) =
        (true, Scope { tracks: vec![bench.id("Bass")], span: Some(Span::from_beats(4.0, 8.0)) });
    let outside = "outside the selection (Bass, bar 2), so nothing was changed; stay inside it, or ask the musician";
    assert!(bench.refused("transpose", json!({"by": 1, "track": "Keys"})).contains(&format!("change Keys, {outside}")));
    assert!(bench.refused("transpose", json!({"by": 1, "bars": "2-3"})).contains("change bar 3 of Bass, outside"));
    assert!(bench.refused("curve", json!({"lane": "cc1", "to": 9, "bars": "2-3"})).contains("outside"));
    assert!(bench.refused("tempo", json!({"bpm": 90, "bars": "all"})).contains("change the tempo from bar 1, outside"));
    bench.run("curve", json!({"lane": "cc11", "from": 40, "to": 90}));
    bench.write("Bass", "2: D2/1@0.95");
    bench.run("add-track", json!({"name": "Pad"}));

    let locked = barwright_song::Track { locked: true, ..bench.song.score.tracks.first().unwrap().clone() };
    bench.song.score.tracks.insert(locked);
    assert!(bench.refused("transpose", json!({"by": 1})).starts_with("Bass is locked"));
    bench.is_agent = false;
    bench.run("transpose", json!({"by": 1}));
}

#[test]
fn a_key_that_is_named_in_passing_does_not_stop_a_move_by_octaves() {
    let mut bench = Bench::playing([note((0.0, 1.0, 60))]);
    assert!(bench.refused("transpose", json!({"by": 2, "key": "C minor"})).contains("set in_key as well"));
    bench.run("transpose", json!({"by": 12, "key": "C minor"}));
    assert_eq!(bench.heard("Keys"), [(0.0, 1.0, 72)]);
}
