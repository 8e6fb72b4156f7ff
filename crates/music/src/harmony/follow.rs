//! Retuning a part from one chord to another, changing as little as will make it fit.

use std::collections::BTreeMap;

use barwright_song::{Key, MeterMap, Note, Ticks};

use super::listen::{self, Place};
use super::revoice::{companions, struck_together};
use super::{Classes, Scale, Symbol, leading};
use crate::select::felt_start;

/// In semitones of motion, for leaving out each of the new chord's two most telling tones, and each other one.
const MISSING_COST: [u32; 2] = [5, 1];
/// For leaving out the root when the bass does not have it either, which makes it another chord.
const ROOTLESS_COST: u32 = 6;
const MUD_COST: u32 = 6;
/// How many partial voicings are kept as each voice is added.
const BEAM: usize = 200;

#[derive(Clone, Copy)]
pub(crate) struct Change {
    /// What the notes were written for.
    pub old: Option<Symbol>,
    pub new: Symbol,
    pub key: Scale,
    /// The chord after it is not being changed.
    pub is_last: bool,
    /// Another part plays lower than this one.
    pub is_over_bass: bool,
}

impl Change {
    /// The keys for one part's notes under the chord, which come by start. `in_bass` marks the song's bass line.
    pub fn keys(self, meter: &MeterMap, notes: &[Note], in_bass: &[bool]) -> Vec<u8> {
        let mut keys: Vec<u8> = notes.iter().map(|note| note.key.number()).collect();
        let (bass, upper): (Vec<usize>, Vec<usize>) = (0..notes.len()).partition(|&index| in_bass[index]);
        if self.old.is_some_and(|old| old.lowest().pitch_class() == self.new.lowest().pitch_class()) {
            bass.iter().for_each(|&index| keys[index] = self.in_line(meter, &notes[index]));
        } else if let Some(first) = bass.first().map(|&index| keys[index]) {
            bass.iter().for_each(|&index| keys[index] = self.in_bass(meter, &notes[index], first));
        }
        let (chords, lone): (Vec<Vec<usize>>, Vec<Vec<usize>>) = struck_together(notes, upper)
            .into_iter()
            .partition(|group| Classes::of(group.iter().map(|&index| keys[index])).count() > 1);
        let mut lone = lone.concat();
        let classes = Classes::of(lone.iter().map(|&index| keys[index]));
        let is_arpeggio = classes.count() > 2 && self.old.is_some_and(|old| classes & old.tones() == classes);
        let arpeggio = is_arpeggio.then(|| std::mem::take(&mut lone));
        for group in chords.into_iter().chain(arpeggio) {
            let moved = self.refitted(group.iter().map(|&index| keys[index]), !bass.is_empty());
            group.into_iter().for_each(|index| keys[index] = moved.get(&keys[index]).copied().unwrap_or(keys[index]));
        }
        let companions = companions(notes);
        for index in lone {
            let (key, was) = (self.in_line(meter, &notes[index]), keys[index]);
            // It must not take a key that the part is already holding.
            let is_free = |key: &u8| companions[index].iter().all(|&other| keys[other] != *key);
            let others = (0..128).filter(|&other| self.new.tones().has(other)).filter(is_free);
            keys[index] = Some(key)
                .filter(|key| *key == was || is_free(key))
                .or(others.min_by_key(|other| other.abs_diff(was)))
                .unwrap_or(key);
        }
        keys
    }

    /// Chord tones, and the tensions that the key allows.
    pub fn fitting(self) -> Classes {
        self.new.tones() | (self.new.tensions() & self.new.scale_in(self.key))
    }

    /// The notes already spell the chord, so what lies outside it is there on purpose.
    fn is_same(self) -> bool {
        self.old.is_some_and(|old| old.tones() == self.new.tones())
    }

    fn is_exposed(self, meter: &MeterMap, note: &Note) -> bool {
        if self.is_same() {
            return note.length >= Ticks::BEAT * 3 / 4 && !self.new.scale_in(self.key).contains(note.key);
        }
        let is_strong = matches!(
            listen::place(meter, felt_start(note.start).round_to(Ticks::BEAT / 4)),
            Place::Barline | Place::HalfBar
        );
        is_strong || note.length >= Ticks::BEAT * 3 / 4
    }

