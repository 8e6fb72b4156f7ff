//! Which clip holds each timeline, and which only refer to it.

use std::collections::{HashMap, HashSet, VecDeque};

use barwright_song::limits::MAX_SOUNDING;
use barwright_song::{Clip, Id, Score, Ticks};

use super::{Holder, Site, Writer};
use crate::clock::{TimeUnit, follows_tempo};
use crate::read::owner_of;
use crate::schema::{contents, is_timeline};
use crate::xml::{Document, Node};

/// A clip, with the timeline that it plays and where that has its zero.
#[derive(Clone, Copy)]
struct Use {
    clip: Node,
    track: Id,
    timeline: Id,
    origin: Ticks,
}

pub(super) struct Aliases<'a> {
    /// The old clips, by their own id and by their timeline's.
    models: HashMap<Id, &'a Clip>,
    /// The use that holds each timeline, and whether the content suits only that place in the song.
    holders: HashMap<Id, (Use, bool)>,
    /// These wait until every clip that can keep its content has done so.
    waiting: VecDeque<Use>,
    unroll: bool,
    /// How many more entries may be copied. Aliases that never sound are not limited otherwise.
    copies_left: usize,
}

impl<'a> Aliases<'a> {
    pub fn new(old: &'a Score, unroll: bool) -> Self {
        let mut models = HashMap::new();
        for clip in old.timelines().flat_map(|timeline| timeline.clips.iter()) {
            models.insert(clip.id, clip);
            models.entry(clip.timeline).or_insert(clip);
        }
        Self { models, holders: HashMap::new(), waiting: VecDeque::new(), unroll, copies_left: MAX_SOUNDING as usize }
    }

    pub fn model_for(&self, clip: &Clip) -> Option<&'a Clip> {
        self.models.get(&clip.id).or_else(|| self.models.get(&clip.timeline)).copied()
    }
}

/// Whether anything in `node` is placed in seconds.
fn is_in_seconds(document: &Document, node: Node) -> bool {
    let is_timed = matches!(document.name(node), "Notes" | "Clips" | "Points");
    let mut inner =
        document.children(node).filter(|&child| is_timeline(document.name(child)) || document.name(child) == "Clip");
    (is_timed && TimeUnit::inside(document, node) == TimeUnit::Seconds)
        || inner.any(|child| is_in_seconds(document, child))
}

impl Writer<'_> {
    pub(super) fn content(&mut self, clip: Node, track: Id, timeline: Id, origin: Ticks) {
        let used = Use { clip, track, timeline, origin };
        let home = self.places.homes.get(&timeline).and_then(|home| home.owner.as_ref());
        if home.is_some_and(|(owner, _)| *owner == clip) {
            return self.hold(used);
        }
        // Content that another clip has taken is no longer among these.
        let unit = TimeUnit::inside(self.document, clip);
        contents(self.document, clip).into_iter().for_each(|part| self.document.remove(part));
        self.set_content_unit(clip, unit);
        self.aliases.waiting.push_back(used);
    }

    pub(super) fn settle_aliases(&mut self) {
        let (mut borrowers, mut checked) = (VecDeque::new(), HashMap::new());
        let changed: HashSet<Id> = self.old.changed_timelines(self.new).into_iter().collect();
        loop {
            if let Some(used) = self.aliases.waiting.pop_front() {
                if self.places.borrowed.contains_key(&used.timeline) && !self.aliases.unroll {
                    borrowers.push_back(used);
                } else {
                    self.share(used);
                }
                continue;
            }
            // What these refer to belongs to something else, whose edits have all been made by now.
            let Some(used) = borrowers.pop_front() else { return };
            let (named, was) = self.places.borrowed[&used.timeline];
            let (is_same, in_seconds) = *checked.entry(used.timeline).or_insert_with(|| {
                (self.new.reachable_from(used.timeline).is_disjoint(&changed), follows_tempo(self.document, named))
            });
            if is_same && !self.document.is_edited(named) && !(in_seconds && self.is_retimed(was, used.origin)) {
                self.refer(used.clip, "reference", Some(named));
            } else {
                self.share(used);
            }
        }
    }

    /// Makes the clip an alias if another holds its timeline in a form that suits it.
    fn share(&mut self, used: Use) {
        let Some(&(holder, is_fixed)) = self.aliases.holders.get(&used.timeline) else { return self.hold(used) };
        if self.aliases.unroll || (is_fixed && holder.origin != used.origin) {
            let timeline = self.new.timeline(used.timeline);
            let points: usize = timeline.lanes.values().map(|lane| lane.len()).sum();
            let size = 1 + timeline.notes.len() + timeline.clips.len() + points;
            if let Some(left) = self.aliases.copies_left.checked_sub(size) {
                self.aliases.copies_left = left;
                return self.hold(used);
            }
            self.notices.add(
                Some(used.track),
                Some(used.origin),
                "there are too many aliases to copy, so one stays an alias",
            );
        }
        let named = self.document.token(used.clip, "reference").and_then(|id| self.places.named.get(&id));
        let is_right = |&named: &Node| named == holder.clip || self.is_whole_content(named, holder.clip);
        if !named.is_some_and(|named| named.iter().any(is_right)) {
            let content = match contents(self.document, holder.clip)[..] {
                [] => None,
                [only] => Some(only),
                _ => Some(self.wrap_contents(holder.clip)),
            };
            self.refer(used.clip, "reference", content);
        }
    }

    fn is_whole_content(&self, node: Node, clip: Node) -> bool {
        let is_attached = |node| {
            self.document.parent(node).is_some_and(|parent| self.document.children(parent).any(|child| child == node))
        };
        owner_of(self.document, node) == Some(clip) && is_attached(node)
    }

    /// Writes the timeline into the clip. The first clip to do so takes the elements that it had in the source.
    fn hold(&mut self, used: Use) {
        let Use { clip, track, timeline, origin } = used;
        let home = self.places.homes.get(&timeline).is_some_and(|home| home.owner.is_some());
        let home = home.then(|| self.places.homes.remove(&timeline)).flatten();
        let source = home.as_ref().and_then(|home| home.owner.as_ref());
        let is_in_place = source.is_some_and(|(owner, _)| *owner == clip);
        if let Some((_, parts)) = source.filter(|_| !is_in_place) {
            parts.iter().for_each(|&part| self.move_content(part, clip));
        }
        let holder = Holder::Element(clip);
        self.timeline(timeline, track, holder, origin, home);
        let is_empty = contents(self.document, clip).is_empty();
        if !is_in_place || (!is_empty && self.old.timeline(timeline).is_empty()) {
            self.document.put(clip, "reference", None);
        }
        if is_empty && !is_in_place {
            self.add_content(Site { track, holder, origin, is_retimed: false }, "Notes");
        }
        let is_fixed = self.tempo_varies && is_in_seconds(self.document, clip);
        self.aliases.holders.entry(timeline).or_insert((used, is_fixed));
    }

    /// Moves a timeline element into a clip, where it and the clip's window go on counting as they did.
    pub(super) fn move_content(&mut self, part: Node, clip: Node) {
        let [unit, window_unit] = [part, clip].map(|node| TimeUnit::inside(self.document, node));
        self.document.append(clip, part);
        self.document.put(part, "track", None);
        if TimeUnit::inside(self.document, part) != unit {
            self.document.set(part, "timeUnit", unit.word());
        }
        self.set_content_unit(clip, window_unit);
    }
}
