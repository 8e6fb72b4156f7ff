use schemars::JsonSchema;
use serde::Deserialize;

use super::articulation_map;
use crate::articulations::{import, text};
use crate::draft::Draft;
use crate::operation::Operation;
use crate::refusal::Result;
use crate::select::Selection;
use crate::{MapKind, words};

/// Show articulation and drum maps: tracks', saved, or a file's
#[derive(Deserialize, JsonSchema)]
pub struct Maps {
    /// Track name, or several with commas
    track: Option<String>,
    /// Show this saved map
    name: Option<String>,
    /// Show this .keyswitch, .expressionmap or .reabank file
    file: Option<String>,
    /// Which bank of the file
    bank: Option<String>,
}

impl Operation for Maps {
    const NAME: &'static str = "maps";
    const EXAMPLE: &'static str = "--track Strings";
    const IS_QUERY: bool = true;

    fn run(self, draft: &mut Draft) -> Result<()> {
        let middle_c = draft.middle_c();
        if let Some(path) = &self.file {
            let found = import::read(path, &draft.map_file(path)?, middle_c)?;
            if found.len() > 1 && self.bank.is_none() {
                found.iter().zip(1..).for_each(|(each, number)| draft.say(format!("#{number} {}", each.map.name)));
                return Ok(());
            }
            let found = import::pick(found, self.bank.as_deref())?;
            draft.say(format!("{}\n{}", found.map.name, text::print(&found.map, middle_c)));
            if !found.left_out.is_empty() {
                draft.say(format!("Left out: {}", words::list(found.left_out, 8)));
            }
        } else if let Some(name) = &self.name {
            let lines = match (articulation_map::saved(draft, name), draft.saved_map(MapKind::Drums, name)) {
                (Err(_), Ok(drums)) => text::print_drums(&text::parse_drums(&drums, middle_c)?),
                (map, _) => text::print(&map?, middle_c),
            };
            draft.say(lines);
        } else {
            for track in (Selection { track: self.track.clone(), bars: None }).tracks(draft)? {
                let label = draft.score().track_label(track.id);
                if let Some(map) = &track.articulations {
                    draft.say(format!(
                        "{}\n{}",
                        format!("{label}, articulations {}", map.name).trim_end(),
                        text::print(map, middle_c)
                    ));
                }
                if !track.drum_names.is_empty() {
                    draft.say(format!("{label}, drums\n{}", text::print_drums(&track.drum_names)));
                } else if track.articulations.is_none() && self.track.is_some() {
                    draft.say(format!("{label}: {}", if track.is_kit() { "General MIDI drums" } else { "no map" }));
                }
            }
            for (kind, word) in [(MapKind::Articulations, "articulation"), (MapKind::Drums, "drum")] {
                let names = words::list(draft.map_names(kind), 60);
                draft.say(format!("Saved {word} maps: {}", if names.is_empty() { "none" } else { &names }));
            }
        }
        Ok(())
    }
}
