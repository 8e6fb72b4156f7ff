//! What a pass says about a track, given what the song knows already.

use barwright_song::diff::TrackDiff;
use barwright_song::{Curve, Entry, Id, Note, Score, Song, Span, Target, Ticks};
use barwright_workbench::{Heard, Observation};

use super::{EDGE, Pass, curves, timing};

/// A host may fall silent this long before it says that it has stopped.
const WIND_DOWN: Ticks = Ticks(Ticks::BEAT.0 / 8);
/// With fewer notes than this, a pass that is under way is too short to recognise a track by.
const ENOUGH_TO_TELL: usize = 4;

impl Pass {
    /// The DAW's part, for the baseline. `name` is for the track if it is new.
    pub fn as_capture(&self, song: &Song, track: Id, name: &str) -> Heard {
        // A note that is still down will have its length by the next reading.
        let unsettled = self.held().map(|note| note.start).min().filter(|_| !self.is_over);
        let span = Span::new(self.span.start.max(Ticks::ZERO) - EDGE, unsettled.unwrap_or(self.span.end) - EDGE);
        let mut notes = self.notes();
        notes.retain(|note| span.contains(note.start));
        let around = Span::new(span.start - EDGE, self.span.end + EDGE);
        let known = Known::new(song, track, around);
        let covered = known.covered(span, &notes, self.is_over);
        notes.retain(|note| !known.is_chased(note, &covered));

        let (mut endings, mut parts) = (Vec::new(), Vec::new());
        for &span in &covered {
            let notes = starting(&notes, span).iter().map(|note| known.restored(note, span)).collect();
            let mut part = Observation { track, span, notes, curves: Vec::new() };
            for (&(channel, control), steps) in &self.lanes {
                let target = Target::Midi(channel, control);
                let [old, ours] = [&song.baseline, &song.score].map(|score| score.curve(track, target));
                let goes_on = [&old, &ours].iter().any(|curve| curve.0.last().is_some_and(|last| last.at >= span.end));
                let Some(curve) = curves::observed(control, steps, span, old, ours) else { continue };
                match steps.iter().find(|(at, _)| span.contains(*at)).filter(|_| !goes_on) {
                    Some(&(first, _)) => endings.push(lane_from(first, &song.baseline, track, (target, curve))),
                    None => part.curves.push((target, curve)),
                }
            }
            parts.push(part);
        }
        // These come first, as they put the notes back as they were.
        endings.append(&mut parts);
        self.heard(song, track, name, endings)
    }

    /// Free playing, laid over what the track has there.
    pub fn as_recall(&self, song: &Song, track: Id, name: &str) -> Heard {
        let span = Span::new(self.span.start, self.span.end + EDGE);
        let mut notes = song.score.notes(track, span);
        notes.retain(|note| span.contains(note.start));
        notes.extend(self.notes());
        let lanes = self.lanes.iter().filter_map(|(&(channel, control), steps)| {
            let (target, curve) =
                (Target::Midi(channel, control), song.score.curve(track, Target::Midi(channel, control)));
            Some((target, curves::observed(control, steps, span, curve.clone(), curve)?))
        });
        let heard = self.heard(song, track, name, vec![Observation { track, span, notes, curves: lanes.collect() }]);
        // The host's tempo is that of wherever it stopped, which only a song with no music should take up.
        Heard { tempo: heard.tempo.filter(|_| song.score.end() == Ticks::ZERO), ..heard }
    }

    fn heard(&self, song: &Song, track: Id, name: &str, parts: Vec<Observation>) -> Heard {
        let (tempo, meter) = (timing::tempo(self, &song.baseline), timing::meter(self, &song.baseline));
        Heard { track, name: name.to_owned(), parts, tempo, meter }
    }

    pub fn is_long_enough_to_tell(&self) -> bool {
        self.is_over || self.notes().len() >= ENOUGH_TO_TELL
    }

    /// Whether most of its notes are ones that `track` has, or had in the DAW.
    pub fn resembles(&self, song: &Song, track: Id) -> bool {
        let (known, notes) =
            (Known::new(song, track, Span::new(self.span.start - EDGE, self.span.end + EDGE)), self.notes());
        2 * notes.iter().filter(|note| known.twins(note).next().is_some()).count() > notes.len()
    }
}

/// A lane of which nothing later is known holds its last value, where otherwise it would go back to rest.
fn lane_from(start: Ticks, baseline: &Score, track: Id, lane: (Target, Curve)) -> Observation {
    let span = Span::new(start, Span::ALL.end);
    let mut notes = baseline.notes(track, span);
    notes.retain(|note| span.contains(note.start));
    Observation { track, span, notes, curves: vec![lane] }
}

