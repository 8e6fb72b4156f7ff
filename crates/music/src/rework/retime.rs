//! Moves notes a little in time, and takes along the pedals and keyswitches that belong with them.

use std::collections::HashMap;

use barwright_song::{Channel, Control, Entry, Id, Note, Point, Sounding, Span, Target, Ticks, Track};

use super::overlaps::{self, Yielding};
use crate::draft::{Draft, NoteEdit};
use crate::select::{self, TOGETHER, felt_start};

/// A pedal or a keyswitch further than this from a note has nothing to do with it.
const NEAR: Ticks = Ticks::BEAT;
/// One tick of a MIDI file at the usual resolution, which keeps two events apart when they are exported.
const APART: Ticks = Ticks(Ticks::BEAT.0 / 480);

/// A note, and the time that it is to take up.
pub struct Retimed {
    pub old: Sounding,
    pub to: Span,
}

impl Retimed {
    /// With the same length.
    pub fn starting(old: Sounding, start: Ticks) -> Self {
        let start = start.max(Ticks::ZERO);
        Self { to: Span::new(start, start + old.note.length), old }
    }
}

/// Collects a whole operation's changes, so that they are stored at once.
pub struct Retiming {
    within: Span,
    edits: Vec<NoteEdit>,
    pedals: Vec<(Id, Target, Vec<Point>, Span)>,
}

impl Retiming {
    /// Pedals and keyswitches outside `within` stay where they are.
    pub fn new(within: Option<Span>) -> Self {
        Self { within: within.unwrap_or(Span::ALL), edits: Vec::new(), pedals: Vec::new() }
    }

    /// Gives back the edits of the notes, in order, for any further change.
    pub fn add(&mut self, draft: &Draft, track: &Track, notes: Vec<Retimed>) -> &mut [NoteEdit] {
        let song_end = draft.score().end();
        let edits = notes.into_iter().map(|Retimed { old, to }| {
            // A few milliseconds of tail are not worth joining two clips for, or another bar at the end.
            let edge = old.placement.window.end.min(song_end);
            let end = if to.end - edge < TOGETHER * 2 && edge > to.start { to.end.min(edge) } else { to.end };
            NoteEdit::change(track.id, old, |note| {
                (note.start, note.length) = (to.start, (end - to.start).max(Ticks(1)))
            })
        });
        let edits: Vec<NoteEdit> = edits.collect();
        self.follow(draft, track, &edits);
        let first = self.edits.len();
        self.edits.extend(edits);
        &mut self.edits[first..]
    }

    pub fn store(self, draft: &mut Draft) {
        overlaps::store(draft, self.edits, Yielding::Held);
        for (track, target, points, span) in self.pedals {
            draft.replace_points(track, target, span, &points);
        }
    }

    fn follow(&mut self, draft: &Draft, track: &Track, edits: &[NoteEdit]) {
        let pairs = edits.iter().filter_map(|edit| Some((&edit.old.as_ref()?.note, edit.new.as_ref()?)));
        let moved: HashMap<_, _> = pairs.map(|(old, new)| ((old.id, old.start), new.span())).collect();
        let (switches, notes): (Vec<Sounding>, Vec<Sounding>) =
            draft.score().sounding(track.id, Span::ALL).into_iter().partition(|s| select::is_keyswitch(track, &s.note));
        let events = |channel: Option<Channel>, edge: fn(Span) -> Ticks| {
            let notes = notes.iter().map(|each| &each.note).filter(|note| channel.is_none_or(|c| c == note.channel));
            let new = |note: &Note| moved.get(&(note.id, note.start)).copied().unwrap_or(note.span());
            Events::new(notes.map(|note| (edge(note.span()), edge(new(note)))).collect())
        };
        let strikes = events(None, |span| span.start);
        for switch in switches {
            let at = switch.note.start;
            let Some(&(was, _)) = strikes.near(at).iter().find(|(was, _)| *was >= at) else { continue };
            let start = (strikes.room(at).end - (was - at)).max(Ticks::ZERO);
            if self.within.contains(felt_start(was)) && was - at < NEAR / 2 {
                self.edits.push(NoteEdit::change(track.id, switch, |note| note.start = start));
            }
        }
        for target in draft.score().targets(track.id) {
            let Target::Midi(channel, Control::Cc(64 | 66)) = target else { continue };
            let (strikes, releases) =
                (events(Some(channel), |span| span.start), events(Some(channel), |span| span.end));
            let old = draft.score().curve(track.id, target).0;
            let new = self.pedalled(&old, &strikes, &releases, draft.score().end());
            let changed = old.iter().zip(&new).filter(|(old, new)| old.at != new.at);
            let reach = changed.flat_map(|(old, new)| [old.at, new.at]).map(Span::instant).reduce(Span::hull);
            if let Some(span) = reach {
                self.pedals.push((track.id, target, new.into_iter().filter(|p| span.contains(p.at)).collect(), span));
            }
        }
    }

