use std::collections::BTreeMap;

use barwright_song::{ArticulationMap, Channel, Control, Id, Score, Span, Switch, Target, Track};
use schemars::JsonSchema;
use serde::Deserialize;

use super::articulation_map;
use crate::articulations::part::{self, Articulated};
use crate::articulations::{self, delay, names, text};
use crate::draft::Draft;
use crate::operation::Operation;
use crate::refusal::{Result, refuse};
use crate::select::{self, Selection};
use crate::words;

/// Bank, volume, pan and the sustain pedal mean the same to every library.
const UNIVERSAL: [u8; 5] = [0, 7, 10, 32, 64];

/// Move a part from its library to another
///
/// Each note keeps its articulation, found by name in the new map, and controllers that both maps name move to their
/// new numbers. What has no counterpart is listed, and those notes take the new map's first articulation.
#[derive(Deserialize, JsonSchema)]
pub struct Convert {
    /// The name of a saved map, or a map's text
    to: String,
    /// Track name, or several with commas
    track: Option<String>,
    /// Old and new names that differ, such as "spiccato=short, flautando=soft"
    pairs: Option<String>,
}

impl Operation for Convert {
    const NAME: &'static str = "convert-articulations";
    const EXAMPLE: &'static str = "--track Strings --to \"legato: cc32=20; spiccato: cc32=42; dynamics: cc11\"";

    fn run(self, draft: &mut Draft) -> Result<()> {
        let new = match articulation_map::saved(draft, &self.to) {
            Err(_) if self.to.contains([':', '=']) => text::parse("", &self.to, draft.middle_c())?,
            saved => saved?,
        };
        for track in (Selection { track: self.track.clone(), bars: None }).named_tracks(draft)? {
            let old = articulations::map_of(draft.score(), &track)?;
            let before = draft.score().clone();
            self.move_notes(draft, track.id, &old, &new)?;
            move_controllers(draft, &before, &track, &old, &new)?;
            draft.score_mut().tracks.replace(&track, Track { articulations: Some(new.clone()), ..track.clone() });
        }
        Ok(())
    }
}

impl Convert {
    /// For each articulation of `old`, the one in `new`.
    fn counterparts(&self, old: &ArticulationMap, new: &ArticulationMap) -> Result<Vec<Option<usize>>> {
        let mut found: Vec<_> = old.articulations.iter().map(|each| names::equivalent(new, &each.name)).collect();
        for (from, to) in names::pairs(self.pairs.as_deref().unwrap_or_default(), "spiccato=short")? {
            found[names::find(old, from)?] = Some(names::find(new, to)?);
        }
        Ok(found)
    }

    fn move_notes(&self, draft: &mut Draft, track: Id, old: &ArticulationMap, new: &ArticulationMap) -> Result<()> {
        let (label, meter) = (draft.score().track_label(track), draft.score().meter_map());
        let counterparts = self.counterparts(old, new)?;
        let stand_in = new.articulations.iter().position(|each| each.group == 0);
        let mut part = Articulated::read(draft.score(), track, old);
        // The bars in which each old articulation is used.
        let mut used: BTreeMap<usize, Vec<u32>> = BTreeMap::new();
        for played in &mut part.notes {
            let bar = meter.bar_at(select::felt_start(played.note.start));
            if new.is_keyswitch(played.note.key) {
                let key = draft.spelling(played.note.start).name(played.note.key);
                refuse!("{key} in bar {bar} of {label} is a keyswitch in the new map; move that note first");
            }
            for (group, index) in std::mem::take(&mut played.choice) {
                used.entry(index).or_default().push(bar);
                if old.articulations[index].switches.iter().any(|switch| matches!(switch, Switch::Channel(_))) {
                    played.note.channel = Channel::FIRST;
                }
                if let Some(index) = counterparts[index].or(stand_in.filter(|_| group == 0)) {
                    part::choose(played, new, index);
                }
            }
        }
        if part.notes.iter().any(|played| !played.note.lead.is_none()) {
            delay::set_leads(draft.score(), &mut part.notes, |played| Some(delay::of(played, new)));
            draft.say(format!("{label}: notes now start early by the new map's delays"));
        }
        part.write(draft, new, Span::ALL);
        for (index, mut bars) in used {
            let from = &old.articulations[index];
            bars.dedup();
            let bars = words::list(bars.iter().map(u32::to_string), 8);
            match (counterparts[index], stand_in.filter(|_| from.group == 0)) {
                (Some(to), _) if words::folded(&new.articulations[to].name) == words::folded(&from.name) => {}
                (Some(to), _) => draft.say(format!("{label}: {} became {}", from.name, new.articulations[to].name)),
                (None, stand_in) => {
                    let fate =
                        stand_in.map_or("dropped".to_owned(), |to| format!("now {}", new.articulations[to].name));
                    draft.say(format!(
                        "{label}: unmapped: {} (bars {bars}), {fate}; pairs can choose for it",
                        from.name
                    ));
                }
            }
        }
        Ok(())
    }
}

/// `score` is from before the switches were rewritten.
fn move_controllers(
    draft: &mut Draft,
    score: &Score,
    track: &Track,
    old: &ArticulationMap,
    new: &ArticulationMap,
) -> Result<()> {
    let label = score.track_label(track.id);
    let (mut moves, mut staying) = (Vec::new(), Vec::new());
    for target in score.targets(track.id).into_iter().filter(|&target| !part::is_switch_lane(score, track, target)) {
        let Target::Midi(channel, Control::Cc(number)) = target else { continue };
        let purpose = old.controllers.iter().find(|(_, own)| **own == number).map(|(purpose, _)| purpose);
        match purpose.and_then(|purpose| new.controllers.get(purpose)) {
            Some(&to) => moves.push((target, Target::Midi(channel, Control::Cc(to)))),
            None => staying.push((target, number, purpose)),
        }
    }
    for &(target, number, purpose) in &staying {
        let name = purpose.map_or(format!("cc{number}"), |purpose| format!("{purpose} (cc{number})"));
        if moves.iter().any(|&(_, to)| to == target) || switches_by(new, number) {
            refuse!(
                "the new map needs cc{number}, where {label} has {name} with nowhere to go; clear it, or name it in both maps"
            );
        }
        if purpose.is_some() || !UNIVERSAL.contains(&number) {
            draft.say(format!("{label}: unmapped: {name}, left as it is"));
        }
    }
    moves.retain(|(from, to)| from != to);
    // All are lifted before any is put down, as two may change places.
    moves.iter().for_each(|&(from, _)| draft.replace_points(track.id, from, Span::ALL, &[]));
    for (from, to) in moves {
        draft.replace_points(track.id, to, Span::ALL, &score.curve(track.id, from).0);
    }
    Ok(())
}

fn switches_by(map: &ArticulationMap, controller: u8) -> bool {
    let mut switches = map.articulations.iter().flat_map(|each| &each.switches);
    switches.any(|switch| matches!(switch, Switch::Cc { number, .. } if *number == controller))
}
