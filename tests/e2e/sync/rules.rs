//! What survives a sync, and what gives way.

use super::*;
use crate::dawproject::{assert_valid, entry, project};

const BOTH: [&str; 2] = [PROJECT, MIDI];

#[test]
fn edits_in_one_clip_both_survive_through_two_rounds_and_each_sync_is_one_undo_step() {
    for file in BOTH {
        let (sandbox, mut daw) = session();
        edit(&sandbox, "transpose --track Keys --bars 1 --by 12");
        let ours = sandbox.dump(SONG);
        daw.edit_notes("Keys", 9.0, |note| note.add_to("key", 1.0));
        daw.add_track("Bells", [clip(0.0, &[80, 82])]);
        assert!(!sync(&sandbox, &daw, file).contains("Conflict"));
        assert_eq!(keys(&sandbox, "Keys"), moved(KEYS, &[(0..4, 12), (9..10, 1)]));
        let merged = sandbox.dump(SONG);
        assert!(sandbox.ok(&["undo", SONG]).starts_with(&format!("Undid: sync {file}")));
        assert_eq!(sandbox.dump(SONG), ours);
        sandbox.ok(&["redo", SONG]);
        assert_eq!(sandbox.dump(SONG), merged);

        edit(&sandbox, "transpose --track Bells --by 1");
        daw.edit_notes("Keys", 9.0, |note| note.add_to("key", 1.0));
        daw.clips("Bells").push(clip(4.0, &[90]));
        assert!(!sync(&sandbox, &daw, file).contains("Conflict"));
        assert_eq!(keys(&sandbox, "Keys"), moved(KEYS, &[(0..4, 12), (9..10, 2)]));
        assert_eq!(keys(&sandbox, "Bells"), [81, 83, 90]);
    }
}

#[test]
fn only_the_notes_that_both_changed_give_way_and_the_user_is_told() {
    for file in BOTH {
        let (sandbox, mut daw) = session();
        edit(&sandbox, "transpose --track Keys --bars 2 --by 12");
        daw.edit_notes("Keys", 5.0, |note| note.add_to("key", -2.0));
        daw.edit_notes("Keys", 6.0, |note| note.set("vel", 0.2));
        let said = sync(&sandbox, &daw, file);
        assert!(
            said.contains("Conflict: Keys, bar 2: 2 notes") && said.contains("take \"Keys before sync\""),
            "{said}"
        );
        assert_eq!(keys(&sandbox, "Keys"), moved(KEYS, &[(4..5, 12), (5..6, -2), (7..8, 12)]));
    }
}

#[test]
fn a_clip_that_was_split_before_half_of_it_moved_is_followed() {
    for file in BOTH {
        let (sandbox, mut daw) = session();
        edit(&sandbox, "transpose --track Keys --bars 2-3 --by 12");
        *daw.clips("Keys") = vec![clip(0.0, &KEYS[..8]), clip(16.0, &KEYS[8..])];
        assert!(!sync(&sandbox, &daw, file).contains("Conflict"));
        assert_eq!(keys(&sandbox, "Keys"), moved(KEYS, &[(4..12, 12)]));
        assert_eq!(track(&sandbox.dump(SONG), "Keys")["notes"][8]["beat"], 16.0);
    }
}

#[test]
fn a_clip_trimmed_at_its_start_has_not_moved() {
    let (sandbox, mut daw) = session();
    edit(&sandbox, "transpose --track Keys --bars 3 --by 12");
    *daw.clips("Keys") = vec![clip(4.0, &KEYS[4..])];
    assert!(!sync(&sandbox, &daw, PROJECT).contains("Conflict"));
    assert_eq!(keys(&sandbox, "Keys"), moved(KEYS, &[(8..12, 12)])[4..]);
}

#[test]
fn a_played_song_is_still_known_once_quantised() {
    let (sandbox, mut daw) = session();
    let tight = daw.clone();
    for (track, beat) in ["Bass", "Keys"].into_iter().flat_map(|track| (0..16).map(move |beat| (track, beat))) {
        daw.edit_notes(track, beat.into(), |note| note.add_to("time", 0.04 * f64::from(beat % 3)));
    }
    for daw in [daw, tight] {
        sync(&sandbox, &daw, PROJECT);
        assert_eq!(sandbox.dump(SONG), sandbox.dump(PROJECT));
    }
}

#[test]
fn our_edit_on_a_track_that_the_daw_removed_becomes_a_take() {
    let (sandbox, mut daw) = session();
    edit(&sandbox, "transpose --track Keys --bars 2 --by 12");
    daw.remove_track("Keys");
    let said = sync(&sandbox, &daw, PROJECT);
    assert!(said.contains("Conflict: Keys, bar 2: 4 notes changed here, but the DAW removed the track"), "{said}");
    assert_eq!(tracks(&sandbox.dump(SONG)).len(), 1);
}

#[test]
fn a_midi_file_of_one_track_leaves_the_others_and_the_mix() {
    let (sandbox, mut daw) = session();
    daw.track("Keys").first("Volume").set("value", 0.5);
    sync(&sandbox, &daw, PROJECT);
    daw.remove_track("Bass");
    daw.edit_notes("Keys", 0.0, |note| note.add_to("key", 1.0));
    sync(&sandbox, &daw, MIDI);
    assert_eq!((keys(&sandbox, "Bass"), keys(&sandbox, "Keys")), (BASS.into(), moved(KEYS, &[(0..1, 1)]).into()));
    assert_eq!(track(&sandbox.dump(SONG), "Keys")["volume"], 0.5);
}

