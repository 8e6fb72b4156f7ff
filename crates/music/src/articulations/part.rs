//! A part as notes that each have an articulation: read from its switches, and written back as switches.

use std::collections::{BTreeMap, HashMap};

use barwright_song::diff::pair_off;
use barwright_song::{
    ArticulationMap, Channel, Id, Note, Point, Score, Sounding, Span, Switch, Target, Ticks, Track, Velocity,
};

use super::state::{self, Choice, Instrument, Sent};
use super::{STEP, ticks_ahead};
use crate::draft::{Draft, NoteEdit};
use crate::notation::time;
use crate::select;

/// Far enough ahead for any sampler, and for a note that is later nudged early.
const SWITCH_LEAD_MS: f64 = 30.0;
/// A switch this far ahead of some bars belongs to them.
const LEAD_IN: Ticks = Ticks(Ticks::BEAT.0 / 2);
/// How long a keyswitch lasts when there is no room ahead of its note.
const SHORTEST: Ticks = Ticks(Ticks::BEAT.0 / 32);

pub struct Played {
    pub old: Sounding,
    /// What it is to become.
    pub note: Note,
    pub choice: Choice,
}

impl Played {
    pub fn is_in(&self, span: Span) -> bool {
        span.contains(select::felt_start(self.note.start))
    }

    fn sent_at(&self) -> Ticks {
        self.note.as_sent().start
    }
}

/// All of a track's notes but its keyswitches.
pub struct Articulated {
    track: Id,
    pub notes: Vec<Played>,
    /// The map that it was read by.
    map: ArticulationMap,
    sent: Vec<Sent>,
}

impl Articulated {
    pub fn read(score: &Score, track: Id, map: &ArticulationMap) -> Self {
        let sounding = score.sounding(track, Span::ALL).into_iter();
        let (keyswitches, notes): (Vec<_>, Vec<_>) = sounding.partition(|each| map.is_keyswitch(each.note.key));
        let sent = state::sent(score, track, map, keyswitches);
        let played = |old: Sounding| Played { note: old.note.clone(), old, choice: Choice::new() };
        let mut notes: Vec<Played> = notes.into_iter().map(played).collect();
        notes.sort_by_key(Played::sent_at);
        let (mut instrument, mut coming) = (Instrument::new(map), sent.iter().peekable());
        for played in &mut notes {
            while let Some(next) = coming.next_if(|next| next.at <= played.sent_at()) {
                instrument.hear_switch(next.channel, next.switch);
            }
            played.choice = instrument.choice(played.note.channel);
            instrument.hear_note();
        }
        Self { track, notes, map: map.clone(), sent }
    }

    /// Stores the notes, and gives those in `span` the switches of `map` that their choices need, and no others.
    /// Later notes keep their articulations.
    pub fn write(mut self, draft: &mut Draft, map: &ArticulationMap, span: Span) {
        self.notes.sort_by_key(Played::sent_at);
        let window = self.window(span);
        let (gone, kept): (Vec<Sent>, Vec<Sent>) = self.sent.drain(..).partition(|each| window.contains(each.at));
        let new = self.needed(draft.score(), map, span, &kept);
        let mut edits = self.keyswitch_edits(draft, gone, &kept, &new);
        self.store_controls(draft, window, &new);
        let track = self.track;
        edits.extend(self.notes.into_iter().map(|each| NoteEdit { track, old: Some(each.old), new: Some(each.note) }));
        draft.edit_notes(edits);
    }

    /// Where the switches of the notes in `span` lie.
    fn window(&self, span: Span) -> Span {
        let inside = self.notes.iter().filter(|each| each.is_in(span));
        let first = inside.map(|each| each.sent_at().min(each.old.note.as_sent().start)).fold(span.start, Ticks::min);
        let outside = self.notes.iter().filter(|each| !each.is_in(span));
        let (earlier, later): (Vec<&Played>, Vec<&Played>) = outside.partition(|each| each.note.start < span.start);
        let start = earlier.last().map_or(Span::ALL.start, |last| last.sent_at() + Ticks(1)).max(first - LEAD_IN);
        Span::new(start, later.first().map_or(span.end, |next| span.end.min(next.sent_at() + Ticks(1))).max(start))
    }

