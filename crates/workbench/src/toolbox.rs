//! The operations, as the agent's tools.

use std::sync::Mutex;

use barwright_agent::{ToolSpec, Toolbox};
use barwright_music::Context;
use barwright_song::{Change, Id, Scope, Song};
use barwright_store::{StoreError, Turn};
use serde_json::Value;

use crate::error::{Error, Result};
use crate::shared::lock;
use crate::{Invocation, Session, TurnEvent, session};

pub(crate) struct Operations<'a> {
    pub session: &'a Mutex<Session>,
    pub turn: Turn,
    pub scope: &'a Scope,
    /// The song as the model takes it to be: as it last read it, with its own edits since.
    pub seen: Song,
    pub own_tracks: Vec<Id>,
    pub tell: &'a dyn Fn(TurnEvent),
}

impl Operations<'_> {
    fn run(&mut self, invocation: &Invocation) -> Result<String> {
        let mut session = lock(self.session);
        let context = Context { agent: Some(self.own_tracks.clone()), ..session::context(self.scope) };
        let outcome = session.run_in(&self.turn, invocation, &context, Some(&self.seen.score));
        for change in outcome.iter().flat_map(|done| &done.patch.score) {
            if let Change::Track(swap) = change {
                self.own_tracks.extend(swap.after.iter().filter(|_| swap.before.is_none()).map(|track| track.id));
            }
        }
        let own = outcome
            .as_ref()
            .ok()
            .filter(|_| !invocation.is_query())
            .and_then(|done| done.patch.applied_to(&self.seen).ok());
        match (own, &outcome) {
            (Some(seen), _) => self.seen = seen,
            // It has just read, or has been told to.
            (None, Ok(_) | Err(Error::Store(StoreError::Stale(_)))) => self.seen = session.song().clone(),
            (None, Err(_)) => {}
        }
        Ok(outcome?.text)
    }
}

/// A small model leaves out what is optional, and an edit that names no track changes them all.
fn schema(operation: &barwright_music::Definition) -> Value {
    let mut schema = operation.schema();
    if !operation.is_query
        && schema.pointer("/properties/track").is_some()
        && let Some(Value::Array(required)) = schema.get_mut("required")
        && !required.contains(&"track".into())
    {
        required.insert(0, "track".into());
    }
    schema
}

impl Toolbox for Operations<'_> {
    fn specs(&self) -> Vec<ToolSpec> {
        let spec = |operation: &barwright_music::Definition| ToolSpec {
            name: operation.name.to_owned(),
            description: operation.summary.clone(),
            parameters: schema(operation),
        };
        barwright_music::operations().iter().map(spec).collect()
    }

    fn call(&mut self, name: &str, arguments: &Value) -> std::result::Result<String, String> {
        let invocation = Invocation::new(name, arguments.clone()).map_err(|why| why.to_string())?;
        (self.tell)(TurnEvent::Started(invocation.to_string()));
        let result = self.run(&invocation).map_err(|why| why.to_string());
        (self.tell)(TurnEvent::Finished(result.clone()));
        result
    }
}
