//! Tracks, their channels and their sends.

use std::collections::{HashMap, HashSet};

use barwright_song::{Content, Id, IdSource, Parameter, Role, Send, Track, Unit};

use super::{Reader, Slot};
use crate::schema::{BOOLEANS, ROLES, UNITS, is_absent, read_color, read_value};
use crate::xml::{Document, Node};

/// A `Track`, or a `Channel` that stands for one.
#[derive(Clone, Copy)]
struct Strip {
    id: Id,
    node: Node,
    channel: Option<Node>,
    parent: Option<Id>,
}

impl Reader<'_> {
    pub(super) fn mixer(&mut self) {
        let mut strips = Vec::new();
        for structure in self.document.children_named(Document::ROOT, "Structure") {
            self.find_strips(structure, None, &mut strips);
        }
        let mut tracks: Vec<Track> = strips.iter().zip(0..).map(|(strip, index)| self.track(*strip, index)).collect();
        choose_master(&mut tracks);
        switch_off_silent_feedback(&mut tracks);
        for track in &tracks {
            for parameter in track.parameters() {
                self.parameters
                    .extend(self.places.node(parameter.id).map(|node| (node, (track.id, parameter.clone()))));
            }
        }
        self.score.tracks = tracks.into_iter().collect();
    }

    fn find_strips(&mut self, within: Node, parent: Option<Id>, strips: &mut Vec<Strip>) {
        let document = self.document;
        for node in document.children(within) {
            let channel = match document.name(node) {
                "Track" => document.child(node, "Channel"),
                "Channel" if !self.tracks.contains_key(&node) => Some(node),
                _ => continue,
            };
            let id = self.id(node, Slot::Own);
            self.tracks.extend([node].into_iter().chain(channel).map(|node| (node, id)));
            self.places.channels.extend(channel.map(|channel| (id, channel)));
            strips.push(Strip { id, node, channel, parent });
            self.find_strips(node, Some(id), strips);
        }
    }

    fn track(&mut self, Strip { id, node, channel, parent }: Strip, index: i64) -> Track {
        let document = self.document;
        let kinds = document.string(node, "contentType");
        let has = |kind| kinds.split([' ', ',']).any(|word| word == kind);
        let is_folder = has("tracks") || document.child(node, "Track").is_some();
        let role = match channel {
            Some(channel) => ROLES.read(document, channel, "role").unwrap_or(Role::Regular),
            None if is_folder => Role::Folder,
            None => Role::Regular,
        };
        let content = match (has("notes"), has("audio")) {
            (true, true) => Content::NotesAndAudio,
            (true, false) => Content::Notes,
            (false, true) => Content::Audio,
            _ if role != Role::Regular || is_folder || !kinds.trim().is_empty() => Content::Neither,
            _ if channel == Some(node) => Content::Audio,
            _ => Content::NotesAndAudio,
        };
        let name = document.attribute(node, "name").or_else(|| document.attribute(channel?, "name"));
        let volume = Parameter::volume(self.id(node, Slot::Level), 1.0);
        let pan = Parameter::centred_pan(self.id(node, Slot::Second));
        let mute = Parameter::switch(self.id(node, Slot::Switch), "Mute", false);
        let mut track = Track {
            id,
            parent,
            color: read_color(document, node),
            comment: document.string(node, "comment"),
            role: if role == Role::Regular && is_folder && content == Content::Neither { Role::Group } else { role },
            content,
            volume: self.setting(id, channel, "Volume", volume),
            pan: self.setting(id, channel, "Pan", pan),
            mute: self.setting(id, channel, "Mute", mute),
            ..Track::new(&mut IdSource::starting_at(0), index * Track::RANK_STEP, &name.unwrap_or_default())
        };
        let Some(channel) = channel else { return track };
        track.output = self.destination(id, channel).filter(|&output| output != id || role != Role::Master);
        track.audio_channels = read_value(document, channel, "audioChannels").map_or(2, |count| count as u16);
        track.solo = BOOLEANS.read(document, channel, "solo").unwrap_or(false);
        let lists = |name| document.children_named(channel, name).flat_map(|list| document.children(list));
        let sends = lists("Sends").filter(|&send| document.name(send) == "Send");
        track.sends = sends.map(|send| self.send(id, send)).collect();
        track.devices = lists("Devices").filter_map(|device| self.device(id, device)).collect();
        track
    }

    fn destination(&mut self, track: Id, node: Node) -> Option<Id> {
        let found = self.track_named(node, "destination");
        if found.is_none() && self.document.token(node, "destination").is_some_and(|name| !is_absent(&name)) {
            self.notices.add(Some(track), None, "an output or a send leads to a channel that the file does not have");
        }
        found
    }

    fn send(&mut self, track: Id, node: Node) -> Send {
        let enabled = Parameter::switch(self.id(node, Slot::Switch), "Enable", true);
        let level = Parameter::new(self.id(node, Slot::Level), "Volume", 1.0, Unit::Linear);
        let pan = self.document.child(node, "Pan");
        Send {
            id: self.id(node, Slot::Own),
            to: self.destination(track, node),
            before_fader: self.document.token(node, "type").is_some_and(|kind| kind == "pre"),
            enabled: self.setting(track, Some(node), "Enable", enabled),
            level: self.setting(track, Some(node), "Volume", level),
            pan: pan.map(|pan| self.parameter(track, pan, &Parameter::centred_pan(Id::default()))),
        }
    }

    /// The parameter that `parent` holds under `name`, or else `usual`.
    pub(super) fn setting(&mut self, track: Id, parent: Option<Node>, name: &str, usual: Parameter) -> Parameter {
        match parent.and_then(|parent| self.document.child(parent, name)) {
            Some(node) => self.parameter(track, node, &usual),
            None => usual,
        }
    }

    /// `usual` gives what the element does not say.
    pub(super) fn parameter(&mut self, track: Id, node: Node, usual: &Parameter) -> Parameter {
        let document = self.document;
        let number = |name| read_value(document, node, name);
        let is_real = !matches!(usual.unit, Unit::Switch | Unit::Steps);
        let mut parameter = Parameter {
            id: self.id(node, Slot::Own),
            name: document.attribute(node, "name").map_or_else(|| usual.name.clone(), String::from),
            value: usual.value,
            unit: UNITS.read(document, node, "unit").filter(|_| is_real).unwrap_or(usual.unit),
            min: number("count").map(|_| 0.0).or(number("min")),
            max: number("count").map(|count| count - 1.0).or(number("max")),
            // It is a signed number in the file, though some writers leave it unsigned.
            plugin_id: document.token(node, "parameterID").and_then(|id| id.parse::<i64>().ok()).map(|id| id as u32),
        };
        match number("value").filter(|&value| value.is_finite() || (value < 0.0 && parameter.unit == Unit::Decibel)) {
            Some(value) => parameter.value = value,
            None => {
                if !is_absent(&document.string(node, "value")) {
                    let message =
                        format!("{:?} has a value that cannot be used, so it is at its default", parameter.name);
                    self.notices.add(Some(track), None, message);
                }
                parameter.value = match usual.name.as_str() {
                    "Volume" => parameter.value_for_gain(1.0),
                    "Pan" if parameter.unit != Unit::Normalized => parameter
                        .min
                        .zip(parameter.max)
                        .map(|(min, max)| (min + max) / 2.0)
                        .filter(|centre| centre.is_finite())
                        .unwrap_or(0.0),
                    _ => usual.value,
                };
            }
        }
        parameter
    }
}