/// One track's notes around a pass, each list in order.
struct Known<'a> {
    score: &'a Score,
    old: Vec<Note>,
    ours: Vec<Note>,
    /// Those of the DAW's that an edit has changed or removed.
    edited: Vec<Note>,
}

fn starting(notes: &[Note], span: Span) -> &[Note] {
    let index = |at: Ticks| notes.partition_point(|note| note.start < at);
    &notes[index(span.start)..index(span.end.max(span.start))]
}

impl<'a> Known<'a> {
    fn new(song: &'a Song, track: Id, span: Span) -> Self {
        let [old, ours] = [&song.baseline, &song.score].map(|score| {
            let mut notes = score.notes(track, span);
            notes.sort_by_key(|note| note.start);
            notes
        });
        let TrackDiff { mut removed, changed, .. } = TrackDiff::of_notes(old.clone(), ours.clone());
        removed.extend(changed.into_iter().map(|(old, _)| old));
        Self { score: &song.score, old, ours, edited: removed }
    }

    /// The notes on the same key at the same time, the DAW's first.
    fn twins(&self, note: &Note) -> impl Iterator<Item = &Note> {
        let (near, key) = (Span::new(note.start - EDGE, note.start + EDGE), note.key);
        starting(&self.old, near).iter().chain(starting(&self.ours, near)).filter(move |twin| twin.key == key)
    }

    /// `span`, less the silences that may be a muted track rather than deleted notes.
    fn covered(&self, span: Span, notes: &[Note], is_over: bool) -> Vec<Span> {
        let Some((first, last)) = notes.first().zip(notes.last()) else { return Vec::new() };
        let meter = self.score.meter_map();
        let is_brief = |gap: Span| {
            let missing = starting(&self.old, gap).iter().map(Entry::span).reduce(Span::hull);
            missing.is_none_or(|missing| missing.length() <= meter.meter_at(missing.start).bar_length())
        };
        // At an end of the pass nothing shows that the track was still sounding, so no edit is put at risk there.
        let is_safe = |gap: Span, doubtful: Span| {
            let is_our_deletion = !starting(&self.old, gap).is_empty() && starting(&self.ours, gap).is_empty();
            let is_edited = self.edited.iter().any(|note| note.span().overlaps(gap));
            is_brief(gap) && (is_our_deletion || (!is_edited && starting(&self.old, doubtful).is_empty()))
        };
        let (before, after) = (Span::new(span.start, first.start - EDGE), Span::new(last.start + EDGE, span.end));
        let opening = Span::new(span.start.max(Ticks(1)), before.end.min(span.start + EDGE * 2));
        let closing = Span::new(after.start.max(span.end - WIND_DOWN), span.end);

        let mut spans: Vec<Span> = notes.iter().map(|note| Span::new(note.start - EDGE, note.start + EDGE)).collect();
        let gaps = notes.windows(2).map(|pair| Span::new(pair[0].start + EDGE, pair[1].start - EDGE));
        spans.extend(gaps.filter(|&gap| is_brief(gap)));
        spans.extend(is_safe(before, opening).then_some(before));
        spans.extend((is_over && is_safe(after, closing)).then_some(after));
        Span::union(spans.into_iter().filter(|span| !span.is_empty()))
    }

    /// Whether it is the host striking a note that began before we were listening.
    fn is_chased(&self, note: &Note, covered: &[Span]) -> bool {
        let is_rest_of = |old: &Note| {
            (old.key, old.channel) == (note.key, note.channel)
                && old.span().contains(note.start + EDGE)
                && !covered.iter().any(|span| span.contains(old.start))
        };
        self.twins(note).next().is_none() && self.old.iter().any(is_rest_of)
    }

    /// The known note that this is, if it differs only by rounding or by being cut off at the end of `span`.
    fn restored(&self, note: &Note, span: Span) -> Note {
        // Some hosts send everything on one channel, and each rounds velocities its own way.
        let twins = || self.twins(note).filter(|twin| twin.velocity.midi().abs_diff(note.velocity.midi()) <= 1);
        let same = twins().filter(|twin| (twin.length - note.length).abs() <= EDGE * 2);
        let same = same.min_by_key(|twin| twin.velocity.midi() != note.velocity.midi());
        let is_longer = |twin: &&Note| note.end() >= span.end - WIND_DOWN && twin.length > note.length;
        match same.or_else(|| twins().find(is_longer)) {
            Some(twin) => twin.clone(),
            None => Note { length: self.twins(note).find(is_longer).unwrap_or(note).length, ..note.clone() },
        }
    }
}
