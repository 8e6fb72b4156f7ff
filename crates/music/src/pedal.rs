//! What the sustain pedal does to notes.

use std::collections::{BTreeMap, HashMap};

use barwright_song::{Channel, Control, Id, Note, Score, Span, Target, Ticks};

use crate::draft::Draft;

pub const SUSTAIN: Control = Control::Cc(64);

/// When the pedal is down, in order. One that is never lifted is down to the song's end.
pub fn presses(score: &Score, track: Id, channel: Channel) -> Vec<Span> {
    let (mut presses, mut since) = (Vec::new(), None);
    for point in score.curve(track, Target::Midi(channel, SUSTAIN)).0 {
        if SUSTAIN.to_midi(point.value) >= 64 {
            since.get_or_insert(point.at);
        } else {
            presses.extend(since.take().map(|start| Span::new(start, point.at)));
        }
    }
    presses.extend(since.map(|start| Span::new(start, score.end().max(start))));
    presses
}

/// Tells how long a track's notes really ring.
pub struct Sustain {
    presses: BTreeMap<Channel, Vec<Span>>,
    /// When each key is struck, in order.
    strikes: HashMap<(Channel, u8), Vec<Ticks>>,
}

impl Sustain {
    pub fn of(score: &Score, track: Id) -> Self {
        let mut sustain = Self { presses: BTreeMap::new(), strikes: HashMap::new() };
        for note in score.notes(track, Span::ALL) {
            sustain.presses.entry(note.channel).or_insert_with(|| presses(score, track, note.channel));
            sustain.strikes.entry((note.channel, note.key.number())).or_default().push(note.start);
        }
        sustain
    }

    /// The note's length with the pedal baked in: until the pedal lifts, or its key is struck again.
    pub fn length(&self, note: &Note) -> Ticks {
        let presses = self.presses.get(&note.channel).map_or(&[][..], Vec::as_slice);
        let press = presses.get(presses.partition_point(|press| press.end <= note.end()));
        let Some(press) = press.filter(|press| press.start < note.end()) else { return note.length };
        let strikes = self.strikes.get(&(note.channel, note.key.number())).map_or(&[][..], Vec::as_slice);
        let again = strikes.get(strikes.partition_point(|&start| start <= note.start));
        (again.map_or(press.end, |&again| again.min(press.end)) - note.start).max(note.length)
    }
}

/// Takes the pedal out of `span`. A press from before it runs its course, since earlier notes hang on it.
pub fn remove(draft: &mut Draft, track: Id, span: Span) {
    for target in draft.score().targets(track) {
        let Target::Midi(channel, SUSTAIN) = target else { continue };
        let presses = presses(draft.score(), track, channel);
        let carried = presses.iter().find(|press| press.start < span.start && press.end >= span.start);
        let span = Span::new(carried.map_or(span.start, |press| press.end + Ticks(1)), span.end);
        if !span.is_empty() {
            draft.clear_curve(track, target, span, Some(0.0));
        }
    }
}
