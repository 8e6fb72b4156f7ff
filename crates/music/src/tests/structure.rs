//! Tracks, whole clips, markers and the tempo.

use barwright_song::{Channel, Control, Role, Span, Target, Track};
use serde_json::json;

use super::{Bench, beats, note};

fn names(bench: &Bench) -> Vec<&str> {
    bench.song.score.tracks.iter().map(|track| track.name.as_str()).collect()
}

fn track(bench: &Bench, name: &str) -> Track {
    bench.song.score.track(bench.id(name)).unwrap().clone()
}

fn keys(bench: &Bench, track: &str) -> Vec<(f64, u8)> {
    bench.heard(track).into_iter().map(|(beat, _, key)| (beat, key)).collect()
}

/// Strings is a group that holds Violin and Cello.
fn grouped() -> Bench {
    let mut bench = Bench::with_tracks(&["Strings", "Violin", "Cello", "Keys"]);
    let group = Some(bench.id("Strings"));
    bench.song.score.tracks.insert(Track { role: Role::Group, ..track(&bench, "Strings") });
    for name in ["Violin", "Cello"] {
        bench.song.score.tracks.insert(Track { parent: group, output: group, ..track(&bench, name) });
    }
    bench
}

#[test]
fn a_new_track_joins_its_neighbours_group_with_its_sound() {
    let mut bench = grouped();
    let text = bench.run("add-track", json!({"name": "Viola", "after": "violin", "sound": "viola"}));
    assert!(text.ends_with("Viola plays General MIDI's viola"), "{text}");
    let viola = track(&bench, "Viola");
    assert_eq!((viola.parent, viola.output), (Some(bench.id("Strings")), Some(bench.id("Strings"))));
    let programs = bench.song.score.curve(viola.id, Target::Midi(Channel::FIRST, Control::Program));
    assert_eq!(programs.0.iter().map(|point| Control::Program.to_midi(point.value)).collect::<Vec<_>>(), [41]);
    bench.run("track", json!({"track": "Strings", "after": "Keys"}));
    assert_eq!(names(&bench), ["Keys", "Strings", "Violin", "Viola", "Cello"]);
    assert!(bench.refused("track", json!({"track": "Strings", "after": "Cello"})).contains("one of its members"));
    for number in 0..40 {
        bench.run("add-track", json!({"name": format!("T{number}"), "after": "Keys"}));
        assert_eq!(names(&bench)[1], format!("T{number}"));
    }
}

#[test]
fn a_copied_track_is_its_own_and_a_removed_group_frees_its_members() {
    let mut bench = grouped();
    bench.write("Cello", "1-2: C3/1");
    bench.run("curve", json!({"track": "Cello", "lane": "volume", "to": -6}));
    bench.run("duplicate-track", json!({"track": "Strings", "name": "Doubles"}));
    assert_eq!(names(&bench)[3..], ["Doubles", "Violin 2", "Cello 2", "Keys"]);
    let copy = track(&bench, "Cello 2");
    assert_eq!(copy.output, Some(bench.id("Doubles")));
    assert!(bench.song.score.targets(copy.id).contains(&Target::Parameter(copy.volume.id)));
    bench.run("transpose", json!({"track": "Cello 2", "by": 12, "every_pass": true}));
    assert_eq!((keys(&bench, "Cello")[0].1, keys(&bench, "Cello 2")[0].1), (48, 60));
    assert!(
        bench.run("remove-track", json!({"track": "Doubles,Cello"})).contains("Cello: track removed, with 2 notes")
    );
    assert_eq!((track(&bench, "Cello 2").parent, track(&bench, "Cello 2").output), (None, None));
    assert!(bench.refused("remove-track", json!({})).starts_with("name a track"));
}

#[test]
fn settings_are_reported_and_the_agent_cannot_unlock() {
    let mut bench = Bench { is_agent: true, ..Bench::with_tracks(&["Drums"]) };
    let settings = json!({"track": "drums", "rename": "Beat", "volume": -3, "gain": -3, "pan": -20, "mute": true, "color": "red", "lock": "on"});
    assert_eq!(
        bench.run("track", settings),
        "Drums: renamed Beat, volume -6 dB, pan -20, muted, locked, plays drums, coloured red"
    );
    for (operation, arguments) in
        [("track", json!({"track": "Beat", "lock": "off"})), ("remove-track", json!({"track": "Beat"}))]
    {
        assert!(bench.refused(operation, arguments).starts_with("Beat is locked"));
    }
    bench.is_agent = false;
    assert_eq!(bench.run("track", json!({"track": "Beat", "lock": "off"})), "Beat: unlocked");
    assert!(bench.refused("track", json!({"track": "Beat", "volume": 40})).contains("-96 to 6 dB"));
}

fn riff() -> Bench {
    let mut bench = Bench::with_tracks(&["Keys", "Pad"]);
    bench.write("Keys", "1: C4/1\n2: D4/1");
    bench
}