    /// The pedal moves as the notes around it do, and stays on its side of each strike and, if it can, each release.
    fn pedalled(&self, old: &[Point], strikes: &Events, releases: &Events, song_end: Ticks) -> Vec<Point> {
        let is_free = |point: &Point| self.within.contains(felt_start(point.at));
        let fixed = old.iter().map(|point| point.at).find(|&at| felt_start(at) >= self.within.end);
        let latest = fixed.unwrap_or(self.within.end).min(self.within.end).min(song_end);
        let mut new: Vec<Point> = Vec::with_capacity(old.len());
        for (index, point) in old.iter().enumerate() {
            let wanted = strikes.hold(point.at, releases.hold(point.at, point.at + strikes.shift(point.at)));
            // A lift and the next press must not fall on one tick, where the lift would go unheard.
            let earliest = new.last().map_or(Ticks::ZERO, |last| last.at + (point.at - old[index - 1].at).min(APART));
            let at = if is_free(point) { wanted.min(latest.max(point.at)).max(earliest) } else { point.at };
            new.push(Point { at, order: if at == point.at { point.order } else { 0 }, ..*point });
        }
        new
    }
}

/// When each strike or release was, and when it is now, in order of the first.
struct Events(Vec<(Ticks, Ticks)>);

impl Events {
    fn new(mut events: Vec<(Ticks, Ticks)>) -> Self {
        events.sort_unstable();
        Self(events)
    }

    fn near(&self, at: Ticks) -> &[(Ticks, Ticks)] {
        let [from, to] = [at - NEAR, at + NEAR].map(|edge| self.0.partition_point(|(was, _)| *was < edge));
        &self.0[from..to]
    }

    /// How far the nearest has moved.
    fn shift(&self, at: Ticks) -> Ticks {
        self.near(at).iter().min_by_key(|(was, _)| (*was - at).abs()).map_or(Ticks::ZERO, |&(was, is)| is - was)
    }

    /// From the latest of those that were before `at` to the earliest of the others.
    fn room(&self, at: Ticks) -> Span {
        let (before, after): (Vec<_>, Vec<_>) = self.near(at).iter().partition(|(was, _)| *was < at);
        let start = before.iter().map(|&&(was, is)| is + (at - was).min(APART)).max();
        Span::new(start.unwrap_or(Span::ALL.start), after.iter().map(|&&(_, is)| is).min().unwrap_or(Span::ALL.end))
    }

    /// The time nearest `wanted` that has the same events before it as `at` had.
    fn hold(&self, at: Ticks, wanted: Ticks) -> Ticks {
        let room = self.room(at);
        let lead = self.near(at).iter().map(|(was, _)| *was - at).find(|&lead| lead >= Ticks::ZERO);
        let end = room.end - lead.unwrap_or_default().min(APART);
        if room.start <= end { wanted.clamp(room.start, end) } else { (room.start + end) / 2 }
    }
}
