//! Controllers, automation and the curves of single notes.

use std::collections::{BTreeSet, HashMap};

use barwright_song::{Control, ExpressionKind, Id, Note, Point, Target, Ticks, Unit};

use super::{Site, Writer};
use crate::clock::TimeUnit;
use crate::read::note_lanes;
use crate::scale::Scale;
use crate::schema::{BOOLEANS, UNITS, describe_expression, is_point, read_expression, read_value};
use crate::xml::Node;

/// What kind of points a lane is given.
///
/// DAWs disagree on whether `interpolation` is of the segment that leaves a point or the one that reaches it. So a
/// lane holds throughout, or is linear throughout with each jump as two points: either way means the same to all.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Style {
    Ramped,
    Held,
    /// The name of its points, which cannot ramp.
    Stepped(&'static str),
}

fn ramps(points: &[Point]) -> bool {
    points.windows(2).any(|pair| pair[0].ramp && pair[0].value != pair[1].value && pair[0].at < pair[1].at)
}

impl Writer<'_> {
    /// Brings one target's points up to date. `nodes` are the `Points` that held them.
    pub(super) fn lane(&mut self, site: Site, target: Target, nodes: &[Node], old: &[Point], new: &[Point]) {
        let in_seconds = |&node: &Node| TimeUnit::inside(self.document, node) == TimeUnit::Seconds;
        if old == new && (new.is_empty() || !(site.is_retimed && nodes.iter().any(in_seconds))) {
            return;
        }
        let parameter = if let Target::Parameter(id) = target { self.parameters.get(&id).copied() } else { None };
        let is_aimless = matches!(target, Target::Parameter(_)) && parameter.is_none();
        let stepped = |&lane: &Node| {
            let first = self.document.children(lane).map(|point| self.document.name(point)).find(|name| is_point(name));
            ["BoolPoint", "IntegerPoint", "EnumPoint"].into_iter().find(|&name| Some(name) == first)
        };
        let kept =
            nodes.first().filter(|&lane| !(new.is_empty() || is_aimless || (stepped(lane).is_some() && ramps(new))));
        let kept_style = kept.and_then(stepped).map(Style::Stepped);
        nodes.iter().filter(|&lane| Some(lane) != kept).for_each(|&lane| self.document.remove(lane));
        if new.is_empty() || is_aimless {
            return;
        }
        let (unit, style) = match (target, parameter) {
            (_, Some((node, parameter))) => match (self.document.name(node), parameter.unit) {
                ("EnumParameter", _) => (None, Style::Stepped("EnumPoint")),
                (_, Unit::Steps) => (None, Style::Stepped("IntegerPoint")),
                (_, Unit::Switch) => (None, Style::Stepped("BoolPoint")),
                (_, unit) => (Some(unit), Style::Ramped),
            },
            (Target::Midi(_, Control::Program), _) => (None, Style::Stepped("IntegerPoint")),
            (Target::Midi(_, control), _) if !control.can_ramp() => (Some(Unit::Normalized), Style::Held),
            (Target::Expression(ExpressionKind::Gain), _) => (Some(Unit::Linear), Style::Ramped),
            (Target::Expression(ExpressionKind::Transpose), _) => (Some(Unit::Semitones), Style::Ramped),
            _ => (Some(Unit::Normalized), Style::Ramped),
        };
        let (lane, scale, style) = if let Some(&lane) = kept {
            let scale = Scale::of(self.document, lane, target, parameter.map(|(_, parameter)| parameter));
            let has_real_points = self.document.child(lane, "RealPoint").is_some();
            let style = kept_style.unwrap_or(if has_real_points && unit.is_none() { Style::Held } else { style });
            (lane, scale, style)
        } else {
            let lane = self.add_content(site, "Points");
            self.document.put(lane, "unit", unit.and_then(|unit| UNITS.word(unit)).as_deref());
            let aim = self.append(lane, "Target");
            self.document.update(aim, None, describe_expression(target));
            self.refer(aim, "parameter", parameter.map(|(node, _)| node));
            (lane, Scale::SAME, style)
        };
        let scale = match (target, style) {
            (Target::Midi(_, control), Style::Stepped("IntegerPoint")) => Scale::Midi(control),
            _ => scale,
        };
        self.points(lane, site.origin, old, new, scale, style);
    }

    pub(super) fn points(
        &mut self,
        lane: Node,
        origin: Ticks,
        old: &[Point],
        new: &[Point],
        scale: Scale,
        style: Style,
    ) {
        let in_lane = |point: &Point| {
            let node = self.places.node(point.id).filter(|&node| self.document.parent(node) == Some(lane))?;
            Some((point.id, (node, *point)))
        };
        let mut gone: HashMap<Id, (Node, Point)> = old.iter().filter_map(in_lane).collect();
        let (had_points, was_held) = (!gone.is_empty(), gone.values().all(|(_, point)| !point.ramp));
        let style = match style {
            Style::Stepped(_) => style,
            _ if ramps(new) => Style::Ramped,
            _ if had_points && was_held => Style::Held,
            _ if had_points => Style::Ramped,
            _ => style,
        };
        let name = if let Style::Stepped(name) = style { name } else { "RealPoint" };
        let (clock, is_retiming, mut nodes) = (self.clock(lane, origin), old == new, Vec::new());
        for (index, point) in new.iter().enumerate() {
            let old = gone.remove(&point.id);
            let node = old.map_or_else(|| self.document.add(lane, name), |(node, _)| node);
            nodes.push(node);
            self.set_time(node, "time", &clock, point.at);
            if is_retiming && old.is_some() {
                continue;
            }
            if old.is_none_or(|(_, old)| old.value != point.value) {
                self.set_value(node, scale, point.value);
            }
            if name == "RealPoint" && old.is_none_or(|(_, old)| old.ramp != (style == Style::Ramped)) {
                self.document.set(node, "interpolation", if style == Style::Ramped { "linear" } else { "hold" });
            }
            let jumps = |next: &&Point| !point.ramp && next.at > point.at && next.value != point.value;
            if let Some(next) = new.get(index + 1).filter(jumps).filter(|_| style == Style::Ramped) {
                let corner = self.document.add(lane, name);
                self.set_time(corner, "time", &clock, next.at);
                self.set_value(corner, scale, point.value);
                self.document.set(corner, "interpolation", "linear");
                nodes.push(corner);
            }
        }
        gone.into_values().for_each(|(node, _)| self.document.remove(node));
        if !is_retiming {
            self.document.arrange(lane, &nodes);
        }
    }

    fn set_value(&mut self, point: Node, scale: Scale, value: f64) {
        if read_value(self.document, point, "value").is_some_and(|present| scale.read(present) == value) {
            return;
        }
        let written = scale.write(value);
        let text = match self.document.name(point) {
            "BoolPoint" => BOOLEANS.word(written >= 0.5).unwrap_or_default(),
            "IntegerPoint" | "EnumPoint" => (written.round() as i32).to_string(),
            _ => written.to_string(),
        };
        self.document.set(point, "value", &text);
    }

    /// `site` is the note's own.
    pub(super) fn expression(&mut self, node: Node, site: Site, old: Option<&Note>, new: &Note) {
        let [old, new] = [old, Some(new)]
            .map(|note| note.and_then(|note| note.expression.as_deref()).map_or(&[][..], |curves| curves));
        let kinds: BTreeSet<ExpressionKind> = old.iter().chain(new).map(|curve| curve.kind).collect();
        for kind in kinds {
            let target = Target::Expression(kind);
            let aim = |lane| read_expression(self.document, self.document.child(lane, "Target")?);
            let nodes: Vec<Node> =
                note_lanes(self.document, node).into_iter().filter(|&lane| aim(lane) == Some(target)).collect();
            let [old, new] = [old, new]
                .map(|curves| curves.iter().find(|curve| curve.kind == kind).map_or(&[][..], |curve| &curve.points));
            self.lane(site, target, &nodes, old, new);
        }
    }
}
