//! Rearranging time itself, in every lane at once.
//!
//! Inserting, cutting, repeating and resizing bars are all one thing: the new song is a row of stretches of the old.

mod clips;
mod lanes;
mod notes;

use std::collections::HashSet;

use barwright_song::{Id, IdSource, Meter, Note, Score, Span, Take, Ticks, Timeline, limits};

use crate::articulations::delay;
use crate::draft::{Context, Draft};
use crate::refusal::{Result, refuse};
use crate::{meters, takes};

/// A stretch of the old song, and how far it moves.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Segment {
    pub from: Span,
    pub by: Ticks,
    /// The same stretch is also somewhere else.
    pub is_copy: bool,
}

impl Segment {
    pub fn to(self) -> Span {
        self.from.shifted(self.by)
    }
}

/// The new song, laid down from its start. Whatever is not laid down is cut.
#[derive(Clone, Debug)]
pub struct Plan {
    segments: Vec<Segment>,
    end: Ticks,
    /// For the bars that are new or resized.
    meter: Option<(Span, Meter)>,
}

impl Plan {
    /// Starts with all that comes before `at`.
    pub fn up_to(at: Ticks) -> Self {
        let first = Segment { from: Span::new(Span::ALL.start, at), by: Ticks::ZERO, is_copy: false };
        Self { segments: vec![first], end: at, meter: None }
    }

    pub fn then(self, from: Span) -> Self {
        self.lay(from, false)
    }

    pub fn then_copy(self, from: Span) -> Self {
        self.lay(from, true)
    }

    pub fn then_rest(self, length: Ticks) -> Self {
        Self { end: self.end + length, ..self }
    }

    /// Gives a meter to what has been laid down since `start`.
    pub fn in_meter(self, start: Ticks, meter: Meter) -> Self {
        Self { meter: Some((Span::new(start, self.end), meter)), ..self }
    }

    /// Ends with all that comes from `at` on.
    pub fn then_all_from(self, at: Ticks) -> Self {
        self.then(Span::new(at, Span::ALL.end))
    }

    fn lay(mut self, from: Span, is_copy: bool) -> Self {
        let by = self.end - from.start;
        match self.segments.last_mut() {
            _ if from.is_empty() => return self,
            Some(last) if (last.from.end, last.by, last.is_copy) == (from.start, by, is_copy) => {
                last.from.end = from.end
            }
            _ => self.segments.push(Segment { from, by, is_copy }),
        }
        Self { end: self.end + from.length(), ..self }
    }

    /// Refuses a plan that would make more notes than a song may have, before the time is spent on them.
    pub fn checked(self, score: &Score) -> Result<Self> {
        let copies: Vec<Span> = self.segments.iter().filter(|s| s.is_copy).map(|s| s.from).collect();
        let count = |span: &Span| score.tracks.iter().map(|track| score.notes(track.id, *span).len()).sum::<usize>();
        if (copies.first().map_or(0, count) * copies.len()) as u64 > limits::MAX_SOUNDING {
            refuse!("that would make more than 5 million notes; make fewer copies");
        }
        Ok(self)
    }

    /// Where the song first differs.
    fn start(&self) -> Ticks {
        self.segments.first().map_or(Ticks::ZERO, |first| first.from.end)
    }

    pub fn apply(&self, draft: &mut Draft) {
        let song = draft.song().clone();
        self.rearrange(draft);
        for take in song.takes.iter().filter(|take| take.span.end > self.start()) {
            let moved = self.moved_take(take, delay::as_written(&takes::audition(&song, take.id)), &mut draft.ids);
            draft.takes_mut().remove(take);
            draft.takes_mut().extend(moved);
        }
        draft.moved.clone_from(&self.segments);
        if song.baseline.end() > self.start() {
            draft.say("The DAW's own bars have not moved: make the same change there, or export a DAWproject");
        }
    }

    fn rearrange(&self, draft: &mut Draft) {
        let (old, segments) = (draft.score().clone(), self.segments.as_slice());
        let (mut new, mut ids) = (old.clone(), Ids { source: &mut draft.ids, used: HashSet::new() });
        new.tempo = lanes::points(&old.tempo, segments, None, &mut ids);
        new.keys = lanes::keys(&old.keys, segments, &mut ids);
        new.chords = lanes::chords(&old.chords, segments, &mut ids);
        new.markers = lanes::markers(&old.markers, segments, &mut ids);
        new.meter = lanes::meter(&old, segments, &mut ids);
        if let Some((span, meter)) = self.meter {
            meters::set(&mut new, span, meter, ids.source);
        }
        meters::drop_needless(&mut new, segments.iter().map(|segment| segment.to().start));
        for track in old.tracks.iter() {
            let own = old.timeline(track.id);
            let notes = notes::moved_notes(&own.notes, segments).into_iter();
            new.set_timeline(Timeline {
                notes: notes.map(|(note, segment)| Note { id: ids.of(note.id, segment), ..note }).collect(),
                clips: clips::moved(&old, &own.clips, segments, &mut ids),
                lanes: lanes::curves(track, own, segments, &mut ids),
                events: lanes::events(&own.events, segments, &mut ids),
                ..own.clone()
            });
        }
        new.drop_unused_timelines();
        *draft.score_mut() = new;
        notes::mend_joins(draft, &old, segments);
    }

    /// There is none if all its bars were cut. `heard` is the old score with it in place.
    fn moved_take(&self, take: &Take, mut heard: Score, ids: &mut IdSource) -> Option<Take> {
        let kept = self.segments.iter().filter(|segment| !segment.is_copy);
        let span = kept.filter_map(|s| Some(s.from.intersect(take.span)?.shifted(s.by))).reduce(Span::hull)?;
        let own = heard.tracks.iter().filter(|track| take.parts.iter().any(|part| part.track == track.id));
        heard.tracks = own.cloned().collect();
        let context = Context::new(Default::default(), takes::scattered(ids.fresh()));
        let mut draft = Draft::new(&Default::default(), &context);
        *draft.score_mut() = heard;
        self.rearrange(&mut draft);
        Some(takes::refilled(take, draft.score(), draft.score().meter_map().whole_bars(span)))
    }
}

/// Lets what only moved keep its id.
struct Ids<'a> {
    source: &'a mut IdSource,
    used: HashSet<Id>,
}

impl Ids<'_> {
    fn of(&mut self, id: Id, segment: Segment) -> Id {
        if !segment.is_copy && self.used.insert(id) { id } else { self.source.fresh() }
    }
}
