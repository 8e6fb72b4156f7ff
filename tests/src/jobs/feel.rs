//! Jobs on timing and velocity.

use serde_json::json;

use super::{Case, Job, Note, Outcome, Scope, Sketch, Song, Turn, Verdict, band, ensure};

pub const JOBS: &[Job] = &[
    Job {
        number: 23,
        case: || tighten(Song::sketch(pedalled_piano()), "Piano"),
        on_corpus: Some(|| tighten(loosened("midi/cc0-overture-2021.mid", "piano"), "piano")),
    },
    Job {
        number: 24,
        case: || loosen_hats(Song::sketch(band()), "Drums"),
        on_corpus: Some(|| loosen_hats(Song::corpus("midi/cc0-overture-2021.mid"), "drums")),
    },
    Job {
        number: 25,
        case: || lend_groove(Song::sketch(band()), "Bass", "Drums"),
        on_corpus: Some(|| lend_groove(loosened("midi/cc0-math-metal.mid", "128"), "34", "128")),
    },
];

const HATS: [i32; 3] = [42, 44, 46];
/// Of a MIDI file at 960 to the beat.
const TICK: f64 = 1.0 / 960.0;

/// The corpus was entered on the grid, so one track is given a player's timing first.
fn loosened(path: &'static str, track: &str) -> Song {
    Song::corpus(path).then("humanise", json!({"track": track, "ms": 15, "seed": 7}))
}

fn sixteenth(note: &Note) -> f64 {
    (note.beat * 4.0).round() / 4.0
}

/// The same notes before and after a change of timing.
fn paired(old: &[Note], new: &[Note]) -> Result<Vec<(Note, Note)>, String> {
    let [old, new] = [old, new].map(|notes| {
        let mut notes = notes.to_vec();
        notes.sort_by_key(|note| note.key);
        notes
    });
    ensure!(old.iter().map(|note| note.key).eq(new.iter().map(|note| note.key)), "the pitches changed");
    Ok(old.into_iter().zip(new).collect())
}

/// The pedal lifts on each barline, so that it falls among the notes that are played around it.
fn pedalled_piano() -> Sketch {
    let mut song = Sketch::new(84.0);
    song.track("Piano").line(1, "G4:1");
    for (bar, bass) in (2..10).zip(["C3", "A2", "F2", "G2"].into_iter().cycle()) {
        song.line(bar, &format!("{bass}:1 G3:0.5 C4:0.5 E4+G4:1 D4:0.5"));
        song.cc(64, Sketch::bar(bar) + 0.008 * f64::from(bar % 3) - 0.008, 0).cc(64, Sketch::bar(bar) + 0.3, 127);
    }
    song.line(10, "C3+E4:4").cc(64, Sketch::bar(10) + 2.0, 0);
    song
}

fn tighten(song: Song, track: &'static str) -> Case {
    let turn = Turn {
        request: format!("Tighten the {track} 60% to sixteenths, and keep the feel"),
        scope: Scope::tracks(track),
        reference: vec![("quantise", json!({"strength": 60}))],
        near_miss: vec![("quantise", json!({"strength": 40}))],
        check: Box::new(move |outcome| check_tighten(outcome, track)),
    };
    Case { song, turns: vec![turn] }
}

fn check_tighten(Outcome { before, after, .. }: &Outcome, track: &str) -> Verdict {
    let (old, new) = (before.track(track)?, after.track(track)?);
    let pairs = paired(&old.notes, &new.notes)?;
    for (was, is) in &pairs {
        let (bar, wanted) = (before.bar_at(was.beat), sixteenth(was) + 0.4 * (was.beat - sixteenth(was)));
        ensure!((is.beat - wanted).abs() <= TICK, "a note in bar {bar} is not 60% nearer the grid");
        // A note cannot keep its length if its key is now struck again before it would end.
        let is_cut = new.notes.iter().any(|next| next.key == is.key && (next.beat - is.end()).abs() < 1e-6);
        ensure!(
            is.velocity == was.velocity && (is.length == was.length || is_cut),
            "a note in bar {bar} lost its feel"
        );
    }
    let pedals = [old, new].map(|track| track.lane("cc64").map(|lane| lane.points.clone()).unwrap_or_default());
    ensure!(pedals[0].len() == pedals[1].len() && !pedals[0].is_empty(), "the pedalling changed");
    for (old, new) in pedals[0].iter().zip(&pedals[1]) {
        let keeps_order = pairs.iter().all(|(was, is)| (was.beat < old.beat) == (is.beat < new.beat));
        ensure!(keeps_order, "the pedal and a note changed places in bar {}", before.bar_at(old.beat));
    }
    Ok(())
}

