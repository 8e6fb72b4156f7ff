//! Between the values that a lane's points are written with and the song's.

use barwright_song::{Control, ExpressionKind, Parameter, Target, Unit};

use crate::schema::{UNITS, is_point, read_value};
use crate::xml::{Document, Node};

#[derive(Clone, Copy)]
pub enum Scale {
    /// What a written 0 and a written 1 mean.
    Line(f64, f64),
    /// Written as MIDI's own whole numbers.
    Midi(Control),
    /// Written in decibels, where 0 dB means this.
    Decibels(f64),
    /// Written as a gain, where this means 0 dB.
    Gain(f64),
    /// Written in hertz, and meaning a key.
    Hertz,
    /// Written as a key, and meaning hertz.
    Key,
}

impl Scale {
    pub const SAME: Self = Self::Line(0.0, 1.0);
    const PERCENT: Self = Self::Line(0.0, 0.01);
    const BIPOLAR: Self = Self::Line(0.5, 1.0);

    /// Of a `Points`. `parameter` is the one that it automates, if any.
    pub fn of(document: &Document, lane: Node, target: Target, parameter: Option<&Parameter>) -> Self {
        let unit = UNITS.read(document, lane, "unit");
        let points = || document.children(lane).filter(|&point| is_point(document.name(point)));
        let values = || points().filter_map(|point| read_value(document, point, "value"));
        let is_whole =
            points().next().is_some_and(|point| matches!(document.name(point), "IntegerPoint" | "EnumPoint"));
        let is_signed = || unit != Some(Unit::Normalized) && values().any(|value| value < 0.0);
        match (target, unit) {
            (Target::Parameter(_), _) => unit.zip(parameter).map_or(Self::SAME, |(unit, to)| Self::between(unit, to)),
            // ProjectConverter labels raw controller values as percent, so the kind of point decides.
            (Target::Midi(_, control), _) if is_whole => Self::Midi(control),
            (Target::Midi(_, Control::Bend) | Target::Expression(ExpressionKind::Pan), _) if is_signed() => {
                if unit == Some(Unit::Percent) { Self::Line(0.5, 0.505) } else { Self::BIPOLAR }
            }
            (_, Some(Unit::Percent)) => Self::PERCENT,
            (Target::Midi(_, control), None | Some(Unit::Linear)) if values().any(|value| value >= 2.0) => {
                Self::Midi(control)
            }
            (Target::Expression(ExpressionKind::Gain), Some(Unit::Decibel)) => Self::Decibels(1.0),
            _ => Self::SAME,
        }
    }

    /// From `unit` to the parameter's own.
    pub fn between(unit: Unit, to: &Parameter) -> Self {
        let range = to.min.zip(to.max).filter(|(min, max)| min < max && (max - min).is_finite());
        match (unit, to.unit) {
            (from, to) if from == to => Self::SAME,
            (Unit::Normalized, Unit::Decibel) if range.is_none() => Self::Gain(1.0),
            (Unit::Normalized, _) => Self::Line(to.value_for_fraction(0.0), to.value_for_fraction(1.0)),
            (Unit::Decibel, Unit::Linear | Unit::Normalized | Unit::Percent) => Self::Decibels(to.value_for_gain(1.0)),
            (Unit::Linear, Unit::Decibel) => Self::Gain(1.0),
            (Unit::Percent, Unit::Decibel) => Self::Gain(100.0),
            (Unit::Percent, Unit::Linear | Unit::Normalized) => Self::PERCENT,
            (Unit::Linear, Unit::Percent) => Self::Line(0.0, 100.0),
            (Unit::Hertz, Unit::Semitones) => Self::Hertz,
            (Unit::Semitones, Unit::Hertz) => Self::Key,
            (_, Unit::Normalized) => {
                range.map_or(Self::SAME, |(min, max)| Self::Line(-min / (max - min), (1.0 - min) / (max - min)))
            }
            _ => Self::SAME,
        }
    }

    pub fn read(self, written: f64) -> f64 {
        match self {
            Self::Line(zero, one) => zero + written * (one - zero),
            Self::Midi(control) => control.value_of(written.round() as u16),
            Self::Decibels(unity) => unity * 10f64.powf(written / 20.0),
            Self::Gain(unity) => 20.0 * (written.max(0.0) / unity).log10(),
            Self::Hertz => 69.0 + 12.0 * (written.max(0.0) / 440.0).log2(),
            Self::Key => 440.0 * ((written - 69.0) / 12.0).exp2(),
        }
    }

    pub fn write(self, value: f64) -> f64 {
        match self {
            Self::Line(zero, one) => (value - zero) / (one - zero),
            Self::Midi(control) => control.to_midi(value).into(),
            Self::Decibels(unity) => Self::Gain(unity).read(value),
            Self::Gain(unity) => Self::Decibels(unity).read(value),
            Self::Hertz => Self::Key.read(value),
            Self::Key => Self::Hertz.read(value),
        }
    }
}
