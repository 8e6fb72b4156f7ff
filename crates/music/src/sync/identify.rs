//! Gives each thing in a snapshot the id that it has in the song. A file's own ids are only a counter.

use std::collections::{HashMap, HashSet};
use std::hash::Hash;

use barwright_song::diff::pair_off;
use barwright_song::{
    Entry, Id, IdSource, Note, Parameter, Point, Score, Song, Sorted, Target, Ticks, Timeline, Track,
};

use super::clips::{Match, Matcher};
use super::likeness::coarse;
use super::moves::Move;
use super::tracks::Pair;

#[derive(Default)]
pub struct Identities {
    /// From the snapshot's ids to the song's.
    ids: HashMap<Id, Id>,
    taken: HashSet<Id>,
    /// Their destinations are still in the snapshot's ids.
    moves: Vec<Move>,
}

impl Identities {
    pub fn find(song: &Song, theirs: &Score, tracks: &[Pair]) -> Self {
        let (base, mut found, matcher) = (&song.baseline, Self::default(), Matcher::default());
        found.points(&base.tempo, &theirs.tempo);
        found.entries(&base.meter, &theirs.meter, |change| change.at, |change| change.meter);
        found.entries(
            &base.markers,
            &theirs.markers,
            |marker| (marker.at, marker.name.clone()),
            |marker| marker.name.clone(),
        );
        found.entries(&base.keys, &theirs.keys, |key| key.at, |key| key.tonic);
        for pair in tracks {
            found.link(pair.song, pair.theirs);
        }
        for pair in tracks {
            // The baseline's ids come first. The song's are for what we added and the user carried over.
            let sides =
                [base, &song.score].into_iter().filter_map(|side| side.track(pair.song).zip(theirs.track(pair.theirs)));
            sides.for_each(|(ours, other)| found.track(ours, other));
        }
        let (mut left_behind, mut arrived, mut matches) = (Vec::new(), Vec::new(), Vec::new());
        for track in theirs.tracks.iter() {
            let mut new = matcher.clips(theirs, track.id, true);
            if let Some(&id) = found.ids.get(&track.id) {
                found.contents(base.timeline(id), theirs.timeline(track.id));
                let mut old = matcher.clips(base, id, false);
                matches.extend(matcher.pair(&mut old, &mut new));
                left_behind.append(&mut old);
            }
            arrived.append(&mut new);
        }
        let removed = base.tracks.iter().filter(|track| !found.taken.contains(&track.id));
        left_behind.extend(removed.flat_map(|track| matcher.clips(base, track.id, false)));
        matches.extend(Matcher::pair_across_tracks(left_behind, arrived));
        for pair in &matches {
            let (track, to, by) = (pair.base.parent, pair.theirs.parent, pair.shift());
            if !pair.base.clip.muted && (by != Ticks::ZERO || found.ids.get(&to) != Some(&track)) {
                let kept = pair.base.clip.span().intersect(pair.theirs.clip.span().shifted(-by));
                found.moves.extend(kept.map(|span| Move { track, span, to, by }));
            }
            found.clip(pair, &matcher);
        }
        found
    }

    /// Something new gets a fresh id.
    pub fn id_for(&mut self, theirs: Id, fresh: &mut IdSource) -> Id {
        *self.ids.entry(theirs).or_insert_with(|| fresh.fresh())
    }

    pub fn pairs(&self) -> impl Iterator<Item = (Id, Id)> {
        self.ids.iter().map(|(&theirs, &ours)| (theirs, ours))
    }

    /// How clips moved, once every id has been asked for.
    pub fn moves(&self) -> Vec<Move> {
        self.moves.iter().filter_map(|moved| Some(Move { to: *self.ids.get(&moved.to)?, ..*moved })).collect()
    }

    /// Says whether the link is new. Neither id is ever linked twice.
    fn link(&mut self, ours: Id, theirs: Id) -> bool {
        let is_free = !self.ids.contains_key(&theirs) && self.taken.insert(ours);
        if is_free {
            self.ids.insert(theirs, ours);
        }
        is_free
    }

