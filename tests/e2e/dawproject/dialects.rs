//! The shapes that DAWs are reported to write. Each file does what its `about` in expected.json says.

use barwright_tests::{Sandbox, corpus};
use midly::{MidiMessage, Smf, Timing, TrackEventKind};

use super::*;

fn dialect(name: &str) -> PathBuf {
    corpus(&format!("dialects/{name}.dawproject"))
}

/// The project after an edit to its notes, so that it is not merely a copy.
fn edited(sandbox: &Sandbox, name: &str) -> PathBuf {
    sandbox.import(dialect(name));
    edit(sandbox, &["transpose", "--track", "Keys", "--by", "1"]);
    export(sandbox, &[])
}

#[test]
#[cfg_attr(not(corpus), ignore = "needs the corpus")]
fn each_gives_its_notes() {
    let expected: Value = serde_json::from_slice(&std::fs::read(corpus("dialects/expected.json")).unwrap()).unwrap();
    for file in files("dialects", "dawproject") {
        let name = file.file_name().unwrap().to_str().unwrap();
        let wanted: Vec<[f64; 3]> = serde_json::from_value(expected[name]["notes"]["Keys"].clone()).unwrap();
        assert_eq!(all_notes(&Sandbox::new().dump(&file)), [wanted], "{name}");
    }
}

#[test]
#[cfg_attr(not(corpus), ignore = "needs the corpus")]
fn out_of_order_imports_with_a_warning_at_minus_6_db() {
    let sandbox = Sandbox::new();
    let run = sandbox.run(&["import", dialect("out-of-schema-order").to_str().unwrap(), SONG]);
    assert!(run.code == Some(0) && run.stderr.contains("Keys, bar 1: automation with no known target"), "{run:?}");
    let gain = sandbox.dump(SONG)["tracks"][0]["volume"].as_f64().unwrap();
    assert!((20.0 * gain.log10() + 6.0).abs() < 1e-6);
}

#[test]
#[cfg_attr(not(corpus), ignore = "needs the corpus")]
fn a_bare_channel_is_the_master_and_seconds_stay_seconds() {
    let sandbox = Sandbox::new();
    sandbox.import(dialect("timeline-in-seconds"));
    assert_eq!(sandbox.dump(SONG)["tracks"][1]["role"], "master");
    edit(&sandbox, &["tempo", "--bpm", "180"]);
    assert!(project(&export(&sandbox, &[])).contains(r#"<Clip time="5.0" duration="2.0""#));
}

#[test]
#[cfg_attr(not(corpus), ignore = "needs the corpus")]
fn tempo_and_meter_changes_survive() {
    let sandbox = Sandbox::new();
    let dump = sandbox.dump(edited(&sandbox, "tempo-and-meter-changes"));
    assert_eq!(dump["tracks"][0]["notes"][1]["seconds"], 10.0);
    assert_eq!(dump["meter"][1], serde_json::json!({"beat": 8.0, "numerator": 3, "denominator": 4}));
}

#[test]
#[cfg_attr(not(corpus), ignore = "needs the corpus")]
fn controllers_reach_a_midi_file() {
    let sandbox = Sandbox::new();
    sandbox.ok(&["export", dialect("controllers").to_str().unwrap(), "out.mid"]);
    let bytes = std::fs::read(sandbox.path("out.mid")).unwrap();
    let file = Smf::parse(&bytes).unwrap();
    let Timing::Metrical(per_beat) = file.header.timing else { panic!("not in beats") };
    let mut sent = Vec::new();
    for track in &file.tracks {
        let mut tick = 0;
        for event in track {
            tick += event.delta.as_int();
            let beat = f64::from(tick) / f64::from(per_beat.as_int());
            match event.kind {
                TrackEventKind::Midi { message: MidiMessage::Controller { controller, value }, .. } => {
                    sent.push(format!("{beat}: cc{controller} {value}"));
                }
                TrackEventKind::Midi { message: MidiMessage::PitchBend { bend }, .. } => {
                    sent.push(format!("{beat}: bend {}", bend.as_int()))
                }
                _ => {}
            }
        }
    }
    sent.sort();
    assert_eq!(sent, ["0: cc1 0", "4: bend 0", "4: cc64 127", "6: cc1 127", "7: cc64 0"]);
}

#[test]
#[cfg_attr(not(corpus), ignore = "needs the corpus")]
fn a_loop_and_a_muted_clip_stay_so() {
    let sandbox = Sandbox::new();
    let text = project(&edited(&sandbox, "loop-and-muted-clip"));
    assert_eq!(["<Clip ", "loopEnd=", "enable=\"false\""].map(|part| text.matches(part).count()), [2, 1, 1]);
}

#[test]
#[cfg_attr(not(corpus), ignore = "needs the corpus")]
fn a_plugin_that_nobody_has_comes_out_unchanged() {
    let (sandbox, source) = (Sandbox::new(), dialect("plugin-not-installed"));
    let out = edited(&sandbox, "plugin-not-installed");
    assert_eq!(project(&out), project(&source).replace("key=\"60\"", "key=\"61\""));
    assert_eq!(entry(&out, "plugins/rare.vstpreset"), entry(&source, "plugins/rare.vstpreset"));
}
