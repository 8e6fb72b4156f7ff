//! Instruments and effects.

use std::collections::HashMap;

use barwright_song::{Builtin, BuiltinEffect, Device, DeviceKind, EqBand, Id, Parameter, Track, Unit};

use super::Writer;
use crate::schema::{DEVICE_ROLES, EFFECTS, SHAPES, controls, unless_empty};
use crate::xml::{Attributes, Node};

fn element(device: &Device) -> String {
    let name = match &device.kind {
        DeviceKind::Vst3 => "Vst3Plugin",
        DeviceKind::Clap => "ClapPlugin",
        DeviceKind::Vst2 => "Vst2Plugin",
        DeviceKind::AudioUnit => "AuPlugin",
        DeviceKind::Native => "BuiltinDevice",
        DeviceKind::Builtin(builtin) => return EFFECTS.word(builtin.effect).unwrap_or_default(),
    };
    name.to_owned()
}

fn describe(device: &Device) -> Attributes {
    vec![
        ("deviceID", unless_empty(&device.plugin_id)),
        ("deviceName", Some(device.name.clone())),
        ("deviceRole", DEVICE_ROLES.word(device.role)),
        ("deviceVendor", unless_empty(&device.vendor)),
        ("name", unless_empty(&device.label)),
    ]
}

fn describe_band(band: &EqBand) -> Attributes {
    vec![("type", SHAPES.word(band.shape)), ("order", band.order.map(|order| order.to_string()))]
}

fn parameter_element(parameter: &Parameter) -> &'static str {
    match parameter.unit {
        Unit::Switch => "BoolParameter",
        Unit::Steps => "IntegerParameter",
        _ => "RealParameter",
    }
}

impl<'a> Writer<'a> {
    /// `unclaimed` has the old devices of every track, as one may have moved.
    pub(super) fn devices(&mut self, old: Option<&Track>, track: &'a Track, unclaimed: &mut HashMap<Id, &Device>) {
        let old = old.map_or(&[][..], |old| &old.devices);
        let is_same_list = old.iter().map(|device| device.id).eq(track.devices.iter().map(|device| device.id));
        let is_gone = |old: &&Device| !track.devices.iter().any(|new| new.id == old.id && element(new) == element(old));
        if old != track.devices {
            let gone = old.iter().filter(|old| unclaimed.contains_key(&old.id)).filter(is_gone);
            self.remove_all(gone.map(|device| device.id).collect::<Vec<_>>());
        }
        let Some(channel) = track.devices.first().and_then(|_| self.channel(track.id)) else { return };
        let list = self.ensure(channel, "Devices");
        let (mut nodes, mut is_moved) = (Vec::new(), !is_same_list);
        for device in &track.devices {
            let old = unclaimed.remove(&device.id).filter(|old| element(old) == element(device));
            let node = old.and_then(|old| self.places.node(old.id)).unwrap_or_else(|| {
                let node = self.append(list, &element(device));
                self.document.set(node, "loaded", "true");
                is_moved = true;
                node
            });
            self.device(track.id, node, old, device);
            nodes.push(node);
        }
        if is_moved {
            self.document.arrange(list, &nodes);
        }
    }

    fn device(&mut self, track: Id, node: Node, old: Option<&Device>, new: &'a Device) {
        self.document.update(node, old.map(describe), describe(new));
        let mut gone: HashMap<Id, _> = old.iter().flat_map(|old| &old.parameters).map(|held| (held.id, held)).collect();
        for parameter in &new.parameters {
            let is_alike =
                gone.get(&parameter.id).is_some_and(|old| parameter_element(old) == parameter_element(parameter));
            let old = is_alike.then(|| gone.remove(&parameter.id)).flatten();
            let element = old.and_then(|old| self.places.node(old.id)).unwrap_or_else(|| {
                let list = self.ensure(node, "Parameters");
                self.append(list, parameter_element(parameter))
            });
            self.parameter(element, old, parameter);
        }
        self.remove_all(gone.into_keys());
        self.setting(node, "Enabled", old.map(|old| &old.enabled), Some(&new.enabled));
        match &new.state {
            state if old.is_some_and(|old| old.state == *state) => {}
            Some(state) => {
                let element = self.ensure(node, "State");
                self.file(element, state, "plugins");
            }
            None => self.document.child(node, "State").into_iter().for_each(|state| self.document.remove(state)),
        }
        if let DeviceKind::Builtin(builtin) = &new.kind {
            let old = old.and_then(|old| if let DeviceKind::Builtin(old) = &old.kind { Some(old) } else { None });
            self.builtin(track, node, old, builtin);
        }
    }

    fn builtin(&mut self, track: Id, node: Node, old: Option<&Builtin>, new: &'a Builtin) {
        let known = controls(new.effect);
        for &name in known {
            self.setting(node, name, old.and_then(|old| old.controls.get(name)), new.controls.get(name));
        }
        for name in new.controls.keys().filter(|name| !known.contains(&name.as_str())) {
            self.notices.add(Some(track), None, format!("a DAWproject has no place for an effect's {name:?}"));
        }
        // A band has no id, so it goes by that of its frequency.
        let mut gone: HashMap<Id, _> =
            old.iter().flat_map(|old| &old.bands).map(|band| (band.frequency.id, band)).collect();
        for band in new.bands.iter().filter(|_| new.effect == BuiltinEffect::Equalizer) {
            let old = gone.remove(&band.frequency.id);
            let element = old.and_then(|old| self.band_element(old)).unwrap_or_else(|| self.insert(node, "Band"));
            self.document.update(element, old.map(describe_band), describe_band(band));
            self.setting(element, "Freq", old.map(|old| &old.frequency), Some(&band.frequency));
            self.setting(element, "Gain", old.and_then(|old| old.gain.as_ref()), band.gain.as_ref());
            self.setting(element, "Q", old.and_then(|old| old.q.as_ref()), band.q.as_ref());
            self.setting(element, "Enabled", old.and_then(|old| old.enabled.as_ref()), band.enabled.as_ref());
        }
        for band in gone.into_values() {
            self.band_element(band).into_iter().for_each(|element| self.document.remove(element));
        }
    }

    fn band_element(&self, old: &EqBand) -> Option<Node> {
        self.document.parent(self.places.node(old.frequency.id)?)
    }
}
