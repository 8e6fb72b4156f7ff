//! A track's faders, sends and plugin parameters, by name.

use std::collections::HashMap;

use barwright_song::{Device, DeviceKind, Id, Parameter, Score, Track, Unit};

use super::{Scale, control, squeezed};
use crate::refusal::{Result, refuse};
use crate::words;

pub(super) struct Named<'a> {
    pub parameter: &'a Parameter,
    /// The shortest name that no other lane of the track has.
    pub name: String,
    /// With its device, such as `diva/cutoff`.
    full: String,
    kind: Kind,
    /// The track that its send goes to.
    destination: Option<Id>,
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Level,
    Pan,
    Other,
}

impl Named<'_> {
    pub fn scale(&self) -> Scale {
        let parameter = self.parameter.clone();
        match self.kind {
            Kind::Level => Scale::Decibels(parameter),
            Kind::Pan => Scale::Pan(parameter),
            Kind::Other => Scale::Own(Some(parameter)),
        }
    }
}

pub(super) fn all(track: &Track) -> Vec<Named<'_>> {
    let mixer =
        |parameter, name: String, kind, destination| Named { parameter, full: name.clone(), name, kind, destination };
    let mut all = vec![
        mixer(&track.volume, "volume".into(), Kind::Level, None),
        mixer(&track.pan, "pan".into(), Kind::Pan, None),
        mixer(&track.mute, "mute".into(), Kind::Other, None),
    ];
    for (send, number) in track.sends.iter().zip(1..) {
        all.push(mixer(&send.level, format!("send {number}"), Kind::Level, send.to));
        all.push(mixer(&send.enabled, format!("send {number} on"), Kind::Other, send.to));
        all.extend(send.pan.iter().map(|pan| mixer(pan, format!("send {number} pan"), Kind::Pan, send.to)));
    }
    for device in &track.devices {
        for (parameter, name) in of_device(device) {
            let full = format!("{}/{name}", words::folded(&device.name));
            all.push(Named { parameter, name, full, kind: Kind::Other, destination: None });
        }
    }
    let mut uses: HashMap<String, usize> = HashMap::new();
    all.iter().for_each(|named| *uses.entry(named.name.clone()).or_default() += 1);
    let mut seen: HashMap<String, usize> = HashMap::new();
    for named in &mut all {
        let count = seen.entry(named.full.clone()).and_modify(|count| *count += 1).or_insert(1);
        if *count > 1 {
            named.full += &format!(" #{count}");
        }
        // A synth's "Sustain" must not be taken for the pedal.
        if uses[&named.name] > 1 || named.name == "on" || control(&squeezed(&named.name)) != Ok(None) {
            named.name.clone_from(&named.full);
        }
    }
    all
}

fn of_device(device: &Device) -> Vec<(&Parameter, String)> {
    let mut named = vec![(&device.enabled, "on".to_owned())];
    named.extend(device.parameters.iter().map(|parameter| match words::folded(&parameter.name) {
        name if name.is_empty() => (parameter, format!("parameter {}", parameter.plugin_id.unwrap_or_default())),
        name => (parameter, name),
    }));
    if let DeviceKind::Builtin(builtin) = &device.kind {
        named.extend(builtin.controls.iter().map(|(name, parameter)| (parameter, words::folded(name))));
        for (band, number) in builtin.bands.iter().zip(1..) {
            let parts = [
                ("frequency", Some(&band.frequency)),
                ("gain", band.gain.as_ref()),
                ("q", band.q.as_ref()),
                ("on", band.enabled.as_ref()),
            ];
            named.extend(parts.into_iter().filter_map(|(name, part)| Some((part?, format!("band {number} {name}")))));
        }
    }
    named
}

/// The parameter with this name, or the only one whose name, device or destination has all its words.
pub(super) fn find(score: &Score, track: &Track, typed: &str) -> Result<Id> {
    let all = all(track);
    if let Some(exact) =
        all.iter().find(|named| [&named.name, &named.full].map(|name| squeezed(name)).contains(&squeezed(typed)))
    {
        return Ok(exact.parameter.id);
    }
    let destination = |named: &Named| named.destination.map(|to| score.track_label(to));
    let folded = words::folded(typed);
    let wanted: Vec<&str> = folded.split([' ', '/']).filter(|word| !matches!(*word, "" | "to" | "the")).collect();
    let fits = |named: &&Named| {
        let own = words::folded(&format!("{} {}", named.full, destination(named).unwrap_or_default()));
        !wanted.is_empty() && wanted.iter().all(|word| own.contains(word))
    };
    let mut fitting: Vec<&Named> = all.iter().filter(fits).collect();
    // A send's name alone means its level.
    if fitting.iter().all(|named| named.destination.is_some()) && fitting.iter().any(|named| named.kind == Kind::Level)
    {
        fitting.retain(|named| named.kind == Kind::Level);
    }
    let list = |lanes: &mut dyn Iterator<Item = &Named>| {
        let label =
            |named: &Named| destination(named).map_or(named.name.clone(), |to| format!("{} (to {to})", named.name));
        words::list(lanes.map(label), 16)
    };
    let (label, typed) = (score.track_label(track.id), typed.escape_debug());
    match fitting.as_slice() {
        [only] => Ok(only.parameter.id),
        [] => {
            let near = words::nearest(&folded, all.iter().map(|named| named.name.as_str()));
            let hint = near.map_or(String::new(), |near| format!(" (did you mean \"{near}\"?)"));
            refuse!(
                "{label} has no lane \"{typed}\"{hint}; use cc0 to cc127, bend, pressure, {}",
                list(&mut all.iter())
            )
        }
        several => {
            refuse!("\"{typed}\" could be several lanes of {label}; choose {}", list(&mut several.iter().copied()))
        }
    }
}

/// The limits that the song gives a parameter, or failing those, what is sensible for its unit.
pub(super) fn range(parameter: &Parameter) -> (f64, f64) {
    let (low, high): (f64, f64) = match parameter.unit {
        Unit::Normalized | Unit::Switch => return (0.0, 1.0),
        Unit::Percent => (0.0, 100.0),
        Unit::Decibel => (super::SILENT_DB, 24.0),
        Unit::Hertz => (0.0, 24_000.0),
        Unit::Semitones => (-136.0, 136.0),
        Unit::Linear if (0.0..=1.0).contains(&parameter.value) => (0.0, 1.0),
        Unit::Linear | Unit::Seconds | Unit::Beats | Unit::Bpm | Unit::Steps => (0.0, 1000.0),
    };
    let given = |limit: Option<f64>| limit.filter(|limit| limit.is_finite());
    (
        given(parameter.min).unwrap_or(if parameter.value.is_finite() { low.min(parameter.value) } else { low }),
        given(parameter.max).unwrap_or(high.max(parameter.value)),
    )
}
