//! Snapshots that hold our edit already, because the user dragged it into the DAW as a MIDI file.

use super::*;

/// What a DAW makes of bars 3 and 4 of one of our tracks: a clip at 480 ticks and 7 bits, with its controllers inside.
fn dragged_in(sandbox: &Sandbox, name: &str) -> Element {
    sandbox.ok(&["export", SONG, "part.mid", "--track", name, "--bars", "3-4"]);
    let part = &sandbox.dump("part.mid")["tracks"][0];
    let beats = |ticks: i64| format!("{:.6}", ticks as f64 / 480.0);
    let note = |[start, key, end, velocity]: Heard| {
        let (time, length, velocity) = (beats(start), beats(end - start), velocity as f64 / 127.0);
        format!(r#"<Note time="{time}" duration="{length}" channel="0" key="{key}" vel="{velocity:.6}"/>"#)
    };
    let point = |point: &Value| {
        let time = beats(tick(point["beat"].as_f64().unwrap()));
        format!(r#"<RealPoint time="{time}" value="{:.6}"/>"#, point["value"].as_f64().unwrap())
    };
    let lane = |lane: &Value| {
        let number = lane["kind"].as_str().unwrap().trim_start_matches("cc");
        let target = format!(r#"<Target expression="channelController" channel="0" controller="{number}"/>"#);
        format!(
            r#"<Points unit="normalized">{target}{}</Points>"#,
            list(&lane["points"]).iter().map(point).collect::<String>()
        )
    };
    let notes: String = heard(part).into_iter().map(note).collect();
    let lanes: String = list(&part["controllers"]).iter().map(lane).collect();
    Element::parse(&format!(r#"<Clip time="8" duration="8"><Lanes><Notes>{notes}</Notes>{lanes}</Lanes></Clip>"#))
}

/// Bass is played in off the grid. We raise its bar 3, add to its bar 4, and draw a swell.
fn edited() -> (Sandbox, Daw) {
    let (sandbox, mut daw) = session();
    (1..8).for_each(|beat| daw.edit_notes("Bass", beat.into(), |note| note.add_to("time", 0.003_13 * f64::from(beat))));
    sync(&sandbox, &daw, PROJECT);
    edit(&sandbox, "transpose --track Bass --bars 3 --by 12");
    sandbox.ok(&["edit", SONG, "write", "--track", "Bass", "--add", "--notes", "4: r/8 C4 D4"]);
    edit(&sandbox, "curve --track Bass --bars 3-4 --lane cc1 --from 20 --to 110");
    (sandbox, daw)
}

fn bass(sandbox: &Sandbox, file: &str) -> Vec<Heard> {
    heard(track(&sandbox.dump(file), "Bass"))
}

#[test]
fn in_place_of_the_original_it_doubles_nothing_and_leaves_nothing_of_ours_to_merge() {
    for (file, is_original_muted) in [(PROJECT, false), (PROJECT, true), (MIDI, false)] {
        let (sandbox, mut daw) = edited();
        let (ours, original) = (bass(&sandbox, SONG), daw.clone());
        daw.clips("Bass")[1].set("enable", false);
        daw.clips("Bass").truncate(if is_original_muted { 2 } else { 1 });
        daw.clips("Bass").push(dragged_in(&sandbox, "Bass"));
        // The lane goes on past the part, as it does in a DAW.
        daw.clips("Keys").push(clip(16.0, &KEYS[..4]));
        assert!(!sync(&sandbox, &daw, file).contains("Conflict"));
        assert_eq!(bass(&sandbox, SONG), ours);
        let lanes = [SONG, file].map(|file| track(&sandbox.dump(file), "Bass")["controllers"].clone());
        assert!(lanes[0] == lanes[1] && list(&lanes[0][0]["points"]).len() > 50, "{file}: {}\n{}", lanes[0], lanes[1]);

        // The edit is the DAW's now, so an undo there takes it away here.
        assert!(!sync(&sandbox, &original, file).contains("Conflict"));
        assert_eq!(bass(&sandbox, SONG), bass(&sandbox, file));
    }
}

#[test]
fn laid_over_the_original_it_doubles_nothing() {
    for file in [PROJECT, MIDI] {
        let (sandbox, mut daw) = edited();
        let ours = bass(&sandbox, SONG);
        daw.clips("Bass").push(dragged_in(&sandbox, "Bass"));
        assert!(!sync(&sandbox, &daw, file).contains("Conflict"));
        assert_eq!(bass(&sandbox, SONG), ours);
        daw.clips("Bass").remove(1);
        assert!(!sync(&sandbox, &daw, file).contains("Conflict"));
        assert_eq!(bass(&sandbox, SONG), ours);
    }
}

#[test]
fn a_track_that_we_made_is_known_under_the_name_that_the_daw_gave_it() {
    for file in [PROJECT, MIDI] {
        let (sandbox, mut daw) = session();
        edit(&sandbox, "add-track --name Flute");
        sandbox.ok(&["edit", SONG, "write", "--track", "Flute", "--notes", "3: C5/4 E5 G5 B5\n4: A5/2 F5"]);
        let ours = keys(&sandbox, "Flute");
        daw.add_track("part", [dragged_in(&sandbox, "Flute")]);
        assert!(!sync(&sandbox, &daw, file).contains("Conflict"));
        assert_eq!((tracks(&sandbox.dump(SONG)).len(), keys(&sandbox, "part")), (3, ours));
    }
}

#[test]
fn our_whole_export_comes_back_as_it_went() {
    for file in ["out.dawproject", "out.mid"] {
        let (sandbox, _) = edited();
        edit(&sandbox, "tempo --bars 1-2 --bpm 80 --to 120");
        let ours = bass(&sandbox, SONG);
        sandbox.ok(&["export", SONG, file]);
        let said = sandbox.ok(&["sync", SONG, file]);
        assert!(!said.contains("Conflict"), "{said}");
        assert_eq!(bass(&sandbox, SONG), ours);
    }
}
