//! Notes that are sent early because their samples speak late.
//!
//! The song stores them where they are sent, since that is what the DAW must hold, and each remembers its [`Lead`].
//! Operations work on a song in which they lie where they are written, and [`on_the_grid`] then moves them back.

use std::collections::HashMap;

use barwright_song::diff::{TrackDiff, touched_tracks};
use barwright_song::{ArticulationMap, Channel, Id, Key, Lead, Note, Score, Span, Ticks, Timeline};

use super::part::Played;
use super::ticks_ahead;
use crate::draft::{Draft, NoteEdit};
use crate::refusal::Result;
use crate::select;

/// A trip through a DAW moves a note by less than this.
const ROUNDING: Ticks = Ticks(Ticks::BEAT.0 / 100);

fn has_leads(timeline: &Timeline) -> bool {
    timeline.notes.marked().next().is_some()
}

fn with_notes(timeline: &Timeline, change: impl Fn(&Note) -> Note) -> Timeline {
    Timeline { notes: timeline.notes.iter().map(change).collect(), ..timeline.clone() }
}

/// The score with every note where it is written.
pub fn as_written(score: &Score) -> Score {
    let mut written = score.clone();
    for timeline in score.timelines().filter(|timeline| has_leads(timeline)) {
        written.set_timeline(with_notes(timeline, Note::as_written));
    }
    written
}

/// The furthest that any note of the track is sent ahead.
pub fn longest_lead(score: &Score, track: Id) -> Ticks {
    let notes = score.reachable_from(track).into_iter().flat_map(|id| score.timeline(id).notes.marked());
    Ticks(notes.map(|note| note.lead.start).max().unwrap_or(0).into())
}

/// Runs `edit` on a draft whose notes lie where they are written.
pub fn on_the_grid(draft: &mut Draft, edit: impl FnOnce(&mut Draft) -> Result<()>) -> Result<()> {
    let stored = draft.score().clone();
    let written = as_written(&stored);
    *draft.score_mut() = written.clone();
    edit(draft)?;
    settle(draft, &stored, &written);
    Ok(())
}

/// Moves the draft's notes to where they are sent. It began as `written`, which was made from `stored`.
fn settle(draft: &mut Draft, stored: &Score, written: &Score) {
    let edited = draft.score().clone();
    let led: Vec<&Timeline> = edited.timelines().filter(|timeline| has_leads(timeline)).collect();
    if led.is_empty() {
        return;
    }
    let changed = written.changed_timelines(&edited);
    for timeline in &led {
        let is_same = changed.binary_search(&timeline.id).is_err();
        let sent = if is_same { stored.timeline(timeline.id).clone() } else { with_notes(timeline, Note::as_sent) };
        draft.score_mut().set_timeline(sent);
    }
    for track in touched_tracks(written, &edited) {
        let wanted: Vec<Note> = edited.notes(track, Span::ALL).iter().map(Note::as_sent).collect();
        if longest_lead(stored, track) > Ticks::ZERO {
            mention_late_notes(draft, written, &edited, track);
        }
        let is_too_early = wanted.iter().any(|note| !note.lead.is_none() && note.start < Ticks::ZERO);
        if is_too_early || !TrackDiff::of_notes(wanted, draft.score().notes(track, Span::ALL)).is_empty() {
            for id in edited.reachable_from(track) {
                draft.score_mut().set_timeline(edited.timeline(id).clone());
            }
            settle_across_clips(draft, track);
        }
    }
}

fn mention_late_notes(draft: &mut Draft, written: &Score, edited: &Score, id: Id) {
    let Some(track) = edited.track(id) else { return };
    let added = TrackDiff::new(written, edited, id).added;
    if added.iter().any(|note| note.lead.is_none() && !select::is_keyswitch(track, note)) {
        draft.say(format!(
            "{}: the new notes do not start early as others do; run compensate-delay",
            edited.track_label(id)
        ));
    }
}

