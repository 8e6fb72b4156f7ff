//! The VST3 in DawDreamer, a JUCE host.

use std::fs;

use barwright_tests::{Sandbox, bundle, repository, test_tool};
use serde_json::{Value, json};

use super::support::{Running, bridges, give_song, wait_for};

fn host(sandbox: &Sandbox) -> Running {
    let script = repository().join("tests/e2e/bridge/dawdreamer_host.py");
    Running::start(sandbox.command(test_tool("venv/bin/python")).arg(script).arg(bundle("Barwright.vst3")))
}

#[test]
fn audio_passes_bit_for_bit_and_bridges_reports_the_transport() {
    let sandbox = Sandbox::new();
    let mut host = host(&sandbox);
    for channels in ["2", "1"] {
        host.run(&["render", channels, "90", "4"]);
        let [sent, heard] = ["in.raw", "out.raw"].map(|file| fs::read(sandbox.path(file)).unwrap());
        assert!(sent.len() >= 4 * 4 * 48_000 && sent == heard, "{channels} channels");
    }
    let listed = bridges(&sandbox);
    let [bridge] = &listed.as_array().unwrap()[..] else { panic!("{listed}") };
    // Four seconds at that tempo, to within a block.
    assert!((bridge["beat"].as_f64().unwrap() - 6.0).abs() < 0.02, "{bridge}");
    let expected = json!({"host": "dawdreamer", "track": null, "selected": null, "playing": false,
        "beat": bridge["beat"], "bpm": 90.0, "meter": [4, 4], "loop": null, "song": null});
    assert_eq!(*bridge, expected);
}

#[test]
fn saved_state_brings_back_the_song_and_holds_no_secret() {
    let (mut first, second) = (Sandbox::new(), Sandbox::new());
    give_song(&mut first, &[("Keys", &[(0.0, 60, 100)])]);
    first.ok(&["edit", "song.barwright", "transpose", "--track", "Keys", "--by", "12"]);
    first.set("BARWRIGHT_API_KEY", "not-a-real-key");
    let [saved, again] = ["saved", "again"].map(|name| first.path(name).display().to_string());
    let mut saving = host(&first);
    saving.run(&["render", "2", "120", "1"]);
    saving.run(&["save", &saved]);

    let mut loading = host(&second);
    loading.run(&["load", &saved]);
    loading.run(&["render", "2", "120", "1"]);
    loading.run(&["save", &again]);
    assert_eq!(bridges(&second)[0]["song"], first.path("song.barwright").to_str().unwrap());
    let state = fs::read(saved).unwrap();
    assert!(state == fs::read(again).unwrap());
    let state = component_state(&state);
    assert_eq!(state["instance"]["binding"]["plays"]["original"][1][1]["note"]["key"], 72, "{state}");
    assert!(!state.to_string().contains("not-a-real-key"));
}

/// JUCE wraps it in XML, as "LENGTH.DIGITS" with six bits to a digit, lowest first.
fn component_state(saved: &[u8]) -> Value {
    const DIGITS: &str = ".ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+";
    let xml = String::from_utf8_lossy(saved);
    let (length, digits) =
        xml.split(['<', '>']).skip_while(|&tag| tag != "IComponent").nth(1).unwrap().split_once('.').unwrap();
    let bit = |index: usize| (DIGITS.find(char::from(digits.as_bytes()[index / 6])).unwrap() >> (index % 6)) as u8 & 1;
    let bytes = (0..length.parse::<usize>().unwrap()).map(|byte| (0..8).map(|at| bit(byte * 8 + at) << at).sum());
    serde_json::from_slice(&bytes.collect::<Vec<u8>>()).unwrap()
}

#[cfg(unix)]
#[test]
fn a_stopped_host_is_named_and_a_killed_one_is_forgotten() {
    let mut sandbox = Sandbox::new();
    // Too long to hold a socket.
    let home = sandbox.path("deep".repeat(40));
    sandbox.set("BARWRIGHT_HOME", &home);
    let mut hosts = [host(&sandbox), host(&sandbox)];
    hosts[0].run(&["render", "2", "90", "1"]);
    hosts[1].run(&["render", "2", "133", "1"]);
    wait_for(|| bridges(&sandbox), |listed| listed.as_array().unwrap().len() == 2);

    let stopped = hosts[0].child.id().to_string();
    assert!(sandbox.command("sh").args(["-c", "kill -STOP $0", &stopped]).status().unwrap().success());
    let run = wait_for(|| sandbox.run(&["bridges"]), |run| run.stdout.contains("133") && !run.stderr.is_empty());
    assert!(run.code == Some(0) && run.stdout.lines().count() == 2 && run.stderr.contains(&stopped), "{run:?}");

    drop(hosts);
    assert_eq!(bridges(&sandbox), json!([]));
    assert_eq!(fs::read_dir(home.join("link")).unwrap().count(), 0);
}
