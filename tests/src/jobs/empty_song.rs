//! The job that starts from nothing, and then refines one part at a time.

use serde_json::json;

use super::{Call, Case, Job, Note, Outcome, Scope, Song, Track, Turn, Verdict, ensure};

pub const JOBS: &[Job] = &[Job { number: 31, case: synthwave, on_corpus: None }];

const HAT: i32 = 42;

fn sketch(key: &str) -> Vec<Call> {
    let write = |track: &str, notes: &str| ("write", json!({"track": track, "notes": notes}));
    let mut calls = vec![("tempo", json!({"bpm": 104}))];
    calls.extend(["Drums", "Bass", "Chords", "Lead"].map(|name| ("add-track", json!({"name": name}))));
    calls.extend([
        write("Drums", "1-8: kick x.x.\n1-8: snare .x.x\n1-8: hat xoxoxoxo"),
        write("Bass", "1,5: C2/4 C2 C2 C2\n2,6: Ab1/4 Ab1 Ab1 Ab1\n3,7: Eb2/4 Eb2 Eb2 Eb2\n4,8: Bb1/4 Bb1 Bb1 Bb1"),
        write("Chords", "1,5: G3+C+Eb/1\n2,6: Ab3+C+Eb/1\n3,7: G3+Bb+Eb/1\n4,8: F3+Bb+D/1"),
        write("Lead", "1,5: G4/4. C5 D5/4\n2,6: Eb5/2 C5\n3,7: Bb4/4. Eb5 G5/4\n4,8: F5/2 D5"),
        ("set-key", json!({"key": key})),
        ("set-chords", json!({"chords": "1: Cm | Ab | Eb | Bb | Cm | Ab | Eb | Bb"})),
        ("humanise", json!({"track": "Bass", "ms": 12})),
    ]);
    calls
}

fn synthwave() -> Case {
    let turn = |request: &str, reference, near_miss, check: fn(&Outcome) -> Verdict| Turn {
        request: request.to_owned(),
        scope: Scope::default(),
        reference,
        near_miss,
        check: Box::new(check),
    };
    let loosen = |pitch| vec![("humanise", json!({"track": "Drums", "pitch": pitch}))];
    let swell =
        |from, to| vec![("curve", json!({"track": "Chords", "lane": "cc11", "bars": "6-7", "from": from, "to": to}))];
    let tighten = ("quantise", json!({"track": "Bass"}));
    let turns = vec![
        turn(
            "Sketch 8 bars of synthwave in C minor, on tracks called Drums, Bass, Chords and Lead",
            sketch("C minor"),
            sketch("Eb major"),
            check_sketch,
        ),
        turn(
            "Make the bass tighter",
            vec![tighten],
            vec![("humanise", json!({"track": "Bass", "ms": 40}))],
            check_tighter,
        ),
        turn("Make the hats looser", loosen("hat"), loosen("hat,snare"), check_looser),
        turn("Swell the chords into bar 8", swell(60, 120), swell(120, 60), check_swell),
    ];
    Case { song: Song::empty(), turns }
}

fn check_sketch(Outcome { before, after, .. }: &Outcome) -> Verdict {
    for (name, range) in [("Drums", 35..=81), ("Bass", 24..=55), ("Chords", 43..=84), ("Lead", 55..=96)] {
        let track = after.track(name)?;
        let is_in_place = |note: &Note| range.contains(&note.key) && after.bar_at(note.beat) <= 8;
        ensure!(track.notes.len() >= 8 && track.notes.iter().all(is_in_place), "{name} is empty or out of range");
        ensure!(!track.muted && track.volume > 0.0 && track.notes.iter().all(|n| n.velocity > 0.1), "{name} is silent");
    }
    ensure!(
        after.tempo != before.tempo && (80.0..=130.0).contains(&after.tempo[0].value),
        "no synthwave tempo was set"
    );
    ensure!(
        after.keys.first().is_some_and(|key| key.tonic == "C" && key.mode.eq_ignore_ascii_case("minor")),
        "the key is not C minor"
    );
    ensure!((1..=8).all(|bar| after.chord_at(after.bar(bar)).is_some()), "the harmony lane has gaps");
    Ok(())
}

/// One part as it was and as it is, if nothing else has changed.
fn only<'a>(Outcome { before, after, .. }: &'a Outcome, name: &str) -> Result<(&'a Track, &'a Track), String> {
    let mut others = before.clone();
    let (old, new) = (before.track(name)?, after.track(name)?);
    others.tracks.iter_mut().filter(|track| track.name == old.name).for_each(|track| track.clone_from(new));
    ensure!(others == *after, "more than {name} changed");
    Ok((old, new))
}

/// How far the notes lie from the nearest sixteenth, on average.
fn looseness(notes: &[Note]) -> f64 {
    notes.iter().map(|note| (note.beat - (note.beat * 4.0).round() / 4.0).abs()).sum::<f64>() / notes.len() as f64
}

/// A bass that is on the grid already can only be tightened by shortening its notes.
fn check_tighter(outcome: &Outcome) -> Verdict {
    let (old, new) = only(outcome, "Bass")?;
    let length = |track: &Track| track.notes.iter().map(|note| note.length).sum::<f64>();
    let (was, is) = (looseness(&old.notes), looseness(&new.notes));
    ensure!(is < was || is == was && length(new) < length(old), "the bass is no tighter");
    Ok(())
}

fn check_looser(outcome: &Outcome) -> Verdict {
    let (old, new) = only(outcome, "Drums")?;
    let split = |track: &Track| -> (Vec<Note>, Vec<Note>) {
        track.notes.iter().partition(|note| [HAT, HAT + 2, HAT + 4].contains(&note.key))
    };
    let ((old_hats, old_rest), (hats, rest)) = (split(old), split(new));
    ensure!(rest == old_rest, "other drums changed");
    ensure!(looseness(&hats) > looseness(&old_hats), "the hats are no looser");
    Ok(())
}

fn check_swell(outcome: &Outcome) -> Verdict {
    let (old, new) = only(outcome, "Chords")?;
    let arrival = outcome.after.bar(8) - 0.1;
    let rises = |lane: &super::Lane| {
        let lowest = (1..16).filter_map(|back| lane.value_at(arrival - f64::from(back))).reduce(f64::min);
        lowest
            .zip(lane.value_at(arrival))
            .is_some_and(|(low, high)| high - low > 0.2 && Some(high) > lane.value_at(arrival - 1.0))
    };
    ensure!(new.notes == old.notes && new.lanes().any(rises), "no curve rises into bar 8");
    Ok(())
}
