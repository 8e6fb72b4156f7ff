use barwright_song::{Entry, Key, Note, Score, Span, Ticks};
use schemars::JsonSchema;
use serde::Deserialize;

use super::part::Part;
use crate::draft::Draft;
use crate::harmony::follow::Change;
use crate::harmony::{self, Keys, Scale, Symbol};
use crate::operation::Operation;
use crate::refusal::{Result, refuse};
use crate::select::{Selection, felt_start};

/// A note that sounds under a chord for no longer than this only leads into it, or out of it.
const BRIEF: Ticks = Ticks(Ticks::BEAT.0 * 5 / 8);
/// A part that stays above this key is no bass, even when nothing is under it.
const HIGHEST_BASS: u8 = 55;

/// Retune notes to fit the harmony lane
///
/// The rhythm and the feel stay. The bass moves to the new root, chords and arpeggios take the nearest voicing, and a
/// melody changes only where it would clash. A held note that clashes is struck again at the change. Drums stay.
#[derive(Deserialize, JsonSchema)]
pub struct FollowChords {
    #[serde(flatten)]
    selection: Selection,
}

impl Operation for FollowChords {
    const NAME: &'static str = "follow-chords";
    const EXAMPLE: &'static str = "--track Bass,Keys --bars 5-8";

    fn run(self, draft: &mut Draft) -> Result<()> {
        let span = self.selection.span(draft)?.unwrap_or(Span::ALL);
        if harmony::chords_in(draft.score(), span).is_empty() {
            refuse!("the harmony lane has no chords there to follow; write them with set-chords");
        }
        follow(draft, &self.selection, span, &draft.score().clone())
    }
}

/// Fits the selected tracks to the lane in `span`. `before` is the song as its notes were written.
pub(super) fn follow(draft: &mut Draft, selection: &Selection, span: Span, before: &Score) -> Result<()> {
    let (score, mut tracks) = (draft.score().clone(), selection.tracks(draft)?);
    let (meter, keys, chords) = (score.meter_map(), Keys::of(before), harmony::chords_in(&score, span));
    let Some(span) = chords.iter().map(|chord| chord.0).reduce(Span::hull) else { return Ok(()) };
    draft.rely_on_harmony(span);
    for locked in tracks.extract_if(.., |track| track.locked && selection.track.is_none()) {
        draft.say(format!("{} is locked, so it does not follow", score.track_label(locked.id)));
    }
    let heard = harmony::detect(before, &tracks, span);
    let mut edits = Vec::new();
    for track in &tracks {
        let part = Part::new(draft, track, span, |note| {
            note.end() > span.start + BRIEF || felt_start(note.start) >= span.start
        });
        let mut pieces: Vec<Option<Note>> = part.notes.iter().cloned().map(Some).collect();
        for &(place, new) in &chords {
            // A lane that has just been replaced says best what the notes were written for.
            let named = harmony::chord_at(before, place.start).filter(|named| *named != new);
            let old = named.or_else(|| prevailing(&heard, place));
            let under = |note: &Note| {
                let shared = note.span().intersect(place).map_or(Ticks::ZERO, Span::length);
                let is_its_own =
                    place.contains(felt_start(note.start)) && (shared * 2 >= note.length || place.end == span.end);
                shared > BRIEF || is_its_own
            };
            let mut found: Vec<(usize, Note)> = pieces
                .iter()
                .enumerate()
                .filter_map(|(index, note)| Some((index, note.as_ref().filter(|note| under(note))?.clone())))
                .collect();
            found.sort_by_key(|(_, note)| (note.start, note.key));
            let notes: Vec<Note> = found.iter().map(|(_, note)| note.clone()).collect();
            let floor = lowest_key(before, place);
            let change = Change {
                old,
                new,
                key: keys.at(place.start).unwrap_or(Scale::C_MAJOR),
                is_last: place.end == span.end,
                is_over_bass: floor.is_some_and(|floor| notes.iter().all(|note| note.key.number() > floor)),
            };
            let retuned = change.keys(&meter, &notes, &bass_line(floor.unwrap_or(0), &notes));
            for ((index, note), key) in found.into_iter().zip(retuned.into_iter().map(Key::from_bits)) {
                // What is felt to start before the span may be ended in it, but not retuned.
                let is_held_in = felt_start(note.start) < span.start || note.start < place.start - BRIEF;
                if key == note.key
                    || (is_held_in && note.key.number() > HIGHEST_BASS && change.fitting().contains(note.key))
                {
                    continue;
                }
                let next = harmony::chord_at(&score, span.end).is_some_and(|next| next.tones().contains(key));
                let end = if note.end() > span.end + BRIEF && !next { span.end } else { note.end() };
                if is_held_in {
                    pieces[index] = Some(Note { length: place.start - note.start, ..note.clone() });
                    pieces.push(Some(Note {
                        id: draft.ids.fresh(),
                        start: place.start,
                        length: end - place.start,
                        key,
                        order: [0; 2],
                        ..note
                    }));
                } else {
                    pieces[index] = Some(Note { key, length: end - note.start, ..note });
                }
            }
        }
        edits.extend(part.edits(&score, pieces));
    }
    draft.edit_notes(edits);
    Ok(())
}

/// The chord that takes up most of `span`.
fn prevailing(chords: &[(Span, Symbol)], span: Span) -> Option<Symbol> {
    let shares = chords.iter().rev().filter_map(|(place, symbol)| Some((place.intersect(span)?.length(), *symbol)));
    shares.max_by_key(|(length, _)| *length).map(|(_, symbol)| symbol)
}

/// The lowest key that the song plays under one chord.
fn lowest_key(score: &Score, place: Span) -> Option<u8> {
    let all = harmony::audible(score).into_iter().flat_map(|track| harmony::pitched_notes(score, &track, place));
    let inside = |note: &Note| {
        note.span().intersect(place).is_some_and(|part| part.length() * 2 >= note.length.min(place.length()))
    };
    all.filter(inside).map(|note| note.key.number()).min()
}

/// Which of a part's notes under one chord are the song's bass line, whose lowest key is `floor`.
fn bass_line(floor: u8, notes: &[Note]) -> Vec<bool> {
    let lowest = notes.iter().map(|note| note.key.number()).min().unwrap_or(0);
    // A part that doubles the bass an octave up is one too.
    let has_bass = lowest <= HIGHEST_BASS && (lowest <= floor || lowest == floor + 12 && lowest < 48);
    let sounds_under = |note: &Note, other: &Note| {
        let is_octave =
            note.key.number().checked_sub(12) == Some(other.key.number()) && note.key.number() < HIGHEST_BASS;
        other.key < note.key && !is_octave && other.span().contains(note.start + note.length.min(BRIEF) / 2)
    };
    let is_struck_with =
        |note: &Note, other: &Note| other.key > note.key && (other.start - note.start).abs() < BRIEF / 4;
    let is_bass = |note: &Note| {
        // The bottom of a chord that is well above the last bass note is the "pah" of an oom-pah.
        let is_pah = note.key.number() > lowest + 9
            && notes.iter().any(|other| is_struck_with(note, other) && other.key.number() < note.key.number() + 8);
        has_bass && note.key.number() <= lowest + 16 && !is_pah && !notes.iter().any(|other| sounds_under(note, other))
    };
    notes.iter().map(is_bass).collect()
}
