//! The merge rules, on random edits from both sides.

use barwright_song::origin::{DawprojectOrigin, MidiOrigin, Origin};
use barwright_song::{Channel, Control, Curve, Imported, Patch, Point, Score, Target};
use proptest::prelude::*;

use super::*;
use crate::sync::{self, Merged, Observation};

const TRACKS: usize = 3;
/// Places for a note on each track, two beats apart.
const SLOTS: usize = 32;
const SLOTS_A_CLIP: usize = 16;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Change {
    None,
    Raise(u8),
    Soften,
    Shorten,
    /// Removes the slot's note, or adds it if there is none.
    Toggle,
}

fn change() -> impl Strategy<Value = Change> {
    let real =
        prop::sample::select(vec![Change::Raise(1), Change::Raise(2), Change::Soften, Change::Shorten, Change::Toggle]);
    prop_oneof![7 => Just(Change::None), 1 => real]
}

/// One side's change to each slot of each track.
fn changes() -> impl Strategy<Value = Vec<Change>> {
    prop::collection::vec(change(), TRACKS * SLOTS)
}

/// Played off the grid and between MIDI's velocities. One slot in seven starts empty.
fn slot(index: usize, change: Change) -> Option<Note> {
    let (start, key) = (2.0 * (index % SLOTS) as f64 + 0.003_13 * (index % 5) as f64, 30 + (index * index % 61) as u8);
    let played = Note { id: Id(1000 + index as u64), velocity: Velocity::new(0.7), ..note((start, 1.0, key)) };
    match (index % 7 != 3, change) {
        (true, Change::None) | (false, Change::Toggle) => Some(played),
        (false, _) | (true, Change::Toggle) => None,
        (true, Change::Raise(by)) => Some(Note { key: Key::from_bits(key + by), ..played }),
        (true, Change::Soften) => Some(Note { velocity: Velocity::new(0.4), ..played }),
        (true, Change::Shorten) => Some(Note { length: beats(0.5), ..played }),
    }
}

fn track_id(track: usize) -> Id {
    Track::new(&mut IdSource::starting_at(100 * track as u64), 0, "").id
}

fn score(notes: impl Fn(usize) -> Option<Note>) -> Score {
    let mut score = Score::default();
    for track in 0..TRACKS {
        let mut ids = IdSource::starting_at(100 * track as u64);
        score.tracks.insert(Track::new(&mut ids, track as i64 * Track::RANK_STEP, &format!("T{track}")));
        for first in (0..SLOTS).step_by(SLOTS_A_CLIP) {
            let span = Span::from_beats(2.0 * first as f64, 2.0 * (first + SLOTS_A_CLIP) as f64);
            let clip = Clip::plain(ids.fresh(), span, ids.fresh());
            let held = (first..first + SLOTS_A_CLIP).filter_map(|index| notes(track * SLOTS + index));
            score.edit_timeline(clip.timeline, |own| own.notes.extend(held.map(|note| note.shifted(-span.start))));
            score.edit_timeline(track_id(track), |own| own.clips.insert(clip));
        }
    }
    score
}

fn song(ours: &[Change]) -> Song {
    let baseline = score(|index| slot(index, Change::None));
    Song { score: score(|index| slot(index, ours[index])), baseline, ..Song::default() }
}

/// To 480 ticks and 7 bits.
fn rounded(note: Note) -> Note {
    let (start, velocity) = (note.start.round_to(Ticks::BEAT / 480), Velocity::from_midi(note.velocity.midi()));
    Note { start, velocity, ..note }
}

fn sound(notes: impl IntoIterator<Item = Note>) -> Vec<(Ticks, Key, Ticks, u8)> {
    notes.into_iter().map(rounded).map(|note| (note.start, note.key, note.length, note.velocity.midi())).collect()
}

/// What else the DAW did.
#[derive(Clone, Copy, Debug)]
struct Export {
    is_midi: bool,
    is_rounded: bool,
    is_renamed: bool,
    is_reversed: bool,
    bars_later: i64,
}

fn export() -> impl Strategy<Value = Export> {
    (any::<[bool; 4]>(), 0..3i64).prop_map(|([is_midi, is_rounded, is_renamed, is_reversed], bars)| Export {
        is_midi,
        is_rounded,
        is_renamed,
        is_reversed,
        // Without clips, notes that changed at the edge of a moved passage are not known to be part of it.
        bars_later: if is_midi { 0 } else { 3 * bars },
    })
}

impl Export {
    fn of(self, theirs: &[Change]) -> Imported {
        let mut score = score(|index| slot(index, theirs[index]).map(|n| if self.is_rounded { rounded(n) } else { n }));
        let tracks: Vec<Track> = std::mem::take(&mut score.tracks).iter().cloned().collect();
        for mut track in tracks {
            track.rank *= if self.is_reversed { -1 } else { 1 };
            track.name += if self.is_renamed { " again" } else { "" };
            score.edit_timeline(track.id, |own| {
                let later = |clip: &Clip| Clip { start: clip.start + Ticks::WHOLE * self.bars_later, ..clip.clone() };
                own.clips = own.clips.iter().map(later).collect();
            });
            score.tracks.insert(track);
        }
        let origin = if self.is_midi {
            Origin::Midi(MidiOrigin::default())
        } else {
            Origin::Dawproject(DawprojectOrigin::default())
        };
        // Each track gets the id that its neighbour had.
        Imported { score: score.renamed(&mut |Id(id)| Id(id + 100)), origin, warnings: Vec::new() }
    }
}

