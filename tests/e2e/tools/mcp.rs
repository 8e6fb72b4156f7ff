//! `barwright mcp`, spoken to as a client would.

use std::io::Write;
use std::process::Stdio;

use barwright_tests::{Sandbox, program};
use serde_json::{Value, json};

use super::{SONG, demo};

/// Sends each request once the last is answered, after the handshake. The handshake's result comes first.
fn exchange(sandbox: &Sandbox, arguments: &[&str], requests: &[(&str, Value)]) -> Vec<Value> {
    let mut command = sandbox.command(program());
    let mut server =
        command.args(["mcp", SONG]).args(arguments).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let mut input = server.stdin.take().unwrap();
    let mut replies = serde_json::Deserializer::from_reader(server.stdout.take().unwrap()).into_iter::<Value>();
    let hello =
        json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}});
    let mut results = Vec::new();
    for (id, (method, params)) in [("initialize", hello)].iter().chain(requests).enumerate() {
        writeln!(input, "{}", json!({"jsonrpc": "2.0", "id": id, "method": method, "params": params})).unwrap();
        results.push(replies.next().unwrap().unwrap()["result"].take());
        if id == 0 {
            writeln!(input, "{}", json!({"jsonrpc": "2.0", "method": "notifications/initialized"})).unwrap();
        }
    }
    drop(input);
    assert!(server.wait().unwrap().success());
    results
}

#[test]
fn a_client_looks_edits_and_is_held_to_the_scope() {
    let sandbox = demo();
    let before = sandbox.dump(SONG);
    let call = |name: &str, arguments: Value| ("tools/call", json!({"name": name, "arguments": arguments}));
    let requests = [
        ("tools/list", json!({})),
        call("look", json!({})),
        call("transpose", json!({"by": 12})),
        call("transpose", json!({"by": 12, "track": "Keys"})),
    ];
    let results = exchange(&sandbox, &["--track", "Bass", "--bars", "16"], &requests);
    let text = |index: usize| results[index]["content"][0]["text"].as_str().unwrap();
    assert!(results[0]["instructions"].as_str().unwrap().contains("Notation has a line for each bar"));
    let names: Vec<&str> =
        results[1]["tools"].as_array().unwrap().iter().map(|tool| tool["name"].as_str().unwrap()).collect();
    assert_eq!(names, ["look", "read", "write", "transpose", "curve", "tempo", "check", "run", "help"]);
    assert!(text(2).contains("Selected: Bass, bar 16"), "{}", text(2));
    assert!(text(3).starts_with("Bass, bar 16: 1 note changed (pitch)"), "{}", text(3));
    assert!(results[4]["isError"] == true && text(4).contains("outside the selection"), "{}", results[4]);
    assert!(sandbox.ok(&["undo", SONG]).starts_with("Undid: transpose --by 12"));
    assert_eq!(sandbox.dump(SONG), before);
}
