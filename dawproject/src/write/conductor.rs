//! Tempo, meter and markers.

use std::collections::{BTreeSet, HashMap};

use barwright_song::{Id, Marker, Meter, Point, Ticks};

use super::Writer;
use crate::clock::TimeUnit;
use crate::read::tempo_scale;
use crate::schema::{color_text, is_point, read_value};
use crate::xml::{Attributes, Document, Node};

fn describe_meter(meter: Meter) -> Attributes {
    vec![("numerator", Some(meter.numerator.to_string())), ("denominator", Some(meter.denominator.to_string()))]
}

fn describe_marker(marker: &Marker) -> Attributes {
    vec![("name", Some(marker.name.clone())), ("color", color_text(marker.color))]
}

impl Writer<'_> {
    pub(super) fn conductor(&mut self) {
        if !self.old.tempo.iter().map(Point::sound).eq(self.new.tempo.iter().map(Point::sound)) {
            self.tempo();
        }
        let is_retimed = |lane| self.tempo_changed && TimeUnit::inside(self.document, lane) == TimeUnit::Seconds;
        if self.old.meter_map() != self.new.meter_map() || self.places.meter_lane.is_some_and(is_retimed) {
            self.meter();
        }
        if self.old.markers != self.new.markers || self.tempo_changed {
            self.markers();
        }
    }

    /// A part of the transport, and whether it is new.
    fn transport(&mut self, name: &str) -> (Node, bool) {
        let transport = self.ensure(Document::ROOT, "Transport");
        let is_new = self.document.child(transport, name).is_none();
        (self.ensure(transport, name), is_new)
    }

    /// The lane that automates `part`. There is none if it has no points and needs none.
    fn conductor_lane(&mut self, lane: Option<Node>, name: &str, part: Node, is_needed: bool) -> Option<Node> {
        let has_points = |lane| self.document.children(lane).any(|point| is_point(self.document.name(point)));
        if !is_needed && !lane.is_some_and(has_points) {
            return None;
        }
        let lane = lane.unwrap_or_else(|| self.arrangement_part(name));
        if self.document.child(lane, "Target").is_none() {
            let target = self.insert(lane, "Target");
            self.refer(target, "parameter", Some(part));
        }
        Some(lane)
    }

    fn tempo(&mut self) {
        let (tempo, is_new) = self.transport("Tempo");
        let [old, new] = [self.old, self.new].map(|score| score.tempo.iter().copied().collect::<Vec<_>>());
        let lane = self.conductor_lane(self.places.tempo_lane, "TempoAutomation", tempo, new.len() > 1);
        // Studio One needs the unit.
        for node in [tempo].into_iter().chain(lane) {
            if self.document.token(node, "unit").is_none() {
                self.document.set(node, "unit", "bpm");
            }
        }
        let is_plain = |node| self.document.token(node, "unit").is_some_and(|unit| unit == "bpm");
        if [tempo].into_iter().chain(lane).all(is_plain) {
            for bpm in new.iter().map(|point| point.value) {
                if read_value(self.document, tempo, "min").is_some_and(|min| bpm < min) {
                    self.document.set(tempo, "min", &bpm.to_string());
                } else if read_value(self.document, tempo, "max").is_some_and(|max| bpm > max) {
                    self.document.set(tempo, "max", &bpm.to_string());
                }
            }
        }
        let bpm = self.tempo.bpm(Ticks::ZERO);
        if is_new || bpm != self.old.tempo_map().bpm(Ticks::ZERO) {
            let value = tempo_scale(self.document, tempo).write(bpm);
            self.document.set(tempo, "value", &value.to_string());
        }
        if let Some(lane) = lane {
            let scale = tempo_scale(self.document, lane);
            self.points(lane, Ticks::ZERO, &old, &new, scale, super::lane::Style::Ramped);
        }
    }

    fn meter(&mut self) {
        let (signature, is_new) = self.transport("TimeSignature");
        let [old, new] = [self.old, self.new].map(|score| describe_meter(score.meter_map().meter_at(Ticks::ZERO)));
        if is_new || old != new {
            self.document.update(signature, None, new);
        }
        let is_needed = self.new.meter.iter().any(|change| change.at > Ticks::ZERO);
        let Some(lane) = self.conductor_lane(self.places.meter_lane, "TimeSignatureAutomation", signature, is_needed)
        else {
            return;
        };
        let clock = self.clock(lane, Ticks::ZERO);
        let mut gone: HashMap<Id, Meter> = self.old.meter.iter().map(|change| (change.id, change.meter)).collect();
        let mut nodes = Vec::new();
        for change in self.new.meter.iter() {
            let old = gone.remove(&change.id).and_then(|old| Some((self.places.node(change.id)?, old)));
            let node = old.map_or_else(|| self.document.add(lane, "TimeSignaturePoint"), |(node, _)| node);
            self.set_time(node, "time", &clock, change.at);
            self.document.update(node, old.map(|(_, old)| describe_meter(old)), describe_meter(change.meter));
            nodes.push(node);
        }
        self.remove_all(gone.into_keys());
        self.document.arrange(lane, &nodes);
    }

    fn markers(&mut self) {
        let mut gone: HashMap<Id, &Marker> = self.old.markers.iter().map(|marker| (marker.id, marker)).collect();
        let lists: BTreeSet<Node> = gone.keys().filter_map(|&id| self.document.parent(self.places.node(id)?)).collect();
        for marker in self.new.markers.iter() {
            let old = gone.remove(&marker.id);
            // Studio One reads only the arrangement's own list.
            let node = old.and_then(|old| self.places.node(old.id)).unwrap_or_else(|| {
                let list = self.arrangement_part("Markers");
                self.document.add(list, "Marker")
            });
            let clock = self.clock(self.document.parent(node).unwrap_or(node), Ticks::ZERO);
            self.set_time(node, "time", &clock, marker.at);
            self.document.update(node, old.map(describe_marker), describe_marker(marker));
        }
        self.remove_all(gone.into_keys());
        // The schema forbids an empty list.
        for list in lists {
            if self.document.child(list, "Marker").is_none() {
                self.document.remove(list);
            }
        }
    }
}
