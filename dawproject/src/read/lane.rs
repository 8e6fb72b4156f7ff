//! Controllers, automation and the curves of single notes.

use barwright_song::{Expression, Id, Point, Target, Ticks};

use super::{Reader, Site, Slot};
use crate::ImportError;
use crate::scale::Scale;
use crate::schema::{contents, is_point, read_expression, read_value};
use crate::xml::{Document, Node};

pub(super) struct Lane {
    pub target: Target,
    /// The track that has its parameter.
    pub owner: Option<Id>,
    pub points: Vec<Point>,
}

/// The `Points` in a note.
pub fn note_lanes(document: &Document, holder: Node) -> Vec<Node> {
    let lanes = contents(document, holder).into_iter().flat_map(|node| match document.name(node) {
        "Points" => vec![node],
        "Lanes" => note_lanes(document, node),
        _ => Vec::new(),
    });
    lanes.collect()
}

impl Reader<'_> {
    pub(super) fn point(&mut self, node: Node, at: Ticks, value: f64) -> Point {
        let ramp = self.document.attribute(node, "interpolation").is_some_and(|word| word.trim() == "linear");
        Point { ramp, ..Point::step(self.id(node, Slot::Own), at, value) }
    }

    /// There is none if the song has nothing for it to change.
    pub(super) fn lane(&mut self, node: Node, site: Site) -> Result<Option<Lane>, ImportError> {
        let document = self.document;
        let aim = document.child(node, "Target");
        let parameter = aim.and_then(|aim| self.follow(aim, "parameter", |named| self.parameters.get(&named)));
        let target = parameter.map(|(_, parameter)| Target::Parameter(parameter.id));
        let clock = site.clock(document, node);
        let mut written = document.children(node).filter(|&point| is_point(document.name(point)));
        let Some(target) = target.or_else(|| read_expression(document, aim?)) else {
            let is_read = [self.places.tempo_lane, self.places.meter_lane].contains(&Some(node));
            if let Some(first) = written.next().filter(|_| !is_read) {
                let at = site.origin + self.position(first, &clock)?;
                self.notices.add(site.track, Some(at), "automation with no known target is kept, but not played");
            }
            return Ok(None);
        };
        let owner = parameter.map(|&(track, _)| track);
        let scale = Scale::of(document, node, target, parameter.map(|(_, parameter)| parameter));
        let mut points = Vec::new();
        for point in written {
            let at = self.position(point, &clock)?;
            let value = read_value(document, point, "value").map(|value| scale.read(value));
            let value = match target {
                Target::Midi(..) => value.map(|value| value.clamp(0.0, 1.0)),
                Target::Parameter(_) => value.filter(|&value| value < f64::INFINITY),
                Target::Expression(_) => value.filter(|value| value.is_finite()),
            };
            match value {
                Some(value) => points.push(self.point(point, at, value)),
                None => {
                    self.notices.add(site.track, Some(site.origin + at), "a point with no usable value is not played")
                }
            }
        }
        Ok(Some(Lane { target, owner, points }))
    }

    /// `site` has its origin at the note's start.
    pub(super) fn expression(&mut self, note: Node, site: Site) -> Result<Vec<Expression>, ImportError> {
        let mut curves: Vec<Expression> = Vec::new();
        for node in note_lanes(self.document, note) {
            match self.lane(node, site)?.filter(|lane| !lane.points.is_empty()) {
                Some(Lane { target: Target::Expression(kind), points, .. }) => {
                    match curves.iter_mut().find(|curve| curve.kind == kind) {
                        Some(curve) => curve.points.extend(points),
                        None => curves.push(Expression { kind, points }),
                    }
                }
                Some(_) => {
                    self.notices.add(
                        site.track,
                        Some(site.origin),
                        "a controller inside a note is kept, but not played",
                    );
                }
                None => {}
            }
        }
        curves.iter_mut().for_each(|curve| curve.points.sort_by_key(|point| point.at));
        Ok(curves)
    }
}
