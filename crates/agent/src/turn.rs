//! The tool loop.

use std::time::Duration;

use crate::{Cancel, Endpoint, Message, Toolbox, TurnError};

pub struct Request<'a> {
    pub endpoint: &'a Endpoint,
    pub system: &'a str,
    /// Ends with the user's message.
    pub history: Vec<Message>,
    pub limits: Limits,
    pub cancel: Cancel,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Limits {
    /// How many replies the model may give in one turn.
    pub steps: u32,
    /// The longest silence from the server.
    pub idle: Duration,
    pub total: Duration,
}

impl Default for Limits {
    /// A local model may need minutes to load and to read its prompt.
    fn default() -> Self {
        Self { steps: 24, idle: Duration::from_secs(300), total: Duration::from_secs(1800) }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Event {
    /// A piece of the reply.
    Text(String),
    Reasoning(String),
    /// The reply failed and will start again: discard the pieces since the last `Message`.
    Retrying { wait: Duration, why: String },
    /// A complete reply or tool result, for the caller to store and to put in the next turn's history.
    Message(Message),
}

/// A turn's tokens, as far as the server counted them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Usage {
    /// Includes `cached`.
    pub input: u64,
    pub cached: u64,
    pub output: u64,
}

pub fn run_turn(request: Request, _: &mut dyn Toolbox, _: &mut dyn FnMut(Event)) -> Result<Usage, TurnError> {
    Err(TurnError::Unreachable { url: request.endpoint.base_url.clone(), why: "not written yet".into() })
}
