//! The order of a track's events within each tick.
//!
//! What came from a file keeps its order. What is new goes: note-offs, then controllers, then note-ons. Either way, a
//! key is let go before it is struck again, or an instrument would cut the new note short.

use std::collections::HashMap;

use barwright_song::{Message, Note, Ticks, Velocity};

use super::sheet::{Place, Sheet};
use crate::clock::Clock;
use crate::status;

pub(super) struct Placed {
    pub tick: i64,
    rank: u32,
    is_note: bool,
    pub message: Message,
}

const FIRST: u32 = 0;
const FREE_META: u32 = 1;
const FREE_OFF: u32 = 2;
/// Leaves room before each kept event for every [`precedence`].
const GAP: u32 = 8;
const FREE_ON: u32 = u32::MAX;

fn kept(order: u16) -> u32 {
    (u32::from(order) + 1) * GAP
}

/// Among new messages on one tick: a bank before its program, and a parameter's number before its value.
pub(super) fn precedence(message: &Message) -> u32 {
    let Message::Stray([status, number, _]) = message else { return 0 };
    match (status & 0xf0, number) {
        (status::CONTROLLER, 121) => 1,
        (status::CONTROLLER, 0 | 32) => 2,
        (status::PROGRAM, _) => 3,
        (status::CONTROLLER, 99 | 101) => 4,
        (status::CONTROLLER, 98 | 100) => 5,
        _ => 6,
    }
}

pub(super) fn arrange(sheet: Sheet, clock: &Clock) -> Vec<Placed> {
    let mut all = note_events(&sheet.notes, clock);
    let mut first_ons: HashMap<i64, u32> = HashMap::new();
    for on in all.iter().filter(|event| event.rank != FREE_ON && strikes(&event.message) == Some(true)) {
        first_ons.entry(on.tick).and_modify(|rank| *rank = on.rank.min(*rank)).or_insert(on.rank);
    }
    for run in sheet.runs {
        let mut previous = (i64::MIN, FIRST);
        for event in run {
            let tick = clock.file_tick(event.at);
            let rank = match event.place {
                Place::First => FIRST,
                Place::Kept(order) => kept(order),
                _ if matches!(event.message, Message::Meta(..)) => FREE_META,
                _ => first_ons.get(&tick).unwrap_or(&FREE_ON).saturating_sub(GAP) + 1 + precedence(&event.message),
            };
            previous = previous.max((tick, rank));
            all.push(Placed { tick, rank: previous.1, is_note: false, message: event.message });
        }
    }
    all.sort_by_key(|event| (event.tick, event.rank));
    drop_harmful_offs(&mut all);
    all
}

fn note_events(notes: &[Note], clock: &Clock) -> Vec<Placed> {
    let mut events = Vec::with_capacity(2 * notes.len());
    for note in notes {
        let ([on_order, off_order], key, channel) = (note.order, note.key.number(), note.channel.index());
        let start = clock.file_tick(note.start);
        // Only a note that a file gave no length is written with none.
        let is_instant = note.length == Ticks(1) && off_order != 0;
        let end = if is_instant { start } else { clock.file_tick(note.end()).max(start + 1) };
        let on = [status::NOTE_ON | channel, key, note.velocity.midi()];
        let off = match note.release {
            None if off_order != 0 => [status::NOTE_ON | channel, key, 0],
            release => [status::NOTE_OFF | channel, key, release.map_or(64, Velocity::midi_release)],
        };
        let mut push = |tick, order, free, bytes, is_off: bool| {
            let rank = if order == 0 { free } else { kept(order) };
            // Readers pair first in, first out, so of two that start together the shorter is struck first.
            let turn = (start, end, on_order, note.id, is_off);
            events.push((
                (tick, channel, key),
                turn,
                Placed { tick, rank, is_note: true, message: Message::Stray(bytes) },
            ));
        };
        push(start, on_order, FREE_ON, on, false);
        push(end, off_order, FREE_OFF, off, true);
    }
    events.sort_by_key(|(key, turn, _)| (*key, *turn));
    // The events of one key on one tick share out the places that they had, each in its turn.
    for group in events.chunk_by_mut(|a, b| a.0 == b.0).filter(|group| group.len() > 1) {
        let mut ranks: Vec<u32> = group.iter().map(|(.., event)| event.rank).collect();
        ranks.sort_unstable();
        group.iter_mut().zip(ranks).for_each(|((.., event), rank)| event.rank = rank);
    }
    events.into_iter().map(|(.., event)| event).collect()
}

/// True for a note-on, and false for a note-off.
fn strikes(message: &Message) -> Option<bool> {
    let Message::Stray([status, _, velocity]) = message else { return None };
    matches!(status & 0xf0, status::NOTE_ON | status::NOTE_OFF)
        .then_some(status & 0xf0 == status::NOTE_ON && *velocity > 0)
}

/// A note-off that ended nothing in the source would end a note that has since been moved onto its key.
fn drop_harmful_offs(events: &mut Vec<Placed>) {
    let mut sounding: HashMap<usize, u32> = HashMap::new();
    if events.iter().all(|event| event.is_note || strikes(&event.message).is_none()) {
        return;
    }
    events.retain(|event| {
        let (Some(is_on), Message::Stray([status, key, _])) = (strikes(&event.message), &event.message) else {
            return true;
        };
        let count = sounding.entry(status::key_slot(*status, *key)).or_default();
        if event.is_note {
            *count = if is_on { *count + 1 } else { count.saturating_sub(1) };
        }
        event.is_note || *count == 0
    });
}
