use barwright_song::{Span, Ticks};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::draft::Draft;
use crate::harmony::{self, Keys, Progression};
use crate::notation::chords;
use crate::operation::Operation;
use crate::refusal::{Result, refuse};
use crate::select::{self, Selection};
use crate::words;

/// Name the key and chords that the notes play
///
/// It listens to every pitched track that is not muted, unless some are named, and says where the harmony lane
/// disagrees. To keep the result, use detect-chords.
#[derive(Deserialize, JsonSchema)]
pub struct Chords {
    #[serde(flatten)]
    selection: Selection,
}

impl Operation for Chords {
    const NAME: &'static str = "chords";
    const EXAMPLE: &'static str = "--bars 9-16";
    const IS_QUERY: bool = true;

    fn run(self, draft: &mut Draft) -> Result<()> {
        let Heard { span, keys, chords: found } = Heard::new(draft, &self.selection)?;
        let (meter, lane) = (draft.score().meter_map(), harmony::chords_in(draft.score(), span));
        draft.say(format!("Key: {}", chords::keys_text(&meter, keys.changes)));
        draft.say(format!("Chords heard, {}\n{}", meter.bars(span), chords::lines(&meter, &found).join("\n")));
        let differing = harmony::differences(&lane, &found).into_iter().filter(|_| !lane.is_empty());
        let bars = Span::union(differing.map(|span| meter.whole_bars(span)));
        if !bars.is_empty() {
            let bars = words::list(bars.into_iter().map(|span| meter.bars(span).to_string()), 8);
            draft.say(format!("The harmony lane differs in {bars}"));
        }
        Ok(())
    }
}

/// The harmony of a selection, from its notes.
pub(super) struct Heard {
    pub span: Span,
    pub keys: Keys,
    pub chords: Progression,
}

impl Heard {
    /// The scope's tracks do not narrow it, as one part seldom has the whole chord.
    pub fn new(draft: &mut Draft, selection: &Selection) -> Result<Self> {
        let score = draft.score().clone();
        let meter = score.meter_map();
        // A last note held a moment past the barline does not start another bar.
        let whole = meter.whole_bars(Span::new(Ticks::ZERO, score.end() - select::TOGETHER));
        let span = selection.span(draft)?.unwrap_or(whole);
        let tracks = if selection.track.is_some() { selection.tracks(draft)? } else { harmony::audible(&score) };
        tracks.iter().for_each(|track| draft.rely_on(track.id, span));
        let chords = harmony::detect(&score, &tracks, span);
        if chords.is_empty() {
            refuse!(
                "there are no pitched notes in {} to take chords from; write them with set-chords",
                meter.bars(span)
            );
        }
        // A few bars seldom show their key, so it is taken from the whole song.
        let all = Keys::detect(&score, &tracks, Span::ALL);
        let later = all.changes.iter().copied().filter(|(at, _)| span.start < *at && *at < span.end);
        let changes = all.at(span.start).map(|key| (span.start, key)).into_iter().chain(later).collect();
        Ok(Self { span, keys: Keys { changes, ..all }, chords })
    }
}