    fn track(&mut self, ours: &Track, theirs: &Track) {
        self.parameters([&ours.volume, &ours.pan, &ours.mute], [&theirs.volume, &theirs.pan, &theirs.mute]);
        for send in &theirs.sends {
            let to = send.to.and_then(|to| self.ids.get(&to).copied());
            if let Some(known) = ours.sends.iter().find(|known| known.to == to && self.link(known.id, send.id)) {
                self.parameters(
                    [&known.enabled, &known.level].into_iter().chain(&known.pan),
                    [&send.enabled, &send.level].into_iter().chain(&send.pan),
                );
            }
        }
        for device in &theirs.devices {
            let mut same = ours
                .devices
                .iter()
                .filter(|known| (&known.name, &known.plugin_id) == (&device.name, &device.plugin_id));
            let Some(known) = same.find(|known| self.link(known.id, device.id)) else { continue };
            let [mut old, mut new] = [known, device].map(|side| side.all_parameters().collect::<Vec<_>>());
            let mut pairs = pair_off(&mut old, &mut new, |parameter| parameter.plugin_id, |a, _| a.plugin_id.is_some());
            pairs.extend(pair_off(&mut old, &mut new, |parameter| parameter.name.clone(), |_, _| true));
            self.parameters(pairs.iter().map(|pair| pair.0), pairs.iter().map(|pair| pair.1));
        }
    }

    fn parameters<'a>(
        &mut self,
        ours: impl IntoIterator<Item = &'a Parameter>,
        theirs: impl IntoIterator<Item = &'a Parameter>,
    ) {
        for (ours, theirs) in ours.into_iter().zip(theirs) {
            self.link(ours.id, theirs.id);
        }
    }

    fn clip(&mut self, Match { base, theirs, .. }: &Match, matcher: &Matcher) {
        self.link(base.clip.id, theirs.clip.id);
        let (old, new) = (base.clip.timeline, theirs.clip.timeline);
        if self.link(old, new) {
            self.contents(base.score.timeline(old), theirs.score.timeline(new));
            let inner =
                matcher.pair(&mut matcher.clips(base.score, old, false), &mut matcher.clips(theirs.score, new, true));
            inner.iter().for_each(|pair| self.clip(pair, matcher));
        }
    }

    /// All but the clips.
    fn contents(&mut self, base: &Timeline, theirs: &Timeline) {
        let exactly =
            |note: &Note| (note.start, note.key, note.length, note.channel, note.velocity.fraction().to_bits());
        for (old, new) in self.entries(&base.notes, &theirs.notes, exactly, |note| coarse(note.start)) {
            let [old, new] = [old, new]
                .map(|note| note.expression.iter().flat_map(|all| all.iter()).flat_map(|curve| &curve.points));
            old.zip(new).for_each(|(old, new)| _ = self.link(old.id, new.id));
        }
        self.entries(&base.audio, &theirs.audio, |audio| audio.file.blob, |_| ());
        self.entries(&base.events, &theirs.events, |event| (event.at, event.order), |event| event.at);
        for (&target, lane) in &theirs.lanes {
            let known = match target {
                Target::Parameter(id) => self.ids.get(&id).map(|&id| Target::Parameter(id)),
                other => Some(other),
            };
            if let Some(old) = known.and_then(|target| base.lanes.get(&target)) {
                self.points(old, lane);
            }
        }
    }

    /// Points on one tick are ordered by their ids, so those keep the old ids only if all of them can, in order.
    fn points(&mut self, base: &Sorted<Point>, theirs: &Sorted<Point>) {
        let theirs: Vec<&Point> = theirs.iter().collect();
        for together in theirs.chunk_by(|a, b| a.at == b.at) {
            let at = together[0].at;
            let old: Vec<&Point> = base.starting_from(at).take_while(|point| point.at == at).collect();
            if old.len() >= together.len() {
                old.iter().zip(together).for_each(|(old, new)| _ = self.link(old.id, new.id));
            }
        }
    }

    /// Links the entries with the same `exact` key, and then those left with the same `loose` one.
    fn entries<'a, T: Entry, A: Eq + Hash, B: Eq + Hash>(
        &mut self,
        base: &'a Sorted<T>,
        theirs: &'a Sorted<T>,
        exact: impl Fn(&T) -> A,
        loose: impl Fn(&T) -> B,
    ) -> Vec<(&'a T, &'a T)> {
        let [mut old, mut new] = [base, theirs].map(|side| side.iter().collect::<Vec<_>>());
        let mut pairs = pair_off(&mut old, &mut new, |entry| exact(entry), |_, _| true);
        pairs.extend(pair_off(&mut old, &mut new, |entry| loose(entry), |_, _| true));
        pairs.retain(|(old, new)| self.link(old.id(), new.id()));
        pairs
    }
}
