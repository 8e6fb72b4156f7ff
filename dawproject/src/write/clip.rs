//! A clip's own attributes: where it lies, and its window onto its content.

use std::collections::HashMap;

use barwright_song::{Clip, Id, SecondsWindow, Ticks, Time, Timeline};

use super::{Site, Writer};
use crate::clock::{Clock, TimeUnit, time_text};
use crate::schema::{BOOLEANS, color_text, read_value, unless_empty};
use crate::xml::{Attributes, Node};

fn describe(clip: &Clip) -> Attributes {
    vec![("enable", BOOLEANS.word(!clip.muted)), ("name", unless_empty(&clip.name)), ("color", color_text(clip.color))]
}

impl<'a> Writer<'a> {
    pub(super) fn clips(&mut self, site: Site, mut list: Option<Node>, old: &Timeline, new: &'a Timeline) {
        let mut gone: HashMap<Id, &Clip> = old.clips.iter().map(|clip| (clip.id, clip)).collect();
        let mut clocks: HashMap<Node, Clock> = HashMap::new();
        let mut is_added_to = false;
        for clip in new.clips.iter() {
            let in_place = gone.remove(&clip.id).and_then(|old| Some((self.places.node(old.id)?, old)));
            let (node, old) = in_place.map(|(node, old)| (node, Some(old))).unwrap_or_else(|| {
                let list = *list.get_or_insert_with(|| self.add_content(site, "Clips"));
                is_added_to = true;
                self.add_clip(list, clip)
            });
            let parent = self.document.parent(node).unwrap_or(node);
            let clock = clocks.entry(parent).or_insert_with(|| self.clock(parent, site.origin));
            let window = |clip: &Clip| (clip.start, clip.length, clip.offset, clip.repeat, clip.seconds);
            let in_seconds = || [clock.unit, TimeUnit::inside(self.document, node)].contains(&TimeUnit::Seconds);
            if (site.is_retimed && in_seconds()) || in_place.is_none_or(|(_, old)| window(old) != window(clip)) {
                self.window(node, clock, clip);
            }
            self.length(node, clock, clip);
            if in_place.is_none_or(|(_, old)| (old.fade_in, old.fade_out) != (clip.fade_in, clip.fade_out)) {
                self.fades(node, clock, clip);
            }
            self.document.update(node, old.map(describe), describe(clip));
            self.content(node, site.track, clip.timeline, site.origin + clip.start - clip.offset);
        }
        self.remove_all(gone.into_keys());
        // DAWs write clips in order of time, so they may count on it.
        if let Some(list) = list.filter(|_| is_added_to) {
            let time = |clip: &Node| read_value(self.document, *clip, "time").unwrap_or(0.0);
            let mut clips: Vec<(f64, Node)> =
                self.document.children_named(list, "Clip").map(|clip| (time(&clip), clip)).collect();
            clips.sort_by(|a, b| a.0.total_cmp(&b.0));
            self.document.arrange(list, &clips.into_iter().map(|(_, clip)| clip).collect::<Vec<_>>());
        }
    }

    /// A clip that was moved, copied or split off starts with the attributes of the one that it came from.
    fn add_clip(&mut self, list: Node, clip: &Clip) -> (Node, Option<&'a Clip>) {
        let model = self.aliases.model_for(clip).and_then(|model| Some((self.places.node(model.id)?, model)));
        let Some((like, model)) = model else {
            let node = self.document.add(list, "Clip");
            // Bitwig is reported to take a clip around bare audio as seconds, whatever it says.
            let audio = &self.new.timeline(clip.timeline).audio;
            if audio.iter().any(|audio| audio.warps.is_empty()) {
                self.document.set(node, "contentTimeUnit", TimeUnit::Seconds.word());
            }
            return (node, None);
        };
        let node = self.document.add_like(list, like);
        self.document.put(node, "id", None);
        self.set_content_unit(node, TimeUnit::inside(self.document, like));
        (node, Some(model))
    }

