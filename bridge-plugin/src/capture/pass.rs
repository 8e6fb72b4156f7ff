//! All that arrived while the host played straight through one span.

use std::collections::BTreeMap;

use barwright_song::{Channel, Control, Id, Key, Meter, Note, Span, Ticks, Velocity};

use super::EDGE;
use crate::player::Message;

#[derive(Clone, Default)]
pub struct Pass {
    pub span: Span,
    pub is_over: bool,
    pub(super) lanes: BTreeMap<(Channel, Control), Vec<(Ticks, u16)>>,
    pub(super) tempo: Vec<(Ticks, f64)>,
    pub(super) meter: Vec<(Ticks, Meter)>,
    notes: Vec<Note>,
    /// The places in `notes` of those that have yet to end, oldest first.
    down: Vec<usize>,
    /// Keys that were down when the host jumped here. Their note-offs may come after the new note-ons.
    owed: Vec<(Channel, Key)>,
}

impl Pass {
    pub(super) fn after(last: Option<&Self>, at: Ticks) -> Self {
        let owed = last.iter().flat_map(|last| last.held()).map(|note| (note.channel, note.key)).collect();
        Self { span: Span::new(at, at), owed, ..Self::default() }
    }

    /// An empty pass that takes over from this one at `at`.
    pub(super) fn continued(&self, at: Ticks) -> Self {
        let tempo = self.tempo.last().map(|&(_, bpm)| (at, bpm)).into_iter().collect();
        let meter = self.meter.last().map(|&(_, meter)| (at, meter)).into_iter().collect();
        Self { tempo, meter, is_over: self.is_over, ..Self::after(Some(self), at) }
    }

    pub(super) fn reach(&mut self, at: Ticks) {
        self.span.end = self.span.end.max(at);
    }

    pub(super) fn hear(&mut self, at: Ticks, message: Message) {
        self.reach(at);
        match message {
            Message::NoteOn { channel, key, velocity } => {
                self.down.push(self.notes.len());
                let note = Note::new(Id::default(), at, Ticks::LIMIT, key, Velocity::from_midi(velocity));
                self.notes.push(Note { channel, ..note });
            }
            Message::NoteOff { channel, key, .. } => {
                let owed = self.owed.iter().position(|&owed| owed == (channel, key));
                if let Some(owed) = owed.filter(|_| at <= self.span.start + EDGE) {
                    self.owed.swap_remove(owed);
                    return;
                }
                let oldest = self.held().position(|note| (note.channel, note.key) == (channel, key));
                if let Some(note) = oldest.and_then(|oldest| self.notes.get_mut(self.down.remove(oldest))) {
                    note.length = (at - note.start).max(Ticks(1));
                }
            }
            // These are commands, not music. A host sends the pedal's release along with them.
            Message::Control { channel, control: Control::Cc(120..), .. } => {
                if let Some(pedal) = self.lanes.get_mut(&(channel, Control::Cc(64))) {
                    pedal.pop_if(|last| *last == (at, 0));
                }
            }
            Message::Control { channel, control, value } => {
                self.lanes.entry((channel, control)).or_default().push((at, value))
            }
        }
    }

    pub(super) fn held(&self) -> impl Iterator<Item = &Note> {
        self.down.iter().filter_map(|&index| self.notes.get(index))
    }

    pub(super) fn is_at_rest(&self) -> bool {
        self.down.is_empty()
    }

    pub(super) fn has_notes(&self) -> bool {
        !self.notes.is_empty()
    }

    /// In order, and cut off where the pass ends. A count-in is left out.
    pub(super) fn notes(&self) -> Vec<Note> {
        // A host turns its loop on a sample, which is a hair from the beat.
        let end = self.span.end.round_to(Ticks::BEAT / 96);
        let cut = |note: &Note| {
            let start = note.start.max(Ticks::ZERO);
            let end = if note.end() > self.span.end { end } else { note.end() };
            Note { start, length: (end - start).max(Ticks(1)), ..note.clone() }
        };
        let mut notes: Vec<Note> = self.notes.iter().filter(|note| note.start >= -EDGE).map(cut).collect();
        notes.sort_by_key(|note| note.start);
        notes
    }
}