/// The slow way, for when a lead crosses the edge of a clip or a loop.
fn settle_across_clips(draft: &mut Draft, track: Id) {
    let every_pass = std::mem::take(&mut draft.every_pass);
    // A note's clip must cover it both as sent and as written, so its start moves first, and then its end.
    let steps: [fn(&Note) -> Note; 2] = [
        |note| {
            let by = Ticks(note.lead.start.into()).min(note.start.max(Ticks::ZERO));
            let lead = Lead { start: by.0 as i32, ..note.lead };
            Note { start: note.start - by, length: note.length + by, lead, ..note.clone() }
        },
        |note| {
            let by = Some(Ticks(note.lead.end.into())).filter(|&by| by < note.length).unwrap_or_default();
            Note {
                length: note.length - by,
                lead: Lead { end: by.0 as i32, is_owed: false, ..note.lead },
                ..note.clone()
            }
        },
    ];
    for step in steps {
        let owed = draft.score().sounding(track, Span::ALL).into_iter().filter(|each| each.note.lead.is_owed);
        draft.edit_notes(owed.map(|old| NoteEdit::change(track, old, |note| *note = step(note))));
    }
    // What no clip plays stays where it is, or moving it might bring it into earshot.
    for id in draft.score().reachable_from(track) {
        let unled =
            |note: &Note| Note { lead: if note.lead.is_owed { Lead::default() } else { note.lead }, ..note.clone() };
        let timeline = with_notes(draft.score().timeline(id), unled);
        draft.score_mut().set_timeline(timeline);
    }
    draft.every_pass = every_pass;
}

/// How late a note with these articulations speaks.
pub fn of(played: &Played, map: &ArticulationMap) -> f64 {
    played
        .choice
        .values()
        .filter_map(|&index| map.articulations.get(index))
        .map(|each| each.delay_ms)
        .fold(0.0, f64::max)
}

/// Sends each note as early as `delay_ms` says, or leaves it as it is if that gives nothing.
pub fn set_leads(score: &Score, notes: &mut [Played], delay_ms: impl Fn(&Played) -> Option<f64>) {
    let tempo = score.tempo_map();
    let fitting = |ticks: Ticks| i32::try_from(ticks.0).unwrap_or(i32::MAX);
    notes.sort_by_key(|played| played.note.start);
    // A key that is held by a note which stays as it is cannot be struck until that note ends.
    let mut held = HashMap::new();
    let room = |played: &Played| {
        let (note, stays) = (&played.note, delay_ms(played).is_none());
        let end = held.insert((note.channel, note.key), stays.then(|| note.as_sent().end())).flatten();
        end.map(|end| note.start - end).filter(|&room| room >= Ticks::ZERO)
    };
    let rooms: Vec<Option<Ticks>> = notes.iter().map(room).collect();
    // When each key is next struck: as written, and as sent.
    let mut next: HashMap<(Channel, Key), (Ticks, Ticks)> = HashMap::new();
    for (played, room) in notes.iter_mut().zip(rooms).rev() {
        let (delay, note) = (delay_ms(played), &mut played.note);
        if let Some(ms) = delay {
            let start = ticks_ahead(&tempo, note.start, ms).min(room.unwrap_or(Ticks::LIMIT));
            let mut end = ticks_ahead(&tempo, note.end(), ms);
            if let Some(&(_, sent)) = next.get(&(note.channel, note.key)).filter(|(written, _)| *written >= note.end())
            {
                end = end.max(note.end() - sent);
            }
            let end = end.min(start + note.length * 7 / 8);
            let lead = Lead { start: fitting(start), end: fitting(end), is_owed: true };
            note.lead = if lead.is_none() { Lead::default() } else { lead };
        }
        next.insert((note.channel, note.key), (note.start, note.as_sent().start));
    }
}

/// Gives notes that have come back from the DAW, which knows nothing of leads, the ones that they had in `known`.
pub fn remember(draft: &mut Draft, known: &Score) {
    let mut edits = Vec::new();
    for track in touched_tracks(known, draft.score()).into_iter().filter(|&id| longest_lead(known, id) > Ticks::ZERO) {
        let led = known.notes(track, Span::ALL);
        for old in draft.score().sounding(track, Span::ALL).into_iter().filter(|each| each.note.lead.is_none()) {
            let near = &led[led.partition_point(|note| note.start < old.note.start - ROUNDING)..];
            let mut near = near.iter().take_while(|note| note.start <= old.note.start + ROUNDING);
            if let Some(lead) = near.find(|note| !note.lead.is_none()).map(|note| note.lead) {
                edits.push(NoteEdit::change(track, old, |note| note.lead = lead));
            }
        }
    }
    draft.edit_notes(edits);
}