    fn window(&mut self, node: Node, outer: &Clock, clip: &Clip) {
        let is_new = self.document.attribute(node, "time").is_none();
        self.set_time(node, "time", outer, clip.start);
        if is_new || clip.active_repeat().is_some() || read_value(self.document, node, "duration").is_some() {
            self.set_span(node, outer, clip.start, clip.length, Ticks::ZERO);
        }
        if clip.seconds.is_some() {
            self.set_content_unit(node, TimeUnit::Seconds);
        }
        let (unit, start) = (TimeUnit::inside(self.document, node), outer.origin + clip.start);
        let (at_start, inner) =
            (Clock::new(self.tempo, start, unit), Clock::new(self.tempo, start - clip.offset, unit));
        let is_stated = is_new || read_value(self.document, node, "playStart").is_some();
        let play_start = match clip.seconds {
            None if clip.offset == Ticks::ZERO && !is_stated => 0.0,
            Some(SecondsWindow { offset: 0.0, .. }) if !is_stated => 0.0,
            Some(window) => self.set_unless(node, "playStart", window.offset, |present| present == window.offset),
            None => self.set_unless(node, "playStart", inner.value(clip.offset), |present| {
                at_start.offset(present) == Some(clip.offset)
            }),
        };
        match (clip.seconds.map(|window| window.repeat), clip.repeat) {
            (Some(Some((start, end))), _) => {
                self.set_unless(node, "loopStart", start, |present| present == start);
                self.set_unless(node, "loopEnd", end, |present| present == end);
            }
            (None, Some(repeat)) => {
                self.set_time(node, "loopStart", &inner, repeat.start);
                self.set_time(node, "loopEnd", &inner, repeat.end);
            }
            _ if self.had_loop(node) => {
                ["loopStart", "loopEnd"].iter().for_each(|name| self.document.put(node, name, None))
            }
            _ => {}
        }
        if read_value(self.document, node, "playStop").is_some() && clip.active_repeat().is_none() {
            let reads_right = |stop: f64| at_start.ticks(stop - play_start) == Some(clip.length);
            self.set_unless(node, "playStop", play_start + at_start.value(clip.length), reads_right);
        }
    }

    fn had_loop(&self, node: Node) -> bool {
        let value = |name| read_value(self.document, node, name);
        value("loopEnd").is_some_and(|end| end > value("loopStart").unwrap_or(0.0))
    }

    /// A clip that says nothing of its length takes it from its content, so it must say once the two differ.
    fn length(&mut self, node: Node, outer: &Clock, clip: &Clip) {
        if ["duration", "playStop"].iter().all(|name| read_value(self.document, node, name).is_none()) {
            let inner = Clock::new(self.tempo, outer.origin + clip.start - clip.offset, TimeUnit::Beats);
            if (inner.end_of(self.new.timeline(clip.timeline)) - clip.offset).max(Ticks::ZERO) != clip.length {
                self.set_span(node, outer, clip.start, clip.length, Ticks::ZERO);
            }
        }
    }

    fn fades(&mut self, node: Node, outer: &Clock, clip: &Clip) {
        // Both share one unit.
        let unit = clip.fade_in.or(clip.fade_out).map(TimeUnit::of);
        if let Some(unit) = unit {
            self.document.set(node, "fadeTimeUnit", unit.word());
        }
        for (name, fade, at) in [("fadeInTime", clip.fade_in, clip.start), ("fadeOutTime", clip.fade_out, clip.end())] {
            let value = fade.zip(unit).map(|(fade, unit)| {
                let seconds_a_beat = 60.0 / self.tempo.bpm(outer.origin + at);
                match (fade, unit) {
                    (Time::Musical(length), TimeUnit::Beats) => length.beats(),
                    (Time::Musical(length), TimeUnit::Seconds) => length.beats() * seconds_a_beat,
                    (Time::Seconds(length), TimeUnit::Beats) => length / seconds_a_beat,
                    (Time::Seconds(length), TimeUnit::Seconds) => length,
                }
            });
            let present =
                read_value(self.document, node, name).zip(unit).and_then(|(present, unit)| unit.time(present));
            if present != fade || fade.is_none() {
                self.document.put(node, name, value.map(time_text).as_deref());
            }
        }
    }
}
