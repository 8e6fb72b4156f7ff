use barwright_song::{Marker, Score, Span, Ticks};
use schemars::JsonSchema;
use serde::Deserialize;

use super::position;
use crate::draft::Draft;
use crate::notation::time::position_text;
use crate::operation::Operation;
use crate::refusal::{Result, refusal, refuse};
use crate::{colors, words};

/// Set, move, rename or remove a marker
///
/// A marker starts a section, which runs to the next. Its name can then stand for its bars. Where several share a name,
/// `at` picks one.
#[derive(Deserialize, JsonSchema)]
pub struct SetMarker {
    /// Such as Chorus
    name: Option<String>,
    /// Where it is, such as 9 or 9@3
    at: Option<String>,
    /// Move it here
    to: Option<String>,
    /// A new name
    rename: Option<String>,
    /// Such as blue or #f08a4b
    color: Option<String>,
    /// Remove it
    #[serde(default)]
    remove: bool,
}

impl Operation for SetMarker {
    const NAME: &'static str = "marker";
    const EXAMPLE: &'static str = "--name Chorus --at 9";

    fn run(self, draft: &mut Draft) -> Result<()> {
        let score = draft.score().clone();
        let at = self.at.as_deref().map(|text| position(&score, text)).transpose()?;
        let only_sets = self.to.is_none() && self.rename.is_none() && !self.remove;
        let (old, mut new) = match (&self.name, at.or(draft.scope().span.map(|span| span.start))) {
            (Some(name), Some(place)) if only_sets && (at.is_some() || self.color.is_none()) => {
                let old = score.markers.overlapping(Span::instant(place)).next();
                let (id, color) = old.map_or_else(|| (draft.ids.fresh(), None), |old| (old.id, old.color));
                (old, Marker { id, at: place, name: words::one_line(name, "marker")?.to_owned(), color })
            }
            _ if only_sets && self.color.is_none() => refuse!("give the marker's name and place, as in Chorus --at 9"),
            _ => find(&score, self.name.as_deref(), at).map(|old| (Some(old), old.clone()))?,
        };
        if let Some(name) = &self.rename {
            new.name = words::one_line(name, "marker")?.to_owned();
        }
        new.at = self.to.as_deref().map_or(Ok(new.at), |to| position(&score, to))?;
        new.color = self.color.as_deref().map_or(Ok(new.color), colors::parse)?;
        let markers = &mut draft.score_mut().markers;
        old.map(|old| markers.remove(old));
        markers.extend((!self.remove).then_some(new));
        Ok(())
    }
}

fn find<'a>(score: &'a Score, name: Option<&str>, at: Option<Ticks>) -> Result<&'a Marker> {
    let meter = score.meter_map();
    let fits = |marker: &&Marker| {
        // By its text, as a marker may lie a little off the beat that it is listed at.
        at.is_none_or(|at| position_text(&meter, at) == position_text(&meter, marker.at))
            && name.is_none_or(|name| words::folded(name) == words::folded(&marker.name))
    };
    let listed = |markers: &[&Marker]| {
        words::list(markers.iter().map(|m| format!("{}={}", position_text(&meter, m.at), m.name.escape_debug())), 16)
    };
    let all: Vec<&Marker> = score.markers.iter().collect();
    match all.iter().copied().filter(fits).collect::<Vec<_>>().as_slice() {
        [marker] if name.is_some() || at.is_some() => Ok(marker),
        [] if all.is_empty() => Err(refusal!("the song has no markers; set one, as in Chorus --at 9")),
        [] => Err(refusal!("there is no such marker; the song has {}", listed(&all))),
        several => Err(refusal!("choose one marker by its name or with at: {}", listed(several))),
    }
}
