//! Which tracks the file has, in what order and format.

use std::collections::HashMap;

use barwright_song::origin::{MidiOrigin, MidiTrack};
use barwright_song::{Id, Score, Span, Target, Ticks, Track};

use super::sheet::{Sheet, Window};

/// One track of the file. A conductor track has no song track, and a new one has no source.
#[derive(Clone, Copy, Default)]
pub(super) struct Slot<'a> {
    pub track: Option<&'a Track>,
    /// With its index in the source file.
    pub source: Option<(usize, &'a MidiTrack)>,
}

pub(super) struct Layout<'a> {
    /// Never empty. The first takes the tempos and the like that have no other place.
    pub slots: Vec<Slot<'a>>,
    pub origin: Option<&'a MidiOrigin>,
    /// Whether all of every track of the source is there, in its order.
    pub is_intact: bool,
}

impl<'a> Layout<'a> {
    pub fn new(score: &'a Score, origin: Option<&'a MidiOrigin>, chosen: &[Id], window: Window) -> Self {
        let sources = origin.map_or(&[][..], |origin| &origin.tracks);
        let by_track: HashMap<Id, _> =
            sources.iter().enumerate().filter_map(|(index, source)| Some((source.track?, (index, source)))).collect();
        let is_wanted = |track: &&Track| (chosen.is_empty() || chosen.contains(&track.id)) && has_midi(score, track);
        let slot = |track: &'a Track| Slot { track: Some(track), source: by_track.get(&track.id).copied() };
        let mut slots: Vec<Slot<'a>> = score.tracks.iter().filter(is_wanted).map(slot).collect();
        for (index, source) in sources.iter().enumerate().filter(|(_, source)| source.track.is_none()) {
            if index == 0 || chosen.is_empty() {
                let before = slots.iter().rposition(|slot| slot.source.is_some_and(|(other, _)| other < index));
                slots
                    .insert(before.map_or(0, |before| before + 1), Slot { track: None, source: Some((index, source)) });
            }
        }
        if slots.first().and_then(|first| first.source).is_none_or(|(index, _)| index != 0) {
            slots.insert(0, Slot::default());
        }
        let in_order = slots.iter().filter_map(|slot| Some(slot.source?.0)).eq(0..sources.len());
        Self { is_intact: origin.is_some() && window.is_whole() && in_order, slots, origin }
    }

    /// The file's format, and when each of its tracks starts.
    pub fn format(&self, sheets: &[Sheet]) -> (u16, Vec<Ticks>) {
        let together = vec![Ticks::ZERO; sheets.len()];
        match self.origin {
            Some(MidiOrigin { format: 0, .. }) if sheets.len() == 1 => (0, together),
            Some(MidiOrigin { format: 2, tracks, .. }) if self.is_intact && tracks.len() == sheets.len() => {
                let starts: Vec<Ticks> =
                    [Ticks::ZERO].into_iter().chain(sheets.iter().map(|sheet| sheet.end)).collect();
                let keeps_its_turn = |(sheet, ends): (&Sheet, &[Ticks])| {
                    // A note of no length lasts one tick.
                    ends[0] <= ends[1] && sheet.times().all(|at| (ends[0]..=ends[1] + Ticks(1)).contains(&at))
                };
                if sheets.iter().zip(starts.windows(2)).all(keeps_its_turn) { (2, starts) } else { (1, together) }
            }
            _ => (1, together),
        }
    }
}

fn has_midi(score: &Score, track: &Track) -> bool {
    track.takes_notes()
        || score.placements(track.id, Span::ALL).iter().map(|placement| score.timeline(placement.timeline)).any(
            |held| {
                let has_controls = held.lanes.keys().any(|target| matches!(target, Target::Midi(..)));
                has_controls || !held.notes.is_empty() || !held.events.is_empty()
            },
        )
}
