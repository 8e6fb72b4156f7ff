//! Finding plugins.

use std::fs;

use barwright_tests::Sandbox;
use serde_json::Value;

use super::song::{Tester, Track, plugin};
use super::{attempt, install, render, studio};

/// The bundles of ours that were loaded since the last call.
fn entered(sandbox: &Sandbox) -> Vec<String> {
    let log = fs::read_to_string(sandbox.path("entered")).unwrap_or_default();
    fs::write(sandbox.path("entered"), "").unwrap();
    log.lines().map(|path| path.rsplit('/').nth(3).unwrap().to_owned()).collect()
}

#[test]
fn every_real_plugin_is_listed() {
    let sandbox = studio();
    let run = sandbox.run(&["plugins", "list", "--json"]);
    assert_eq!(run.stderr, "");
    let list: Vec<Value> = serde_json::from_str(&run.stdout).unwrap();
    let from = |bundle: &str| list.iter().filter(|plugin| plugin["path"].as_str().unwrap().ends_with(bundle)).count();
    assert_eq!((from("mda-vst3.vst3"), from("ZamTube.vst3")), (34, 1));
    let table = sandbox.ok(&["plugins", "list"]);
    let kind = |name: &str| table.lines().find_map(|line| line.strip_prefix(name)?.split_whitespace().next());
    assert_eq!([kind("mda Piano "), kind("Dragonfly Plate Reverb ")], [Some("instrument"), Some("effect")]);
}

#[test]
fn a_render_scans_the_likely_bundle_first_and_only_once() {
    let sandbox = Sandbox::new();
    install(&sandbox.path("user/.vst3/Another.vst3"));
    let library = install(&sandbox.path("user/.vst3/maker/deep/Tester.vst3"));
    let song = [Track::new("Pad", &[Tester::Level.into()])];
    let loads = || {
        render(&sandbox, &song, &[]);
        entered(&sandbox)
    };
    assert_eq!(loads(), ["Tester.vst3"; 2], "once to scan, and once to play");
    assert_eq!(loads(), ["Tester.vst3"]);
    fs::write(&library, [fs::read(&library).unwrap(), vec![0]].concat()).unwrap();
    assert_eq!(loads(), ["Tester.vst3"; 2], "it has changed");
    fs::write(sandbox.path("home/cache/plugins.json"), "{ damaged").unwrap();
    assert_eq!(loads(), ["Tester.vst3"; 2], "the cache is lost");
}

#[test]
fn a_bundle_that_describes_itself_is_not_run() {
    let sandbox = Sandbox::new();
    let resources = install(&sandbox.path("user/.vst3/Tester.vst3")).ancestors().nth(2).unwrap().join("Resources");
    let info = r#"{ // The SDK writes JSON5.
        "Classes": [{"CID": "7E570000000000000000000000000000", "Category": "Audio Module Class", "Name": "Declared",
                     "Sub Categories": ["Instrument", "Synth",],},],}"#;
    fs::create_dir(&resources).unwrap();
    fs::write(resources.join("moduleinfo.json"), info).unwrap();
    assert!(sandbox.ok(&["plugins", "list"]).starts_with("Declared  instrument"));
    assert_eq!(entered(&sandbox), [""; 0]);
}

#[test]
fn broken_bundles_are_named_and_the_rest_still_work() {
    let sandbox = Sandbox::new();
    for name in ["Crashes", "Hangs", "Tester"] {
        install(&sandbox.path(format!("user/.vst3/{name}.vst3")));
    }
    fs::write(sandbox.path("user/.vst3/Junk.vst3"), "not a library").unwrap();
    fs::create_dir(sandbox.path("user/.vst3/Empty.vst3")).unwrap();
    let run = sandbox.run(&["plugins", "scan", "--plugin-timeout", "4"]);
    assert!(run.code == Some(0) && run.stdout.starts_with("Found") && run.stdout.lines().count() == 1, "{run:#?}");
    for line in [
        "Crashes.vst3 cannot be used: it crashed",
        "Hangs.vst3 cannot be used: it stopped responding",
        "Empty.vst3 cannot be used: it holds no build for this system",
        "Junk.vst3 cannot be used: ",
    ] {
        assert!(run.stderr.contains(line), "{line}: {run:#?}");
    }

    entered(&sandbox);
    let song = [Track::new("Pad", &[Tester::Level.into(), plugin("Junk", "0123456789ABCDEF0123456789ABCDEF")])];
    let run = attempt(&sandbox, &song, &["--tail", "0"]);
    assert!(run.code == Some(0) && run.stderr.contains("Junk could not be loaded from"), "{run:#?}");
    assert_eq!(entered(&sandbox), ["Tester.vst3"], "no known fault is waited for again");
}
