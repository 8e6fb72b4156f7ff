//! Inserting, cutting, copying and resizing bars, and fitting them to a timecode.

use barwright_song::media::FileRef;
use barwright_song::{Audio, Channel, Clip, Control, Entry, Id, Note, SecondsWindow, Span, Target, Ticks};
use proptest::prelude::*;
use serde_json::json;

use super::{Bench, beats, note, seeded};
use crate::select::felt_start;
use crate::takes::audition;

fn value(bench: &Bench, controller: u8, beat: f64) -> Option<u16> {
    let control = Control::Cc(controller);
    let curve = bench.song.score.curve(bench.id("Keys"), Target::Midi(Channel::FIRST, control));
    curve.value_at(beats(beat)).map(|value| control.to_midi(value))
}

fn meters(bench: &Bench) -> Vec<String> {
    let map = bench.song.score.meter_map();
    (1..=bench.song.score.bar_count()).map(|bar| map.meter_at(map.bar_start(bar)).to_string()).collect()
}

fn markers(bench: &Bench) -> Vec<(f64, &str)> {
    bench.song.score.markers.iter().map(|marker| (marker.at.beats(), marker.name.as_str())).collect()
}

fn scale() -> Bench {
    let mut bench = Bench::with_tracks(&["Keys"]);
    bench.write("Keys", "1: C4/1\n2: D4/1\n3: E4/1\n4: F4/1\n5: G4/1\n6: A4/1");
    bench
}

#[test]
fn a_cut_takes_every_lane_along_and_says_so_briefly() {
    let mut bench = scale();
    bench.run("curve", json!({"lane": "cc1", "points": "1=0 ~ 6=100"}));
    bench.run("tempo", json!({"bpm": 60, "bars": "3-6"}));
    bench.run("marker", json!({"name": "B", "at": "3"}));
    bench.run("marker", json!({"name": "Slam", "at": "3@2"}));
    bench.run("write", json!({"notes": "3: E5/1\n4: F5/1", "take": "A"}));
    bench.run("write", json!({"notes": "2: D5/1", "take": "Gone"}));
    assert_eq!(
        bench.run("cut-bars", json!({"bars": "2-3"})),
        "On every track: bars 2-3 cut, bars 4-6 moved to bars 2-4\n\
         Keys: 2 notes removed, 3 notes moved\n\
         Markers: B moved to 2, Slam removed from 3@2\n\
         With their bars went: clips, curves, tempo\n\
         Length: 4 bars (14 s), was 6 bars (20 s)\n\
         Takes changed: A\nTakes no longer waiting: Gone"
    );
    assert_eq!(bench.heard("Keys"), [(0.0, 4.0, 60), (4.0, 4.0, 65), (8.0, 4.0, 67), (12.0, 4.0, 69)]);
    assert_eq!([2.0, 3.999, 4.0, 8.0].map(|beat| value(&bench, 1, beat).unwrap()), [10, 20, 60, 80]);
    let take = bench.song.takes.first().unwrap();
    let heard = audition(&bench.song, take.id).notes(bench.id("Keys"), Span::ALL);
    assert_eq!(heard.iter().map(|note| note.key.number()).collect::<Vec<_>>(), [60, 77, 67, 69]);
}

#[test]
fn inserted_bars_are_silent_and_leave_the_setup_at_the_start() {
    let mut bench = scale();
    bench.run("curve", json!({"lane": "cc64", "points": "1=127 6=0"}));
    bench.run("curve", json!({"lane": "cc7", "points": "1=90"}));
    bench.run("tempo", json!({"bpm": 80}));
    bench.run("insert-bars", json!({"at": "3", "meter": "2/4"}));
    assert_eq!([7.0, 9.0, 10.0].map(|beat| value(&bench, 64, beat).unwrap()), [127, 0, 127]);
    bench.run("insert-bars", json!({"at": "3"}));
    bench.run("insert-bars", json!({"at": "1"}));
    assert_eq!(meters(&bench)[..6], ["4/4", "4/4", "4/4", "4/4", "2/4", "4/4"]);
    assert_eq!(bench.heard("Keys")[1..3], [(8.0, 4.0, 62), (18.0, 4.0, 64)]);
    assert_eq!((value(&bench, 7, 0.0), bench.song.score.tempo.first().unwrap().at), (Some(90), Ticks::ZERO));
}

#[test]
fn early_notes_stay_with_their_bar_and_held_notes_stay_tied() {
    let played = [note((0.0, 16.0, 48)), note((3.95, 4.0, 62)), note((7.95, 2.0, 64)), note((11.95, 2.0, 65))];
    let mut loose = Bench::with_tracks(&["Keys"]);
    loose.song.score.edit_timeline(loose.id("Keys"), |own| own.notes.extend(played.clone()));
    for start in [Bench::playing(played), loose] {
        let after = |operation, arguments| {
            let mut bench = start.clone();
            bench.run(operation, arguments);
            bench.heard("Keys")
        };
        assert_eq!(after("cut-bars", json!({"bars": "2"})), [(0.0, 12.0, 48), (3.95, 2.0, 64), (7.95, 2.0, 65)]);
        assert_eq!(after("cut-bars", json!({"bars": "1"}))[..2], [(0.0, 12.0, 48), (0.0, 3.95, 62)]);
        assert_eq!(
            after("insert-bars", json!({"at": "3"})),
            [(0.0, 8.0, 48), (3.95, 4.0, 62), (11.95, 2.0, 64), (12.0, 8.0, 48), (15.95, 2.0, 65)]
        );
    }
}

