use barwright_song::{ArticulationMap, Span, Track};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::articulations::{import, text};
use crate::draft::Draft;
use crate::operation::Operation;
use crate::refusal::{Result, refusal, refuse};
use crate::select::Selection;
use crate::{MapKind, MapToSave, words};

/// Give a track its library's keyswitches, controllers and delays
///
/// A map has an entry for each articulation: its name, a colon, then keys (C0, or 24 v1 with a velocity), cc32=42, pc5
/// for a program, ch2 for a channel, 100ms for how late it speaks, held, or group2 for one that combines with the
/// others. "dynamics: cc1" names a controller. Start with "middle c: C3" if the library's manual counts that way, as
/// Kontakt does. No note is changed: to move a part to another library, use convert-articulations.
#[derive(Deserialize, JsonSchema)]
pub struct SetMap {
    /// Such as "legato: C0 100ms; spiccato: D0 60ms; dynamics: cc1"
    map: Option<String>,
    /// Track name, or several with commas
    track: Option<String>,
    /// Save it for other songs by this name; alone, use that saved map
    name: Option<String>,
    /// Import a .keyswitch, .expressionmap or .reabank file
    file: Option<String>,
    /// Which bank of the file
    bank: Option<String>,
    /// Overwrite the saved map of that name
    #[serde(default)]
    replace: bool,
    /// Take the track's map away
    #[serde(default)]
    remove: bool,
}

impl Operation for SetMap {
    const NAME: &'static str = "articulation-map";
    const EXAMPLE: &'static str = "--track Strings --map \"legato: C0 100ms; spiccato: D0 60ms; dynamics: cc1\"";

    fn run(self, draft: &mut Draft) -> Result<()> {
        let tracks = Selection { track: self.track.clone(), bars: None }.named_tracks(draft)?;
        let map = if self.remove { None } else { Some(self.map(draft)?) };
        for track in tracks {
            draft.score_mut().tracks.replace(&track, Track { articulations: map.clone(), ..track.clone() });
            let Some(map) = &map else { continue };
            let notes = draft.score().notes(track.id, Span::ALL);
            let count = notes.iter().filter(|note| map.is_keyswitch(note.key)).count();
            if count > 0 {
                let (label, count) = (draft.score().track_label(track.id), words::count(count, "note"));
                draft.say(format!(
                    "{label}: {count} of {} lie on the map's keys, and count as keyswitches",
                    notes.len()
                ));
            }
        }
        if let Some(map) = map {
            let lines = text::print(&map, draft.middle_c());
            draft.say(words::list(lines.lines().map(str::to_owned), 24).replace(", ", "; "));
        }
        Ok(())
    }
}

impl SetMap {
    fn map(&self, draft: &mut Draft) -> Result<ArticulationMap> {
        let middle_c = draft.middle_c();
        let mut map = match (&self.map, &self.file, &self.name) {
            (Some(_), Some(_), _) => refuse!("give either map or file, not both"),
            (Some(map), None, _) => text::parse("", map, middle_c)?,
            (None, Some(path), _) => {
                let found = import::pick(import::read(path, &draft.map_file(path)?, middle_c)?, self.bank.as_deref())?;
                if !found.left_out.is_empty() {
                    draft.say(format!("Left out: {}", words::list(found.left_out, 8)));
                }
                found.map
            }
            (None, None, Some(name)) => return saved(draft, name),
            (None, None, None) => {
                refuse!("give the map as text, a file to import, or the name of a saved one; maps lists those")
            }
        };
        map.name = self.name.as_deref().map_or(map.name, |name| name.trim().to_owned());
        if !map.name.is_empty() {
            let lines = text::print(&map, middle_c);
            let differs = |saved: &str| text::parse(&map.name, saved, middle_c).as_ref() != Ok(&map);
            let to_save = MapToSave { kind: MapKind::Articulations, name: map.name.clone(), text: lines };
            draft.save_map(to_save, self.replace, differs)?;
        }
        Ok(map)
    }
}

pub(super) fn saved(draft: &Draft, name: &str) -> Result<ArticulationMap> {
    let lines = draft.saved_map(MapKind::Articulations, name)?;
    text::parse(name.trim(), &lines, draft.middle_c()).map_err(|why| refusal!("the saved map \"{name}\": {why}"))
}
