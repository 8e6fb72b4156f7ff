//! `barwright ask`, with a scripted model and the real tools.

mod real_model;

use barwright_tests::Sandbox;
use barwright_tests::model::{ClosedPort, Reply, ScriptedModel};
use serde_json::{Value, json};

const SONG: &str = "song.barwright";
const KEY: &str = "sk-made-up-for-this-test";

/// Two bars, with Bass on C2 and G2 and Keys on C4 and E4.
fn song() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.ok(&["new", SONG]);
    for (track, notes) in [("Bass", "1: C2/1\n2: G2/1"), ("Keys", "1: C4/1\n2: E4/1")] {
        sandbox.ok(&["edit", SONG, "add-track", "--name", track]);
        sandbox.ok(&["edit", SONG, "write", "--track", track, "--notes", notes]);
    }
    sandbox
}

fn song_and_model(script: impl IntoIterator<Item = Reply>) -> (Sandbox, ScriptedModel) {
    let (mut sandbox, model) = (song(), ScriptedModel::start(script));
    model.connect(&mut sandbox);
    (sandbox, model)
}

fn track<'a>(dump: &'a Value, name: &str) -> &'a Value {
    dump["tracks"].as_array().unwrap().iter().find(|track| track["name"] == name).unwrap()
}

fn keys(dump: &Value, name: &str) -> Vec<i64> {
    track(dump, name)["notes"].as_array().unwrap().iter().map(|note| note["key"].as_i64().unwrap()).collect()
}

fn transpose(track: &str, by: i32) -> Reply {
    Reply::call("transpose", json!({"track": track, "by": by}))
}

/// Asking must fail with one line that has `advice` in it, and leave the song as it was.
#[track_caller]
fn check_refused(sandbox: &Sandbox, options: &[&str], advice: &str) -> String {
    let before = sandbox.dump(SONG);
    let line = sandbox.fails(&[&["ask", SONG, "Raise the bass"], options].concat());
    assert!(line.contains(advice), "{line}");
    assert_eq!(sandbox.dump(SONG), before);
    line
}

#[test]
fn a_turns_edits_land_and_one_undo_unmakes_them_all() {
    let curve = json!({"track": "Keys", "lane": "cc11", "from": 0, "to": 127});
    let (sandbox, model) = song_and_model([
        Reply::call("read", json!({"track": "Bass"})),
        Reply::call("transpose", json!({"track": "Bass", "bars": "2", "by": 12})),
        Reply::call("write", json!({"track": "Keys", "notes": "2: D4/2 F4"})),
        Reply::calls([("curve", curve), ("tempo", json!({"bpm": 90}))]),
        Reply::text("Bar 2 lifts now."),
    ]);
    let before = sandbox.dump(SONG);
    let said = sandbox.ok(&["ask", SONG, "Lift the second bar"]);
    assert!(said.contains("Bar 2 lifts now."), "{said}");
    assert!(model.requests()[0]["messages"].to_string().contains("Lift the second bar"));
    let results = model.tool_results();
    assert!(results[0].contains("G2") && !results.iter().any(|text| text.starts_with("Error")), "{results:#?}");

    let after = sandbox.dump(SONG);
    assert_eq!((keys(&after, "Bass"), keys(&after, "Keys")), (vec![36, 55], vec![60, 62, 65]));
    assert_eq!(track(&after, "Keys")["controllers"][0]["kind"], "cc11");
    assert_eq!(after["tempo"][0]["bpm"].as_f64(), Some(90.0));
    sandbox.ok(&["undo", SONG]);
    assert_eq!(sandbox.dump(SONG), before);
    sandbox.ok(&["redo", SONG]);
    assert_eq!(sandbox.dump(SONG), after);
}

#[test]
fn a_tools_error_goes_back_to_the_model() {
    let (sandbox, model) = song_and_model([
        transpose("Tuba", 12),
        Reply::call("transpose", json!({"track": "Bass", "semitones": 12})),
        Reply::call("transpose", json!({"track": "Bass", "bars": "90-99", "by": 12})),
        transpose("Bass", 12),
        Reply::text("Done"),
    ]);
    sandbox.ok(&["ask", SONG, "Raise the low part"]);
    let results = model.tool_results();
    for (result, fix) in results.iter().zip(["Bass", "by", "2"]) {
        assert!(result.starts_with("Error") && result.contains(fix), "{results:#?}");
    }
    assert_eq!(keys(&sandbox.dump(SONG), "Bass"), [48, 55]);
}

#[test]
fn a_retry_does_not_edit_twice() {
    let busy = Reply::error(503, "busy").header("Retry-After", "0");
    let (sandbox, _model) = song_and_model([transpose("Bass", 12), busy, Reply::text("Done")]);
    sandbox.ok(&["ask", SONG, "Raise the bass"]);
    assert_eq!(keys(&sandbox.dump(SONG), "Bass"), [48, 55]);
}

