//! The smallest step from one score to another.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use crate::{
    Audio, Chord, Clip, Entry, Event, Id, KeyChange, Marker, MeterChange, Note, Point, Score, Sorted, Span, Swap,
    Target, Track,
};

/// One entry swapped for another. A leading [`Id`] is the timeline that the entry is in.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Change {
    Info(String, Swap<String>),
    Tempo(Swap<Point>),
    Meter(Swap<MeterChange>),
    Marker(Swap<Marker>),
    Key(Swap<KeyChange>),
    Chord(Swap<Chord>),
    Track(Box<Swap<Track>>),
    Clip(Id, Box<Swap<Clip>>),
    Note(Id, Swap<Note>),
    Point(Id, Target, Swap<Point>),
    Event(Id, Swap<Event>),
    Audio(Id, Box<Swap<Audio>>),
}

impl Change {
    /// The changes that turn `old` into `new`.
    pub fn between(old: &Score, new: &Score) -> Vec<Self> {
        let mut changes = Vec::new();
        for field in old.info.keys().chain(new.info.keys()).collect::<BTreeSet<_>>() {
            let swap = Swap { before: old.info.get(field).cloned(), after: new.info.get(field).cloned() };
            if swap.before != swap.after {
                changes.push(Self::Info(field.clone(), swap));
            }
        }
        changes.extend(old.tempo.diff(&new.tempo).into_iter().map(Self::Tempo));
        changes.extend(old.meter.diff(&new.meter).into_iter().map(Self::Meter));
        changes.extend(old.markers.diff(&new.markers).into_iter().map(Self::Marker));
        changes.extend(old.keys.diff(&new.keys).into_iter().map(Self::Key));
        changes.extend(old.chords.diff(&new.chords).into_iter().map(Self::Chord));
        changes.extend(old.tracks.diff(&new.tracks).into_iter().map(|swap| Self::Track(swap.into())));
        let none = Sorted::default();
        for id in old.changed_timelines(new) {
            let (old, new) = (old.timeline(id), new.timeline(id));
            changes.extend(old.clips.diff(&new.clips).into_iter().map(|swap| Self::Clip(id, swap.into())));
            changes.extend(old.notes.diff(&new.notes).into_iter().map(|swap| Self::Note(id, swap)));
            changes.extend(old.events.diff(&new.events).into_iter().map(|swap| Self::Event(id, swap)));
            changes.extend(old.audio.diff(&new.audio).into_iter().map(|swap| Self::Audio(id, swap.into())));
            for &target in old.lanes.keys().chain(new.lanes.keys()).collect::<BTreeSet<_>>() {
                let swaps = old.lanes.get(&target).unwrap_or(&none).diff(new.lanes.get(&target).unwrap_or(&none));
                changes.extend(swaps.into_iter().map(|swap| Self::Point(id, target, swap)));
            }
        }
        changes
    }

    pub fn inverse(&self) -> Self {
        match self {
            Self::Info(field, swap) => Self::Info(field.clone(), swap.inverse()),
            Self::Tempo(swap) => Self::Tempo(swap.inverse()),
            Self::Meter(swap) => Self::Meter(swap.inverse()),
            Self::Marker(swap) => Self::Marker(swap.inverse()),
            Self::Key(swap) => Self::Key(swap.inverse()),
            Self::Chord(swap) => Self::Chord(swap.inverse()),
            Self::Track(swap) => Self::Track(swap.inverse().into()),
            Self::Clip(id, swap) => Self::Clip(*id, swap.inverse().into()),
            Self::Note(id, swap) => Self::Note(*id, swap.inverse()),
            Self::Point(id, target, swap) => Self::Point(*id, *target, swap.inverse()),
            Self::Event(id, swap) => Self::Event(*id, swap.inverse()),
            Self::Audio(id, swap) => Self::Audio(*id, swap.inverse().into()),
        }
    }

