//! Listing and discovery, only ever of servers that these tests start.

use barwright_agent::{Cancel, Secret, TurnError, discover, list_models};
use barwright_tests::model::{ClosedPort, Reply, ScriptedModel};
use serde_json::json;

fn listing(reply: Reply) -> ScriptedModel {
    ScriptedModel::start([]).with_listing(reply)
}

#[test]
fn chat_models_are_listed_in_the_servers_order() {
    let server = ScriptedModel::start([]).with_models(&["qwen3:8b", "nomic-embed-text", "llama3.2", "whisper-1"]);
    let models = list_models(&server.base_url(), Some(&Secret::new("made-up".into())), &Cancel::default());
    assert_eq!(models.unwrap(), ["qwen3:8b", "llama3.2"]);
    assert!(server.heads()[0].contains("authorization: Bearer made-up"));
}

#[test]
fn a_listing_may_be_empty_refused_or_no_listing() {
    let list = |reply| list_models(&listing(reply).base_url(), Some(&Secret::new("wrong".into())), &Cancel::default());
    assert_eq!(list(Reply::status(200, json!({"object": "list", "data": null}))), Ok(vec![]));
    assert!(matches!(list(Reply::error(401, "no")), Err(TurnError::WrongKey { .. })));
    assert!(matches!(list(Reply::status(200, "<html>")), Err(TurnError::NotAModelServer { .. })));
}

#[test]
fn an_address_may_come_in_any_usual_form() {
    let server = ScriptedModel::start([]);
    for address in [server.address(), format!("http://{}", server.address()), format!("{}/", server.base_url())] {
        assert_eq!(discover(&[address], &Cancel::default()), Some((server.base_url(), vec!["scripted".into()])));
    }
}

#[test]
fn discovery_takes_the_first_server_with_a_local_chat_model() {
    let closed = ClosedPort::reserve();
    let servers = [
        listing(Reply::stall()),
        listing(Reply::status(200, "<html>")),
        ScriptedModel::start([]).with_models(&["text-embedding-nomic", "gpt-oss:120b-cloud", "glm:cloud"]),
        ScriptedModel::start([]).with_models(&["first"]),
        ScriptedModel::start([]).with_models(&["second"]),
    ];
    let mut addresses = vec!["not an address".into(), closed.base_url()];
    addresses.extend(servers.iter().map(ScriptedModel::address));
    assert_eq!(discover(&addresses, &Cancel::default()), Some((servers[3].base_url(), vec!["first".into()])));
}

#[test]
fn nothing_is_asked_once_cancelled() {
    let (server, cancel) = (ScriptedModel::start([]), Cancel::default());
    cancel.cancel();
    assert_eq!(discover(&[server.address()], &cancel), None);
    assert_eq!(list_models(&server.base_url(), None, &cancel), Err(TurnError::Cancelled));
    assert!(server.heads().is_empty());
}