#[test]
fn a_loop_stays_one_clip() {
    let mut bench = Bench::with_tracks(&["Keys"]);
    let timeline = bench.timeline([note((0.0, 1.0, 36)), note((4.0, 1.0, 43))]);
    let looped = Clip::plain(Id(0), Span::from_beats(0.0, 32.0), timeline);
    bench.clip("Keys", Clip { repeat: Some(Span::from_beats(0.0, 8.0)), ..looped });
    bench.run("duplicate-bars", json!({"bars": "3-4", "times": 3}));
    bench.run("cut-bars", json!({"bars": "2-3"}));
    assert_eq!(bench.run("clips", json!({})), "Keys: bars 1-12 (loops 2 bars)");
    bench.run("insert-bars", json!({"at": "4"}));
    assert_eq!(bench.run("clips", json!({})), "Keys: bars 1-3 (loops 2 bars; alias), bars 5-13 (loops 2 bars; alias)");
    assert_eq!(bench.heard("Keys")[2..4], [(8.0, 1.0, 36), (16.0, 1.0, 43)]);
}

#[test]
fn audio_after_a_cut_plays_on_from_the_right_second_and_is_guarded() {
    let mut bench = Bench::with_tracks(&["Voice"]);
    let file = FileRef { path: "voice.wav".into(), external: true, blob: None };
    let audio = Audio {
        id: Id(7),
        file,
        seconds: 9.0,
        sample_rate: 48_000,
        channels: 1,
        algorithm: None,
        warps: vec![],
        video: false,
    };
    bench.song.score.edit_timeline(Id(8), |timeline| timeline.audio.insert(audio));
    let seconds = Some(SecondsWindow { offset: 0.5, repeat: None });
    bench.clip("Voice", Clip { seconds, ..Clip::plain(Id(0), Span::from_beats(0.0, 16.0), Id(8)) });
    let mut agent = Bench { is_agent: true, ..bench.clone() };
    agent.scope.span = Some(Span::from_beats(4.0, 8.0));
    assert!(agent.refused("clip", json!({"delete": true})).contains("change bar 1 of Voice, outside"));
    assert!(
        bench.refused("clip", json!({"track": "Voice", "mute": true, "take": "A"})).contains("cannot change audio")
    );
    bench.run("cut-bars", json!({"bars": "2"}));
    let [first, second] = &bench.clips("Voice")[..] else { panic!("not two clips") };
    assert_eq!((second.span(), second.seconds.unwrap().offset), (Span::from_beats(4.0, 12.0), 4.5));
    assert!(first.fade_in.is_none() && first.fade_out.is_some() && second.fade_in.is_some());
}

#[test]
fn a_section_is_copied_or_moved_with_its_meter_and_marker() {
    let mut bench = scale();
    let text = bench.run("meter", json!({"meter": "7/8", "bars": "3"}));
    assert!(text.starts_with("On every track: bar 3 shortened\n"), "{text}");
    assert_eq!(bench.heard("Keys")[2..4], [(8.0, 3.5, 64), (11.5, 4.0, 65)]);
    bench.run("marker", json!({"name": "Turn", "at": "3"}));
    bench.run("duplicate-bars", json!({"bars": "3-4", "at": "end"}));
    bench.run("move-bars", json!({"bars": "3", "at": "1"}));
    assert_eq!(meters(&bench), ["7/8", "4/4", "4/4", "4/4", "4/4", "4/4", "7/8", "4/4"]);
    assert_eq!(bench.heard("Keys").iter().map(|note| note.2).collect::<Vec<_>>(), [64, 60, 62, 65, 67, 69, 64, 65]);
    assert_eq!((markers(&bench), bench.song.score.meter.len()), (vec![(0.0, "Turn"), (23.5, "Turn 2")], 4));
}

