//! The arrangement. DAWs nest its elements differently, so one walk reads them at any depth.

use std::collections::BTreeMap;
use std::sync::Arc;

use barwright_song::limits::MAX_DEPTH;
use barwright_song::{
    Audio, Channel, Clip, Id, Key, Marker, Note, Point, Target, TempoMap, Ticks, Timeline, Velocity, Warp,
};

use super::{Home, Reader, Site, Slot, file};
use crate::ImportError;
use crate::clock::{Clock, TimeUnit};
use crate::schema::{is_absent, is_timeline, parse_value, read_color, read_value};
use crate::xml::{Document, Node};

/// A timeline's parts, in the order that they were found.
#[derive(Default)]
pub(super) struct Gathered {
    clips: Vec<Clip>,
    notes: Vec<Note>,
    lanes: BTreeMap<Target, Vec<Point>>,
    audio: Vec<Audio>,
    home: Home,
}

impl Gathered {
    pub fn finish(self, id: Id) -> (Timeline, Home) {
        let timeline = Timeline {
            clips: self.clips.into_iter().collect(),
            notes: self.notes.into_iter().collect(),
            lanes: self.lanes.into_iter().map(|(target, points)| (target, points.into_iter().collect())).collect(),
            audio: self.audio.into_iter().collect(),
            ..Timeline::new(id)
        };
        (timeline, self.home)
    }
}

/// Where what the walk finds goes.
pub(super) enum Sink<'a> {
    /// Each track's own timeline. What belongs to no track is gathered under none.
    Tracks(&'a mut BTreeMap<Option<Id>, Gathered>, &'a mut Vec<Marker>),
    Clip(&'a mut Gathered),
}

impl Sink<'_> {
    fn of(&mut self, track: Option<Id>) -> &mut Gathered {
        match self {
            Self::Tracks(tracks, _) => tracks.entry(track).or_default(),
            Self::Clip(gathered) => gathered,
        }
    }
}

