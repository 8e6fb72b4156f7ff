//! A fader, switch or knob.

use serde::{Deserialize, Serialize};

use crate::{Id, is_default};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Unit {
    #[default]
    Linear,
    Normalized,
    Percent,
    Decibel,
    Hertz,
    Semitones,
    Seconds,
    Beats,
    Bpm,
    /// 0 is off and 1 is on.
    Switch,
    /// A whole number, or the index of a choice.
    Steps,
}

/// A value in the unit that its source gave it. A lane automates it by its id.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Parameter {
    pub id: Id,
    #[serde(default, skip_serializing_if = "is_default")]
    pub name: String,
    /// Never NaN, but a level in decibels may be minus infinity.
    pub value: f64,
    pub unit: Unit,
    #[serde(default, skip_serializing_if = "is_default")]
    pub min: Option<f64>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub max: Option<f64>,
    /// The plugin's own number for it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub plugin_id: Option<u32>,
}

impl Parameter {
    pub fn new(id: Id, name: &str, value: f64, unit: Unit) -> Self {
        Self { id, name: name.to_owned(), value, unit, min: None, max: None, plugin_id: None }
    }

    pub fn volume(id: Id, gain: f64) -> Self {
        Self { min: Some(0.0), max: Some(2.0), ..Self::new(id, "Volume", gain, Unit::Linear) }
    }

    pub fn centred_pan(id: Id) -> Self {
        Self { min: Some(0.0), max: Some(1.0), ..Self::new(id, "Pan", 0.5, Unit::Normalized) }
    }

    pub fn switch(id: Id, name: &str, on: bool) -> Self {
        Self::new(id, name, f64::from(u8::from(on)), Unit::Switch)
    }

    pub fn is_on(&self) -> bool {
        self.value >= 0.5
    }

    /// `value`, this parameter's own or a point of its lane, as a linear gain.
    pub fn gain_of(&self, value: f64) -> f64 {
        match self.unit {
            Unit::Decibel => 10f64.powf(value / 20.0),
            Unit::Percent => value / 100.0,
            _ => value,
        }
    }

    /// The value that gives a linear `gain`.
    pub fn value_for_gain(&self, gain: f64) -> f64 {
        match self.unit {
            Unit::Decibel => 20.0 * gain.log10(),
            Unit::Percent => gain * 100.0,
            _ => gain,
        }
    }

    /// `value` as a position from -1 (left) to 1 (right).
    pub fn pan_of(&self, value: f64) -> f64 {
        let (left, right) = self.pan_range();
        ((value - left) / (right - left) * 2.0 - 1.0).clamp(-1.0, 1.0)
    }

    pub fn value_for_pan(&self, position: f64) -> f64 {
        let (left, right) = self.pan_range();
        left + (position + 1.0) / 2.0 * (right - left)
    }

    fn pan_range(&self) -> (f64, f64) {
        self.range(match self.unit {
            Unit::Percent => (-100.0, 100.0),
            Unit::Normalized => (0.0, 1.0),
            _ => (-1.0, 1.0),
        })
    }

    /// `value` as a share of the range, from 0 to 1.
    pub fn fraction_of(&self, value: f64) -> f64 {
        let (low, high) = self.usual_range();
        ((value - low) / (high - low)).clamp(0.0, 1.0)
    }

    pub fn value_for_fraction(&self, fraction: f64) -> f64 {
        let (low, high) = self.usual_range();
        low + fraction * (high - low)
    }

    fn usual_range(&self) -> (f64, f64) {
        self.range(if self.unit == Unit::Percent { (0.0, 100.0) } else { (0.0, 1.0) })
    }

    /// A normalized value is 0 to 1 whatever range the file claims for it.
    fn range(&self, otherwise: (f64, f64)) -> (f64, f64) {
        let usable =
            |&(low, high): &(f64, f64)| self.unit != Unit::Normalized && low < high && (high - low).is_finite();
        self.min.zip(self.max).filter(usable).unwrap_or(otherwise)
    }
}
