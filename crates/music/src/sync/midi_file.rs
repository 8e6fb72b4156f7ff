//! A MIDI file as a snapshot. It says nothing of clips or the mix, so the baseline keeps those.

use std::collections::BTreeSet;

use barwright_song::origin::{MidiOrigin, Origin};
use barwright_song::{Entry, Id, Message, MeterChange, Score, Song, Span, Target, Timeline, Track};

use super::observe::{self, Observation};
use super::{curves, settings};
use crate::draft::Draft;

const MARKER: u8 = 0x06;
const TEMPO: u8 = 0x51;
const METER: u8 = 0x58;

/// DAWs leave muted and empty tracks out of a MIDI file.
fn exportable(base: &Score) -> impl Iterator<Item = &Track> {
    let has_notes = |track: &Track| {
        base.placements(track.id, Span::ALL).iter().any(|played| !base.timeline(played.timeline).notes.is_empty())
    };
    base.tracks.iter().filter(move |track| !track.mute.is_on() && has_notes(track))
}

/// People also export just the part that they changed.
pub fn is_whole_song(base: &Score, file: &Score) -> bool {
    let (present, absent): (Vec<&Track>, Vec<&Track>) =
        exportable(base).partition(|track| file.track(track.id).is_some());
    present.len() > absent.len() || (present.len() == absent.len() && file.tracks.len() > 1)
}

/// The baseline as `file` shows it, whose ids are the song's already.
pub fn baseline(song: &Song, file: &Score, origin: &MidiOrigin, draft: &mut Draft) -> Score {
    let (base, is_whole_song) = (&song.baseline, is_whole_song(&song.baseline, file));
    *draft.score_mut() = base.clone();
    conductor(draft.score_mut(), file, origin);
    for track in exportable(base).filter(|track| is_whole_song && file.track(track.id).is_none()) {
        draft.score_mut().tracks.remove(track);
    }
    tracks(song, file, draft.score_mut());
    for &Track { id, .. } in file.tracks.iter() {
        if base.track(id).is_none() {
            let held = file.reachable_from(id).into_iter();
            held.for_each(|timeline| draft.score_mut().set_timeline(file.timeline(timeline).clone()));
            continue;
        }
        // A track with no controllers at all was exported without them.
        let mut targets: BTreeSet<Target> = file.targets(id).into_iter().collect();
        if is_whole_song && !targets.is_empty() {
            targets.extend(base.targets(id).into_iter().filter(|target| matches!(target, Target::Midi(..))));
        }
        let curves = targets.into_iter().map(|target| (target, file.curve(id, target))).collect();
        let seen = Observation { track: id, span: Span::ALL, notes: file.notes(id, Span::ALL), curves };
        observe::apply(song, &seen, draft);
        if !matches!(song.origin.as_deref(), Some(Origin::Dawproject(_))) {
            events(draft.score_mut(), file, id);
        }
    }
    draft.score_mut().drop_unused_timelines();
    draft.score().clone()
}

/// Takes the kinds of mark that the file has, where they say something new.
fn conductor(score: &mut Score, file: &Score, origin: &MidiOrigin) {
    let has = |kind: u8| {
        let mut marks = origin.tracks.iter().flat_map(|track| &track.marks);
        marks.any(|mark| matches!(mark.message, Message::Meta(of, _) if of == kind))
    };
    if has(TEMPO) && !curves::Tolerant::TEMPO.differences(&curves::tempo(score), &curves::tempo(file)).is_empty() {
        score.tempo = file.tempo.clone();
    }
    let (old, new) = (score.meter_map(), file.meter_map());
    let differs = |change: &MeterChange| old.meter_at(change.at) != new.meter_at(change.at);
    if has(METER) && score.meter.iter().chain(file.meter.iter()).any(differs) {
        score.meter = file.meter.clone();
    }
    if has(MARKER) && score.markers.iter().map(|m| (m.at, &m.name)).ne(file.markers.iter().map(|m| (m.at, &m.name))) {
        score.markers = file.markers.clone();
    }
    // DAWs write C major when they know no key.
    if file.keys.iter().any(|key| key.sharps() != 0) {
        score.keys = file.keys.clone();
    }
}

/// Adds, renames and reorders tracks. A song with folders keeps its order, as the file cannot say what is in which.
fn tracks(song: &Song, file: &Score, score: &mut Score) {
    let base = &song.baseline;
    let mut ranks: Vec<i64> = file.tracks.iter().filter_map(|track| base.track(track.id)).map(Entry::rank).collect();
    ranks.sort_unstable_by(|a, b| b.cmp(a));
    let is_flat = base.tracks.iter().all(|track| track.parent.is_none());
    let mut previous = None;
    for new in file.tracks.iter() {
        let mut track = base.track(new.id).or(song.score.track(new.id)).unwrap_or(new).clone();
        score.tracks.remove(&track);
        if !new.name.trim().is_empty() {
            track.name.clone_from(&new.name);
        }
        track.rank = match base.track(new.id) {
            Some(_) => ranks.pop().filter(|_| is_flat).unwrap_or(track.rank),
            None => settings::rank_after(score, previous),
        };
        previous = Some(track.rank);
        score.tracks.insert(track);
    }
}

/// Sysex and lyrics. Many DAWs drop them, so a track that has none keeps the old ones.
fn events(score: &mut Score, file: &Score, track: Id) {
    let said = |own: &Timeline| own.events.iter().map(|event| (event.at, event.message.clone())).collect::<Vec<_>>();
    let new = file.timeline(track);
    if !new.events.is_empty() && said(new) != said(score.timeline(track)) {
        score.edit_timeline(track, |own| own.events = new.events.clone());
    }
}
