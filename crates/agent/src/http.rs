//! Requests to one server, with our own client.

use std::error::Error;
use std::io::ErrorKind;
use std::time::Duration;

use reqwest::header::{CONTENT_TYPE, HeaderMap};
use reqwest::{Client, Method, Response, redirect};

use crate::address::Address;
use crate::failure::{Failure, Peer};
use crate::{Secret, TurnError};

const CONNECT_TIME: Duration = Duration::from_secs(15);
/// Far above any real reply, and far below what would hurt the process that we are a guest in.
const LARGEST_BODY: usize = 128 << 20;

#[derive(Clone)]
pub struct Http {
    client: Client,
    idle: Duration,
    pub peer: Peer,
}

impl Http {
    pub fn new(base_url: &str, model: Option<&str>, key: Option<&Secret>, idle: Duration) -> Result<Self, TurnError> {
        let key = key.filter(|key| !key.expose().is_empty()).cloned();
        if key.as_ref().is_some_and(|key| !key.expose().bytes().all(|byte| matches!(byte, b' '..=b'~'))) {
            return Err(TurnError::MalformedKey);
        }
        let peer = Peer { address: Address::parse(base_url)?, model: model.map(str::to_owned), key };
        let builder = Client::builder()
            .user_agent(concat!("barwright/", env!("CARGO_PKG_VERSION")))
            .connect_timeout(CONNECT_TIME)
            // The prompt goes only where the user chose to send it.
            .redirect(redirect::Policy::none());
        let builder = if peer.address.is_this_machine() { builder.no_proxy() } else { builder };
        let client = builder.build().map_err(|error| TurnError::Internal { why: peer.quote(&root_cause(&error)) })?;
        Ok(Self { client, idle, peer })
    }

    /// Gives the body of a success.
    pub async fn send(
        &self,
        method: Method,
        url: &str,
        mut headers: HeaderMap,
        body: Vec<u8>,
    ) -> Result<Body, Failure> {
        headers.values_mut().for_each(|value| value.set_sensitive(true));
        let sent = self.client.request(method, url).headers(headers).body(body).send();
        let response = unless_silent(self.idle, sent).await?.map_err(|error| self.unanswered(&error))?;
        let (status, headers) = (response.status(), response.headers().clone());
        let body = Body { response, idle: self.idle, received: 0 };
        if status.is_success() {
            return Ok(body);
        }
        Err(self.peer.rejected(status.as_u16(), &headers, &body.text().await.unwrap_or_default()))
    }

    fn unanswered(&self, error: &reqwest::Error) -> TurnError {
        let why = match () {
            () if error.is_dns() => "no such host, or no network".into(),
            () if error.is_timeout() => "no answer".into(),
            () => self.peer.quote(&root_cause(error)),
        };
        if error.is_connect() || error.is_builder() {
            TurnError::Unreachable { url: self.peer.url(), why }
        } else {
            TurnError::ServerFailed { why }
        }
    }
}

pub struct Body {
    response: Response,
    idle: Duration,
    received: usize,
}

impl Body {
    /// Whether the server says that this is one document, not a stream of events.
    pub fn is_document(&self) -> bool {
        let kind = self.response.headers().get(CONTENT_TYPE).and_then(|value| value.to_str().ok());
        kind.is_some_and(|kind| kind.starts_with("application/json") || kind.starts_with("text/html"))
    }

    pub async fn chunk(&mut self) -> Result<Option<Vec<u8>>, TurnError> {
        let chunk = unless_silent(self.idle, self.response.chunk()).await?.map_err(|_| TurnError::Cut)?;
        self.received += chunk.as_ref().map_or(0, |chunk| chunk.len());
        if self.received > LARGEST_BODY {
            return Err(TurnError::ReplyTooLong);
        }
        Ok(chunk.map(Vec::from))
    }

    pub async fn text(mut self) -> Result<String, TurnError> {
        let mut bytes = Vec::new();
        while let Some(chunk) = self.chunk().await? {
            bytes.extend(chunk);
        }
        Ok(String::from_utf8_lossy(&bytes).into_owned())
    }
}

async fn unless_silent<T>(idle: Duration, work: impl Future<Output = T>) -> Result<T, TurnError> {
    tokio::time::timeout(idle, work).await.map_err(|_| TurnError::Stalled { after: idle })
}

/// reqwest's own text is "error sending request", which tells the user nothing.
fn root_cause(error: &(dyn Error + 'static)) -> String {
    match (error.source(), error.downcast_ref::<std::io::Error>().map(std::io::Error::kind)) {
        (_, Some(kind @ (ErrorKind::ConnectionRefused | ErrorKind::ConnectionReset))) => kind.to_string(),
        (Some(source), _) => root_cause(source),
        (None, _) => error.to_string(),
    }
}
