use schemars::JsonSchema;
use serde::Deserialize;

use super::follow_chords;
use crate::draft::Draft;
use crate::harmony;
use crate::notation::chords;
use crate::operation::Operation;
use crate::refusal::{Result, refuse};
use crate::select::Selection;

/// Write chord symbols into the harmony lane
///
/// Each line replaces its bars. | starts the next bar, @3 is a beat, chords with no beat share the bar evenly, % repeats
/// the last chord and N.C. is none. No note changes unless follow is set. To keep a melody, name the other tracks.
#[derive(Deserialize, JsonSchema)]
pub struct SetChords {
    /// Such as "5: Am7 D7@3 | Gmaj7 | C/E"
    chords: String,
    #[serde(flatten)]
    selection: Selection,
    /// Retune the tracks' notes to fit, as follow-chords does
    #[serde(default)]
    follow: bool,
}

impl Operation for SetChords {
    const NAME: &'static str = "set-chords";
    const EXAMPLE: &'static str = "--chords \"6: Abmaj7\" --follow";

    fn run(self, draft: &mut Draft) -> Result<()> {
        let within = self.selection.span_to_write(draft)?;
        let written = chords::parse(draft.score(), &self.chords, within)?;
        let (before, meter) = (draft.score().clone(), draft.score().meter_map());
        for (span, chords) in &written {
            if let Some(asked) =
                within.filter(|asked| self.selection.bars.is_some() && !meter.whole_bars(*asked).covers(*span))
            {
                refuse!("the chords are for {}, outside {}; make the two agree", meter.bars(*span), meter.bars(asked));
            }
            let (score, ids) = draft.score_and_ids();
            harmony::set_chords(score, *span, chords, ids);
        }
        if self.follow {
            for (span, _) in written {
                follow_chords::follow(draft, &self.selection, span, &before)?;
            }
        }
        Ok(())
    }
}
