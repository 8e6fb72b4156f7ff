//! Reshapes a score into what DAWs accept, without changing what sounds.

use std::collections::{BTreeMap, HashMap, HashSet};

use barwright_song::{
    Clip, Content, Entry, Id, IdSource, Note, Point, Role, Score, SecondsWindow, Span, TempoMap, Ticks, Timeline, Track,
};

use crate::read::Places;

/// A muted or hidden loop is not held to the limit on what sounds, so past this many passes in all it stays a loop.
const MAX_SILENT_PASSES: usize = 100_000;

pub fn prepare(score: &Score, old: &Score, places: &Places, unroll: bool, is_new: bool) -> Score {
    let mut shaper = Shaper {
        score: score.clone(),
        tempo: score.tempo_map(),
        // Above the ids of both imports and edits.
        ids: IdSource::starting_at(1 << 63),
        has_audio: HashMap::new(),
        used: HashSet::new(),
        silent_passes_left: MAX_SILENT_PASSES,
    };
    if is_new && score.master().is_none() {
        let rank = score.tracks.last().map_or(0, |last| last.rank.saturating_add(Track::RANK_STEP));
        let master = Track::new(&mut shaper.ids, rank, "Master");
        shaper.score.tracks.insert(Track { role: Role::Master, content: Content::NotesAndAudio, ..master });
    }
    for track in score.tracks.iter() {
        if places.homes.get(&track.id).is_none_or(|home| home.notes.is_none()) {
            shaper.wrap_loose_notes(track.id);
        }
        shaper.reshape(track.id, old, unroll, true);
    }
    shaper.score
}

struct Shaper {
    score: Score,
    tempo: TempoMap,
    ids: IdSource,
    has_audio: HashMap<Id, bool>,
    /// The timelines that some clip has been left playing.
    used: HashSet<Id>,
    silent_passes_left: usize,
}

impl Shaper {
    /// DAWs keep notes in clips. Each stretch between the track's clips gets one, in whole bars where there is room.
    fn wrap_loose_notes(&mut self, track: Id) {
        let mut timeline = self.score.timeline(track).clone();
        let taken = Span::union(timeline.clips.iter().map(Entry::span));
        let mut stretches: BTreeMap<usize, Vec<&Note>> = BTreeMap::new();
        let notes = std::mem::take(&mut timeline.notes);
        for note in notes.iter() {
            stretches.entry(taken.partition_point(|span| span.start <= note.start)).or_default().push(note);
        }
        let meter = self.score.meter_map();
        for (next, notes) in stretches {
            let Some(played) = notes.iter().map(|note| note.span()).reduce(Span::hull) else { continue };
            let from = next.checked_sub(1).map_or(Span::ALL.start, |last| taken[last].end);
            let room = Span::new(from, taken.get(next).map_or(Span::ALL.end, |span| span.start));
            let span = meter.whole_bars(played).intersect(room).map_or(played, |bars| bars.hull(played));
            let notes = notes.iter().map(|note| note.shifted(-span.start)).collect();
            let content = Timeline { notes, ..Timeline::new(self.ids.fresh()) };
            let name = self.score.track(track).map(|track| track.name.clone()).unwrap_or_default();
            timeline.clips.insert(Clip { name, ..Clip::plain(self.ids.fresh(), span, content.id) });
            self.score.set_timeline(content);
        }
        self.score.set_timeline(timeline);
    }

    fn has_audio(&mut self, id: Id) -> bool {
        if let Some(&known) = self.has_audio.get(&id) {
            return known;
        }
        let timeline = self.score.timeline(id).clone();
        let found = !timeline.audio.is_empty() || timeline.clips.iter().any(|clip| self.has_audio(clip.timeline));
        self.has_audio.insert(id, found);
        found
    }