    /// Makes the change, unless what it expects is not there. Then nothing changes and the result is false.
    #[must_use]
    pub fn apply(&self, score: &mut Score) -> bool {
        match self {
            Self::Info(field, swap) if score.info.get(field) != swap.before.as_ref() => false,
            Self::Info(field, swap) => {
                score.info.remove(field);
                score.info.extend(swap.after.clone().map(|text| (field.clone(), text)));
                true
            }
            Self::Tempo(swap) => score.tempo.apply(swap),
            Self::Meter(swap) => score.meter.apply(swap),
            Self::Marker(swap) => score.markers.apply(swap),
            Self::Key(swap) => score.keys.apply(swap),
            Self::Chord(swap) => score.chords.apply(swap),
            Self::Track(swap) => score.tracks.apply(swap) || apply_to_other_fields(swap, &mut score.tracks),
            Self::Clip(id, swap) => score.edit_timeline(*id, |timeline| timeline.clips.apply(swap)),
            Self::Note(id, swap) => score.edit_timeline(*id, |timeline| timeline.notes.apply(swap)),
            Self::Point(id, target, swap) => {
                score.edit_timeline(*id, |timeline| timeline.lane_mut(*target).apply(swap))
            }
            Self::Event(id, swap) => score.edit_timeline(*id, |timeline| timeline.events.apply(swap)),
            Self::Audio(id, swap) => score.edit_timeline(*id, |timeline| timeline.audio.apply(swap)),
        }
    }

    /// The timeline that it changes. For a change to a track, that is the track's own.
    pub fn timeline(&self) -> Option<Id> {
        match self {
            Self::Track(swap) => swap.sides().next().map(Entry::id),
            Self::Clip(id, _) | Self::Note(id, _) | Self::Point(id, ..) | Self::Event(id, _) | Self::Audio(id, _) => {
                Some(*id)
            }
            _ => None,
        }
    }

    /// Whether it changes a clip, or adds or removes a track.
    pub fn is_structural(&self) -> bool {
        match self {
            Self::Clip(..) => true,
            Self::Track(swap) => swap.before.is_none() || swap.after.is_none(),
            _ => false,
        }
    }

    /// What it changes, in a word or two, and when in its own timeline.
    fn subject(&self) -> (&'static str, Option<Span>) {
        fn span<T: Entry>(swap: &Swap<T>) -> Option<Span> {
            swap.sides().next().map(Entry::span)
        }
        match self {
            Self::Info(..) => ("the song's details", None),
            Self::Tempo(swap) => ("the tempo", span(swap)),
            Self::Meter(swap) => ("the meter", span(swap)),
            Self::Marker(swap) => ("the markers", span(swap)),
            Self::Key(swap) => ("the key", span(swap)),
            Self::Chord(swap) => ("the chords", span(swap)),
            Self::Track(_) => ("the settings", None),
            Self::Clip(_, swap) => ("the clips", span(swap)),
            Self::Note(_, swap) => ("the notes", span(swap)),
            Self::Point(_, _, swap) => ("the curves", span(swap)),
            Self::Event(_, swap) => ("the MIDI events", span(swap)),
            Self::Audio(..) => ("the audio", None),
        }
    }

    /// Says where it is, such as "the notes of Bass in bar 9".
    pub fn describe(&self, score: &Score) -> String {
        let (what, span) = self.subject();
        let in_bar = |span: Option<Span>| {
            span.map_or(String::new(), |s| format!(" in bar {}", score.meter_map().bar_at(s.start)))
        };
        let Some(timeline) = self.timeline() else { return format!("{what}{}", in_bar(span)) };
        let Some(track) = score.tracks.iter().find(|track| score.reachable_from(track.id).contains(&timeline)) else {
            return format!("{what} of a clip or track that was removed");
        };
        let mut placements = score.placements(track.id, Span::ALL).into_iter().filter(|p| p.timeline == timeline);
        let heard = placements.find_map(|placement| span?.shifted(placement.shift).intersect(placement.window));
        format!("{what} of {}{}", score.track_label(track.id), in_bar(heard))
    }
}

/// Renaming a track does not get in the way of a change to its volume.
fn apply_to_other_fields<T: Entry>(swap: &Swap<T>, entries: &mut Sorted<T>) -> bool {
    let (Some(before), Some(after)) = (&swap.before, &swap.after) else { return false };
    let Some(current) = entries.find(before.id()).cloned() else { return false };
    T::merge(before, after, &current).map(|merged| entries.replace(&current, merged)).is_some()
}
