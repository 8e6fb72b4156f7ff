use schemars::JsonSchema;
use serde::Deserialize;

use crate::draft::Draft;
use crate::notation::{Mode, Part};
use crate::operation::Operation;
use crate::refusal::{Result, refuse};
use crate::select::Selection;

/// Write notes in place of the bars or drums given
///
/// Notes written as they read keep their feel.
#[derive(Deserialize, JsonSchema)]
pub struct Write {
    /// Lines of notation, such as "9: C4/4 E4 G4/2"
    notes: String,
    #[serde(flatten)]
    selection: Selection,
    /// Keep the notes that are there
    #[serde(default)]
    add: bool,
    /// Replace the whole range: empty its bars and drums that are not given
    #[serde(default)]
    clear: bool,
}

impl Operation for Write {
    const NAME: &'static str = "write";
    const EXAMPLE: &'static str = "--track Bass --notes \"9: C2/4 r/8 C2 G2/2\"";

    fn run(self, draft: &mut Draft) -> Result<()> {
        let track = self.selection.one_track(draft)?;
        let score = draft.score().clone();
        if !track.takes_notes() {
            refuse!(
                "{} is not an instrument track, so it takes no notes; make one with add-track",
                score.track_label(track.id)
            );
        }
        let within = self.selection.span_to_write(draft)?.map(|span| score.meter_map().bars(span));
        let mode = match (self.add, self.clear) {
            (true, true) => refuse!("add keeps the notes that are there and clear removes them; set only one"),
            (true, false) => Mode::Add,
            (false, true) => Mode::Clear,
            (false, false) => Mode::Replace,
        };
        let (edits, spans) =
            Part::new(&score, &track, draft.middle_c()).rewrite(&self.notes, within, mode, &mut draft.ids)?;
        spans.into_iter().for_each(|span| draft.rely_on(track.id, span));
        draft.edit_notes(edits);
        Ok(())
    }
}
