//! Finding servers, and the models on them.

use std::time::Duration;

use futures::StreamExt;
use futures::stream::FuturesOrdered;
use reqwest::Method;
use reqwest::header::{AUTHORIZATION, HeaderMap};
use serde_json::Value;

use crate::http::Http;
use crate::runtime::Runtime;
use crate::{Cancel, Secret, TurnError};

/// Where Ollama, LM Studio and llama-server listen unless told otherwise.
pub const LOCAL_SERVERS: [&str; 3] = ["127.0.0.1:11434", "127.0.0.1:1234", "127.0.0.1:8080"];

const LIST_TIME: Duration = Duration::from_secs(30);
const PROBE_TIME: Duration = Duration::from_secs(2);

/// A listing does not say what a model is for, so we go by its name.
const NOT_FOR_CHAT: &[&str] =
    &["embed", "rerank", "bge-", "all-minilm", "whisper", "transcribe", "tts", "dall-e", "gpt-image", "moderation"];

/// The server's chat models, in its own order.
pub fn list_models(base_url: &str, key: Option<&Secret>, cancel: &Cancel) -> Result<Vec<String>, TurnError> {
    let http = Http::new(base_url, None, key, LIST_TIME)?;
    Runtime::start(cancel, LIST_TIME * 2)?.wait(list(&http))?
}

/// The base URL and chat models of the first of `addresses` that has any. All are asked at once, and none for longer
/// than two seconds.
pub fn discover(addresses: &[String], cancel: &Cancel) -> Option<(String, Vec<String>)> {
    let probe = async |http: Http| {
        let mut models = tokio::time::timeout(PROBE_TIME, list(&http)).await.ok()?.ok()?;
        // Ollama lists hosted models beside local ones. Those are used only once the user has chosen them.
        models.retain(|name| !name.ends_with(":cloud") && !name.ends_with("-cloud"));
        (!models.is_empty()).then(|| (http.peer.address.base_url().to_owned(), models))
    };
    let servers = addresses.iter().filter_map(|address| Http::new(address, None, None, PROBE_TIME).ok());
    let mut found = servers.map(probe).collect::<FuturesOrdered<_>>().filter_map(std::future::ready);
    Runtime::start(cancel, LIST_TIME).ok()?.wait(async move { found.next().await }).ok()?
}

async fn list(http: &Http) -> Result<Vec<String>, TurnError> {
    let mut headers = HeaderMap::new();
    if let Some(key) = &http.peer.key {
        headers.insert(AUTHORIZATION, format!("Bearer {}", key.expose()).parse().map_err(|_| TurnError::MalformedKey)?);
    }
    let url = format!("{}/models", http.peer.address.base_url());
    let body = http.send(Method::GET, &url, headers, Vec::new()).await.map_err(|failure| failure.error)?;
    let listing: Value = serde_json::from_str(&body.text().await?).unwrap_or_default();
    let entries = match (&listing, listing.get("data")) {
        (Value::Array(entries), _) | (_, Some(Value::Array(entries))) => entries.as_slice(),
        // Ollama, before its first model is downloaded.
        (_, Some(Value::Null)) => &[],
        _ => return Err(TurnError::NotAModelServer { url: http.peer.url() }),
    };
    let is_for_chat = |name: &&str| !NOT_FOR_CHAT.iter().any(|word| name.to_lowercase().contains(word));
    Ok(entries.iter().filter_map(|entry| entry["id"].as_str()).filter(is_for_chat).map(str::to_owned).collect())
}
