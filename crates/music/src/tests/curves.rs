//! Controller curves and the tempo.

use barwright_song::{Channel, Clip, Control, Id, Point, Span, Target};
use proptest::prelude::*;
use serde_json::json;

use super::{Bench, beats, note, seeded};

const EXPRESSION: Target = Target::Midi(Channel::FIRST, Control::Cc(11));

fn keys() -> Bench {
    Bench::playing([note((0.0, 16.0, 60))])
}

fn expression_at(bench: &Bench, beat: f64) -> Option<u16> {
    bench
        .song
        .score
        .curve(bench.id("Keys"), EXPRESSION)
        .value_at(beats(beat))
        .map(|value| Control::Cc(11).to_midi(value))
}

#[test]
fn a_swell_rises_through_its_bars_and_then_rests() {
    let mut bench = keys();
    let text = bench.run("curve", json!({"lane": "Expression", "bars": "2-3", "from": 40, "to": 110}));
    assert_eq!(text, "Keys, bars 2-3: cc11 2=40 ~ 3@4.94=110");
    assert_eq!(
        [3.9, 4.0, 8.0, 11.99, 12.0].map(|beat| expression_at(&bench, beat)),
        [None, Some(40), Some(75), Some(110), Some(127)]
    );
}

#[test]
fn written_points_read_back_as_written() {
    let mut bench = keys();
    bench.run("curve", json!({"lane": "bend", "points": "1=0 ~ 1@3=-8192 2@2.5=8191 4=0"}));
    bench.run("curve", json!({"lane": "volume", "points": "1=-6 3=0"}));
    assert!(bench.read("Keys").ends_with("bend: 1=0 ~ 1@3=-8192 2@2.5=8191 4=0\nvolume: 1=-6 3=0"));
}

#[test]
fn values_that_cannot_be_meant_are_refused() {
    let mut bench = keys();
    assert_eq!(
        bench.refused("curve", json!({"lane": "cc1", "from": 0.2, "to": 0.9})),
        "cc1 takes values from 0 to 127, not 0.2"
    );
    assert!(
        bench.refused("curve", json!({"lane": "cc64", "from": 0, "to": 127})).contains("switches rather than ramps")
    );
    assert!(
        bench
            .refused("curve", json!({"lane": "cutoff", "to": 1}))
            .contains("use cc0 to cc127, bend, pressure, volume, pan")
    );
    assert!(bench.refused("tempo", json!({"bpm": 0})).contains("choose one from 10 to 999"));
}

#[test]
fn a_tempo_for_some_bars_ends_with_them_and_one_for_the_song_keeps_its_shape() {
    let mut bench = keys();
    bench.run("tempo", json!({"bpm": 60, "bars": "2"}));
    let tempos = |bench: &Bench| [0.0, 4.0, 8.0].map(|beat| bench.song.score.tempo_map().bpm(beats(beat)));
    assert_eq!(tempos(&bench), [120.0, 60.0, 120.0]);
    assert!(bench.run("tempo", json!({"bpm": "90"})).contains("kept in proportion"));
    assert_eq!(tempos(&bench), [90.0, 45.0, 90.0]);
}

proptest! {
    #![proptest_config(seeded(400))]

    #[test]
    fn a_curve_changes_nothing_outside_its_bars(
        points in prop::collection::vec((0..32u8, 0..128u16, any::<bool>()), 1..6),
        place in 0..4usize,
        first in 1..5u32,
        count in 0..3u32,
    ) {
        let mut bench = Bench::with_tracks(&["Keys"]);
        let timeline = bench.timeline([note((0.0, 1.0, 60))]);
        let clip = |start, end| Clip::plain(Id(0), Span::from_beats(start, end), timeline);
        match place {
            0 | 1 => bench.clip("Keys", clip(0.0, 16.0)),
            2 => bench.clip("Keys", Clip { repeat: Some(Span::from_beats(1.0, 6.0)), ..clip(0.0, 16.0) }),
            _ => [clip(0.0, 6.0), clip(9.0, 16.0)].into_iter().for_each(|alias| bench.clip("Keys", alias)),
        }
        let points = points.into_iter().zip(1..).map(|((at, value, ramp), id)| {
            Point { ramp, ..Point::step(Id(id), beats(f64::from(at) / 2.0), Control::Cc(11).value_of(value)) }
        });
        let holder = if place == 0 { bench.id("Keys") } else { timeline };
        bench.song.score.edit_timeline(holder, |holder| holder.lane_mut(EXPRESSION).extend(points));
        let (before, last) = (bench.clone(), (first + count).min(4));
        bench.run("curve", json!({"lane": "cc11", "bars": format!("{first}-{last}"), "from": 20, "to": 20}));
        for beat in (0..64).map(|quarter| f64::from(quarter) / 4.0) {
            let is_inside = (f64::from(first - 1) * 4.0..f64::from(last) * 4.0).contains(&beat);
            let wanted = if is_inside { 20 } else { expression_at(&before, beat).unwrap_or(127) };
            prop_assert!(expression_at(&bench, beat).unwrap_or(127).abs_diff(wanted) <= 1, "at beat {}", beat);
        }
    }
}
