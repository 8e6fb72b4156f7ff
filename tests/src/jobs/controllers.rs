//! Jobs on controllers.

use std::ops::Range;

use serde_json::json;

use super::articulations::{cello, remember};
use super::{Case, Job, Lane, Outcome, Scope, Sketch, Song, Turn, Verdict, band, ensure};

pub const JOBS: &[Job] = &[
    Job {
        number: 1,
        case: || swell(Song::sketch(band()), "Strings", (9, 16)),
        on_corpus: Some(|| swell(remember(), "cello", (10, 17))),
    },
    Job { number: 2, case: || phrases(cello(), "Cello"), on_corpus: Some(|| phrases(overture(), "french horns")) },
    Job { number: 3, case: || smaller(ridden(), "Violas"), on_corpus: Some(|| smaller(overture(), "lead gtr")) },
    Job { number: 8, case: || pedal(Song::sketch(band()), "Keys"), on_corpus: Some(|| pedal(remember(), "synth pad")) },
];

fn overture() -> Song {
    Song::corpus("midi/cc0-overture-2021.mid")
}

/// A controller as MIDI sends it, 32 times a beat.
fn sampled(lane: &Lane, beats: Range<f64>) -> Vec<f64> {
    let beats = (0..).map(|step| beats.start + f64::from(step) / 32.0).take_while(|beat| *beat < beats.end);
    beats.map(|beat| (lane.value_at(beat).unwrap_or(0.0) * 127.0).round()).collect()
}

fn swell(song: Song, track: &'static str, (first, last): (u32, u32)) -> Case {
    let curve = |from, to| vec![("curve", json!({"lane": "cc11", "from": from, "to": to}))];
    let turn = Turn {
        request: format!("Swell the {track} over bars {first}-{last} with CC11"),
        scope: Scope::tracks(track).bars(first, last),
        reference: curve(50, 115),
        near_miss: curve(80, 110),
        check: Box::new(move |outcome| check_swell(outcome, track, first, last)),
    };
    Case { song: song.then("curve", json!({"track": track, "lane": "cc11", "points": "1=90"})), turns: vec![turn] }
}

fn check_swell(Outcome { before, after, .. }: &Outcome, track: &str, first: u32, last: u32) -> Verdict {
    let (old, new, bars) = (before.track(track)?, after.track(track)?, after.bars(first, last));
    let lane = new.lane("cc11")?;
    let values = sampled(lane, bars.clone());
    let rise = values[values.len() - 1] - values[0];
    ensure!(rise >= 40.0, "it rises by only {rise}");
    ensure!(values.windows(2).all(|pair| (0.0..=2.0).contains(&(pair[1] - pair[0]))), "it falls or jumps");
    ensure!(lane.value_at(bars.end) == old.lane("cc11")?.value_at(bars.end), "it does not go back afterwards");
    ensure!(new.notes == old.notes, "the notes changed");
    Ok(())
}

fn phrases(song: Song, track: &'static str) -> Case {
    let turn = Turn {
        request: format!("Shape CC1 for each phrase of the {track}"),
        scope: Scope::tracks(track),
        reference: vec![("shape-phrases", json!({"lane": "cc1"}))],
        near_miss: vec![("curve", json!({"lane": "cc1", "from": 45, "to": 105, "shape": "arch"}))],
        check: Box::new(move |outcome| check_phrases(outcome, track)),
    };
    Case { song, turns: vec![turn] }
}

fn check_phrases(Outcome { before, after, .. }: &Outcome, track: &str) -> Verdict {
    let (old, new) = (before.track(track)?, after.track(track)?);
    ensure!(new.notes == old.notes, "the notes changed");
    let (lane, mut phrases) = (new.lane("cc1")?, Vec::<Range<f64>>::new());
    for note in &new.notes {
        match phrases.last_mut().filter(|phrase| note.beat - phrase.end < 1.0 - 1e-9) {
            Some(phrase) => phrase.end = phrase.end.max(note.end()),
            None => phrases.push(note.beat..note.end()),
        }
    }
    for phrase in phrases {
        let (start, mut values) = (phrase.start, sampled(lane, phrase));
        let is_led = lane.points.iter().any(|point| (start - 1.0..start).contains(&point.beat));
        ensure!(is_led, "no value leads into the phrase at beat {start}");
        values.dedup();
        let turns = values.windows(3).filter(|three| (three[1] > three[0]) != (three[2] > three[1])).count();
        ensure!(turns == 1 && values[1] > values[0], "the phrase at beat {start} does not have one peak");
    }
    Ok(())
}

