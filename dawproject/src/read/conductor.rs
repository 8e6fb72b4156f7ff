//! Tempo and meter.

use barwright_song::{Id, Meter, MeterChange, Parameter, Point, TempoMap, Ticks, Unit};

use super::{Reader, Slot};
use crate::ImportError;
use crate::clock::{Clock, TimeUnit, snap};
use crate::scale::Scale;
use crate::schema::{UNITS, is_absent, is_point, read_value};
use crate::xml::{Document, Node};

fn transport(document: &Document, name: &str) -> Option<Node> {
    document.child(document.child(Document::ROOT, "Transport")?, name)
}

/// From the values in `node`, which is the tempo or its lane, to beats a minute.
pub fn tempo_scale(document: &Document, node: Node) -> Scale {
    let limit = |name| read_value(document, transport(document, "Tempo")?, name);
    let tempo = Parameter { min: limit("min"), max: limit("max"), ..Parameter::new(Id::default(), "", 0.0, Unit::Bpm) };
    let unit = UNITS.read(document, node, "unit").filter(|_| tempo.min.zip(tempo.max).is_some());
    Scale::between(unit.unwrap_or(Unit::Bpm), &tempo)
}

impl Reader<'_> {
    pub(super) fn conductor(&mut self) -> Result<TempoMap, ImportError> {
        self.places.tempo_lane = self.conductor_lane("TempoAutomation", "Tempo");
        self.places.meter_lane = self.conductor_lane("TimeSignatureAutomation", "TimeSignature");
        self.score.tempo = self.tempo()?.into_iter().collect();
        let tempo = self.score.tempo_map();
        self.score.meter = self.meter(&tempo)?.into_iter().collect();
        Ok(tempo)
    }

    /// Whether a `Points` is aimed at this part of the transport.
    pub(super) fn automates(&self, lane: Node, part: &str) -> bool {
        let is_part = |named| (self.document.name(named) == part).then_some(());
        self.document.child(lane, "Target").and_then(|target| self.follow(target, "parameter", is_part)).is_some()
    }

    /// The arrangement's own lane, unless that is empty and one among the tracks' lanes is not.
    fn conductor_lane(&self, name: &str, part: &str) -> Option<Node> {
        let document = self.document;
        let arrangement = document.child(Document::ROOT, "Arrangement")?;
        let own = document.child(arrangement, name);
        let (mut lanes, mut waiting) = (Vec::from_iter(own), vec![arrangement]);
        while let Some(parent) = waiting.pop() {
            waiting.extend(document.children_named(parent, "Lanes"));
            lanes.extend(document.children_named(parent, "Points").filter(|&lane| self.automates(lane, part)));
        }
        lanes.into_iter().find(|&lane| document.children(lane).any(|point| is_point(document.name(point)))).or(own)
    }

    fn bpm(&mut self, node: Node, scale: Scale) -> Option<f64> {
        let bpm = read_value(self.document, node, "value").map(|value| scale.read(value));
        let bpm = bpm.filter(|bpm| bpm.is_finite() && *bpm > 0.0);
        if bpm.is_none() && !is_absent(&self.document.string(node, "value")) {
            self.notices.add(None, None, "a tempo that is not a number above zero is passed over");
        }
        bpm
    }

    fn tempo(&mut self) -> Result<Vec<Point>, ImportError> {
        let document = self.document;
        let stated = transport(document, "Tempo").and_then(|tempo| self.bpm(tempo, tempo_scale(document, tempo)));
        let mut written = Vec::new();
        if let Some(lane) = self.places.tempo_lane {
            let scale = tempo_scale(document, lane);
            for node in document.children(lane).filter(|&node| is_point(document.name(node))) {
                let Some(bpm) = self.bpm(node, scale) else { continue };
                written.push((self.time(node, "time")?.unwrap_or(0.0), node, self.point(node, Ticks::ZERO, bpm)));
            }
        }
        written.sort_by(|a, b| a.0.total_cmp(&b.0));
        let first = stated.or(written.first().map(|(_, _, point)| point.value)).unwrap_or(TempoMap::DEFAULT_BPM);
        let start = Point::step(self.id(Document::ROOT, Slot::Level), Ticks::ZERO, first);
        let in_seconds =
            self.places.tempo_lane.is_some_and(|lane| TimeUnit::inside(document, lane) == TimeUnit::Seconds);
        let (mut points, mut last, mut last_seconds) = (Vec::new(), start, 0.0);
        for (time, node, mut point) in written {
            let at = if in_seconds {
                let (from, to) = (last.value, if last.ramp { point.value } else { last.value });
                // The mean tempo of a ramp that is straight in beats.
                let per_second =
                    if (to / from - 1.0).abs() < 1e-9 { from } else { (to - from) / (to / from).ln() } / 60.0;
                let at = snap(last.at.beats() + (time.max(0.0) - last_seconds) * per_second, 1e-6 * per_second);
                let at = at.map(|at| at.max(last.at));
                last_seconds += at.map_or(0.0, |at| (at - last.at).beats() / per_second);
                at
            } else {
                snap(time, 0.0)
            };
            point.at = self.in_range(node, at)?;
            points.push(point);
            last = point;
        }
        if !points.iter().any(|point| point.at == Ticks::ZERO) {
            let (before, after) = points.split_at(points.partition_point(|point| point.at < Ticks::ZERO));
            let running = before.last().map(|last| (last.towards(after.first(), Ticks::ZERO), last.ramp));
            points.push(running.map_or(start, |(value, ramp)| Point { value, ramp, ..start }));
        }
        Ok(points)
    }

    fn signature(&mut self, node: Node) -> Option<Meter> {
        let number = |name| read_value(self.document, node, name).map(|value| value as i64);
        let meter = number("numerator").zip(number("denominator")).and_then(|(above, below)| Meter::new(above, below));
        if meter.is_none() {
            self.notices.add(None, None, "a time signature that is not two numbers above zero is passed over");
        }
        meter
    }

    fn meter(&mut self, tempo: &TempoMap) -> Result<Vec<MeterChange>, ImportError> {
        let document = self.document;
        let mut changes = Vec::new();
        if let Some(lane) = self.places.meter_lane {
            let clock = Clock::inside(document, lane, tempo, Ticks::ZERO);
            for node in document.children_named(lane, "TimeSignaturePoint") {
                let Some(meter) = self.signature(node) else { continue };
                changes.push(MeterChange { id: self.id(node, Slot::Own), at: self.position(node, &clock)?, meter });
            }
        }
        if !changes.iter().any(|change| change.at == Ticks::ZERO) {
            let earlier = changes.iter().filter(|change| change.at < Ticks::ZERO).max_by_key(|change| change.at);
            let meter =
                earlier.map(|change| change.meter).or_else(|| self.signature(transport(document, "TimeSignature")?));
            let id = self.id(Document::ROOT, Slot::Second);
            changes.push(MeterChange { id, at: Ticks::ZERO, meter: meter.unwrap_or(Meter::COMMON) });
        }
        Ok(changes)
    }
}
