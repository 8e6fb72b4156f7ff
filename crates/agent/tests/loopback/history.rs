//! What earlier turns look like when they are sent again.

use barwright_agent::{Block, Message, Role};
use barwright_tests::model::Reply;
use serde_json::{Value, json};

use crate::{Chat, by, done, transpose};

fn roles(sent: &[Value]) -> Vec<&str> {
    sent.iter().map(|message| message["role"].as_str().unwrap()).collect()
}

fn signed_reply() -> Reply {
    let call = json!({
        "id": "call|with.odd:characters-and-far-more-than-forty-of-them",
        "function": {"name": "transpose", "arguments": "{}"},
        "extra_content": {"google": {"thought_signature": "SIGNED"}},
    });
    Reply::deltas(
        [json!({"reasoning": "Private", "reasoning_details": details()}), json!({"tool_calls": [call]})],
        "stop",
    )
}

fn details() -> Value {
    json!([{"type": "reasoning.encrypted", "data": "SEALED-1"}, {"type": "reasoning.encrypted", "data": "SEALED-2"}])
}

#[test]
fn a_turn_that_was_killed_between_calls_resumes() {
    let mut chat = Chat::new([Reply::calls([("transpose", by(1)), ("transpose", by(2))]), done(), done()]);
    chat.ask().unwrap();
    chat.history.truncate(3);
    chat.ask().unwrap();
    assert_eq!(roles(&chat.sent()), ["system", "user", "assistant", "tool", "tool", "user"]);
    let results = chat.server.tool_results();
    assert_eq!(results[0], r#"did {"by":1}"#);
    assert!(results[1].contains("interrupted"), "{results:?}");
    assert_eq!(chat.tools.ran.len(), 2);
}

#[test]
fn stray_results_and_empty_messages_are_left_out() {
    let mut chat = Chat::new([transpose(1), done(), done()]);
    chat.ask().unwrap();
    let result = chat.history[2].clone();
    let empty = Message { role: Role::Assistant, blocks: vec![Block::Text(" ".into())], origin: None };
    chat.history = vec![result.clone(), Message::user("Hello"), result, chat.history[3].clone(), empty];
    chat.ask().unwrap();
    assert_eq!(roles(&chat.sent()), ["system", "user", "assistant", "user"]);
}

#[test]
fn signatures_go_back_to_their_model_and_to_no_other() {
    let mut chat = Chat::new([signed_reply(), done(), done(), done()]);
    chat.ask().unwrap();
    chat.ask().unwrap();
    let replayed = &chat.sent()[2];
    assert_eq!(replayed["reasoning_details"], details());
    assert_eq!(replayed["tool_calls"][0]["extra_content"]["google"]["thought_signature"], "SIGNED");

    chat.endpoint.model = "another".into();
    chat.ask().unwrap();
    let call = json!({"id": "call00001", "type": "function", "function": {"name": "transpose", "arguments": "{}"}});
    assert_eq!(chat.sent()[2], json!({"role": "assistant", "tool_calls": [call]}));
    assert_eq!(chat.sent()[3], json!({"role": "tool", "tool_call_id": "call00001", "content": "did {}"}));
}

#[test]
fn replay_data_of_another_version_is_ignored() {
    let mut chat = Chat::new([signed_reply(), done(), done()]);
    chat.ask().unwrap();
    chat.history[1].origin.as_mut().unwrap().replay = Some(json!({"rig-0.1": 7}));
    chat.ask().unwrap();
    let sent = chat.sent();
    assert_eq!(sent[2]["tool_calls"][0]["id"], sent[3]["tool_call_id"]);
    assert_eq!(chat.server.tool_results(), ["did {}"]);
}

#[test]
fn an_id_that_comes_again_keeps_its_own_result() {
    let reply = |n| {
        let call = json!({"id": "call_0", "function": {"name": "transpose", "arguments": by(n)}});
        Reply::deltas([json!({"tool_calls": [call]})], "tool_calls")
    };
    let mut chat = Chat::new([reply(1), reply(2), done()]);
    chat.ask().unwrap();
    assert_eq!(chat.server.tool_results(), [r#"did {"by":1}"#, r#"did {"by":2}"#]);
}

#[test]
fn deepseek_gets_its_reasoning_back_even_when_there_was_none() {
    let call = json!({"id": "a", "function": {"name": "transpose", "arguments": "{}"}});
    let thought = Reply::deltas([json!({"reasoning_content": "Hm", "tool_calls": [call]})], "tool_calls");
    let mut chat = Chat::new([thought, transpose(1), done()]);
    // It is known by its domain anywhere in the URL, as gateways put that in the path.
    chat.endpoint.base_url = format!("http://{}/api.deepseek.com/v1", chat.server.address());
    chat.ask().unwrap();
    assert_eq!([&chat.sent()[2]["reasoning_content"], &chat.sent()[4]["reasoning_content"]], ["Hm", ""]);
}