/// Bitwig calls every group a master, and Cubase every output. The true one leads nowhere, is no folder if that can
/// be helped, and has the most routed to it.
fn choose_master(tracks: &mut [Track]) {
    let mut inputs: HashMap<Id, usize> = HashMap::new();
    tracks.iter().filter_map(|track| track.output).for_each(|output| *inputs.entry(output).or_default() += 1);
    let claim = |track: &&Track| {
        let inputs = inputs.get(&track.id).copied().unwrap_or(0);
        let is_plain = track.parent.is_none() && track.content != Content::Neither;
        (is_plain, inputs > 0, track.parent.is_none(), inputs, -track.rank)
    };
    let claimants = tracks.iter().filter(|track| track.role == Role::Master);
    let master = claimants.max_by_key(|track| (track.output.is_none(), claim(track))).map(|track| track.id);
    for track in tracks.iter_mut().filter(|track| track.role == Role::Master && Some(track.id) != master) {
        track.role = Role::Group;
    }
}

/// Bitwig gives each effect track a send to every one, itself included, and 5.1 has no way to say that those are off.
fn switch_off_silent_feedback(tracks: &mut [Track]) {
    let mut passed = HashSet::new();
    for track in tracks.iter_mut().filter(|track| matches!(track.role, Role::Effect | Role::Master)) {
        passed.insert(track.id);
        let backward = track.sends.iter_mut().filter(|send| send.to.is_some_and(|to| passed.contains(&to)));
        backward.filter(|send| send.level.gain_of(send.level.value) == 0.0).for_each(|send| send.enabled.value = 0.0);
    }
}