fn context() -> Context {
    Context { scope: Scope::default(), middle_c: 4, seed: unused(), agent: None, maps: Default::default() }
}

fn merged(song: &Song, snapshot: &Imported) -> Merged {
    sync::snapshot(song, snapshot, false, &context()).unwrap().unwrap()
}

proptest! {
    #![proptest_config(seeded(150))]

    #[test]
    fn each_note_is_ours_unless_the_daw_changed_it_and_then_ours_is_in_a_take(
        ours in changes(), theirs in changes(), export in export(),
    ) {
        let (before, snapshot) = (song(&ours), export.of(&theirs));
        let Merged { song: after, conflicts, .. } = merged(&before, &snapshot);
        let mut clashing_tracks = 0;
        for track in 0..TRACKS {
            let (mut wanted, mut in_take, mut clashes) = (Vec::new(), Vec::new(), false);
            for index in track * SLOTS..(track + 1) * SLOTS {
                let [old, own, new] = [Change::None, ours[index], theirs[index]]
                    .map(|change| slot(index, change).map(|note| note.shifted(Ticks::WHOLE * export.bars_later)));
                if own != old && new != old && own != new {
                    clashes = true;
                    in_take.extend(own.clone());
                }
                wanted.extend(if new == old { own } else { new });
            }
            prop_assert_eq!(sound(after.score.notes(track_id(track), Span::ALL)), sound(wanted));
            let parts = after.takes.iter().flat_map(|take| &take.parts).filter(|part| part.track == track_id(track));
            let kept = sound(parts.flat_map(|part| part.notes.clone()));
            prop_assert!(sound(in_take).iter().all(|note| kept.contains(note)));
            clashing_tracks += usize::from(clashes);
        }
        prop_assert_eq!((conflicts.len(), after.takes.len()), (clashing_tracks, clashing_tracks));

        prop_assert!(merged(&after, &snapshot).song == after, "the same snapshot changed something");
        let patch = Patch::between(&before, &after);
        prop_assert!(patch.applied_to(&before).unwrap() == after);
        prop_assert!(after.revert(&[patch]).patch.applied_to(&after).unwrap() == before, "undo differs");
    }

    #[test]
    fn once_the_daw_has_all_our_edits_the_song_is_the_baseline(ours in changes(), export in export()) {
        let Merged { song, conflicts, .. } = merged(&song(&ours), &export.of(&ours));
        prop_assert_eq!(conflicts, []);
        prop_assert!(song.score == song.baseline);
    }

    #[test]
    fn hearing_the_old_part_again_erases_nothing_and_hearing_ours_settles_it(ours in changes(), bar in 0..12i64) {
        let (song, track) = (song(&ours), track_id(1));
        let heard = |score: &Score, span: Span| {
            let notes = score.notes(track, span).into_iter().map(rounded).collect();
            [Observation { track, span, notes, curves: Vec::new() }]
        };
        let loop_range = Span::new(Ticks::WHOLE * bar, Ticks::WHOLE * (bar + 4));
        prop_assert!(sync::observed(&song, &heard(&song.baseline, loop_range), &context()).unwrap().song == song);
        let Merged { song: after, conflicts, .. } = sync::observed(&song, &heard(&song.score, Span::ALL), &context()).unwrap();
        prop_assert_eq!(conflicts, []);
        prop_assert_eq!(after.score.notes(track, Span::ALL), after.baseline.notes(track, Span::ALL));
        prop_assert_eq!(sound(after.score.notes(track, Span::ALL)), sound(song.score.notes(track, Span::ALL)));
    }
}

#[test]
fn curves_merge_by_stretch_and_where_both_drew_ours_is_in_a_take() {
    let (track, target) = (track_id(0), Target::Midi(Channel::FIRST, Control::Cc(1)));
    let mut bench = Bench { song: song(&[Change::None; TRACKS * SLOTS]), ..Bench::default() };
    for bars in ["1-2", "9-10"] {
        bench.run("curve", json!({"track": "T0", "bars": bars, "lane": "cc1", "from": 10, "to": 100}));
    }
    let ours = bench.song.score.curve(track, target);
    let steps = [(20.0, 0.5), (24.0, 0.0), (34.0, 1.0), (36.0, 0.0)];
    let theirs = Curve(steps.map(|(beat, value)| Point::step(Id(0), beats(beat), value)).into());
    let notes = bench.song.baseline.notes(track, Span::ALL);
    let seen = Observation { track, span: Span::ALL, notes, curves: vec![(target, theirs.clone())] };
    let Merged { song, conflicts, .. } = sync::observed(&bench.song, &[seen], &context()).unwrap();
    let value = |curve: &Curve, beat: u8| curve.value_at(beats(beat.into())).unwrap_or(0.0);
    for beat in 0..44 {
        let wanted = value(if beat < 8 { &ours } else { &theirs }, beat);
        assert!((value(&song.score.curve(track, target), beat) - wanted).abs() < 1e-9, "beat {beat}");
    }
    assert_eq!(conflicts.iter().map(|conflict| conflict.bar).collect::<Vec<_>>(), [Some(9)]);
    assert_eq!(value(&song.takes.first().unwrap().parts[0].curves[0].1, 35), value(&ours, 35));
}