    /// A melody note stays if it can. If it only passes, it need only be in the scale, and a chromatic one stays so.
    fn in_line(self, meter: &MeterMap, note: &Note) -> u8 {
        let (scale, old_scale) = (self.new.scale_in(self.key), self.old.map(|old| old.scale_in(self.key)));
        let is_exposed = self.is_exposed(meter, note);
        if self.fitting().contains(note.key) || !is_exposed && old_scale.is_some_and(|old| !old.contains(note.key)) {
            return note.key.number();
        }
        let allowed = if is_exposed { self.new.tones() } else { scale };
        // The same degree, sharpened or flattened, keeps the tune: E becomes Eb rather than F.
        let altered = allowed & !old_scale.unwrap_or(self.key.classes());
        let near = altered.nearest(note.key).filter(|near| near.number().abs_diff(note.key.number()) == 1);
        near.or(allowed.nearest(note.key)).unwrap_or(note.key).number()
    }

    /// A bass line moves with its first note to the new bass, and each note keeps its part in the chord.
    fn in_bass(self, meter: &MeterMap, note: &Note, first: u8) -> u8 {
        let (key, new) = (note.key.number(), self.new);
        let anchor = self.old.map_or(first % 12, |old| old.lowest().pitch_class());
        let up = (i32::from(new.lowest().pitch_class()) - i32::from(anchor)).rem_euclid(12);
        // Not below a bass guitar's E string.
        let shift = if up > 6 && i32::from(first) + up - 12 >= 28 { up - 12 } else { up };
        let Some(moved) = note.key.transposed(shift) else { return self.in_line(meter, note) };
        let leads_on = note.length < Ticks::BEAT * 3 / 4
            && listen::place(meter, note.end().round_to(Ticks::BEAT / 2)) == Place::Barline;
        let allowed = match self.old {
            _ if key % 12 == anchor => return moved.number(),
            Some(old) if old.tones().has(key) => new.tones(),
            // It is on its way to the next chord, which has not moved.
            _ if leads_on && self.is_last => return self.in_line(meter, note),
            _ if self.is_exposed(meter, note) => new.tones(),
            _ => new.scale_in(self.key),
        };
        allowed.nearest(moved).unwrap_or(moved).number()
    }

    /// Maps the keys of a chord or an arpeggio to the nearest voicing of the new chord, keeping their order.
    fn refitted(self, keys: impl Iterator<Item = u8>, has_bass: bool) -> BTreeMap<u8, u8> {
        let mut keys: Vec<u8> = keys.collect();
        keys.sort_unstable();
        keys.dedup();
        let (tones, ranked) = (self.new.tones(), self.new.ranked());
        if self.is_same() && keys.iter().all(|&key| self.new.scale_in(self.key).has(key)) {
            return BTreeMap::new();
        }
        // A colour that was added to the old chord may stay as one on the new.
        let stays = |key: u8| self.fitting().has(key) && self.old.is_none_or(|old| !old.tones().has(key));
        let mut beam: Vec<(u32, Vec<u8>)> = vec![(0, Vec::new())];
        for &key in &keys {
            let near = (-7..=7).filter_map(|by| Key::from_bits(key).transposed(by)).map(Key::number);
            let near: Vec<u8> = near.filter(|&to| tones.has(to) || (to == key && stays(key))).collect();
            let extended = beam.iter().flat_map(|(cost, voicing)| {
                let above = near.iter().filter(|&to| voicing.last() < Some(to));
                above.map(move |&to| (cost + u32::from(to.abs_diff(key)), [voicing.as_slice(), &[to]].concat()))
            });
            beam = extended.collect();
            beam.sort();
            beam.truncate(BEAM);
        }
        let root = self.new.root.pitch_class();
        let is_inverted = self.new.lowest().pitch_class() != root;
        let has_bass = has_bass || is_inverted && self.is_over_bass;
        let cost = |(rank, &class): (usize, &u8)| match is_inverted && class == root {
            true => ROOTLESS_COST,
            false => MISSING_COST[usize::from(rank > 1)],
        };
        let total = |(motion, voicing): &&(u32, Vec<u8>)| {
            let has = Classes::of(voicing.iter().copied().chain(has_bass.then_some(self.new.lowest().pitch_class())));
            let missing = ranked.iter().enumerate().filter(|(_, class)| !has.has(**class));
            let missing: u32 = missing.map(cost).sum();
            // Two notes cannot spell a chord, so they just move as little as they can.
            motion + if voicing.len() > 2 { missing } else { 0 } + MUD_COST * leading::mud(voicing) as u32
        };
        // A cluster has more keys than the chord has near it, so some of them merge.
        let merged = || keys.iter().filter_map(|&key| tones.nearest(Key::from_bits(key))).map(Key::number).collect();
        let voicing: Vec<u8> = beam.iter().min_by_key(total).map_or_else(merged, |best| best.1.clone());
        keys.into_iter().zip(voicing).collect()
    }
}
