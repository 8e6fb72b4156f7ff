//! The names and scales by which people know a track's lanes.

use barwright_song::{Channel, Control, Key, Parameter, Score, Target, Track};

use crate::refusal::{Result, refusal, refuse};
use crate::{select, words};

const CONTROL_NAMES: [(&str, Control); 16] = [
    ("mod", Control::Cc(1)),
    ("modulation", Control::Cc(1)),
    ("modwheel", Control::Cc(1)),
    ("breath", Control::Cc(2)),
    ("expression", Control::Cc(11)),
    ("sustain", Control::Cc(64)),
    ("pedal", Control::Cc(64)),
    ("sostenuto", Control::Cc(66)),
    ("softpedal", Control::Cc(67)),
    ("bend", Control::Bend),
    ("pitchbend", Control::Bend),
    ("pressure", Control::Pressure),
    ("aftertouch", Control::Pressure),
    ("channelpressure", Control::Pressure),
    ("program", Control::Program),
    ("programchange", Control::Program),
];

/// A fader at or below this is off.
const SILENT_DB: f64 = -96.0;
/// A fade spends no time below this, where it would seem to have ended early.
const FADED_DB: f64 = -48.0;

/// One lane of one track.
#[derive(Clone, Debug)]
pub struct Lane {
    pub target: Target,
    pub name: String,
    scale: Scale,
}

#[derive(Clone, Debug)]
enum Scale {
    /// 0 to 127, or for bend -8192 to 8191.
    Midi(Control),
    Decibels(Parameter),
    /// -100 (left) to 100 (right).
    Pan(Parameter),
    Own(Option<Parameter>),
}

impl Lane {
    /// `home` is the channel that goes without saying.
    pub fn of(track: &Track, target: Target, home: Channel) -> Self {
        let (name, scale) = match target {
            Target::Midi(channel, control) if channel == home => (control.to_string(), Scale::Midi(control)),
            Target::Midi(channel, control) => (format!("{control}/ch{}", channel.index() + 1), Scale::Midi(control)),
            Target::Expression(kind) => (format!("clip {kind:?}").to_lowercase(), Scale::Own(None)),
            Target::Parameter(id) if id == track.volume.id => ("volume".into(), Scale::Decibels(track.volume.clone())),
            Target::Parameter(id) if id == track.pan.id => ("pan".into(), Scale::Pan(track.pan.clone())),
            Target::Parameter(id) => {
                let parameter = track.parameters().find(|parameter| parameter.id == id);
                (parameter.map_or("parameter".into(), |p| words::folded(&p.name)), Scale::Own(parameter.cloned()))
            }
        };
        Self { target, name, scale }
    }

    pub fn find(score: &Score, track: &Track, typed: &str) -> Result<Self> {
        let home = select::home_channel(score, track);
        let folded = words::folded(typed);
        let word: String = folded.chars().filter(|c| !matches!(c, ' ' | '-' | '_' | '#')).collect();
        let (word, channel) = match word.split_once("/ch") {
            Some((word, number)) => (word, select::channel(number.parse().unwrap_or(0))?),
            None => (word.as_str(), home),
        };
        if let Some(control) = control(word)? {
            return Ok(Self::of(track, Target::Midi(channel, control), home));
        }
        let lanes: Vec<Self> = track.parameters().map(|p| Self::of(track, Target::Parameter(p.id), home)).collect();
        lanes.iter().find(|lane| lane.name == folded).cloned().ok_or_else(|| {
            let own = words::list(lanes.iter().map(|lane| lane.name.clone()).filter(|name| !name.is_empty()), 8);
            refusal!("{} has no lane \"{typed}\"; use cc0 to cc127, bend, pressure, {own}", score.track_label(track.id))
        })
    }

    pub fn can_ramp(&self) -> bool {
        match &self.scale {
            Scale::Midi(control) => control.can_ramp(),
            Scale::Own(Some(parameter)) => parameter.unit != barwright_song::Unit::Switch,
            _ => true,
        }
    }

