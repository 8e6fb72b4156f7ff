//! The switches in a part, and which articulation they leave an instrument in.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use barwright_song::{
    Articulation, ArticulationMap, Channel, Control, Id, Key, Point, Score, Sounding, Switch, Target, Ticks,
};

/// A switch as it reaches the instrument.
#[derive(Clone, Debug)]
pub struct Sent {
    pub at: Ticks,
    pub channel: Channel,
    pub switch: Switch,
    /// The keyswitch that it is.
    pub note: Option<Sounding>,
}

/// The control and the value that a switch sends, unless it is a key or a channel.
pub fn as_control(switch: Switch) -> Option<(Control, u8)> {
    match switch {
        Switch::Cc { number, value } => Some((Control::Cc(number), value)),
        Switch::Program(number) => Some((Control::Program, number)),
        Switch::Key { .. } | Switch::Channel(_) => None,
    }
}

fn switches(map: &ArticulationMap) -> impl Iterator<Item = Switch> {
    map.articulations.iter().flat_map(|articulation| articulation.switches.iter().copied())
}

/// The map's switch that a point of a lane is, if any.
pub fn switch_of(map: &ArticulationMap, control: Control, point: &Point) -> Option<Switch> {
    let sent = u8::try_from(control.to_midi(point.value)).ok().filter(|_| !point.ramp)?;
    switches(map).find(|&switch| as_control(switch) == Some((control, sent)))
}

/// Every switch of `map` that the track sends, in order. `keyswitches` are its notes on the map's keys.
pub fn sent(score: &Score, track: Id, map: &ArticulationMap, keyswitches: Vec<Sounding>) -> Vec<Sent> {
    let mut sent = Vec::new();
    for sounding in keyswitches {
        let note = &sounding.note;
        // Some libraries choose by how hard the key is struck.
        let distance = |switch: Switch| match switch {
            Switch::Key { key, velocity } if key == note.key => Some((velocity.abs_diff(note.velocity.midi()), switch)),
            _ => None,
        };
        let Some((_, switch)) = switches(map).filter_map(distance).min_by_key(|(off, _)| *off) else { continue };
        sent.push(Sent { at: note.start, channel: note.channel, switch, note: Some(sounding) });
    }
    let controls: BTreeSet<Control> = switches(map).filter_map(as_control).map(|(control, _)| control).collect();
    for target in score.targets(track) {
        let Target::Midi(channel, control) = target else { continue };
        for point in if controls.contains(&control) { score.curve(track, target).0 } else { Vec::new() } {
            let switch = switch_of(map, control, &point);
            sent.extend(switch.map(|switch| Sent { at: point.at, channel, switch, note: None }));
        }
    }
    sent.sort_by_key(|each| each.at);
    sent
}

/// The articulation in force in each group, by its place in the map.
pub type Choice = BTreeMap<u8, usize>;

/// What a later switch takes the place of.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Slot {
    Key(Key),
    Control(Control),
}

fn slot(switch: Switch) -> Option<Slot> {
    match switch {
        Switch::Key { key, .. } => Some(Slot::Key(key)),
        other => as_control(other).map(|(control, _)| Slot::Control(control)),
    }
}

/// An instrument, hearing a part from its start.
pub struct Instrument<'a> {
    map: &'a ArticulationMap,
    /// Each switch last heard, with how many notes and how many switches came before it.
    heard: HashMap<(Channel, u8, Slot), (Switch, usize, usize)>,
    notes: usize,
    switches: usize,
    /// What `choice` gave since the last switch.
    known: HashMap<Channel, Choice>,
}

impl<'a> Instrument<'a> {
    pub fn new(map: &'a ArticulationMap) -> Self {
        Self { map, heard: HashMap::new(), notes: 1, switches: 0, known: HashMap::new() }
    }

    pub fn hear_switch(&mut self, channel: Channel, switch: Switch) {
        self.switches += 1;
        self.known.remove(&channel);
        for user in self.map.articulations.iter().filter(|each| each.switches.contains(&switch)) {
            let place = slot(switch).map(|slot| (channel, user.group, slot));
            self.heard.extend(place.map(|place| (place, (switch, self.notes, self.switches))));
        }
    }

    pub fn hear_note(&mut self) {
        self.notes += 1;
    }

    pub fn choice(&mut self, channel: Channel) -> Choice {
        if let Some(known) = self.known.get(&channel) {
            return known.clone();
        }
        let claims = self.map.articulations.iter().enumerate().rev();
        let mut claims: Vec<_> =
            claims.filter_map(|(index, each)| Some((self.claim(each, channel)?, each.group, index))).collect();
        claims.sort_by_key(|(claim, ..)| *claim);
        let choice: Choice = claims.into_iter().map(|(_, group, index)| (group, index)).collect();
        self.known.insert(channel, choice.clone());
        choice
    }

    /// None unless all its switches stand. The one that was switched to last is greatest, and of those the fullest.
    fn claim(&self, articulation: &Articulation, channel: Channel) -> Option<[usize; 4]> {
        let (mut newest, mut oldest, mut last) = (0, usize::MAX, 0);
        for &switch in &articulation.switches {
            match slot(switch) {
                None if switch == Switch::Channel(channel) => {}
                None => return None,
                Some(slot) => {
                    let heard = self.heard.get(&(channel, articulation.group, slot));
                    let &(_, notes, place) = heard.filter(|(heard, ..)| *heard == switch)?;
                    (newest, oldest, last) = (newest.max(notes), oldest.min(notes), last.max(place));
                }
            }
        }
        Some([newest, oldest.min(newest), articulation.switches.len(), last])
    }
}