impl Reader<'_> {
    pub(super) fn arrangement(&mut self, tempo: &TempoMap) -> Result<(), ImportError> {
        let document = self.document;
        let (mut tracks, mut markers) = (BTreeMap::new(), Vec::new());
        let site = Site { tempo, track: None, origin: Ticks::ZERO, depth: 0 };
        for node in document.child(Document::ROOT, "Arrangement").into_iter().flat_map(|node| document.children(node)) {
            self.walk(node, site, &mut Sink::Tracks(&mut tracks, &mut markers))?;
        }
        self.score.markers = markers.into_iter().collect();
        for (track, gathered) in tracks {
            let (timeline, home) = gathered.finish(track.unwrap_or_default());
            if let Some(track) = track {
                self.score.set_timeline(timeline);
                self.places.homes.insert(track, home);
            } else if !timeline.is_empty() {
                timeline.clips.iter().for_each(|clip| self.disown(clip));
                let starts =
                    timeline.clips.iter().map(|clip| clip.start).chain(timeline.notes.first().map(|note| note.start));
                self.notices.add(None, starts.min(), "clips or lanes that belong to no track are kept, but not played");
            }
        }
        for scenes in document.children_named(Document::ROOT, "Scenes") {
            for slot in document.subtree(scenes).filter(|&node| document.name(node) == "ClipSlot") {
                self.launcher_slot(slot, None);
            }
        }
        Ok(())
    }

    /// A clip that is not in the song keeps its content, which its aliases in the song can then only borrow.
    fn disown(&mut self, clip: &Clip) {
        let Some(Home { owner: Some((owner, parts)), origin, .. }) = self.places.homes.get(&clip.timeline) else {
            return;
        };
        if let Some(&content) = parts.first().filter(|_| Some(*owner) == self.places.node(clip.id)) {
            self.places.borrowed.insert(clip.timeline, (content, *origin));
            self.places.homes.remove(&clip.timeline);
        }
    }

    fn launcher_slot(&mut self, slot: Node, track: Option<Id>) {
        if self.document.child(slot, "Clip").is_some() {
            let track = self.track_named(slot, "track").or(track);
            self.notices.add(track, None, "a launcher clip is kept for export, but cannot be played or edited here");
        }
    }

    pub(super) fn walk(&mut self, node: Node, mut site: Site, sink: &mut Sink) -> Result<(), ImportError> {
        let document = self.document;
        let name = document.name(node);
        if !is_timeline(name) {
            return Ok(());
        } else if site.depth > MAX_DEPTH {
            // Through aliases, the walk can go deeper than the document does.
            return Err(ImportError::TooDeep);
        }
        site.depth += 1;
        match (self.track_named(node, "track"), &sink) {
            (Some(track), Sink::Tracks(..)) => {
                site.track = Some(track);
                if name == "Lanes" && document.parent(node).is_some_and(|parent| document.name(parent) != "Warps") {
                    self.places.track_lanes.entry(track).or_insert(node);
                }
            }
            (None, Sink::Tracks(..)) if document.token(node, "track").is_some_and(|id| !is_absent(&id)) => {
                site.track = None
            }
            (Some(track), Sink::Clip(_)) if site.track.is_some_and(|own| own != track) => {
                let message = "a clip holds a lane of another track, which is played on this one";
                self.notices.add(site.track, Some(site.origin), message);
            }
            _ => {}
        }
        match name {
            "Lanes" | "Warps" => document.children(node).try_for_each(|child| self.walk(child, site, sink)),
            "Clips" => self.clips(node, site, sink),
            _ => self.leaf(node, site, sink),
        }
    }

    fn clips(&mut self, node: Node, site: Site, sink: &mut Sink) -> Result<(), ImportError> {
        let document = self.document;
        let clock = site.clock(document, node);
        sink.of(site.track).home.clips.get_or_insert(node);
        for clip in document.children_named(node, "Clip") {
            // A clip cannot name a track, but its content can.
            let track =
                site.track.or_else(|| document.subtree(clip).find_map(|inner| self.track_named(inner, "track")));
            let clip = self.clip(clip, &clock, Site { track, ..site })?;
            sink.of(track).clips.push(clip);
        }
        Ok(())
    }

    fn leaf(&mut self, node: Node, site: Site, sink: &mut Sink) -> Result<(), ImportError> {
        let document = self.document;
        match (document.name(node), sink) {
            ("Notes", sink) => {
                let (clock, gathered) = (site.clock(document, node), sink.of(site.track));
                gathered.home.notes.get_or_insert(node);
                for note in document.children_named(node, "Note") {
                    gathered.notes.extend(self.note(note, &clock, site)?);
                }
            }
            ("Points", sink) => {
                let Some(lane) = self.lane(node, site)? else { return Ok(()) };
                let gathered = sink.of(lane.owner.or(site.track));
                gathered.home.lanes.entry(lane.target).or_default().push(node);
                gathered.lanes.entry(lane.target).or_default().extend(lane.points);
            }
            ("Audio" | "Video", sink) => sink.of(site.track).audio.push(self.audio(node)?),
            ("Markers", Sink::Tracks(_, markers)) => {
                let clock = site.clock(document, node);
                for marker in document.children_named(node, "Marker") {
                    let (id, at) = (self.id(marker, Slot::Own), self.position(marker, &clock)?);
                    markers.push(Marker {
                        id,
                        at,
                        name: document.string(marker, "name"),
                        color: read_color(document, marker),
                    });
                }
            }
            ("ClipSlot", _) => self.launcher_slot(node, site.track),
            _ => {}
        }
        Ok(())
    }

    fn note(&mut self, node: Node, clock: &Clock, site: Site) -> Result<Option<Note>, ImportError> {
        let [time, duration, key, channel, velocity, release] =
            self.document.attributes(node, ["time", "duration", "key", "channel", "vel", "rel"]);
        let time = self.parse_time(node, "time", time.as_deref())?.unwrap_or(0.0);
        let duration = self.parse_time(node, "duration", duration.as_deref())?.unwrap_or(0.0);
        let (start, length) = self.in_range(node, clock.ticks(time).zip(clock.length(time, duration)))?;
        let origin = site.origin + start;
        let mut is_odd = false;
        let mut number = |text: Option<&str>, most: f64| {
            let value = parse_value(text.filter(|text| !is_absent(text))?);
            is_odd |= !value.is_some_and(|value| (0.0..=most).contains(&value));
            value
        };
        let [velocity, release] =
            [velocity, release].map(|text| number(text.as_deref(), 1.0).map(|value| Velocity::new(value as f32)));
        let channel = number(channel.as_deref(), 15.0).and_then(|channel| Channel::new(channel as i64));
        let Some(key) = key.as_deref().and_then(parse_value).and_then(|key| Key::new(key.round() as i64)) else {
            self.notices.add(site.track, Some(origin), "a note whose key is not 0 to 127 is kept, but not played");
            return Ok(None);
        };
        if is_odd {
            let message =
                "a note's velocity is not 0 to 1, or its channel is not 0 to 15, so it is played within those";
            self.notices.add(site.track, Some(origin), message);
        }
        let mut note = Note::new(self.id(node, Slot::Own), start, length, key, velocity.unwrap_or_default());
        (note.channel, note.release) = (channel.unwrap_or_default(), release);
        if self.document.children(node).next().is_some() {
            let curves = self.expression(node, Site { origin, ..site })?;
            note.expression = (!curves.is_empty()).then(|| Arc::new(curves));
        }
        Ok(Some(note))
    }

    fn audio(&mut self, node: Node) -> Result<Audio, ImportError> {
        let document = self.document;
        let number = |name| read_value(document, node, name).unwrap_or(0.0);
        let mut scopes = document.lineage(node).skip(1).skip_while(|&outer| document.name(outer) == "Lanes");
        let mut pins = Vec::new();
        if let Some(warps) = scopes.next().filter(|&outer| document.name(outer) == "Warps") {
            let unit = TimeUnit::inside(document, warps);
            for warp in document.children_named(warps, "Warp") {
                let time = self.time(warp, "time")?.unwrap_or(0.0);
                let file_seconds = self.time(warp, "contentTime")?.unwrap_or(0.0);
                pins.push((time, Warp { at: self.in_range(warp, unit.time(time))?, file_seconds }));
            }
        }
        pins.sort_by(|a, b| a.0.total_cmp(&b.0));
        Ok(Audio {
            id: self.id(node, Slot::Own),
            file: file(document, document.child(node, "File").unwrap_or(node)),
            seconds: self.time(node, "duration")?.unwrap_or(0.0).max(0.0),
            sample_rate: number("sampleRate") as u32,
            channels: number("channels") as u16,
            algorithm: document.attribute(node, "algorithm").map(String::from),
            warps: pins.into_iter().map(|(_, warp)| warp).collect(),
            video: document.name(node) == "Video",
        })
    }
}
