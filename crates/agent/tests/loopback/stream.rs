//! The ways in which real servers stream a reply.

use barwright_agent::{Block, Event, TurnError, Usage};
use barwright_tests::model::{Reply, chunk};
use serde_json::{Value, json};

use crate::{Chat, by, done, transpose};

fn fragment(mut call: Value, name: Option<&str>, arguments: impl Into<Value>) -> Value {
    call["function"] = json!({"arguments": arguments.into()});
    if let Some(name) = name {
        call["function"]["name"] = name.into();
    }
    json!({"tool_calls": [call]})
}

fn opens(call: Value, arguments: impl Into<Value>) -> Value {
    fragment(call, Some("transpose"), arguments)
}

fn continues(call: Value, arguments: &str) -> Value {
    fragment(call, None, arguments)
}

/// The reply must come to two calls, by 1 and by 2, each answered under an id of its own.
#[track_caller]
fn check_two_calls(reply: Reply) {
    let mut chat = Chat::new([reply, done()]);
    chat.ask().unwrap();
    assert_eq!(chat.arguments(), [by(1), by(2)]);
    let sent = chat.sent();
    let [.., asked, first, second] = sent.as_slice() else { panic!("{sent:?}") };
    let ids: Vec<&str> = asked["tool_calls"].as_array().unwrap().iter().map(|c| c["id"].as_str().unwrap()).collect();
    assert_eq!(ids, [&first["tool_call_id"], &second["tool_call_id"]]);
    assert!(ids[0] != ids[1] && !ids.contains(&""), "{ids:?}");
    assert_eq!(chat.server.tool_results(), [r#"did {"by":1}"#, r#"did {"by":2}"#]);
    assert_eq!(chat.retries(), 0);
}

#[test]
fn real_streams_give_their_call_and_usage() {
    let llama = (&include_bytes!("streams/llama-server-openai-chat.sse")[..], 1, 696);
    let ollama = (&include_bytes!("streams/ollama-openai-chat.sse")[..], 8, 611);
    for (bytes, semitones, input) in [llama, ollama] {
        for reply in [Reply::raw([bytes]), Reply::raw([bytes]).byte_by_byte()] {
            let mut chat = Chat::new([reply, done()]);
            assert_eq!(chat.ask(), Ok(Usage { steps: 2, input: input + 100, cached: 0, output: 37 + 10 }));
            assert_eq!(chat.tools.ran, [("transpose".into(), json!({"track": "Bass", "semitones": semitones}))]);
        }
    }
}

#[test]
fn interleaved_fragments_join_by_index() {
    let deltas = [
        opens(json!({"index": 0, "id": "a"}), "{\"by\""),
        opens(json!({"index": 1, "id": "b"}), "{\"b"),
        continues(json!({"index": 0}), ":1}"),
        continues(json!({"index": 1}), "y\":2}"),
    ];
    check_two_calls(Reply::deltas(deltas, "tool_calls"));
}

#[test]
fn a_new_id_opens_a_new_call_when_the_index_is_missing_or_repeated() {
    for index in [json!(null), json!(0)] {
        let deltas = [
            opens(json!({"index": index, "id": "a"}), "{\"by\""),
            continues(json!({"index": index}), ":1}"),
            opens(json!({"index": index, "id": "b"}), "{\"by\":"),
            continues(json!({"index": index}), "2}"),
        ];
        check_two_calls(Reply::deltas(deltas, "tool_calls"));
    }
}

#[test]
fn ids_may_be_numbers_empty_or_alike_and_arguments_an_object() {
    for ids in [json!([7, 8]), json!(["", ""]), json!([null, null]), json!(["call_0", "call_0"])] {
        let deltas = [opens(json!({"index": 0, "id": ids[0]}), by(1)), opens(json!({"index": 1, "id": ids[1]}), by(2))];
        check_two_calls(Reply::deltas(deltas, "tool_calls"));
    }
}

#[test]
fn calls_run_whatever_the_finish_reason_says() {
    let calls = [opens(json!({"index": 0, "id": "a"}), by(1)), opens(json!({"index": 1, "id": "b"}), by(2))];
    for reason in ["stop", "made_up", ""] {
        check_two_calls(Reply::deltas(calls.clone(), reason));
    }
}

#[test]
fn fragments_may_follow_the_finish_chunk() {
    check_two_calls(Reply::events([
        chunk(opens(json!({"index": 0, "id": "a"}), by(1))),
        chunk(opens(json!({"index": 1, "id": "b"}), "{\"by\":")),
        json!({"choices": [{"delta": {}, "finish_reason": "tool_calls"}]}),
        chunk(continues(json!({"index": 1}), "2}")),
    ]));
}

#[test]
fn one_chunk_or_one_document_may_hold_everything() {
    let call = |id, n| json!({"id": id, "function": {"name": "transpose", "arguments": by(n).to_string()}});
    let all = json!({"content": "On it", "reasoning": "Easy", "tool_calls": [call("a", 1), call("b", 2)]});
    check_two_calls(Reply::events([json!({"obfuscation": "x", "choices": [{"delta": all, "finish_reason": "stop"}]})]));
    check_two_calls(Reply::status(200, json!({"choices": [{"message": all, "finish_reason": "tool_calls"}]})));
}

#[test]
fn a_chunk_may_end_inside_a_character() {
    let mut chat = Chat::new([Reply::text("Più forte 🎹 低音").byte_by_byte()]);
    chat.ask().unwrap();
    assert_eq!(chat.events[..4], ["Più ", "forte ", "🎹 ", "低音"].map(|text| Event::Text(text.into())));
    assert_eq!(chat.answer(), "Più forte 🎹 低音");
}

#[test]
fn comments_crlf_and_data_over_several_lines_are_read() {
    let stream = ": keep-alive\r\n\r\ndata:\r\n\r\ndata: {\"choices\": [{\"delta\":\r\n\
        data:{\"content\": \"Hi\"}, \"finish_reason\": \"stop\"}]}\r\n\r\ndata: [DONE]\r\n\r\n";
    let mut chat = Chat::new([Reply::raw([stream]).byte_by_byte()]);
    chat.ask().unwrap();
    assert_eq!(chat.answer(), "Hi");
}

#[test]
fn reasoning_under_both_names_is_taken_once() {
    let deltas =
        [json!({"reasoning_content": "Hm", "reasoning": "Hm"}), json!({"reasoning": "."}), json!({"content": "Yes"})];
    let mut chat = Chat::new([Reply::deltas(deltas, "stop")]);
    chat.ask().unwrap();
    assert_eq!(chat.events[..2], [Event::Reasoning("Hm".into()), Event::Reasoning(".".into())]);
    assert_eq!(chat.history[1].blocks, [Block::Reasoning("Hm.".into()), Block::Text("Yes".into())]);
}

#[test]
fn cached_tokens_are_part_of_the_input() {
    let usage = json!({"prompt_tokens": 90, "completion_tokens": 2, "prompt_tokens_details": {"cached_tokens": 64}});
    let finish = json!({"choices": [{"delta": {"content": "Hi"}, "finish_reason": "stop"}]});
    let mut chat = Chat::new([Reply::events([finish, json!({"choices": [], "usage": usage})])]);
    assert_eq!(chat.ask(), Ok(Usage { steps: 1, input: 90, cached: 64, output: 2 }));
}

#[test]
fn a_reply_that_is_cut_or_fails_after_200_is_retried_and_none_of_it_counts() {
    let start = [chunk(json!({"content": "Half"})), chunk(opens(json!({"index": 0, "id": "a"}), by(5)))];
    let then = |event: Value| Reply::events(start.iter().cloned().chain([event]));
    let error = json!({"code": 502, "message": "upstream died"});
    for (bad, cause) in [
        (Reply::events(start.clone()), "broke off"),
        (Reply::events(start.clone()).then_drop(), "broke off"),
        (Reply::events([]), "broke off"),
        (Reply::raw(["data: {\"choices\": [{\"del\n\n"]), "not valid JSON"),
        (then(json!({"error": error})), "upstream died"),
        (then(json!({"error": error, "choices": [{"delta": {}, "finish_reason": "error"}]})), "upstream died"),
        (then(json!({"choices": [{"delta": {}, "finish_reason": "error"}]})), "failed"),
        (Reply::text("<tool_call>{\"name\": \"transpose\""), "could not read"),
    ] {
        let mut chat = Chat::new([bad, transpose(1), done()]);
        chat.ask().unwrap();
        let said = |event: &Event| matches!(event, Event::Retrying { why, .. } if why.contains(cause));
        assert!(chat.events.iter().any(said), "{cause}: {:?}", chat.events);
        assert_eq!(chat.arguments(), [by(1)]);
        assert_eq!(chat.history.len(), 4);
        assert_eq!(chat.server.requests()[0], chat.server.requests()[1]);
    }
}

#[test]
fn a_stream_that_is_always_cut_is_not_an_answer() {
    let mut chat = Chat::new(vec![Reply::events([chunk(json!({"content": "I moved the"}))]); 4]);
    assert_eq!(chat.ask(), Err(TurnError::Cut));
    assert_eq!(chat.history.len(), 1);
}

#[test]
fn a_call_cut_by_the_length_limit_does_not_run() {
    for arguments in ["", "{\"by\": 1"] {
        let mut chat = Chat::new([Reply::deltas([opens(json!({"index": 0, "id": "a"}), arguments)], "length"), done()]);
        chat.ask().unwrap();
        assert_eq!(chat.tools.ran, []);
        assert!(chat.server.tool_results()[0].contains("length limit"));
    }
}

#[test]
fn an_unfinished_withheld_or_empty_reply_is_an_error() {
    let ending = |text: &str, reason| Chat::new([Reply::deltas([json!({"content": text})], reason)]).ask();
    assert_eq!(ending("First I will", "length"), Err(TurnError::ReplyTooLong));
    assert_eq!(ending("First I will", "content_filter"), Err(TurnError::Filtered));
    assert_eq!(ending("\n", "stop"), Err(TurnError::EmptyReply));
    assert!(Chat::new([transpose(1), Reply::text("")]).ask().is_ok());
}