#[test]
fn barlines_can_move_alone_and_a_pickup_goes_in_front() {
    let mut bench = scale();
    let notes = bench.heard("Keys");
    let text = bench.run("meter", json!({"meter": "3/4", "bars": "2-3", "rebar": true}));
    assert_eq!(text, "Meter: 1=4/4 2=3/4 4=2/4 5=4/4, was 1=4/4");
    bench.run("meter", json!({"meter": "6/8", "from": "5"}));
    assert_eq!((meters(&bench).last().unwrap().as_str(), bench.heard("Keys")), ("6/8", notes));
    bench.run("meter", json!({"meter": "4/4", "pickup": "1/2"}));
    bench.run("meter", json!({"pickup": "3/8"}));
    assert_eq!((bench.heard("Keys")[0], &meters(&bench)[..2]), ((1.5, 4.0, 60), &["3/8".into(), "4/4".into()][..]));
    assert_eq!(bench.run("meter", json!({"meter": "2/2"})), "Meter: 1=3/8 2=2/2, was 1=3/8 2=4/4");
    assert!(bench.refused("meter", json!({"meter": "4/5"})).contains("such as 7/8"));
}

#[test]
fn a_bar_is_fitted_to_a_timecode_at_every_rate() {
    let rates =
        [("23.976", 24.0 / 1.001, 1448), ("25", 25.0, 1508), ("29.97df", 30.0 / 1.001, 1806), ("30", 30.0, 1808)];
    for (fps, per_second, frames) in rates {
        let mut bench = scale();
        bench.run("tempo", json!({"bpm": 40, "to": 30, "bars": "2-5"}));
        let text = bench.run("fit-timecode", json!({"timecode": "01:01:00:08", "at": "6", "bars": "2-5", "fps": fps}));
        let map = bench.song.score.tempo_map();
        assert!((map.seconds(beats(20.0)) * per_second - f64::from(frames)).abs() <= 0.1, "{text}");
        assert_eq!([0.0, 20.0].map(|beat| map.bpm(beats(beat))), [120.0; 2]);
        assert!(bench.run("timecodes", json!({"at": "6"})).replace(';', ":").ends_with("6: 01:01:00:08"));
    }
    let mut bench = scale();
    let mut refused = |arguments| bench.refused("fit-timecode", arguments);
    assert!(refused(json!({"timecode": "01:00:09:00", "at": "5"})).contains("give fps"));
    assert!(refused(json!({"timecode": "01:00:09:24", "at": "5", "fps": 24})).contains("0 to 23"));
    assert!(
        refused(json!({"timecode": "01:00:05:00", "at": "5", "bars": "4", "fps": 24})).contains("before 01:00:06:00")
    );
}

fn random_song() -> impl Strategy<Value = Bench> {
    let notes = prop::collection::btree_map(30..90u8, (0..32, -1..=1, 1..24), 1..12);
    (notes, 0..3u8, 1..5).prop_map(|(notes, storage, pass): (_, u8, i32)| {
        let played = |(key, (slot, early, length)): (u8, (i32, i32, i32))| {
            note(((f64::from(slot) / 2.0 + f64::from(early) * 0.03).max(0.0), f64::from(length) / 4.0, key))
        };
        let notes: Vec<Note> =
            notes.into_iter().map(played).chain([note((0.0, 1.0, 20)), note((23.0, 1.0, 21))]).collect();
        let mut bench = Bench::with_tracks(&["Keys"]);
        if storage == 0 {
            bench.song.score.edit_timeline(bench.id("Keys"), |own| own.notes.extend(notes));
        } else {
            let repeat = (storage == 2).then(|| Span::from_beats(0.0, f64::from(pass) * 3.0));
            let clip = Clip::plain(Id(0), Span::from_beats(0.0, 24.0), bench.timeline(notes));
            bench.clip("Keys", Clip { repeat, ..clip });
        }
        bench.run("curve", json!({"lane": "cc1", "points": "1=0 ~ 3@2=120 ~ 5=30 6=64"}));
        bench
    })
}

proptest! {
    #![proptest_config(seeded(64))]

    #[test]
    fn cutting_a_copy_out_again_gives_back_every_onset_and_value(start in random_song(), first in 2..6u32, more in 0..2u32) {
        let (last, mut bench) = (first + more, start.clone());
        let onsets = |bench: &Bench, span: Span| -> Vec<_> {
            let notes = bench.notes("Keys").into_iter().filter(|note| span.contains(felt_start(note.start)));
            notes.map(|note| (note.start - span.start, note.key)).collect()
        };
        let span = Span::from_beats(f64::from(first - 1) * 4.0, f64::from(last) * 4.0);
        bench.run("duplicate-bars", json!({"bars": format!("{first}-{last}")}));
        let copy = onsets(&bench, span.shifted(span.length()));
        prop_assert!(onsets(&start, span).iter().all(|onset| copy.contains(onset)));
        let clips = bench.clips("Keys");
        prop_assert!(clips.windows(2).all(|pair| pair[0].end() <= pair[1].start));

        bench.run("cut-bars", json!({"bars": format!("{}-{}", last + 1, last + 1 + more)}));
        let song = Span::from_beats(0.0, 24.0);
        let left = onsets(&bench, song);
        prop_assert!(onsets(&start, song).iter().all(|onset| left.contains(onset)));
        for beat in (0..48).map(|half| f64::from(half) / 2.0 + 0.01) {
            prop_assert_eq!(value(&bench, 1, beat), value(&start, 1, beat));
        }
    }
}
