use schemars::JsonSchema;
use serde::Deserialize;

use crate::draft::Draft;
use crate::operation::Operation;
use crate::refusal::{Result, refuse};
use crate::{tracks, words};

/// Add an instrument track. Its name picks its built-in sound
#[derive(Deserialize, JsonSchema)]
pub struct AddTrack {
    /// Such as Strings
    name: String,
    /// Make it a drum kit
    #[serde(default)]
    drums: bool,
}

impl Operation for AddTrack {
    const NAME: &'static str = "add-track";
    const EXAMPLE: &'static str = "--name Strings";

    fn run(self, draft: &mut Draft) -> Result<()> {
        let name = self.name.trim();
        if name.is_empty() || name.contains(char::is_control) {
            refuse!("give the track a name on one line, such as Strings");
        }
        let tracks = draft.score().tracks.clone();
        if let Some(twin) = tracks.iter().find(|track| words::folded(&track.name) == words::folded(name)) {
            refuse!("there is already a track called \"{}\"; write to that one, or choose another name", twin.name);
        }
        let mut track = tracks::new(draft, name);
        track.drums = track.drums.or(self.drums.then_some(true));
        draft.score_mut().tracks.insert(track);
        Ok(())
    }
}
