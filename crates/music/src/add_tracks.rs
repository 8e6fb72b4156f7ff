//! Bringing another file's tracks into a song.

use std::collections::HashMap;

use barwright_song::{
    Bars, Clip, Entry, Event, Id, Patch, Point, Role, Score, Song, Span, Ticks, Timeline, Track, limits,
};

use crate::draft::Draft;
use crate::refusal::{Result, refusal, refuse};
use crate::sync::rank_after;
use crate::{Context, Outcome, report, select};

/// Adds the instrument and audio tracks of `other`, or those named in `only`, with its bar 1 at `bar`.
pub fn add_tracks(song: &Song, other: &Score, bar: u32, only: Option<&str>, context: &Context) -> Result<Outcome> {
    let bar = select::writable(&song.score, Bars { first: bar.max(1), last: bar.max(1) })?.first;
    let (mut draft, by) = (Draft::new(song, context), song.score.meter_map().bar_start(bar));
    let mut ids: HashMap<Id, Id> = HashMap::new();
    let other = other.renamed(&mut |id| *ids.entry(id).or_insert_with(|| draft.ids.fresh()));
    let named = only.map(|names| select::tracks(&other, names)).transpose()?;
    let is_wanted =
        |track: &&Track| named.as_ref().map_or(!other.timeline(track.id).is_empty(), |named| named.contains(&track.id));
    let score = draft.score_mut();
    let mut previous =
        score.tracks.iter().rfind(|track| !matches!(track.role, Role::Effect | Role::Master)).map(Entry::rank);
    for track in other.tracks.iter().filter(|track| track.role == Role::Regular).filter(is_wanted) {
        let (rank, output) = (rank_after(score, previous), score.master().map(|master| master.id));
        previous = Some(rank);
        score.tracks.insert(Track { rank, output, parent: None, sends: Vec::new(), solo: false, ..track.clone() });
        other
            .reachable_from(track.id)
            .into_iter()
            .for_each(|id| score.edit_timeline(id, |slot| slot.clone_from(other.timeline(id))));
        score.edit_timeline(track.id, |own| shift(own, by));
    }
    if score.tracks.len() == song.score.tracks.len() {
        refuse!("the file has no track with music on it; choose another file");
    }
    limits::check(score).map_err(|why| refusal!("{why}"))?;
    let text = report::describe(&song.score, score, context.middle_c);
    Ok(Outcome { patch: Patch::between(song, &Song { score: score.clone(), ..song.clone() }), ..Outcome::saying(text) })
}

fn shift(timeline: &mut Timeline, by: Ticks) {
    timeline.clips = timeline.clips.iter().map(|clip| Clip { start: clip.start + by, ..clip.clone() }).collect();
    timeline.notes = timeline.notes.iter().map(|note| note.shifted(by)).collect();
    timeline.events = timeline.events.iter().map(|event| Event { at: event.at + by, ..event.clone() }).collect();
    for lane in timeline.lanes.values_mut() {
        *lane = lane.overlapping(Span::ALL).map(|point| Point { at: point.at + by, ..*point }).collect();
    }
}
