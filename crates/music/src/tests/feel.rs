//! Timing and velocity.

use barwright_song::{Channel, Clip, Control, Id, Meter, MeterChange, Span, Target};
use serde_json::json;

use super::notes::keys;
use super::{Bench, beats, note};

fn played(starts: &[f64]) -> Bench {
    Bench::playing(starts.iter().zip(60..).map(|(&start, key)| note((start, 0.1, key))))
}

fn velocities(bench: &Bench, track: &str) -> Vec<u8> {
    bench.notes(track).iter().map(|note| note.velocity.midi()).collect()
}

/// A pickup of an eighth, a bar of 7/8, then 4/4.
fn with_odd_bars(mut bench: Bench) -> Bench {
    for (id, at, count, value) in [(1, 0.0, 1, 8), (2, 0.5, 7, 8), (3, 4.0, 4, 4)] {
        bench.song.score.meter.insert(MeterChange {
            id: Id(id),
            at: beats(at),
            meter: Meter::new(count, value).unwrap(),
        });
    }
    bench
}

#[test]
fn quantise_finds_triplets_and_runs_but_not_in_sloppy_sixteenths() {
    let mut bench = played(&[0.02, 0.32, 0.52, 0.97, 1.32, 1.68, 2.01, 2.12, 2.26, 2.38, 2.49, 3.1]);
    bench.run("quantise", json!({}));
    assert_eq!(bench.starts("Keys"), [0.0, 0.25, 0.5, 1.0, 1.3333, 1.6667, 2.0, 2.125, 2.25, 2.375, 2.5, 3.0]);
}

#[test]
fn the_grid_and_its_swing_count_from_each_barline() {
    let mut bench = with_odd_bars(played(&[0.0, 0.52, 1.0, 3.5, 3.97, 4.5]));
    bench.run("quantise", json!({"swing": 75}));
    assert_eq!(bench.starts("Keys"), [0.0, 0.5, 1.25, 3.5, 4.0, 4.75]);
}

#[test]
fn strength_removes_its_share_and_a_flam_keeps_both_strokes() {
    let mut bench = Bench::playing([(0.1, 0.5, 60), (0.93, 0.05, 38), (1.01, 0.05, 38)].map(note));
    bench.clone().refused("quantise", json!({"swing": 20}));
    bench.run("quantise", json!({"grid": "1/8", "strength": 60}));
    assert_eq!(bench.heard("Keys"), [(0.04, 0.5, 60), (0.924, 0.05, 38), (1.004, 0.05, 38)]);
}

#[test]
fn the_pedal_and_keyswitches_keep_their_order_with_the_notes() {
    let notes = [(0.0, 0.9, 60), (1.05, 0.02, 12), (1.1, 0.5, 62), (1.9, 0.5, 64)];
    let mut bench = Bench::playing(notes.map(note)).with_keyswitches("Keys");
    bench.run("curve", json!({"lane": "cc64", "points": "1@1.5=127 1@2.050=0 1@2.3=127 1@2.950=0"}));
    bench.run("quantise", json!({"grid": "1/4"}));
    assert_eq!(bench.starts("Keys"), [0.0, 0.95, 1.0, 2.0]);
    let pedal = bench.song.score.curve(bench.id("Keys"), Target::Midi(Channel::FIRST, Control::Cc(64)));
    assert_eq!(pedal.0.iter().map(|point| point.at.beats()).collect::<Vec<_>>(), [0.5, 0.95, 1.2, 2.05]);
}

#[test]
fn a_quantised_loop_stays_a_loop() {
    let mut bench = Bench::with_tracks(&["Keys"]);
    let timeline = bench.timeline([(0.03, 0.5, 60), (2.97, 1.03, 62)].map(note));
    let repeat = Some(Span::from_beats(0.0, 4.0));
    bench.clip("Keys", Clip { repeat, ..Clip::plain(Id(0), Span::from_beats(0.0, 16.0), timeline) });
    bench.run("quantise", json!({}));
    assert_eq!(bench.starts("Keys")[6..], [12.0, 15.0]);
    assert_eq!(bench.clips("Keys").iter().map(|clip| clip.repeat).collect::<Vec<_>>(), [repeat]);
}

