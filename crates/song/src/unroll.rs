//! From what is stored to what sounds: loops and aliases unrolled, muted clips left out.

use std::collections::BTreeSet;
use std::sync::Arc;

use crate::limits::MAX_DEPTH;
use crate::{Curve, Entry, Event, Id, Note, Point, Score, Sorted, Span, Target, Ticks, Timeline};

/// DAWs round clip edges and note times differently, which can leave this much of a neighbouring note in a window.
const SLIVER: Ticks = Ticks(Ticks::BEAT.0 / 20_000);

/// One stretch of a timeline, as it is played once.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Placement {
    /// In song time.
    pub window: Span,
    /// Add this to a time in the timeline to get song time.
    pub shift: Ticks,
    pub timeline: Id,
    /// The outermost clip that it plays through. The track's own timeline has none.
    pub clip: Option<Id>,
}

/// A note in song time, cut to its clip, with where it is stored. Each pass of a loop gives it the same id.
#[derive(Clone, Debug, PartialEq)]
pub struct Sounding {
    pub note: Note,
    pub placement: Placement,
    pub stored_start: Ticks,
}

impl Placement {
    /// How a note of the timeline sounds here, if it does.
    pub fn play(&self, stored: &Note) -> Option<Note> {
        let whole = stored.span().shifted(self.shift);
        let heard = whole.intersect(self.window).filter(|heard| *heard == whole || heard.length() > SLIVER)?;
        let mut note = Note { start: heard.start, length: heard.length(), ..stored.clone() };
        if let Some(curves) = note.expression.as_mut().filter(|_| heard.start != whole.start) {
            let points = Arc::make_mut(curves).iter_mut().flat_map(|curve| &mut curve.points);
            points.for_each(|point| point.at -= heard.start - whole.start);
        }
        Some(note)
    }

    /// The notes of `timeline` that sound here in any of `within`, each with its stored form.
    pub fn notes(self, timeline: &Timeline, within: Span) -> impl Iterator<Item = (Note, &Note)> {
        let visible = self.window.intersect(within).map(|span| span.shifted(-self.shift));
        let stored = visible.into_iter().flat_map(|span| timeline.notes.overlapping(span));
        stored.filter_map(move |stored| Some((self.play(stored)?, stored)))
    }

    /// A lane as it sounds here. It starts with the value that it has reached, and no ramp leaves the window.
    pub fn points(&self, lane: &Sorted<Point>) -> Vec<Point> {
        let Span { start, end } = self.window.shifted(-self.shift);
        let mut points: Vec<Point> = lane.starting_from(start).take_while(|point| point.at <= end).copied().collect();
        if let Some(earlier) = lane.before(start).filter(|_| points.first().is_none_or(|first| first.at > start)) {
            let value = earlier.towards(lane.starting_from(start).next(), start);
            points.insert(0, Point { at: start, value, order: 0, ..*earlier });
        }
        if let Some(last) = points.last().copied().filter(|last| last.ramp && last.at < end)
            && let (Some(from), Some(next)) = (lane.before(end), lane.starting_from(end).next())
        {
            points.push(Point { at: end, value: from.towards(Some(next), end), order: 0, ..last });
        }
        if let Some(last) = points.last_mut() {
            last.ramp = false;
        }
        points.iter_mut().for_each(|point| point.at += self.shift);
        points
    }
}

impl Score {
    /// What `track` plays in any of `within`, its own timeline first.
    pub fn placements(&self, track: Id, within: Span) -> Vec<Placement> {
        let mut found = Vec::new();
        self.place(
            Placement { window: Span::ALL, shift: Ticks::ZERO, timeline: track, clip: None },
            within,
            0,
            &mut found,
        );
        found
    }

    fn place(&self, outer: Placement, within: Span, depth: usize, found: &mut Vec<Placement>) {
        found.push(outer);
        let Some(visible) = outer.window.intersect(within).filter(|_| depth < MAX_DEPTH) else { return };
        let visible = visible.shifted(-outer.shift);
        for clip in self.timeline(outer.timeline).clips.overlapping(visible).filter(|clip| !clip.muted) {
            for (pass, shift) in clip.passes(visible) {
                let Some(window) = pass.shifted(outer.shift).intersect(outer.window) else { continue };
                let (shift, outermost) = (outer.shift + shift, outer.clip.or(Some(clip.id)));
                self.place(
                    Placement { window, shift, timeline: clip.timeline, clip: outermost },
                    within,
                    depth + 1,
                    found,
                );
            }
        }
    }

    /// The notes of `track` that sound in any of `within`, by start, key and length.
    pub fn sounding(&self, track: Id, within: Span) -> Vec<Sounding> {
        let mut found = Vec::new();
        for placement in self.placements(track, within) {
            let notes = placement.notes(self.timeline(placement.timeline), within);
            found.extend(notes.map(|(note, stored)| Sounding { note, placement, stored_start: stored.start }));
        }
        found.sort_by_key(|sounding| (sounding.note.start, sounding.note.key, sounding.note.length));
        found
    }

    /// As [`Self::sounding`], for those who only listen.
    pub fn notes(&self, track: Id, within: Span) -> Vec<Note> {
        self.sounding(track, within).into_iter().map(|sounding| sounding.note).collect()
    }

    /// What the lanes of `track` and of its clips change.
    pub fn targets(&self, track: Id) -> BTreeSet<Target> {
        let placements = self.placements(track, Span::ALL);
        placements.iter().flat_map(|placement| self.timeline(placement.timeline).lanes.keys().copied()).collect()
    }

    /// The points for `target` on `track` and in its clips, as one curve.
    pub fn curve(&self, track: Id, target: Target) -> Curve {
        let mut points: Vec<Point> = Vec::new();
        for placement in self.placements(track, Span::ALL) {
            let Some(lane) = self.timeline(placement.timeline).lanes.get(&target) else { continue };
            let played = placement.points(lane);
            // Neighbouring windows both give the point on their shared edge.
            if points.last().zip(played.first()).is_some_and(|(a, b)| (a.at, a.value) == (b.at, b.value)) {
                points.pop();
            }
            points.extend(played);
        }
        points.sort_by_key(|point| point.at);
        Curve(points)
    }

    /// The sysex and meta events of `track`, in song time.
    pub fn events(&self, track: Id) -> Vec<Event> {
        let mut events = Vec::new();
        for placement in self.placements(track, Span::ALL) {
            let played =
                self.timeline(placement.timeline).events.overlapping(placement.window.shifted(-placement.shift));
            events.extend(played.map(|event| Event { at: event.at + placement.shift, ..event.clone() }));
        }
        events.sort_by_key(|event| (event.at, event.order));
        events
    }
}