fn ridden() -> Song {
    let mut song = band();
    song.track("Violas").line(2, "C4:32 D4:31.5");
    for step in 0..500 {
        let beat = Sketch::bar(2) + f64::from(step) / 8.0;
        song.cc(1, beat, (68.0 + 35.0 * (beat / 3.0).sin() + 12.0 * (beat * 1.3).sin()) as u8);
    }
    Song::sketch(song)
}

fn smaller(song: Song, track: &'static str) -> Case {
    let scale = |percent| vec![("scale-curve", json!({"lane": "cc1", "percent": percent}))];
    let turn = Turn {
        request: "Keep my CC1 ride, but make it 20% smaller".into(),
        scope: Scope::tracks(track),
        reference: scale(80),
        near_miss: scale(20),
        check: Box::new(move |outcome| check_smaller(outcome, track)),
    };
    Case { song, turns: vec![turn] }
}

fn check_smaller(Outcome { before, after, .. }: &Outcome, track: &str) -> Verdict {
    let (old, new) = (before.track(track)?, after.track(track)?);
    ensure!(new.notes == old.notes, "the notes changed");
    let (old, new) = (old.lane("cc1")?, new.lane("cc1")?);
    let beats = old.points[0].beat..old.points[old.points.len() - 1].beat + 1.0;
    let [old, new] = [old, new].map(|lane| sampled(lane, beats.clone()));
    let range =
        |values: &[f64]| values.iter().fold(0f64, |a, &b| a.max(b)) - values.iter().fold(127f64, |a, &b| a.min(b));
    ensure!((range(&new) - 0.8 * range(&old)).abs() <= 1.0, "the range went from {} to {}", range(&old), range(&new));
    let covariance = |a: &[f64], b: &[f64]| {
        let [mean_a, mean_b] = [a, b].map(|values| values.iter().sum::<f64>() / values.len() as f64);
        a.iter().zip(b).map(|(a, b)| (a - mean_a) * (b - mean_b)).sum::<f64>()
    };
    let correlation = covariance(&old, &new) / (covariance(&old, &old) * covariance(&new, &new)).sqrt();
    ensure!(correlation >= 0.99, "the shape changed: correlation {correlation:.3}");
    Ok(())
}

fn pedal(song: Song, track: &'static str) -> Case {
    let turn = Turn {
        request: format!("Pedal the {track}"),
        scope: Scope::tracks(track),
        reference: vec![("pedal", json!({}))],
        near_miss: vec![("curve", json!({"lane": "cc64", "points": "2=127 4=0 4@2=127 9=0"}))],
        check: Box::new(move |outcome| check_pedal(outcome, track)),
    };
    Case { song, turns: vec![turn] }
}

/// The parts are block chords, so the chord changes wherever three or more notes are struck that the last did not have.
fn check_pedal(Outcome { before, after, .. }: &Outcome, track: &str) -> Verdict {
    let (old, new) = (before.track(track)?, after.track(track)?);
    ensure!(new.notes == old.notes, "the notes changed");
    let points = &new.lane("cc64")?.points;
    let chords = new.notes.chunk_by(|a, b| b.beat - a.beat < 0.1).filter(|chord| chord.len() >= 3);
    let mut chords: Vec<(f64, u16)> = chords
        .map(|chord| {
            ((chord[0].beat * 4.0).round() / 4.0, chord.iter().fold(0, |set, note| set | 1 << (note.key % 12)))
        })
        .collect();
    chords.dedup_by_key(|(_, classes)| *classes);
    ensure!(chords.len() > 4, "the part has too few chords to judge");
    for &(beat, _) in &chords[1..] {
        let soon =
            points.iter().filter(|point| (-1e-6..=0.12).contains(&(after.seconds(point.beat) - after.seconds(beat))));
        let moves: Vec<bool> = soon.map(|point| point.value >= 0.5).collect();
        ensure!(moves == [false, true], "the pedal does not lift and return at beat {beat}");
    }
    ensure!(points.last().is_some_and(|last| last.value == 0.0), "the pedal is left down");
    Ok(())
}
