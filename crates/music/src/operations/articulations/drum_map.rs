use std::collections::{BTreeMap, BTreeSet};

use barwright_song::{Key, Span, Track};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::articulations::text;
use crate::draft::{Draft, NoteEdit};
use crate::operation::Operation;
use crate::refusal::{Result, refusal, refuse};
use crate::select::Selection;
use crate::{MapKind, MapToSave, drums, words};

/// Name the drums of a kit that isn't General MIDI
///
/// The names are then read and written in drum lines. With convert, each hit moves to the key that has its drum in the
/// new map, and drums that it lacks are listed.
#[derive(Deserialize, JsonSchema)]
pub struct DrumMap {
    /// Such as "kick: 36; snare: 40; hat: 44", or gm for General MIDI
    map: Option<String>,
    /// Track name, or several with commas
    track: Option<String>,
    /// Save it for other songs by this name; alone, use that saved map
    name: Option<String>,
    /// Move the notes too
    #[serde(default)]
    convert: bool,
    /// Overwrite the saved map of that name
    #[serde(default)]
    replace: bool,
}

impl Operation for DrumMap {
    const NAME: &'static str = "drum-map";
    const EXAMPLE: &'static str = "--track Drums --map \"kick: 24; snare: 26; hat: 30\" --convert";

    fn run(self, draft: &mut Draft) -> Result<()> {
        let tracks = Selection { track: self.track.clone(), bars: None }.named_tracks(draft)?;
        let drum_names = self.names(draft)?;
        for old in tracks {
            let new = Track { drums: Some(true), drum_names: drum_names.clone(), ..old.clone() };
            let (mut edits, mut unmapped) = (Vec::new(), BTreeSet::new());
            for hit in draft.score().sounding(old.id, Span::ALL) {
                let key = hit.note.key;
                match self.convert.then(|| drums::counterpart(&old, key, &new)) {
                    Some(Some(to)) => edits.push(NoteEdit::change(old.id, hit, |note| note.key = to)),
                    None if drum_names.is_empty() || drum_names.contains_key(&key) => {}
                    _ => drop(unmapped.insert(key)),
                }
            }
            draft.edit_notes(edits);
            if !unmapped.is_empty() {
                let names = words::list(unmapped.into_iter().map(|key| drums::name(&old, key)), 16);
                draft.say(format!("{}: unmapped, and left on their keys: {names}", draft.score().track_label(old.id)));
            }
            draft.score_mut().tracks.replace(&old, new);
        }
        Ok(())
    }
}

impl DrumMap {
    fn names(&self, draft: &mut Draft) -> Result<BTreeMap<Key, String>> {
        let middle_c = draft.middle_c();
        match (&self.map, &self.name) {
            (Some(map), _) if matches!(words::folded(map).as_str(), "gm" | "general midi") => Ok(BTreeMap::new()),
            (Some(map), name) => {
                let names = text::parse_drums(map, middle_c)?;
                if let Some(name) = name {
                    let (name, lines) = (name.trim().to_owned(), text::print_drums(&names));
                    let differs = |saved: &str| text::parse_drums(saved, middle_c).as_ref() != Ok(&names);
                    draft.save_map(MapToSave { kind: MapKind::Drums, name, text: lines }, self.replace, differs)?;
                }
                Ok(names)
            }
            (None, Some(name)) => text::parse_drums(&draft.saved_map(MapKind::Drums, name)?, middle_c)
                .map_err(|why| refusal!("the saved map \"{name}\": {why}")),
            (None, None) => refuse!("give the map as text, or the name of a saved one; maps lists those"),
        }
    }
}
