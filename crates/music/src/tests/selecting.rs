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
    assert_eq!(
        refused(json!({"semitones": 2})),
        "transpose has no argument \"semitones\"; it takes by, track, bars, drums"
    );
    assert_eq!(refused(json!({"by": "octave"})), "by must be a whole number, not \"octave\"");
    assert!(refused(json!({})).starts_with("transpose needs by (Semitones"));
    assert_eq!(refused(json!({"by": 12})), "C9 in bar 1 of Keys would leave MIDI's range; transpose by less than 12");
}
