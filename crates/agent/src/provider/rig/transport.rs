//! Carries rig's requests over our own client, which keeps timeouts, proxies and the reading of errors ours.

use futures::stream::{self, BoxStream};
use futures::{StreamExt, TryStreamExt};
use rig_core::ProviderError;
use rig_core::driver::{Exchange, Opened, Opening, Transport};
use rig_core::http_client::framing::SseFramer;
use rig_core::wire::{self, Encoded, Wire, WireFrame};

use crate::TurnError;
use crate::failure::Failure;
use crate::http::{Body, Http};

type Payloads = BoxStream<'static, Result<String, Failure>>;

impl<W: Wire<Payload = Encoded, Frame = WireFrame>> Transport<W> for Http {
    fn send(&self, payload: Encoded, _: Exchange) -> Opening<WireFrame> {
        let http = self.clone();
        Opening::new(async move {
            let payloads = open(&http, payload).await.map_err(ProviderError::request)?;
            // rig misses an error that comes beside a choice, as OpenRouter's does.
            let frames = payloads.map(move |payload| {
                let payload = payload?;
                http.peer.reported(&payload).map_or(Ok(WireFrame::Text(payload)), Err)
            });
            Ok(Opened::new(frames.map_err(ProviderError::request)))
        })
    }
}

async fn open(http: &Http, payload: Encoded) -> Result<Payloads, Failure> {
    let (head, wire::Body::Bytes(bytes)) = payload.request.into_parts() else {
        return Err(TurnError::Internal { why: "a chat request cannot be a form".into() }.into());
    };
    let body = http.send(head.method, &head.uri.to_string(), head.headers, bytes).await?;
    if !body.is_document() {
        return Ok(events(body));
    }
    // Some gateways answer whole though asked to stream.
    let document = body.text().await?;
    if !document.trim_start().starts_with('{') {
        return Err(TurnError::NotAModelServer { url: http.peer.url() }.into());
    }
    Ok(stream::iter([Ok(document)]).boxed())
}

/// The data of each server-sent event. An event that the stream ends within is left out.
fn events(body: Body) -> Payloads {
    let batches = stream::try_unfold((body, SseFramer::new()), |(mut body, mut framer)| async move {
        let Some(chunk) = body.chunk().await? else { return Ok::<_, Failure>(None) };
        let data = framer.push(&chunk).map(|event| event.data).filter(|data| !data.trim().is_empty());
        let batch: Vec<_> = data.map(Ok).collect();
        Ok(Some((stream::iter(batch), (body, framer))))
    });
    batches.try_flatten().boxed()
}