#[test]
fn humanising_is_bounded_coherent_and_repeatable() {
    let song = keys("1-16: v80 C4+E+G/4 D4+F+A C4+E+G D4+F+A");
    let [first, again, other] = [1, 1, 2].map(|seed| {
        let mut bench = song.clone();
        bench.run("humanise", json!({"ms": 20, "seed": seed}));
        bench
    });
    assert_eq!((first.heard("Keys"), velocities(&first, "Keys")), (again.heard("Keys"), velocities(&again, "Keys")));
    assert_ne!(first.heard("Keys"), other.heard("Keys"));
    let starts = first.starts("Keys");
    assert!(starts.iter().all(|start| (start - start.round()).abs() <= 0.04));
    assert!(starts.iter().any(|start| (start - start.round()).abs() > 0.02));
    assert!(starts.chunks(3).all(|chord| chord[2] - chord[0] <= 0.008));
    assert_eq!((first.song.score.bar_count(), first.clips("Keys").len()), (16, 1));
}

#[test]
fn chance_is_splitmix64_for_good() {
    use crate::rework::chance::Chance;
    // The generator's published first output from a state of zero.
    assert_eq!(Chance::new(Some(0), "").index(1 << 16), 0xcdaf);
}

#[test]
fn a_groove_follows_the_kick_and_lends_its_swing_to_other_steps() {
    let mut bench = Bench::with_tracks(&["Drums", "Bass"]);
    let hits = [(0.04, 36), (0.01, 42), (0.66, 42), (1.0, 42), (1.68, 42), (2.0, 42)];
    let timeline = bench.timeline(hits.map(|(start, key)| note((start, 0.1, key))));
    bench.clip("Drums", Clip::plain(Id(0), Span::from_beats(0.0, 4.0), timeline));
    bench.write("Bass", "1: C2/8 D2 r/4 r/8 E2\n2: F2/4");
    let drums = bench.heard("Drums");
    bench.run("groove", json!({"from": "Drums"}));
    assert_eq!((bench.starts("Bass"), bench.heard("Drums")), (vec![0.04, 0.66, 2.67, 4.04], drums));
}

#[test]
fn velocities_are_set_scaled_compressed_and_ramped() {
    for (arguments, wanted) in [
        (json!({"set": 90}), [90; 5]),
        (json!({"scale": 50, "add": 5}), [35, 45, 55, 45, 35]),
        (json!({"compress": 50}), [68, 78, 88, 78, 68]),
        (json!({"from": 38, "to": 76}), [30, 50, 75, 70, 60]),
        (json!({"from": 40, "to": 120, "shape": "arch", "compress": 100}), [40, 100, 120, 100, 40]),
    ] {
        let mut bench = keys("1: C4/4v60 C4v80 C4v100 C4v80\n2: C4/4v60");
        bench.run("velocity", arguments.clone());
        assert_eq!(velocities(&bench, "Keys"), wanted, "{arguments}");
    }
    assert!(keys("1: C4/1").run("velocity", json!({"add": 99})).contains("1 note reached the limit"));
}

#[test]
fn accents_follow_the_meter_and_make_their_own_headroom() {
    let mut bench = with_odd_bars(Bench::with_tracks(&["Keys"]));
    bench.write("Keys", "1: v80 C4/8\n2: v80 C4/8 C4 C4 C4 C4 C4 C4");
    bench.run("accent", json!({"by": 20}));
    assert_eq!(velocities(&bench, "Keys"), [80, 100, 80, 90, 80, 90, 80, 80]);
    for arguments in [json!({"beats": "2, 4"}), json!({"pattern": ".x", "grid": "1/4"})] {
        let mut bench = keys("1: v120 C4/4 C4 C4 C4");
        bench.run("accent", arguments);
        assert_eq!(velocities(&bench, "Keys"), [112, 127, 112, 127]);
    }
}
