//! Providers that use `rig-core` to encode requests and decode replies. None of its types leaves this module.

mod convert;
mod transport;

use std::cell::Cell;

use futures::future::LocalBoxFuture;
use futures::{FutureExt, StreamExt};
use rig_core::completion::{CompletionResponse, FinishReason};
use rig_core::message::StopReason;
use rig_core::operation::Completion;
use rig_core::providers::openai::wire::{Auth, BodyRewrite, Chat, Dialect, OpenAIConfig, Quirks};
use rig_core::streaming::{Item, StreamEvent};
use rig_core::wire::{Encoded, Wire, WireFrame};
use rig_core::{Model, ProviderError};

use super::{Prompt, Provider, Reply};
use crate::failure::Failure;
use crate::http::Http;
use crate::{Event, Protocol, Secret, TurnError, Usage};

pub struct Rig<W> {
    model: Model<W, Http>,
    protocol: Protocol,
    name: String,
    temperature: Cell<Option<f64>>,
}

pub fn chat_completions(http: Http, model: &str) -> Rig<Chat> {
    let mut quirks = Quirks::openai().done_without_finish_reason();
    quirks.auth = Auth::OptionalBearer;
    // This rewrite sends text as a plain string, not a list of parts: the one form that every server reads.
    quirks.rewrite = BodyRewrite::Perplexity;
    // Mistral refuses fields that it does not know, and reports usage unasked.
    quirks.stream_include_usage = !http.peer.address.is_in("mistral.ai");
    let dialect = Dialect::gateway("compatible", "", "").with_quirks(quirks);
    let key = http.peer.key.as_ref().map_or("", Secret::expose);
    let config = OpenAIConfig::with_key(&dialect, key).with_base_url(http.peer.address.base_url());
    // Unless told, Ollama samples at 1 whatever the model's own setting, and there a small model garbles its calls.
    let temperature = Cell::new(http.peer.address.is_this_machine().then_some(0.0));
    Rig {
        model: Model::new(Chat::new(config, model), http),
        protocol: Protocol::OpenAi,
        name: model.to_owned(),
        temperature,
    }
}

impl<W: Wire<Op = Completion, Payload = Encoded, Frame = WireFrame>> Provider for Rig<W> {
    fn reply<'a>(
        &'a self,
        prompt: Prompt<'a>,
        on_event: &'a mut dyn FnMut(Event),
    ) -> LocalBoxFuture<'a, Result<Reply, Failure>> {
        async move {
            match self.attempt(prompt, on_event).await {
                // A gateway on this machine may stand for a hosted model that takes no temperature.
                Err(Failure { error: TurnError::Refused { why }, .. })
                    if why.contains("temperature") && self.temperature.take().is_some() =>
                {
                    self.attempt(prompt, on_event).await
                }
                outcome => outcome,
            }
        }
        .boxed_local()
    }
}

impl<W: Wire<Op = Completion, Payload = Encoded, Frame = WireFrame>> Rig<W> {
    async fn attempt(&self, prompt: Prompt<'_>, on_event: &mut dyn FnMut(Event)) -> Result<Reply, Failure> {
        let request = convert::request(prompt)?.temperature(self.temperature.get());
        let mut stream = self.model.stream(request).map_err(|error| self.failure(error))?;
        while let Some(Ok(item)) = stream.next().await {
            match item {
                Item::Event(StreamEvent::Text { text, .. }) if !text.is_empty() => on_event(Event::Text(text)),
                Item::Event(StreamEvent::Reasoning { text, .. }) if !text.is_empty() => {
                    on_event(Event::Reasoning(text))
                }
                _ => {}
            }
        }
        Ok(self.conclude(&stream.finish().await.map_err(|error| self.failure(error))?)?)
    }

    fn conclude(&self, response: &CompletionResponse) -> Result<Reply, TurnError> {
        let why = match (response.finish_reason(), response.stop()) {
            (Some(FinishReason::ContentFilter), _) => return Err(TurnError::Filtered),
            // Servers make up their own names for a normal ending, but these two are failures.
            (Some(FinishReason::Other(why)), _) if why.contains("error") || why.contains("insufficient") => why,
            (_, StopReason::Error(why) | StopReason::Aborted(why)) => why,
            (_, stop) => {
                let usage = Usage {
                    steps: 1,
                    input: response.usage.input_tokens.unwrap_or(0),
                    cached: response.usage.cached_input_tokens.unwrap_or(0),
                    output: response.usage.output_tokens.unwrap_or(0),
                };
                let message = convert::reply(response, self.protocol, &self.name);
                return Ok(Reply { message, usage, hit_length_limit: stop == StopReason::Length });
            }
        };
        Err(TurnError::ServerFailed { why: self.model.transport.peer.quote(&why) })
    }

    fn failure(&self, error: ProviderError) -> Failure {
        let why = || self.model.transport.peer.quote(&error.to_string());
        match &error {
            ProviderError::Request(cause) => match cause.downcast_ref::<Failure>() {
                Some(from_transport) => from_transport.clone(),
                None => TurnError::Internal { why: why() }.into(),
            },
            ProviderError::Truncated => TurnError::Cut.into(),
            ProviderError::Json(_) => TurnError::ServerFailed { why: "its reply is not valid JSON".into() }.into(),
            _ => TurnError::ServerFailed { why: why() }.into(),
        }
    }
}