#[test]
fn the_step_budget_stops_a_turn_that_one_undo_still_unmakes() {
    let (sandbox, model) = song_and_model((1..9).map(|by| transpose("Bass", by)));
    let before = sandbox.dump(SONG);
    let run = sandbox.run(&["ask", SONG, "Keep raising the bass", "--steps", "2"]);
    assert!(run.code == Some(1) && run.stderr.contains("2 steps"), "{run:#?}");
    assert_eq!(model.requests().len(), 2);
    assert_eq!(keys(&sandbox.dump(SONG), "Bass"), [39, 46]);
    sandbox.ok(&["undo", SONG]);
    assert_eq!(sandbox.dump(SONG), before);
}

#[test]
fn a_model_that_stalls_times_out() {
    let (sandbox, _model) = song_and_model([Reply::stall()]);
    check_refused(&sandbox, &["--timeout", "1"], "timed out after 1 s");
}

#[cfg(unix)]
#[test]
fn ctrl_c_stops_a_turn_and_leaves_the_song_usable() {
    use std::process::{Command, Stdio};

    let (sandbox, model) = song_and_model([transpose("Bass", 12), Reply::stall(), Reply::text("Still here")]);
    let before = sandbox.dump(SONG);
    let mut command = sandbox.command(barwright_tests::program());
    command.args(["ask", SONG, "Raise the bass"]).stdout(Stdio::piped()).stderr(Stdio::piped());
    let asking = command.spawn().unwrap();
    model.wait_for_requests(2);
    assert!(Command::new("sh").args(["-c", &format!("kill -INT {}", asking.id())]).status().unwrap().success());
    let run = barwright_tests::Run::of(asking.wait_with_output().unwrap());
    assert!(run.code.is_some_and(|code| code != 0) && run.stderr.to_lowercase().contains("cancel"), "{run:#?}");

    assert_eq!(keys(&sandbox.dump(SONG), "Bass"), [48, 55]);
    assert!(sandbox.ok(&["ask", SONG, "Are you there?"]).contains("Still here"));
    sandbox.ok(&["undo", SONG]);
    assert_eq!(sandbox.dump(SONG), before);
}

#[test]
fn a_model_that_cannot_be_reached_is_named() {
    let (mut sandbox, closed) = (song(), ClosedPort::reserve());
    sandbox.set("BARWRIGHT_BASE_URL", closed.base_url());
    check_refused(&sandbox, &[], &format!("cannot reach the model at {}", closed.base_url()));
    sandbox.set("BARWRIGHT_MODEL", "any");
    check_refused(&sandbox, &[], &format!("cannot reach the model at {}", closed.base_url()));
}

#[test]
fn with_no_model_it_says_how_to_connect_one() {
    check_refused(&song(), &[], "Ollama");
}

#[test]
fn a_key_lying_in_the_environment_is_never_used() {
    let (mut sandbox, model) = (song(), ScriptedModel::start([Reply::text("Hello")]));
    sandbox.set("OPENAI_API_KEY", KEY);
    sandbox.set("OPENAI_BASE_URL", model.base_url());
    check_refused(&sandbox, &[], "Ollama");
    assert_eq!(model.heads(), [""; 0]);

    model.connect(&mut sandbox);
    sandbox.ok(&["ask", SONG, "Hello"]);
    assert!(!format!("{:?} {:?}", model.heads(), model.requests()).contains(KEY));
}

#[test]
fn the_chosen_key_is_sent_and_is_in_no_error_or_song() {
    let (mut sandbox, model) = song_and_model([Reply::error(400, &format!("cannot parse Bearer {KEY}"))]);
    sandbox.set("BARWRIGHT_API_KEY", KEY);
    assert!(!check_refused(&sandbox, &[], "cannot parse").contains(KEY));
    assert!(model.heads().iter().all(|head| head.contains(&format!("Bearer {KEY}"))));
    assert!(!String::from_utf8_lossy(&std::fs::read(sandbox.path(SONG)).unwrap()).contains(KEY));
}

#[test]
fn a_local_server_is_found_and_never_reached_through_a_proxy() {
    let (mut sandbox, closed, proxy) = (song(), ClosedPort::reserve(), ScriptedModel::start([]));
    let model = ScriptedModel::start([transpose("Bass", 12), Reply::text("Done")]).with_models(&["embedder", "talker"]);
    sandbox.set("BARWRIGHT_DISCOVER", format!("{},{}", closed.base_url(), model.address()));
    for name in ["http_proxy", "HTTP_PROXY", "ALL_PROXY"] {
        sandbox.set(name, format!("http://{}", proxy.address()));
    }
    sandbox.ok(&["ask", SONG, "Raise the bass"]);
    assert_eq!(model.requests()[0]["model"], "talker");
    assert_eq!(keys(&sandbox.dump(SONG), "Bass"), [48, 55]);
    assert_eq!(proxy.heads(), [""; 0]);
}
