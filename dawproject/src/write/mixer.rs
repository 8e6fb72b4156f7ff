//! Tracks, their channels and their sends.

use std::collections::{BTreeMap, HashMap, HashSet};

use barwright_song::{Content, Id, Parameter, Role, Score, Send, Track, Unit};

use super::Writer;
use crate::schema::{BOOLEANS, ROLES, UNITS, color_text, unless_empty};
use crate::xml::{Attributes, Document, Node};

/// Each track's members, in order. A track whose parent is gone, or comes after it, is at the top.
fn members(score: &Score) -> BTreeMap<Option<Id>, Vec<Id>> {
    let (mut members, mut seen) = (BTreeMap::<_, Vec<_>>::new(), HashSet::new());
    for track in score.tracks.iter() {
        members.entry(track.parent.filter(|parent| seen.contains(parent))).or_default().push(track.id);
        seen.insert(track.id);
    }
    members
}

fn describe_track(track: &Track) -> Attributes {
    vec![
        ("name", Some(track.name.clone())),
        ("color", color_text(track.color)),
        ("comment", unless_empty(&track.comment)),
    ]
}

fn content_type(track: &Track, has_members: bool) -> String {
    let own = match track.content {
        Content::Notes => Some("notes"),
        Content::Audio => Some("audio"),
        Content::NotesAndAudio => Some("audio notes"),
        Content::Neither => None,
    };
    let is_folder = has_members || track.role == Role::Folder || (track.role == Role::Group && own.is_none());
    let words: Vec<&str> = own.into_iter().chain(is_folder.then_some("tracks")).collect();
    if words.is_empty() { "automation".to_owned() } else { words.join(" ") }
}

fn describe_channel(track: &Track) -> Attributes {
    vec![
        ("audioChannels", Some(track.audio_channels.to_string())),
        ("role", ROLES.word(track.role)),
        ("solo", BOOLEANS.word(track.solo)),
    ]
}

fn describe_parameter(parameter: &Parameter, element: &str) -> Attributes {
    let is_whole = matches!(element, "IntegerParameter" | "EnumParameter");
    let number = |value: f64| if is_whole { (value.round() as i32).to_string() } else { value.to_string() };
    let mut attributes = vec![
        ("name", unless_empty(&parameter.name)),
        ("parameterID", parameter.plugin_id.map(|id| id.cast_signed().to_string())),
    ];
    if matches!(element, "BoolParameter" | "Mute" | "Enable" | "Enabled" | "AutoMakeup") {
        attributes.push(("value", BOOLEANS.word(parameter.is_on())));
        return attributes;
    }
    attributes.push(("value", Some(number(parameter.value))));
    if element != "EnumParameter" {
        attributes.extend([("min", parameter.min.map(number)), ("max", parameter.max.map(number))]);
    }
    if !is_whole {
        attributes.push(("unit", UNITS.word(parameter.unit).or_else(|| UNITS.word(Unit::Linear))));
    }
    attributes
}

impl<'a> Writer<'a> {
    pub(super) fn mixer(&mut self) {
        let old: HashMap<Id, &Track> = self.old.tracks.iter().map(|track| (track.id, track)).collect();
        let mut gone: HashMap<Id, Node> = old.keys().filter_map(|&id| Some((id, self.places.node(id)?))).collect();
        for track in self.new.tracks.iter() {
            let node = gone.remove(&track.id).unwrap_or_else(|| self.add_track());
            self.tracks.insert(track.id, node);
        }
        for (id, node) in gone {
            self.places.channels.remove(&id);
            self.document.remove(node);
        }
        let (old_members, new_members) = (members(self.old), members(self.new));
        for (&parent, ids) in new_members.iter().filter(|(parent, ids)| old_members.get(parent) != Some(ids)) {
            self.arrange_tracks(parent, ids);
        }
        let devices = old.values().flat_map(|track| &track.devices).map(|device| (device.id, device));
        let mut devices: HashMap<Id, _> = devices.collect();
        for track in self.new.tracks.iter() {
            let (old, node) = (old.get(&track.id).copied(), self.tracks[&track.id]);
            self.document.update(node, old.map(describe_track), describe_track(track));
            let kinds = content_type(track, new_members.contains_key(&Some(track.id)));
            let old_kinds = old.map(|old| content_type(old, old_members.contains_key(&Some(old.id))));
            if self.document.name(node) == "Track" && old_kinds.as_ref() != Some(&kinds) {
                self.document.set(node, "contentType", &kinds);
            }
            self.channel_settings(old, track);
            self.devices(old, track, &mut devices);
        }
    }

    fn add_track(&mut self) -> Node {
        let structure = self.ensure(Document::ROOT, "Structure");
        let node = self.append(structure, "Track");
        self.document.set(node, "loaded", "true");
        node
    }

    fn arrange_tracks(&mut self, parent: Option<Id>, members: &[Id]) {
        let Some(parent) = parent else {
            let structure = self.ensure(Document::ROOT, "Structure");
            let nodes: Vec<Node> = members.iter().map(|id| self.tracks[id]).collect();
            return self.document.arrange(structure, &nodes);
        };
        let parent = self.track_element(parent);
        let nodes: Vec<Node> = members.iter().map(|&id| self.track_element(id)).collect();
        self.document.arrange(parent, &nodes);
    }