fn loosen_hats(song: Song, track: &'static str) -> Case {
    let turn = Turn {
        request: "Humanise the hats, and leave the kick and snare".into(),
        scope: Scope::tracks(track),
        reference: vec![("humanise", json!({"pitch": "hat,pedalhat,openhat", "seed": 3}))],
        near_miss: vec![("humanise", json!({}))],
        check: Box::new(move |outcome| check_hats(outcome, track).and_then(|()| check_seed(outcome, track))),
    };
    Case { song, turns: vec![turn] }
}

fn check_hats(Outcome { before, after, .. }: &Outcome, track: &str) -> Verdict {
    let pairs = paired(&before.track(track)?.notes, &after.track(track)?.notes)?;
    let (hats, others): (Vec<_>, Vec<_>) = pairs.into_iter().partition(|(was, _)| HATS.contains(&was.key));
    ensure!(others.iter().all(|(was, is)| was == is), "other drums changed");
    let most = hats.iter().map(|(was, is)| 1000.0 * (is.seconds - was.seconds).abs()).fold(0.0, f64::max);
    ensure!((2.0..=12.0).contains(&most), "the hats move by up to {most:.1} ms");
    let changes: Vec<f64> = hats.iter().map(|(was, is)| 127.0 * (is.velocity - was.velocity)).collect();
    let mean = changes.iter().sum::<f64>() / changes.len() as f64;
    let deviation = (changes.iter().map(|change| (change - mean).powi(2)).sum::<f64>() / changes.len() as f64).sqrt();
    ensure!((4.0..=12.0).contains(&deviation), "their velocities vary by {deviation:.1}");
    Ok(())
}

/// Two runs of the program, on two copies of the song, must agree.
fn check_seed(outcome: &Outcome, track: &str) -> Verdict {
    let sandbox = outcome.sandbox();
    let [first, second] = ["first.barwright", "second.barwright"].map(|copy| {
        std::fs::copy(sandbox.path("song.barwright"), sandbox.path(copy)).unwrap();
        sandbox.ok(&["edit", copy, "humanise", "--track", track, "--seed", "3"]);
        sandbox.ok(&["dump", copy])
    });
    ensure!(first == second, "the same seed gives another result");
    Ok(())
}

fn lend_groove(song: Song, bass: &'static str, drums: &'static str) -> Case {
    let turn = Turn {
        request: format!("Give the bass (track {bass}) the groove of the drummer (track {drums})"),
        scope: Scope::tracks(bass),
        reference: vec![("groove", json!({"from": drums}))],
        near_miss: vec![("groove", json!({"from": drums, "strength": 50}))],
        check: Box::new(move |outcome| check_groove(outcome, bass, drums)),
    };
    Case { song, turns: vec![turn] }
}

fn check_groove(Outcome { before, after, .. }: &Outcome, bass: &str, drums: &str) -> Verdict {
    let (hits, mut shared) = (&before.track(drums)?.notes, 0);
    for (was, is) in paired(&before.track(bass)?.notes, &after.track(bass)?.notes)? {
        // A drummer's limbs do not land together either, so on a step with a kick it is the kick that counts.
        let mut slot: Vec<&Note> = hits.iter().filter(|hit| sixteenth(hit) == sixteenth(&was)).collect();
        if slot.iter().any(|hit| hit.key == 36) {
            slot.retain(|hit| hit.key == 36);
        }
        let is_locked = slot.iter().any(|hit| (hit.seconds - is.seconds).abs() <= 0.002);
        ensure!(is_locked || slot.is_empty(), "the bass misses the drums in bar {}", before.bar_at(was.beat));
        shared += usize::from(is_locked);
    }
    ensure!(shared > 20, "the two share only {shared} steps");
    Ok(())
}