    /// Plays the part through, adding a switch wherever the instrument would otherwise be in the wrong articulation.
    fn needed(&self, score: &Score, map: &ArticulationMap, span: Span, kept: &[Sent]) -> Vec<Needed> {
        let (tempo, mut instrument, mut coming) = (score.tempo_map(), Instrument::new(map), kept.iter().peekable());
        let mut previous: HashMap<Channel, Ticks> = HashMap::new();
        let mut given: HashMap<(Channel, u8), usize> = HashMap::new();
        let mut needed = Vec::new();
        for (place, played) in self.notes.iter().enumerate() {
            let (start, channel) = (played.sent_at(), played.note.channel);
            while let Some(next) = coming.next_if(|next| next.at <= start) {
                instrument.hear_switch(next.channel, next.switch);
            }
            let last = previous.insert(channel, start);
            let is_ours = select::felt_start(played.note.start) >= span.start && last != Some(start);
            for (&group, &index) in played.choice.iter().filter(|_| is_ours) {
                let Some(wanted) = map.articulations.get(index) else { continue };
                let current = instrument.choice(channel).get(&group).and_then(|&index| map.articulations.get(index));
                // A key that was held from before these bars may be let go too soon for them.
                let is_set =
                    current.is_some_and(|now| now.switches == wanted.switches) && !(wanted.held && played.is_in(span));
                if given.insert((channel, group), index) == Some(index) || is_set {
                    continue;
                }
                let mut switches = wanted.switches.clone();
                switches.retain(|switch| !matches!(switch, Switch::Channel(_)));
                let stands = |switch: &Switch| {
                    matches!(switch, Switch::Cc { number: 1..=31 | 33.., .. })
                        && current.is_some_and(|now| now.switches.contains(switch))
                };
                if !switches.iter().all(stands) {
                    switches.retain(|switch| !stands(switch));
                }
                let ahead = |of: Ticks| {
                    let room = last.filter(|&last| last < of).map_or(Ticks::LIMIT, |last| (of - last) / 2);
                    Span::new(of - ticks_ahead(&tempo, of, SWITCH_LEAD_MS).min(room), of)
                };
                // A later note's switch is put back from inside the bars that were asked for.
                let is_far = ahead(start).start >= span.end && last.is_none_or(|last| last < span.end);
                let lead = ahead(if is_far { span.end } else { start });
                let end = if wanted.held { self.run_end(place, group) } else { lead.end };
                let stagger = (STEP * 2).min(lead.length() / (2 * switches.len().max(1) as i64));
                for (switch, turn) in switches.into_iter().zip(0..) {
                    let at = lead.start + stagger * turn;
                    instrument.hear_switch(channel, switch);
                    needed.push(Needed { span: Span::new(at, end), channel, switch, group });
                }
            }
            instrument.hear_note();
        }
        needed
    }

    /// Where the run of notes with the same articulation as the one at `place` ends, or gives way to the next.
    fn run_end(&self, place: usize, group: u8) -> Ticks {
        let first = &self.notes[place];
        let (mut end, mut last_start) = (Ticks::ZERO, Ticks::ZERO);
        for each in self.notes[place..].iter().filter(|each| each.note.channel == first.note.channel) {
            if each.choice.get(&group) != first.choice.get(&group) {
                return end.min(last_start + (each.sent_at() - last_start) / 2);
            }
            (end, last_start) = (end.max(each.note.as_sent().end()), each.sent_at());
        }
        end
    }

    fn keyswitch_edits(&self, draft: &mut Draft, gone: Vec<Sent>, kept: &[Sent], new: &[Needed]) -> Vec<NoteEdit> {
        let keyswitch = |needed: &Needed| {
            let Switch::Key { key, velocity } = needed.switch else { return None };
            let length = if needed.span.is_empty() { SHORTEST } else { needed.span.length() };
            let note = Note::new(draft.ids.fresh(), needed.span.start, length, key, Velocity::from_midi(velocity));
            // At the song's start it shares a tick with its note, and must go first.
            Some(Note { channel: needed.channel, order: [u16::from(note.start == Ticks::ZERO), 0], ..note })
        };
        let mut added: Vec<Note> = new.iter().filter_map(keyswitch).collect();
        let gone: Vec<Sounding> = gone.into_iter().filter_map(|each| each.note).collect();
        let numbered = gone.iter().zip(0..).map(|(each, place)| Note { id: Id(place), ..each.note.clone() });
        let mut stale: Vec<Note> = numbered.collect();
        pair_off(&mut stale, &mut added, |note| (note.start, note.key), Note::sounds_like);
        let mut edits: Vec<NoteEdit> =
            stale.iter().map(|note| NoteEdit::remove(self.track, gone[note.id.0 as usize].clone())).collect();
        for (sent, old) in kept.iter().filter_map(|each| Some((each, each.note.as_ref()?))) {
            let is_in =
                |group| self.map.articulations.iter().any(|a| a.group == group && a.switches.contains(&sent.switch));
            let cuts = |next: &&Needed| {
                next.channel == sent.channel
                    && (sent.at + Ticks(1)..old.note.end()).contains(&next.span.start)
                    && is_in(next.group)
            };
            if let Some(next) = new.iter().find(cuts) {
                edits
                    .push(NoteEdit::change(self.track, old.clone(), |note| note.length = next.span.start - note.start));
            }
        }
        edits.extend(added.into_iter().map(|note| NoteEdit::add(self.track, note)));
        edits
    }

