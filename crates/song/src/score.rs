//! The music of a song.

use std::collections::{BTreeMap, HashSet};
use std::sync::{Arc, LazyLock};

use serde::{Deserialize, Serialize};

use crate::{
    Chord, Entry, Id, KeyChange, Marker, MeterChange, MeterMap, Parameter, Point, Role, Sorted, Span, TempoMap, Ticks,
    Timeline, Track,
};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Score {
    pub info: Info,
    /// In quarter notes a minute.
    pub tempo: Sorted<Point>,
    pub meter: Sorted<MeterChange>,
    pub markers: Sorted<Marker>,
    pub keys: Sorted<KeyChange>,
    pub chords: Sorted<Chord>,
    pub tracks: Sorted<Track>,
    timelines: Sorted<Arc<Timeline>>,
}

/// Title, artist and the like, by DAWproject's names for them.
pub type Info = BTreeMap<String, String>;

static EMPTY: LazyLock<Timeline> = LazyLock::new(Timeline::default);

impl Score {
    pub fn title(&self) -> Option<&str> {
        self.info.get("Title").map(String::as_str).filter(|title| !title.is_empty())
    }

    /// Build it once for many lookups.
    pub fn tempo_map(&self) -> TempoMap {
        TempoMap::new(self.tempo.iter())
    }

    /// Build it once for many lookups.
    pub fn meter_map(&self) -> MeterMap {
        MeterMap::new(self.meter.iter())
    }

    pub fn track(&self, id: Id) -> Option<&Track> {
        self.tracks.find(id)
    }

    pub fn master(&self) -> Option<&Track> {
        self.tracks.iter().find(|track| track.role == Role::Master)
    }

    /// What to call a track in a message: its name, with its number if that is not enough.
    pub fn track_label(&self, id: Id) -> String {
        match self.tracks.iter().enumerate().find(|(_, track)| track.id == id) {
            Some((index, track)) if track.name.trim().is_empty() => format!("Track {}", index + 1),
            Some((index, track)) if self.tracks.iter().any(|twin| twin.id != id && twin.name == track.name) => {
                format!("{} #{}", track.name.trim(), index + 1)
            }
            Some((_, track)) => track.name.trim().to_owned(),
            None => "a removed track".to_owned(),
        }
    }

    /// A parameter, with the track that it is on.
    pub fn parameter(&self, id: Id) -> Option<(&Track, &Parameter)> {
        self.tracks.iter().find_map(|track| Some((track, track.parameters().find(|parameter| parameter.id == id)?)))
    }

    /// A track's or a clip's. One that holds nothing may have any id.
    pub fn timeline(&self, id: Id) -> &Timeline {
        self.timelines.get(id).map_or(&EMPTY, |timeline| timeline)
    }

    pub fn timelines(&self) -> impl Iterator<Item = &Timeline> {
        self.timelines.iter().map(|timeline| &**timeline)
    }

    /// Changes a timeline, which need not hold anything yet.
    pub fn edit_timeline<R>(&mut self, id: Id, edit: impl FnOnce(&mut Timeline) -> R) -> R {
        let mut fresh = Timeline::new(id);
        let existing = self.timelines.get_mut(id).map(Arc::make_mut);
        let is_new = existing.is_none();
        let timeline = existing.unwrap_or(&mut fresh);
        let result = edit(timeline);
        timeline.id = id;
        timeline.lanes.retain(|_, points| !points.is_empty());
        match (timeline.is_empty(), is_new) {
            (true, false) => drop(self.timelines.remove(&Arc::new(fresh))),
            (false, true) => self.timelines.insert(Arc::new(fresh)),
            _ => {}
        }
        result
    }

    /// Puts `timeline` in place of any with its id.
    pub fn set_timeline(&mut self, timeline: Timeline) {
        self.edit_timeline(timeline.id, |slot| *slot = timeline);
    }

    /// The timelines that `root` plays or could play, muted clips and itself included.
    pub fn reachable_from(&self, root: Id) -> HashSet<Id> {
        let (mut seen, mut waiting) = (HashSet::from([root]), vec![root]);
        while let Some(id) = waiting.pop() {
            waiting.extend(self.timeline(id).clips.iter().map(|clip| clip.timeline).filter(|&id| seen.insert(id)));
        }
        seen
    }

    /// Drops the timelines that no track leads to, as after removing clips.
    pub fn drop_unused_timelines(&mut self) {
        let used: HashSet<Id> = self.tracks.iter().flat_map(|track| self.reachable_from(track.id)).collect();
        let unused: Vec<Arc<Timeline>> = self.timelines.iter().filter(|t| !used.contains(&t.id)).cloned().collect();
        for timeline in unused {
            self.timelines.remove(&timeline);
        }
    }

    /// The ids of the timelines that differ between the two, in order.
    pub fn changed_timelines(&self, other: &Self) -> Vec<Id> {
        let (ours, theirs) = self.timelines.unshared(&other.timelines);
        let mut ids: Vec<Id> = ours.into_iter().chain(theirs).map(Entry::id).collect();
        ids.sort_unstable();
        ids.dedup();
        ids
    }

    /// Where the last unmuted clip, or note outside a clip, ends.
    pub fn end(&self) -> Ticks {
        let ends = self.tracks.iter().map(|track| self.timeline(track.id)).flat_map(|timeline| {
            let clips = timeline.clips.iter().filter(|clip| !clip.muted).map(|clip| clip.end());
            clips.chain(timeline.notes.end())
        });
        ends.max().unwrap_or_default().max(Ticks::ZERO)
    }

    /// How many bars the music takes up.
    pub fn bar_count(&self) -> u32 {
        let end = self.end();
        if end == Ticks::ZERO { 0 } else { self.meter_map().bars(Span::new(Ticks::ZERO, end)).last }
    }
}
