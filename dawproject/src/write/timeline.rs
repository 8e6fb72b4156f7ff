//! What a track or a clip holds.

use std::collections::{BTreeSet, HashMap};

use barwright_song::{Id, Note, Point, Target, Ticks, Timeline};

use super::{Holder, Site, Writer};
use crate::clock::Clock;
use crate::read::Home;
use crate::xml::{Attributes, Node};

fn describe(note: &Note) -> Attributes {
    vec![
        ("channel", Some(note.channel.index().to_string())),
        ("key", Some(note.key.number().to_string())),
        ("vel", Some(note.velocity.fraction().to_string())),
        ("rel", note.release.map(|release| release.fraction().to_string())),
    ]
}

impl<'a> Writer<'a> {
    pub(super) fn arrangement(&mut self) {
        for track in self.new.tracks.iter() {
            let home = self.places.homes.remove(&track.id);
            self.timeline(track.id, track.id, Holder::Track, Ticks::ZERO, home);
        }
        self.settle_aliases();
        // A removed track's lanes may hold others' too, so they cannot always go whole.
        for track in self.old.tracks.iter().filter(|track| !self.tracks.contains_key(&track.id)).collect::<Vec<_>>() {
            let home = self.places.homes.remove(&track.id).unwrap_or_default();
            let timeline = self.old.timeline(track.id);
            self.remove_all(timeline.clips.iter().map(|clip| clip.id).chain(timeline.notes.iter().map(|note| note.id)));
            home.lanes.into_values().flatten().for_each(|lane| self.document.remove(lane));
        }
    }

    /// Brings the elements in `home` up to date or, with none, writes the timeline afresh.
    pub(super) fn timeline(&mut self, id: Id, track: Id, holder: Holder, origin: Ticks, home: Option<Home>) {
        let nothing = Timeline::default();
        let (old, new) = (if home.is_some() { self.old.timeline(id) } else { &nothing }, self.new.timeline(id));
        let home = home.unwrap_or_default();
        // Unwarped audio does not follow the tempo, so neither does the gain curve beside it.
        let is_retimed = self.is_retimed(home.origin, origin) && new.audio.iter().all(|audio| !audio.warps.is_empty());
        let site = Site { track, holder, origin, is_retimed };
        self.notes(site, home.notes, old, new);
        self.clips(site, home.clips, old, new);
        self.audio(site, old, new);
        let targets: BTreeSet<Target> = old.lanes.keys().chain(new.lanes.keys()).copied().collect();
        for target in targets {
            let points = |timeline: &Timeline| -> Vec<Point> {
                timeline.lanes.get(&target).iter().flat_map(|lane| lane.iter()).copied().collect()
            };
            let nodes = home.lanes.get(&target).map_or(&[][..], |nodes| nodes);
            self.lane(site, target, nodes, &points(old), &points(new));
        }
    }

    /// Whether seconds that counted from `was` fall on other ticks now that they count from `is`.
    pub(super) fn is_retimed(&self, was: Ticks, is: Ticks) -> bool {
        self.tempo_changed || (self.tempo_varies && was != is)
    }

    fn notes(&mut self, site: Site, mut list: Option<Node>, old: &Timeline, new: &'a Timeline) {
        let (before, after) = if site.is_retimed {
            (old.notes.iter().collect(), new.notes.iter().collect())
        } else {
            old.notes.unshared(&new.notes)
        };
        let mut gone: HashMap<Id, &Note> = before.into_iter().map(|note| (note.id, note)).collect();
        let mut clocks: HashMap<Node, Clock> = HashMap::new();
        for note in after {
            let old = gone.remove(&note.id);
            let node = old.and_then(|old| self.places.node(old.id)).unwrap_or_else(|| {
                let list = *list.get_or_insert_with(|| self.add_content(site, "Notes"));
                self.document.add(list, "Note")
            });
            let parent = self.document.parent(node).unwrap_or(node);
            let clock = clocks.entry(parent).or_insert_with(|| self.clock(parent, site.origin));
            self.set_span(node, clock, note.start, note.length, Ticks(1));
            if old != Some(note) {
                self.document.update(node, old.map(describe), describe(note));
            }
            let is_retimed = site.is_retimed || old.is_some_and(|old| self.is_retimed(old.start, note.start));
            let own = Site { holder: Holder::Element(node), origin: site.origin + note.start, is_retimed, ..site };
            self.expression(node, own, old, note);
        }
        self.remove_all(gone.into_keys());
    }
}