    fn store_controls(&self, draft: &mut Draft, window: Span, new: &[Needed]) {
        let mut lanes: BTreeMap<Target, Vec<Point>> =
            draft.score().targets(self.track).into_iter().map(|target| (target, Vec::new())).collect();
        for needed in new {
            let Some((control, value)) = state::as_control(needed.switch) else { continue };
            let point = Point::step(Id(0), needed.span.start, control.value_of(value.into()));
            lanes.entry(Target::Midi(needed.channel, control)).or_default().push(point);
        }
        for (target, mut points) in lanes {
            let Target::Midi(_, control) = target else { continue };
            let reach = points.iter().map(|point| Span::instant(point.at)).fold(window, Span::hull);
            let mut old = draft.score().curve(self.track, target).0;
            old.retain(|point| reach.contains(point.at));
            let stays =
                |point: &&Point| !window.contains(point.at) || state::switch_of(&self.map, control, point).is_none();
            points.extend(old.iter().filter(stays));
            points.sort_by_key(|point| point.at);
            if points.iter().map(Point::sound).ne(old.iter().map(Point::sound)) {
                draft.replace_points(self.track, target, reach, &points);
            }
        }
    }
}

/// A switch to be written. A key is down for all of `span`.
struct Needed {
    span: Span,
    channel: Channel,
    switch: Switch,
    group: u8,
}

/// Each change of articulation in `span`, as `9=legato, 12@3=spiccato`.
pub fn changes(score: &Score, track: &Track, span: Span) -> Vec<String> {
    let Some(map) = &track.articulations else { return Vec::new() };
    let (meter, mut last) = (score.meter_map(), Choice::new());
    let mut changes = Vec::new();
    for played in Articulated::read(score, track.id, map).notes.into_iter().filter(|each| each.is_in(span)) {
        if played.choice != last && !played.choice.is_empty() {
            let names: Vec<&str> =
                played.choice.values().map(|&index| map.articulations[index].name.as_str()).collect();
            let start = played.note.start;
            let shown = if start.0 % (Ticks::BEAT.0 / 24) == 0 { start } else { start.round_to(Ticks::BEAT / 4) };
            changes.push(format!("{}={}", time::position_text(&meter, shown), names.join(" + ")));
            last = played.choice;
        }
    }
    changes
}

/// Whether a lane holds nothing but the switches of the track's map.
pub fn is_switch_lane(score: &Score, track: &Track, target: Target) -> bool {
    let (Some(map), Target::Midi(_, control)) = (&track.articulations, target) else { return false };
    score.curve(track.id, target).0.iter().all(|point| state::switch_of(map, control, point).is_some())
}

/// Gives a note an articulation, and the channel that it plays on.
pub fn choose(played: &mut Played, map: &ArticulationMap, index: usize) {
    let Some(articulation) = map.articulations.get(index) else { return };
    let channel_of = |switch: &Switch| if let Switch::Channel(channel) = switch { Some(*channel) } else { None };
    let group = map.articulations.iter().filter(|each| each.group == articulation.group);
    let is_claimed =
        group.flat_map(|each| &each.switches).any(|switch| channel_of(switch) == Some(played.note.channel));
    let otherwise = if is_claimed { Channel::FIRST } else { played.note.channel };
    played.note.channel = articulation.switches.iter().find_map(channel_of).unwrap_or(otherwise);
    played.choice.insert(articulation.group, index);
}
