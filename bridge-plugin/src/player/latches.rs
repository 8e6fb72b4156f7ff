//! The keyswitches that the instrument was last given, which hold long after their notes have ended.

use barwright_song::{ArticulationMap, Channel, Id, Key, Score, Span, Ticks};
use serde::{Deserialize, Serialize};

/// Keyswitches that start closer than this choose one articulation between them.
const TOGETHER: Ticks = Ticks(Ticks::BEAT.0 / 32);
/// How many articulations can be in force on a channel at once.
const GROUPS: usize = 8;

/// The keys, with their velocities, that choose an articulation.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Latch {
    pub channel: Channel,
    pub group: u8,
    pub keys: [Option<(Key, u8)>; 3],
}

impl Latch {
    /// Every one on a track. A keyswitch that must be held is not one: it is chased as any note is.
    pub fn all(score: &Score, track: Id, map: &ArticulationMap) -> Vec<(Ticks, Self)> {
        let group_of = |key: Key| {
            let chosen = map.articulations.iter().find(|articulation| articulation.keys().any(|other| other == key));
            chosen.filter(|articulation| !articulation.held).map(|articulation| articulation.group)
        };
        let notes = score.notes(track, Span::ALL).into_iter();
        let mut notes: Vec<_> = notes.filter_map(|note| Some(((note.channel, group_of(note.key)?), note))).collect();
        notes.sort_by_key(|(slot, note)| (*slot, note.start));
        let choices = notes.chunk_by(|(slot, a), (other, b)| slot == other && b.start - a.start < TOGETHER);
        let latches = choices.filter_map(|choice| {
            let keys = std::array::from_fn(|index| choice.get(index).map(|(_, note)| (note.key, note.velocity.midi())));
            choice.first().map(|&((channel, group), ref first)| (first.start, Self { channel, group, keys }))
        });
        latches.collect()
    }
}

#[derive(Clone, Copy, Default)]
struct State {
    songs: Option<Latch>,
    hosts: Option<Latch>,
    /// What the instrument has, as far as we know.
    sent: Option<Latch>,
}

#[derive(Default)]
pub struct Latches([[State; GROUPS]; 16]);

impl Latches {
    fn state(&mut self, latch: Latch) -> &mut State {
        &mut self.0[usize::from(latch.channel.index())][usize::from(latch.group) % GROUPS]
    }

    /// The song's is at this point. It `is_played` if its own notes are sent, by us or by the host.
    pub fn reach(&mut self, latch: Latch, is_played: bool) {
        let state = self.state(latch);
        state.songs = Some(latch);
        state.sent = state.songs.filter(|_| is_played).or(state.sent);
    }

    pub fn reach_hosts(&mut self, latch: Latch) {
        self.state(latch).hosts = Some(latch);
    }

    /// The host's are remembered, as the next schedule may be an empty one that says nothing of them.
    pub fn want_hosts(&mut self) {
        self.0.iter_mut().flatten().for_each(|state| state.songs = None);
    }

    /// Those that must be struck for the instrument to have what is wanted.
    pub fn due(&mut self) -> impl Iterator<Item = Latch> {
        self.0.iter_mut().flatten().filter_map(|state| {
            state.songs.or(state.hosts).filter(|&wanted| state.sent.replace(wanted) != Some(wanted))
        })
    }
}
