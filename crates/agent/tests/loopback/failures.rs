//! Retries, and the errors that are not worth one.

use std::time::Duration;

use barwright_agent::{Event, Secret, TurnError};
use barwright_tests::model::{ClosedPort, Reply, ScriptedModel};
use serde_json::json;

use crate::{Chat, by, done, passing, transpose};

const KEY: &str = "sk-made-up/for-this-test";

#[test]
fn passing_faults_are_retried_without_running_a_tool_again() {
    let mut chat = Chat::new([passing(408), transpose(1), passing(429), passing(500), passing(529), done()]);
    chat.ask().unwrap();
    assert_eq!((chat.retries(), chat.arguments(), chat.answer()), (4, vec![by(1)], "Done".into()));
}

#[test]
fn retries_run_out() {
    let mut chat = Chat::new([503; 9].map(passing));
    assert_eq!(chat.ask(), Err(TurnError::ServerFailed { why: "overloaded".into() }));
    assert_eq!(chat.server.requests().len(), 4);
}

#[test]
fn the_wait_that_the_server_asks_for_is_shown_and_can_be_cancelled() {
    let mut chat = Chat::new([Reply::error(429, "slow down").header("Retry-After", "110"), done()]);
    chat.cancel_on = |_| true;
    assert_eq!(chat.ask(), Err(TurnError::Cancelled));
    let why = "the service is limiting requests (slow down)".into();
    assert_eq!(chat.events, [Event::Retrying { wait: Duration::from_secs(110), why }]);
}

#[test]
fn the_server_may_ask_for_a_retry() {
    assert!(Chat::new([passing(400).header("x-should-retry", "true"), done()]).ask().is_ok());
}

#[test]
fn each_lasting_fault_gets_its_own_advice_and_no_retry() {
    let quota = json!({"error": {"message": "You exceeded your current quota", "code": "insufficient_quota"}});
    for (reply, advice) in [
        (Reply::error(401, "no"), "needs a key"),
        (Reply::error(402, "no"), "no credit"),
        (Reply::status(429, quota), "no credit"),
        (Reply::events([json!({"error": {"code": 402, "message": "no"}})]), "no credit"),
        (Reply::error(429, "daily limit").header("Retry-After", "3600"), "in 60 minutes"),
        (Reply::error(404, "model 'scripted' not found"), "no model named \"scripted\""),
        (Reply::error(400, "scripted is not a valid model ID"), "no model named"),
        (Reply::error(400, "gemma does not support tools"), "cannot use tools"),
        (Reply::error(500, "tools param requires --jinja flag"), "--jinja"),
        (Reply::error(400, "This model's maximum context length is 8192 tokens"), "new chat"),
        (Reply::error(400, "the request exceeds the available context size"), "new chat"),
        (Reply::status(413, ""), "new chat"),
        (Reply::status(404, "404 page not found"), "check the address"),
        (Reply::status(200, "<html>Welcome</html>"), "check the address"),
        (Reply::status(403, "<html>\nBlocked</html>"), "(HTTP 403)"),
        (Reply::error(400, &"long\n\u{1b}[2J".repeat(99)), "refused the request (long [2Jlong"),
        (Reply::error(500, "for good").header("x-should-retry", "false"), "(for good)"),
    ] {
        let mut chat = Chat::new([reply]);
        let line = chat.ask().unwrap_err().to_string();
        assert!(line.contains(advice) && line.len() < 350 && !line.contains(char::is_control), "{advice}: {line}");
        assert_eq!(chat.server.requests().len(), 1, "{line}");
    }
}

#[test]
fn a_refused_connection_is_not_retried() {
    let (mut chat, closed) = (Chat::new([]), ClosedPort::reserve());
    chat.endpoint.base_url = closed.base_url();
    assert_eq!(chat.ask(), Err(TurnError::Unreachable { url: closed.base_url(), why: "connection refused".into() }));
    assert_eq!(chat.events, []);
}

#[test]
fn a_redirect_is_not_followed() {
    let elsewhere = ScriptedModel::start([done()]);
    let to = format!("{}/chat/completions", elsewhere.base_url());
    assert_eq!(Chat::new([Reply::status(307, "").header("Location", &to)]).ask(), Err(TurnError::Redirected { to }));
    assert!(elsewhere.heads().is_empty());
}

#[test]
fn the_key_is_sent_and_never_shown_even_when_echoed() {
    let echo = format!("Bad header: Bearer {KEY}");
    for reply in [
        Reply::error(401, &echo),
        Reply::error(400, &echo),
        Reply::error(400, &format!("{} {KEY}", "x".repeat(185))),
        Reply::status(400, &echo),
        Reply::status(400, json!({"detail": echo}).to_string().replace('/', "\\/")),
        Reply::error(503, &echo).header("Retry-After", "0"),
        Reply::events([json!({"error": {"code": 400, "message": echo}})]),
        Reply::status(302, "").header("Location", &format!("/login?key={KEY}")),
    ] {
        let mut chat = Chat::new(vec![reply; 4]);
        chat.endpoint.key = Some(Secret::new(format!(" {KEY}\n")));
        let error = chat.ask().unwrap_err();
        let shown = format!("{error} {error:?} {:?} {:?}", chat.events, chat.endpoint);
        assert!(!shown.contains("sk-made"), "{shown}");
        assert!(chat.server.heads()[0].lines().any(|line| line == format!("authorization: Bearer {KEY}")));
    }
}

#[test]
fn a_key_that_cannot_be_a_header_is_not_sent() {
    let mut chat = Chat::new([]);
    chat.endpoint.key = Some(Secret::new("sk-half\nX-Other: half".into()));
    assert_eq!(chat.ask(), Err(TurnError::MalformedKey));
    assert!(chat.server.heads().is_empty());
}