    /// Whether a straight line of stored values also looks straight.
    pub fn is_linear(&self) -> bool {
        !matches!(self.scale, Scale::Decibels(_))
    }

    /// The stored value that is `share` of the way between two others. A fade is even in decibels, down to silence.
    pub fn between(&self, from: f64, to: f64, share: f64) -> f64 {
        let mix = |from: f64, to: f64| from + (to - from) * share;
        match &self.scale {
            _ if share <= 0.0 => from,
            _ if share >= 1.0 => to,
            Scale::Decibels(fader) => {
                let level = mix(self.shown(from).max(FADED_DB), self.shown(to).max(FADED_DB));
                fader.value_for_gain(10f64.powf(level / 20.0))
            }
            _ => mix(from, to),
        }
    }

    /// The stored value that holds where the lane has no point.
    pub fn resting_value(&self) -> f64 {
        match &self.scale {
            Scale::Midi(control) => control.resting_value(),
            Scale::Decibels(parameter) | Scale::Pan(parameter) | Scale::Own(Some(parameter)) => parameter.value,
            Scale::Own(None) => 1.0,
        }
    }

    /// A stored value as people see it.
    pub fn shown(&self, value: f64) -> f64 {
        match &self.scale {
            Scale::Midi(Control::Bend) => f64::from(Control::Bend.to_midi(value)) - 8192.0,
            Scale::Midi(control) => control.to_midi(value).into(),
            Scale::Decibels(fader) => (20.0 * fader.gain_of(value).log10()).max(SILENT_DB),
            Scale::Pan(pan) => 100.0 * pan.pan_of(value),
            Scale::Own(_) => value,
        }
    }

    /// The values that may be typed.
    pub fn range(&self) -> (f64, f64) {
        match &self.scale {
            Scale::Midi(Control::Bend) => (-8192.0, 8191.0),
            Scale::Midi(_) => (0.0, 127.0),
            Scale::Decibels(fader) => (SILENT_DB, fader.max.map_or(12.0, |max| self.shown(max))),
            Scale::Pan(_) => (-100.0, 100.0),
            Scale::Own(Some(parameter)) => (parameter.value_for_fraction(0.0), parameter.value_for_fraction(1.0)),
            Scale::Own(None) => (0.0, 1.0),
        }
    }

    /// The stored value for a typed one.
    pub fn stored(&self, shown: f64) -> Result<f64> {
        let (low, high) = self.range();
        let is_fraction = matches!(self.scale, Scale::Midi(_)) && shown != 0.0 && shown.abs() < 1.0;
        if !(low..=high).contains(&shown) || is_fraction {
            let (low, high) = (words::decimal(low, 1), words::decimal(high, 1));
            let unit = if matches!(self.scale, Scale::Decibels(_)) { " dB" } else { "" };
            refuse!("{} takes values from {low} to {high}{unit}, not {shown}", self.name);
        }
        Ok(match &self.scale {
            Scale::Midi(control) => control.value_of((shown - low).round() as u16),
            Scale::Decibels(fader) => {
                fader.value_for_gain(if shown > SILENT_DB { 10f64.powf(shown / 20.0) } else { 0.0 })
            }
            Scale::Pan(pan) => pan.value_for_pan(shown / 100.0),
            Scale::Own(_) => shown,
        })
    }
}

fn control(word: &str) -> Result<Option<Control>> {
    if let Ok(number) = word.strip_prefix("cc").unwrap_or(word).parse::<u32>() {
        let number = u8::try_from(number).ok().filter(|&number| number < 128);
        return number
            .map(|number| Some(Control::Cc(number)))
            .ok_or_else(|| refusal!("controllers run from cc0 to cc127"));
    }
    let key = word.strip_prefix("pressure").and_then(|number| Key::new(number.parse::<u8>().ok()?));
    Ok(key
        .map(Control::KeyPressure)
        .or(CONTROL_NAMES.iter().find(|(name, _)| *name == word).map(|&(_, control)| control)))
}
