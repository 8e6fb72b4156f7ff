use std::collections::HashMap;

use barwright_song::{Id, Key, Span};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::checks::{self, Instrument, Kind, Passage};
use crate::draft::{Draft, NoteEdit};
use crate::operation::Operation;
use crate::refusal::{Result, refuse};
use crate::select::{self, Selection};

/// Make a piano part playable, keeping its melody
///
/// It moves inner notes and leaping chords by octaves, drops doublings, and shortens notes that no hand can hold. The
/// top line never changes, and the bass only when nothing else will do. Any one track that is named is taken for a piano.
#[derive(Deserialize, JsonSchema)]
pub struct FixPlayability {
    #[serde(flatten)]
    selection: Selection,
}

impl Operation for FixPlayability {
    const NAME: &'static str = "fix-playability";
    const EXAMPLE: &'static str = "--track Keys --bars 1-8";

    fn run(self, draft: &mut Draft) -> Result<()> {
        let tracks: Vec<Id> = self.selection.tracks(draft)?.iter().map(|track| track.id).collect();
        let (span, middle_c) = (self.selection.span(draft)?.unwrap_or(Span::ALL), draft.middle_c());
        let piano = (tracks.len() == 1).then(|| Instrument::parse("piano")).transpose()?;
        let score = draft.score().clone();
        let passage = Passage::new(&score, &tracks, span, piano.as_ref(), middle_c);
        let Some(remedies) = checks::mend(&passage) else {
            refuse!("there are no piano notes here; name the one track that a pianist is to play");
        };
        let mut remedies: HashMap<_, _> = remedies
            .into_iter()
            .map(|(old, new)| ((passage.parts[old.part].track.id, old.id, old.span.start), new))
            .collect();
        let mut edits = Vec::new();
        for &track in &tracks {
            for old in select::notes(&score, track, span) {
                edits.extend(remedies.remove(&(track, old.note.id, old.note.start)).map(|remedy| match remedy {
                    None => NoteEdit::remove(track, old),
                    Some(new) => NoteEdit::change(track, old, |note| {
                        (note.key, note.length) = (Key::from_bits(new.key as u8), new.span.length());
                    }),
                }));
            }
        }
        draft.edit_notes(edits);
        let score = draft.score().clone();
        let faults = [Kind::Span, Kind::Density, Kind::Leap, Kind::Speed, Kind::Hold];
        let left = checks::find(&Passage::new(&score, &tracks, span, piano.as_ref(), middle_c), &faults);
        draft.say(if left.is_empty() { "Two hands can play it" } else { "Left, as the melody is kept:" });
        checks::lines(&score, &left, 3).into_iter().for_each(|line| draft.say(line));
        Ok(())
    }
}