#[test]
fn controllers_are_deleted_only_by_a_daw_that_would_have_exported_them() {
    for (application, lanes_left) in [("Cubase", 1), ("Bitwig Studio", 0)] {
        let (sandbox, mut daw) = session();
        let lane = r#"<Points unit="normalized"><Target expression="channelController" channel="0" controller="1"/>
            <RealPoint time="0" value="0.2"/><RealPoint time="4" value="0.9"/></Points>"#;
        daw.lanes("Keys").children.push(Element::parse(lane));
        sync(&sandbox, &daw, MIDI);
        daw.project.remove_all(|element| element.name == "Points");
        daw.project.first("Application").set("name", application);
        sync(&sandbox, &daw, PROJECT);
        sandbox.ok(&["export", SONG, "out.dawproject"]);
        for file in [SONG, "out.dawproject"] {
            assert_eq!(list(&track(&sandbox.dump(file), "Keys")["controllers"]).len(), lanes_left, "{application}");
        }
    }
}

#[test]
fn the_mix_and_the_tempo_merge_from_both_sides() {
    let (sandbox, mut daw) = session();
    edit(&sandbox, "curve --track Bass --bars 1-2 --lane volume --from -12 --to 0");
    edit(&sandbox, "tempo --bars 2 --bpm 80");
    let ours = sandbox.dump(SONG);
    daw.track("Bass").first("Pan").set("value", 0.25);
    daw.edit_notes("Bass", 0.0, |note| note.add_to("key", 1.0));
    let tempo = r#"<TempoAutomation unit="bpm" timeUnit="beats"><Target parameter="tempo"/>
        <RealPoint time="0" value="100"/><RealPoint time="12" value="140"/></TempoAutomation>"#;
    daw.project.first("Arrangement").children.push(Element::parse(tempo));
    assert!(!sync(&sandbox, &daw, PROJECT).contains("Conflict"));
    let tempos = |dump: &Value| -> Vec<[f64; 2]> {
        list(&dump["tempo"]).iter().map(|point| ["beat", "bpm"].map(|field| point[field].as_f64().unwrap())).collect()
    };
    let merged = sandbox.dump(SONG);
    assert_eq!(tempos(&merged), [[0.0, 100.0], [4.0, 80.0], [8.0, 100.0], [12.0, 140.0]]);
    assert_eq!(track(&merged, "Bass")["pan"], -0.5);
    assert_eq!(track(&merged, "Bass")["automation"], track(&ours, "Bass")["automation"]);

    daw.project.first("TempoAutomation").first("RealPoint").set("value", 90);
    daw.project.first("Tempo").set("value", 90);
    assert!(sync(&sandbox, &daw, PROJECT).contains("Conflict: bar 2: both sides changed the tempo"));
    assert_eq!(tempos(&sandbox.dump(SONG)), [[0.0, 90.0], [12.0, 140.0]]);
}

#[test]
fn an_export_after_a_sync_is_the_new_snapshot_with_only_our_edit_changed() {
    let (sandbox, mut daw) = session();
    edit(&sandbox, "transpose --track Keys --bars 2 --by 12");
    daw.add_track("Bells", [clip(0.0, &[80, 82])]);
    daw.edit_notes("Keys", 0.0, |note| note.add_to("key", 1.0));
    daw.other_entries.push(("audio/take.wav".into(), b"not really audio".repeat(999)));
    for is_valid in [true, false] {
        if !is_valid {
            daw.track("Keys").children.push(Element::parse(r#"<Unknown mood="blue"/>"#));
        }
        sync(&sandbox, &daw, PROJECT);
        sandbox.ok(&["export", SONG, "out.dawproject"]);
        let (new, out) = (sandbox.path(PROJECT), sandbox.path("out.dawproject"));
        let (theirs, ours) = (project(&new), project(&out));
        let differing: Vec<&str> = ours.lines().zip(theirs.lines()).filter(|(a, b)| a != b).map(|(a, _)| a).collect();
        assert_eq!((ours.lines().count(), differing.len()), (theirs.lines().count(), 4), "{differing:?}");
        assert_eq!(differing[0], r#"<Note time="4" duration="0.75" channel="0" key="74" vel="0.7"/>"#);
        assert_eq!(entry(&out, "audio/take.wav"), entry(&new, "audio/take.wav"));
        if is_valid && cfg!(corpus) {
            assert_valid(&sandbox, &out);
        }
    }
}

#[test]
fn another_song_or_half_a_file_is_refused_unless_forced() {
    let (sandbox, mut daw) = session();
    let before = sandbox.dump(SONG);
    export(&sandbox, &daw, MIDI);
    let whole = std::fs::read(sandbox.path(MIDI)).unwrap();
    std::fs::write(sandbox.path(MIDI), &whole[..whole.len() - 30]).unwrap();
    assert!(sandbox.fails(&["sync", SONG, MIDI]).contains("cut short"));
    // From the same template, so its tracks have the same names.
    let tune = |root: i64| (0..32).map(|step| root + step * step % 37).collect::<Vec<_>>();
    (*daw.clips("Bass"), *daw.clips("Keys")) = (vec![clip(0.0, &tune(30))], vec![clip(0.0, &tune(61)[3..])]);
    export(&sandbox, &daw, PROJECT);
    assert!(sandbox.fails(&["sync", SONG, PROJECT]).contains("--force"));
    assert_eq!(sandbox.dump(SONG), before);
    sandbox.ok(&["sync", SONG, PROJECT, "--force"]);
    assert_eq!(sandbox.dump(SONG), sandbox.dump(PROJECT));
}
