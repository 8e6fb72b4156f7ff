use schemars::JsonSchema;
use serde::Deserialize;

use super::part::{Part, is_lowest};
use crate::draft::Draft;
use crate::harmony::leading::{self, Voicing};
use crate::harmony::revoice::{self, Kept};
use crate::operation::Operation;
use crate::refusal::{Result, refuse};
use crate::select::NoteSelection;
use crate::words;

/// Revoice a part's chords so that they move less
///
/// Each chord of three or more notes keeps its pitch classes, its timing and about its register, and the outer voices
/// avoid parallel fifths and octaves. A chord of four or more keeps its bass if no other part plays one. A tune in its
/// own rhythm stays.
#[derive(Deserialize, JsonSchema)]
pub struct SmoothVoices {
    #[serde(flatten)]
    selection: NoteSelection,
    /// The top notes are the tune, so leave them
    #[serde(default)]
    keep_top: bool,
}

impl Operation for SmoothVoices {
    const NAME: &'static str = "smooth-voices";
    const EXAMPLE: &'static str = "--track Keys --bars 9-16";

    fn run(self, draft: &mut Draft) -> Result<()> {
        let (score, mut edits) = (draft.score().clone(), Vec::new());
        let kept = Kept { top: self.keep_top, is_bass: &|note| is_lowest(&score, note) };
        for selected in self.selection.pitched(draft, "")? {
            let part = Part::around(draft, &selected);
            let (keys, [before, after]) = revoice::smooth(&part.notes, &part.is_free, &kept);
            if before.len() > 1 {
                let ((motion, parallels), (was, had)) = (measure(&after), measure(&before));
                draft.say(format!(
                    "{}: the voices move {}, was {was}; {} in the outer voices, was {had}",
                    score.track_label(part.track),
                    words::count(motion as usize, "semitone"),
                    words::count(parallels, "parallel")
                ));
                edits.extend(part.retuned(&score, keys));
            }
        }
        if edits.is_empty() {
            refuse!(
                "there are no two chords of three or more notes there to lead between; write some with voice-chords"
            );
        }
        draft.edit_notes(edits);
        Ok(())
    }
}

/// The motion in semitones, and the number of outer parallels.
fn measure(chords: &[Voicing]) -> (u32, usize) {
    let motion = chords.windows(2).map(|pair| leading::motion(&pair[0], &pair[1])).sum();
    (motion, chords.windows(2).filter(|pair| leading::has_parallels(&pair[0], &pair[1])).count())
}
