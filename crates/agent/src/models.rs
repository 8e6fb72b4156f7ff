//! Finding servers, and the models on them.

use crate::{Cancel, Secret, TurnError};

/// Where Ollama, LM Studio and llama-server listen unless told otherwise.
pub const LOCAL_SERVERS: [&str; 3] = ["127.0.0.1:11434", "127.0.0.1:1234", "127.0.0.1:8080"];

pub fn list_models(base_url: &str, _: Option<&Secret>, _: &Cancel) -> Result<Vec<String>, TurnError> {
    Err(TurnError::Unreachable { url: base_url.to_owned(), why: "not written yet".into() })
}

pub fn discover(_: &[String], _: &Cancel) -> Option<(String, Vec<String>)> {
    None
}
