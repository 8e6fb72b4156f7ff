use schemars::JsonSchema;
use serde::Deserialize;

use crate::draft::Draft;
use crate::operation::Operation;
use crate::refusal::Result;
use crate::takes;

/// Throw takes away
#[derive(Deserialize, JsonSchema)]
pub struct DropTake {
    /// Such as A,C or all
    take: String,
}

impl Operation for DropTake {
    const NAME: &'static str = "drop-take";
    const EXAMPLE: &'static str = "--take all";

    fn run(self, draft: &mut Draft) -> Result<()> {
        let song = draft.song().clone();
        for take in takes::find_all(&song, &self.take)? {
            draft.takes_mut().remove(take);
        }
        Ok(())
    }
}
