//! Clips: their windows, their loops, and the timelines that they hold or alias.

use barwright_song::{Clip, Id, SecondsWindow, Span, Ticks};

use super::timeline::{Gathered, Sink};
use super::{Home, Reader, Site, Slot};
use crate::ImportError;
use crate::clock::{Clock, TimeUnit, follows_tempo};
use crate::schema::{BOOLEANS, contents, is_absent, is_timeline, read_color};
use crate::xml::{Document, Node};

/// The clip whose whole content `node` is, but for any `Lanes` around it.
pub fn owner_of(document: &Document, node: Node) -> Option<Node> {
    let is_alone =
        |parent| document.children(parent).filter(|&child| is_timeline(document.name(child))).nth(1).is_none();
    let mut outer = document.lineage(node).skip(1).take_while(|&parent| is_alone(parent));
    outer.find(|&parent| document.name(parent) != "Lanes").filter(|&parent| document.name(parent) == "Clip")
}

fn is_arranged(document: &Document, clip: Node) -> bool {
    !document.lineage(clip).any(|outer| matches!(document.name(outer), "ClipSlot" | "Scenes"))
}

impl Reader<'_> {
    pub(super) fn clip(&mut self, node: Node, outer: &Clock, site: Site) -> Result<Clip, ImportError> {
        let document = self.document;
        let time = self.time(node, "time")?.unwrap_or(0.0);
        let play_start = self.time(node, "playStart")?.unwrap_or(0.0);
        let (duration, play_stop) = (self.time(node, "duration")?, self.time(node, "playStop")?);
        let loop_start = self.time(node, "loopStart")?.unwrap_or(0.0);
        let repeat = self.time(node, "loopEnd")?.filter(|&end| end > loop_start).map(|end| (loop_start, end));

        let unit = TimeUnit::inside(document, node);
        let start = self.in_range(node, outer.ticks(time))?;
        let offset = self.in_range(node, Clock::new(site.tempo, site.origin + start, unit).offset(play_start))?;
        let origin = site.origin + start - offset;
        let timeline = self.content(node, Site { origin, ..site })?;
        let inner = Clock::new(site.tempo, origin, unit);
        let length = match (duration, play_stop) {
            (Some(duration), _) => outer.length(time, duration),
            (None, Some(stop)) => inner.ticks(stop).map(|stop| stop - offset),
            (None, None) => Some(inner.end_of(self.score.timeline(timeline)) - offset),
        };
        let span =
            repeat.map(|(start, end)| self.in_range(node, inner.ticks(start).zip(inner.ticks(end)))).transpose()?;
        let has_audio = !self.score.timeline(timeline).audio.is_empty();
        let fade_unit = TimeUnit::declared(document, node, "fadeTimeUnit").unwrap_or(outer.unit);
        let fade = |name| self.time(node, name)?.map(|time| self.in_range(node, fade_unit.time(time))).transpose();
        let (fade_in, fade_out) = (fade("fadeInTime")?, fade("fadeOutTime")?);
        Ok(Clip {
            id: self.id(node, Slot::Own),
            start,
            length: self.in_range(node, length)?.clamp(Ticks::ZERO, Ticks::LIMIT),
            timeline,
            offset,
            repeat: span.map(|(start, end)| Span::new(start, end.max(start + Ticks(1)))),
            seconds: (has_audio && unit == TimeUnit::Seconds).then_some(SecondsWindow { offset: play_start, repeat }),
            muted: BOOLEANS.read(document, node, "enable") == Some(false),
            fade_in,
            fade_out,
            name: document.string(node, "name"),
            color: read_color(document, node),
        })
    }

    /// The timeline that `clip` plays, which is read unless it has been.
    fn content(&mut self, clip: Node, site: Site) -> Result<Id, ImportError> {
        let document = self.document;
        let is_alias = contents(document, clip).is_empty()
            && document.token(clip, "reference").is_some_and(|reference| !is_absent(&reference));
        if !is_alias {
            return self.own_content(clip, site);
        }
        let is_content = |named: &Node| is_timeline(document.name(*named)) || document.name(*named) == "Clip";
        let Some(named) = self.follow(clip, "reference", |named| Some(named).filter(is_content)) else {
            self.notices.add(
                site.track,
                Some(site.origin),
                "an alias clip is empty, as the file lacks what it refers to",
            );
            return self.own_content(clip, site);
        };
        // Content in seconds falls on other beats at another tempo, so there each alias has a timeline of its own.
        let is_apart = self.tempo_varies
            && !self.open.contains(&named)
            && *self.follows_tempo.entry(named).or_insert_with(|| follows_tempo(document, named));
        let owner = if document.name(named) == "Clip" { Some(named) } else { owner_of(document, named) };
        if let Some(owner) = owner.filter(|&owner| !is_apart && is_arranged(document, owner)) {
            return self.own_content(owner, site);
        }
        let id = if is_apart { self.id(clip, Slot::Content) } else { self.id(named, Slot::Borrowed) };
        if self.begun.insert(id) {
            let size = document.subtree(named).size_hint().0;
            self.rereads_left = self.rereads_left.checked_sub(size).ok_or(ImportError::TooManyAliases)?;
            let parts = if document.name(named) == "Clip" { contents(document, named) } else { vec![named] };
            self.gather(id, &parts, site)?;
            self.places.borrowed.insert(id, (named, site.origin));
        }
        Ok(id)
    }

    fn own_content(&mut self, clip: Node, site: Site) -> Result<Id, ImportError> {
        let id = self.id(clip, Slot::Content);
        if self.begun.insert(id) {
            let parts = contents(self.document, clip);
            let home = self.gather(id, &parts, site)?;
            if is_arranged(self.document, clip) {
                self.places.homes.insert(id, Home { owner: Some((clip, parts)), origin: site.origin, ..home });
            }
        }
        Ok(id)
    }

    fn gather(&mut self, id: Id, parts: &[Node], site: Site) -> Result<Home, ImportError> {
        let mut gathered = Gathered::default();
        for &part in parts {
            self.open.insert(part);
            self.walk(part, site, &mut Sink::Clip(&mut gathered))?;
            self.open.remove(&part);
        }
        let (timeline, home) = gathered.finish(id);
        self.score.set_timeline(timeline);
        Ok(home)
    }
}
