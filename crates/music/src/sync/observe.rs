//! Brings the baseline up to date from notes alone, as a MIDI file or a capture gives them, keeping its clips.

use barwright_song::diff::TrackDiff;
use barwright_song::origin::MidiOrigin;
use barwright_song::{Curve, Entry, Id, Message, Note, Score, Song, Span, Target, Track};

use super::notes::{STRICT, pair_close};
use super::{curves, settings};
use crate::draft::{Draft, NoteEdit};

/// All that the DAW played on one track in one span, in song time.
#[derive(Clone, Debug)]
pub struct Observation {
    pub track: Id,
    pub span: Span,
    /// Those that start in the span. Their ids do not matter.
    pub notes: Vec<Note>,
    /// Lanes that are not here are taken to be as they were.
    pub curves: Vec<(Target, Curve)>,
}

/// Makes the draft, which holds the baseline, play what was seen. A difference that is only rounding changes nothing.
pub fn apply(song: &Song, seen: &Observation, draft: &mut Draft) {
    let Some(track) = draft.score().track(seen.track).or(song.score.track(seen.track)).cloned() else { return };
    draft.score_mut().tracks.insert(track.clone());
    let mut old = draft.score().sounding(track.id, seen.span);
    let mut new = seen.notes.clone();
    pair_close(&mut old, &mut new, |sounding| &sounding.note, STRICT);
    old.retain(|sounding| seen.span.contains(sounding.note.start));
    // Numbered by place, as the passes of a loop share ids.
    let numbered = old.iter().zip(0..).map(|(sounding, place)| Note { id: Id(place), ..sounding.note.clone() });
    let diff = TrackDiff::of_notes(
        numbered.collect(),
        new.into_iter().map(|note| Note { id: draft.ids.fresh(), ..note }).collect(),
    );
    let stored = |note: &Note| old[note.id.0 as usize].clone();
    let changed = diff.changed.iter().map(|(was, now)| {
        NoteEdit::change(track.id, stored(was), |note| {
            *note = Note { id: note.id, expression: note.expression.take(), ..now.clone() }
        })
    });
    let removed = diff.removed.iter().map(|note| NoteEdit::remove(track.id, stored(note)));
    draft.edit_notes(changed.chain(removed).chain(diff.added.iter().map(|note| NoteEdit::add(track.id, note.clone()))));
    for (target, curve) in &seen.curves {
        let lane = curves::Tolerant::of(&track, *target);
        let known = draft.score().curve(track.id, *target);
        let differing = lane.differences(&known, curve).into_iter().filter_map(|span| span.intersect(seen.span));
        for span in differing.collect::<Vec<_>>() {
            draft.set_curve(track.id, *target, span, &curves::excerpt(curve, span, lane.resting), lane.resting);
        }
    }
}

/// The baseline as `file` shows it, whose ids are the song's already. A MIDI file says nothing of clips or the mix.
pub fn midi_file(song: &Song, file: &Score, origin: &MidiOrigin, draft: &mut Draft) -> Score {
    let base = &song.baseline;
    *draft.score_mut() = base.clone();
    let has = |kind: u8| {
        origin
            .tracks
            .iter()
            .flat_map(|track| &track.marks)
            .any(|mark| matches!(mark.message, Message::Meta(of, _) if of == kind))
    };
    let (tempo, meter, marker, key) = (0x51, 0x58, 0x06, 0x59);
    let [old_tempo, new_tempo] = [base, file].map(curves::tempo);
    let score = draft.score_mut();
    if has(tempo) && !curves::Tolerant::TEMPO.differences(&old_tempo, &new_tempo).is_empty() {
        score.tempo = file.tempo.clone();
    }
    if has(meter) {
        score.meter = file.meter.clone();
    }
    if has(marker) && base.markers.iter().map(|m| (m.at, &m.name)).ne(file.markers.iter().map(|m| (m.at, &m.name))) {
        score.markers = file.markers.clone();
    }
    if has(key) {
        score.keys = file.keys.clone();
    }

    // DAWs leave muted and empty tracks out of a MIDI file, and people export just the part that they changed.
    let exportable =
        base.tracks.iter().filter(|track| !track.mute.is_on() && !base.notes(track.id, Span::ALL).is_empty());
    let (present, absent): (Vec<&Track>, Vec<&Track>) = exportable.partition(|track| file.track(track.id).is_some());
    let is_whole_song = present.len() > absent.len();
    for track in absent.into_iter().filter(|_| is_whole_song) {
        score.tracks.remove(track);
    }
    let mut ranks: Vec<i64> = file.tracks.iter().filter_map(|track| base.track(track.id)).map(Entry::rank).collect();
    ranks.sort_unstable_by(|a, b| b.cmp(a));
    let is_flat = base.tracks.iter().all(|track| track.parent.is_none());
    let mut previous = None;
    for new in file.tracks.iter() {
        let score = draft.score_mut();
        let mut track = base.track(new.id).or(song.score.track(new.id)).unwrap_or(new).clone();
        score.tracks.remove(&track);
        if !new.name.trim().is_empty() {
            track.name.clone_from(&new.name);
        }
        match base.track(new.id) {
            Some(_) => track.rank = ranks.pop().filter(|_| is_flat).unwrap_or(track.rank),
            None => track.rank = settings::rank_after(score, previous),
        }
        previous = Some(track.rank);
        score.tracks.insert(track);
        let known =
            base.targets(new.id).into_iter().filter(|target| is_whole_song && matches!(target, Target::Midi(..)));
        let has_controllers = !file.targets(new.id).is_empty();
        let targets: std::collections::BTreeSet<Target> =
            known.filter(|_| has_controllers).chain(file.targets(new.id)).collect();
        let curves = targets.into_iter().map(|target| (target, file.curve(new.id, target))).collect();
        apply(
            song,
            &Observation { track: new.id, span: Span::ALL, notes: file.notes(new.id, Span::ALL), curves },
            draft,
        );
    }
    draft.score_mut().drop_unused_timelines();
    draft.score().clone()
}