    /// Studio One loses note clips inside clips, so none is written that the source did not have.
    fn reshape(&mut self, id: Id, old: &Score, unroll: bool, is_track: bool) {
        let before = self.score.timeline(id).clips.clone();
        let mut clips = Vec::with_capacity(before.len());
        for clip in before.iter() {
            let inner = &self.score.timeline(clip.timeline).clips;
            let is_nested = !inner.is_empty() && (unroll || old.timeline(clip.timeline).clips.is_empty());
            // Flattening takes what sounds, so it is safe only for what the limits have counted.
            let can_flatten = is_track && !(clip.muted && is_nested) && !self.has_audio(clip.timeline);
            let is_shared = !self.used.insert(clip.timeline);
            if unroll && !is_shared && !can_flatten {
                self.reshape(clip.timeline, old, unroll, false);
            }
            let passes = unroll.then(|| self.passes(clip, is_track && !clip.muted)).flatten();
            let is_flattened =
                can_flatten && (is_nested || passes.as_ref().is_some_and(|passes| is_shared || passes.len() > 1));
            for pass in passes.unwrap_or_else(|| vec![clip.clone()]) {
                clips.push(if is_flattened { self.flattened(pass) } else { pass });
            }
        }
        if !clips.iter().eq(before.iter()) {
            self.score.edit_timeline(id, |timeline| timeline.clips = clips.into_iter().collect());
        }
    }

    /// Each pass of `clip`, as a clip that does not loop.
    fn passes(&mut self, clip: &Clip, is_counted: bool) -> Option<Vec<Clip>> {
        let most = if is_counted && clip.seconds.is_none() { usize::MAX } else { self.silent_passes_left };
        let mut passes: Vec<Clip> = match clip.seconds {
            Some(window) => passes_in_seconds(clip, window, &self.tempo).take(most).collect(),
            None => clip.passes(Span::ALL).take(most).filter_map(|(span, _)| clip.trimmed(span)).collect(),
        };
        if most != usize::MAX {
            self.silent_passes_left -= passes.len().saturating_sub(1);
        }
        passes.last().filter(|last| last.end() == clip.end())?;
        for (index, pass) in passes.iter_mut().enumerate() {
            (pass.id, pass.repeat) = (if index == 0 { clip.id } else { self.ids.fresh() }, None);
        }
        Some(passes)
    }

    /// `clip`, with a timeline of its own that holds just what it plays.
    fn flattened(&mut self, clip: Clip) -> Clip {
        let id = self.ids.fresh();
        let alone = Clip { start: Ticks::ZERO, muted: false, ..clip.clone() };
        self.score.set_timeline(Timeline { clips: [alone].into_iter().collect(), ..Timeline::new(id) });
        let mut flat = Timeline::new(id);
        let notes = self.score.notes(id, Span::ALL).into_iter();
        flat.notes = notes.map(|note| Note { id: self.ids.fresh(), ..note }).collect();
        for target in self.score.targets(id) {
            let points = self.score.curve(id, target).0.into_iter();
            flat.lanes.insert(target, points.map(|point| Point { id: self.ids.fresh(), order: 0, ..point }).collect());
        }
        self.score.set_timeline(flat);
        Clip { timeline: id, offset: Ticks::ZERO, repeat: None, ..clip }
    }
}

/// Audio that loops in seconds comes round at other beats as the tempo changes.
fn passes_in_seconds(clip: &Clip, window: SecondsWindow, tempo: &TempoMap) -> impl Iterator<Item = Clip> {
    let repeat = window.repeat.filter(|&(start, end)| start < end && window.offset < end);
    let (mut start, mut seconds, mut offset) = (clip.start, tempo.seconds(clip.start), window.offset);
    std::iter::from_fn(move || {
        seconds += repeat.map_or(0.0, |(_, end)| end - offset);
        let end = repeat.map_or(clip.end(), |_| tempo.ticks(seconds).max(start + Ticks(1)));
        let pass =
            Clip { seconds: Some(SecondsWindow { offset, repeat: None }), ..clip.trimmed(Span::new(start, end))? };
        (start, offset) = (end, repeat.map_or(offset, |(loop_start, _)| loop_start));
        Some(pass)
    })
}