#[test]
fn clips_are_looped_trimmed_split_and_joined() {
    let mut bench = riff();
    let text = bench.run("clip", json!({"track": "Keys", "loop_to": 6, "rename": "Riff"}));
    assert!(text.ends_with("Keys clips: now \"Riff\" bars 1-6 (loops 2 bars); was bars 1-2"), "{text}");
    bench.run("clip", json!({"clip": "riff", "trim": "2-7"}));
    let notes = keys(&bench, "Keys");
    assert_eq!((notes[0], notes[5]), ((4.0, 62), (24.0, 60)));
    assert!(bench.run("split-clip", json!({"at": "5"})).starts_with("Keys clips: now \"Riff\" bars 2-4"));
    bench.run("clip", json!({"bars": "6", "mute": "on"}));
    assert_eq!(keys(&bench, "Keys"), notes[..3]);
    assert!(bench.refused("join-clips", json!({"track": "Keys"})).contains("only note clips that sound"));
    bench.run("clip", json!({"bars": "6", "mute": "off"}));
    bench.run("join-clips", json!({"track": "Keys"}));
    assert_eq!((bench.run("clips", json!({})), keys(&bench, "Keys")), ("Keys: \"Riff\" bars 2-7".into(), notes));
    assert!(bench.refused("clip", json!({"delete": true})).starts_with("say which clips"));
    bench.run("clip", json!({"track": "Keys", "delete": true}));
    assert_eq!(bench.song.score.timelines().count(), 0);
}

#[test]
fn a_copy_is_its_own_and_an_alias_is_not() {
    let mut bench = riff();
    bench.run("move-clip", json!({"to": "3", "track": "Keys", "copy": true}));
    bench.run("move-clip", json!({"to": "4", "bars": "1", "alias": true}));
    bench.run("transpose", json!({"by": 12, "bars": "1", "every_pass": true}));
    assert_eq!(keys(&bench, "Keys"), [(0.0, 72), (4.0, 62), (8.0, 60), (12.0, 72), (16.0, 62)]);
}

#[test]
fn a_moved_clip_takes_its_controllers() {
    let mut bench = riff();
    bench.run("curve", json!({"track": "Keys", "lane": "cc64", "points": "1=127 2@3=0"}));
    bench.run("move-clip", json!({"to": "5", "track": "Keys", "to_track": "Pad"}));
    let pedal = |track| bench.song.score.curve(bench.id(track), Target::Midi(Channel::FIRST, Control::Cc(64))).0;
    assert_eq!(pedal("Pad").iter().map(|point| point.at.beats()).collect::<Vec<_>>(), [16.0, 22.0]);
    assert!(pedal("Keys").is_empty() && bench.notes("Keys").is_empty());
    assert_eq!(keys(&bench, "Pad"), [(16.0, 60), (20.0, 62)]);
}

#[test]
fn a_played_part_is_gathered_looped_and_split_by_its_bars() {
    let mut bench = Bench::with_tracks(&["Keys"]);
    let played = [note((3.95, 4.1, 60)), note((7.95, 4.1, 62))];
    bench.song.score.edit_timeline(bench.id("Keys"), |own| own.notes.extend(played));
    assert_eq!(bench.run("add-clip", json!({"bars": "2-3"})), "Keys clips: added 1@4.95 to 4@1.05");
    let mut split = bench.clone();
    split.run("split-clip", json!({"at": "3"}));
    assert_eq!(split.heard("Keys"), [(3.95, 4.0, 60), (7.95, 4.1, 62)]);
    bench.run("clip", json!({"track": "Keys", "loop_to": 7}));
    assert_eq!(keys(&bench, "Keys")[4..], [(20.0, 60), (23.95, 62)]);
}

#[test]
fn markers_are_set_moved_renamed_and_removed() {
    let mut bench = riff();
    let mut marker = |arguments| bench.attempt("marker", arguments).unwrap_or_else(|refusal| refusal.0);
    assert_eq!(marker(json!({"name": "Chorus", "at": "2"})), "Markers: Chorus set at 2");
    marker(json!({"name": "Chorus", "at": "6"}));
    assert!(marker(json!({"name": "chorus", "to": "3"})).ends_with("with at: 2=Chorus, 6=Chorus"));
    assert_eq!(marker(json!({"at": "2", "rename": "Verse"})), "Markers: Chorus is now Verse at 2");
    assert_eq!(marker(json!({"name": "chorus", "to": "7@3"})), "Markers: Chorus moved to 7@3");
    assert_eq!(marker(json!({"name": "Verse", "remove": true})), "Markers: Verse removed from 2");
}

#[test]
fn the_tempo_follows_the_scope_and_flattens_to_the_same_length() {
    let mut bench = riff();
    bench.scope.span = Some(Span::from_beats(0.0, 4.0));
    bench.run("tempo", json!({"bpm": 60}));
    assert_eq!([0.0, 4.0].map(|beat| bench.song.score.tempo_map().bpm(beats(beat))), [60.0, 120.0]);
    bench.scope.span = None;
    bench.run("tempo", json!({"flatten": true}));
    assert_eq!(bench.song.score.tempo.iter().map(|point| point.value).collect::<Vec<_>>(), [80.0]);
}
