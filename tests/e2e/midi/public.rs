//! Files that others wrote.

use barwright_tests::{Sandbox, corpus};
use midly::{Smf, TrackEventKind};
use serde_json::{Value, json};

use super::each_note;

const C_MAJOR: [f64; 8] = [60.0, 62.0, 64.0, 65.0, 67.0, 69.0, 71.0, 72.0];

fn dump(path: &str) -> Value {
    Sandbox::new().dump(corpus(path))
}

/// Each track's events with their ticks, in order.
fn events<'a>(smf: &Smf<'a>) -> Vec<Vec<(u32, TrackEventKind<'a>)>> {
    let timed = |tick: &mut u32, event: &midly::TrackEvent<'a>| {
        *tick += event.delta.as_int();
        Some((*tick, event.kind))
    };
    smf.tracks.iter().map(|track| track.iter().scan(0, timed).collect()).collect()
}

#[test]
#[cfg_attr(not(corpus), ignore = "needs the corpus")]
fn every_event_comes_back_in_its_track_at_its_tick_and_in_its_order() {
    // `midly` cannot read these.
    let unread = ["test-not-a-midi-file.mid", "test-running-status-sysex.mid"];
    let paths = corpus("midi").read_dir().unwrap().map(|entry| entry.unwrap().path());
    let paths: Vec<_> = paths.filter(|path| !unread.iter().any(|name| path.ends_with(name))).collect();
    assert!(paths.len() >= 17);
    let sandbox = Sandbox::new();
    for path in paths {
        sandbox.import(&path);
        sandbox.ok(&["export", "song.barwright", "out.mid"]);
        let files = [&path, &sandbox.path("out.mid")].map(|path| std::fs::read(path).unwrap());
        let [source, ours] = files.each_ref().map(|bytes| Smf::parse(bytes).unwrap());
        assert_eq!((ours.header.timing, ours.tracks.len()), (source.header.timing, source.tracks.len()), "{path:?}");
        for (ours, source) in events(&ours).iter().zip(events(&source)) {
            assert_eq!(ours.iter().zip(&source).find(|(ours, source)| ours != source), None, "{path:?}");
            assert_eq!(ours.len(), source.len(), "{path:?}");
        }
    }
}

#[test]
#[cfg_attr(not(corpus), ignore = "needs the corpus")]
fn test_files_do_what_their_own_text_says() {
    let of = |name: &str, field: &str| each_note(&dump(&format!("midi/test-{name}.mid")), field);
    for name in ["c-major-scale", "non-midi-track", "running-status-sysex", "vlq-4-byte", "smpte-offset"] {
        assert_eq!((of(name, "key"), of(name, "seconds")[0][1]), (vec![C_MAJOR.to_vec()], 0.5), "{name}");
    }
    let [together, in_turn] = ["2-tracks-type-0", "2-tracks-type-2"].map(|name| of(name, "beat"));
    assert_eq!(together[0], together[1]);
    assert!(in_turn[1][0] > in_turn[0][7]);
    assert_eq!(of("multichannel-chords-0", "channel"), [[0.0, 1.0, 2.0].repeat(8)]);
    assert!(of("empty", "key").is_empty());
    let pedal = &dump("midi/test-control-40-damper.mid")["tracks"][0]["controllers"][0];
    assert_eq!((&pedal["kind"], pedal["points"][0]["value"].as_f64()), (&json!("cc64"), Some(1.0)));
    let refusal = Sandbox::new().fails(&["dump", corpus("midi/test-not-a-midi-file.mid").to_str().unwrap()]);
    assert!(refusal.contains("not a MIDI file"), "{refusal}");
}

#[test]
#[cfg_attr(not(corpus), ignore = "needs the corpus")]
fn the_dialects_give_their_expected_notes_before_and_after_an_export() {
    let expected: Value = serde_json::from_slice(&std::fs::read(corpus("dialects/expected.json")).unwrap()).unwrap();
    let sandbox = Sandbox::new();
    for name in ["legacy-track-names.mid", "same-key-overlaps.mid", "tempo-in-second-track.mid", "zero-length-note.mid"]
    {
        let source = corpus("dialects").join(name);
        sandbox.ok(&["export", source.to_str().unwrap(), "out.mid"]);
        let dump = sandbox.dump(source);
        assert_eq!(sandbox.dump("out.mid"), dump);
        let tracks = dump["tracks"].as_array().unwrap();
        assert_eq!(tracks.len(), expected[name]["notes"].as_object().unwrap().len());
        for track in tracks {
            let wanted = expected[name]["notes"][track["name"].as_str().unwrap()].as_array().unwrap();
            let notes = track["notes"].as_array().unwrap();
            let is_near = |(note, wanted): (&Value, &Value)| {
                let mut fields = ["beat", "length", "key"].into_iter().enumerate();
                fields.all(|(at, field)| (note[field].as_f64().unwrap() - wanted[at].as_f64().unwrap()).abs() < 0.002)
            };
            assert!(notes.len() == wanted.len() && notes.iter().zip(wanted).all(is_near), "{name}: {notes:?}");
        }
    }
    let late_tempo = dump("dialects/tempo-in-second-track.mid");
    assert_eq!(each_note(&late_tempo, "seconds"), [[0.75]]);
    assert_eq!(late_tempo["tracks"][0]["controllers"][0]["points"].as_array().unwrap().len(), 2);
}
