//! One reply from a model, whatever its protocol.

mod rig;

use std::time::Duration;

use futures::future::LocalBoxFuture;

use crate::failure::Failure;
use crate::http::Http;
use crate::{Endpoint, Event, Message, Protocol, ToolSpec, TurnError, Usage};

pub trait Provider {
    /// One attempt, which reports text and reasoning as they come. Dropping the future abandons it.
    fn reply<'a>(
        &'a self,
        prompt: Prompt<'a>,
        on_event: &'a mut dyn FnMut(Event),
    ) -> LocalBoxFuture<'a, Result<Reply, Failure>>;
}

#[derive(Clone, Copy)]
pub struct Prompt<'a> {
    pub system: &'a str,
    /// As `history::repair` leaves it.
    pub history: &'a [Message],
    pub tools: &'a [ToolSpec],
}

/// A reply that the server ended itself.
pub struct Reply {
    pub message: Message,
    pub usage: Usage,
    pub hit_length_limit: bool,
}

pub fn connect(endpoint: &Endpoint, idle: Duration) -> Result<Box<dyn Provider>, TurnError> {
    let http = Http::new(&endpoint.base_url, Some(&endpoint.model), endpoint.key.as_ref(), idle)?;
    Ok(match endpoint.protocol {
        Protocol::OpenAi => Box::new(rig::chat_completions(http, &endpoint.model)),
    })
}