    /// A bare channel can neither be in a folder nor be one, so for that it is put in a `Track`.
    fn track_element(&mut self, id: Id) -> Node {
        let bare = self.tracks[&id];
        let Some(parent) = self.document.parent(bare).filter(|_| self.document.name(bare) == "Channel") else {
            return bare;
        };
        let node = self.append(parent, "Track");
        self.document.move_last_before(parent, bare);
        self.document.append(node, bare);
        if let Some(track) = self.new.track(id) {
            self.document.update(node, None, describe_track(track));
            self.document.set(node, "contentType", &content_type(track, false));
        }
        self.tracks.insert(id, node);
        node
    }

    /// A track's `Channel`, which is made if it has none.
    pub(super) fn channel(&mut self, track: Id) -> Option<Node> {
        if let Some(&channel) = self.places.channels.get(&track) {
            return Some(channel);
        }
        let channel = self.insert(*self.tracks.get(&track)?, "Channel");
        self.places.channels.insert(track, channel);
        Some(channel)
    }

    fn channel_settings(&mut self, old: Option<&Track>, track: &'a Track) {
        let faders = |track: &Track| [track.mute.clone(), track.pan.clone(), track.volume.clone()];
        let is_as_read = old.is_some_and(|old| {
            (describe_channel(old), old.output, faders(old)) == (describe_channel(track), track.output, faders(track))
        });
        let is_needed = !track.sends.is_empty() || track.parameters().any(|held| self.automated.contains(&held.id));
        if track.role == Role::Folder && !is_needed {
            let channel = self.places.channels.remove(&track.id).filter(|&channel| channel != self.tracks[&track.id]);
            return channel.into_iter().for_each(|channel| self.document.remove(channel));
        } else if is_as_read && !is_needed && !self.places.channels.contains_key(&track.id) {
            return;
        }
        let Some(channel) = self.channel(track.id) else { return };
        self.document.update(channel, old.map(describe_channel), describe_channel(track));
        let output = |track: &Track| track.output.filter(|output| self.tracks.contains_key(output));
        if old
            .is_none_or(|old| old.output != output(track) || (old.role == Role::Master) != (track.role == Role::Master))
        {
            let master = self.new.master().map(|master| master.id);
            let to = output(track).or(master).filter(|_| !matches!(track.role, Role::Master | Role::Vca));
            let to = to.and_then(|to| self.channel(to));
            self.refer(channel, "destination", to);
        }
        self.setting(channel, "Mute", old.map(|old| &old.mute), Some(&track.mute));
        self.setting(channel, "Pan", old.map(|old| &old.pan), Some(&track.pan));
        self.setting(channel, "Volume", old.map(|old| &old.volume), Some(&track.volume));
        self.sends(channel, old.map_or(&[], |old| &old.sends), &track.sends);
    }

    fn sends(&mut self, channel: Node, old: &[Send], new: &'a [Send]) {
        let mut gone: HashMap<Id, &Send> = old.iter().map(|send| (send.id, send)).collect();
        let mut nodes = Vec::new();
        for send in new {
            if send.to.is_some_and(|to| !self.tracks.contains_key(&to)) {
                continue;
            }
            let old = gone.remove(&send.id);
            let node = old.and_then(|old| self.places.node(old.id)).unwrap_or_else(|| {
                let list = self.ensure(channel, "Sends");
                self.append(list, "Send")
            });
            if old.is_none_or(|old| old.to != send.to) {
                let to = send.to.and_then(|to| self.channel(to));
                self.refer(node, "destination", to);
            }
            if old.is_none_or(|old| old.before_fader != send.before_fader) {
                self.document.set(node, "type", if send.before_fader { "pre" } else { "post" });
            }
            self.setting(node, "Enable", old.map(|old| &old.enabled), Some(&send.enabled));
            self.setting(node, "Pan", old.and_then(|old| old.pan.as_ref()), send.pan.as_ref());
            self.setting(node, "Volume", old.map(|old| &old.level), Some(&send.level));
            nodes.push(node);
        }
        self.remove_all(gone.into_keys());
        if let Some(list) = self.document.child(channel, "Sends").filter(|_| old != new) {
            self.document.arrange(list, &nodes);
        }
    }

    /// Removes the elements of things in the old score.
    pub(super) fn remove_all(&mut self, ids: impl IntoIterator<Item = Id>) {
        ids.into_iter().filter_map(|id| self.places.node(id)).for_each(|node| self.document.remove(node));
    }

    /// The parameter that `parent` holds under `name`. One that the source left out stays out until it is needed.
    pub(super) fn setting(&mut self, parent: Node, name: &str, old: Option<&Parameter>, new: Option<&'a Parameter>) {
        let Some(new) = new else { return self.remove_all(old.map(|old| old.id)) };
        match old.and_then(|old| self.places.node(old.id)) {
            Some(node) => self.parameter(node, old, new),
            None if old == Some(new) && !self.automated.contains(&new.id) => {}
            None => {
                let node = self.insert(parent, name);
                self.parameter(node, None, new);
            }
        }
    }

    pub(super) fn parameter(&mut self, node: Node, old: Option<&Parameter>, new: &'a Parameter) {
        self.parameters.insert(new.id, (node, new));
        if old != Some(new) {
            let element = self.document.name(node);
            let (old, new) = (old.map(|old| describe_parameter(old, element)), describe_parameter(new, element));
            self.document.update(node, old, new);
        }
    }
}
