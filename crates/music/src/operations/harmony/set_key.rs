use barwright_song::{Span, Ticks};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::draft::Draft;
use crate::harmony::{self, Keys, Scale};
use crate::operation::Operation;
use crate::refusal::Result;
use crate::select::Selection;

/// Name the key, without moving any note
///
/// The modes are major, minor, dorian, phrygian, lydian, mixolydian, locrian, harmonic minor and melodic minor.
#[derive(Deserialize, JsonSchema)]
pub struct SetKey {
    /// Such as Eb major, F#m or D dorian
    key: String,
    /// Such as 9-16 or 9-end
    bars: Option<String>,
}

impl Operation for SetKey {
    const NAME: &'static str = "set-key";
    const EXAMPLE: &'static str = "--key \"A minor\" --bars 9-end";

    fn run(self, draft: &mut Draft) -> Result<()> {
        let scale = Scale::parse(&self.key)?;
        let whole = Span::new(Ticks::ZERO, Ticks::LIMIT);
        let span = Selection { track: None, bars: self.bars }.span_to_write(draft)?.unwrap_or(whole);
        let (score, ids) = draft.score_and_ids();
        // The first key would also hold for the other bars, so they get the one that they are in.
        if score.keys.is_empty() {
            let detected = Keys::of(score).changes;
            harmony::set_keys(score, whole, &detected, ids);
        }
        harmony::set_keys(score, span, &[(span.start, scale)], ids);
        Ok(())
    }
}
