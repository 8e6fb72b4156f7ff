//! Jobs on form, time and takes.

use std::ops::Range;

use serde_json::json;

use super::dump::EARLY;
use super::{Case, Dump, Job, Note, Outcome, Scope, Song, Take, Turn, Verdict, band, ensure};

pub const JOBS: &[Job] = &[
    Job { number: 17, case: basslines, on_corpus: None },
    Job {
        number: 18,
        case: || {
            // B's last note is tied over the join.
            let song = Song::sketch(band())
                .then("write", json!({"track": "Bass", "take": "B", "notes": BASSLINES[1]}))
                .then("write", json!({"track": "Bass", "take": "B", "notes": "3: A1/2 E2/2.\n4: r/4 F2/2."}))
                .then("transpose", json!({"track": "Bass", "bars": "2-5", "by": 12, "take": "C"}));
            splice(song, "Bass", 2)
        },
        on_corpus: Some(|| {
            let take = |name, by| json!({"track": "cello", "bars": "10-13", "by": by, "take": name});
            splice(Song::corpus(PIECE).then("transpose", take("B", 5)).then("transpose", take("C", 12)), "cello", 10)
        }),
    },
    Job {
        number: 28,
        case: || hit(Song::sketch(band()).then("duplicate-bars", json!({"bars": "2-18"})), "Strings"),
        on_corpus: Some(|| hit(Song::corpus(PIECE), "cello")),
    },
];

const PIECE: &str = "midi/cc0-do-you-remember.mid";

const BASSLINES: [&str; 3] = [
    "2: C2/4 E2 G2 G#2\n3: A2/4 G2 E2 C2\n4: F2/4 A2 C3 F#2\n5: G2/4 F2 D2 B1",
    "2: C2/2. G1/4\n3: A1/2. E2/4\n4: F1/2. C2/4\n5: G1/2. D2/4",
    "2: C2/8 C3 r C2 r C3 G2 E2\n3: A1/8 A2 r A1 r A2 E2 C2\n4: F1/8 F2 r F1 r F2 C2 A1\n5: G1/8 G2 r G1 r G2 D2 B1",
];

fn basslines() -> Case {
    let write = |lines: [&str; 3]| {
        let calls = ["A", "B", "C"].into_iter().zip(lines);
        calls.map(|(take, notes)| ("write", json!({"notes": notes, "take": take}))).collect()
    };
    let turn = Turn {
        request: "Write three different basslines for these bars, and let me audition them".into(),
        scope: Scope::tracks("Bass").bars(2, 5),
        reference: write(BASSLINES),
        near_miss: write([BASSLINES[0], BASSLINES[1], &BASSLINES[0].replace("B1", "G1")]),
        check: Box::new(check_basslines),
    };
    Case { song: Song::sketch(band()), turns: vec![turn] }
}

fn notes_of(take: &Take) -> Vec<Note> {
    let mut notes: Vec<Note> = take.tracks.iter().flat_map(|part| part.notes.clone()).collect();
    notes.sort_by(|a, b| a.beat.total_cmp(&b.beat));
    notes
}

fn check_basslines(Outcome { before, after, .. }: &Outcome) -> Verdict {
    ensure!(after.tracks == before.tracks, "the original was changed before any take was accepted");
    ensure!(after.takes.len() == 3, "there are {} takes", after.takes.len());
    for (index, take) in after.takes.iter().enumerate() {
        let (name, notes) = (&take.name, notes_of(take));
        ensure!(notes.len() >= 4 && notes.iter().all(|note| (28..=55).contains(&note.key)), "{name} is no bassline");
        // A note that kept the player's timing may come a moment before the last has ended.
        ensure!(notes.windows(2).all(|pair| pair[0].end() <= pair[1].beat + EARLY), "{name} plays two notes at once");
        for other in &after.takes[..index] {
            let theirs = notes_of(other);
            let is_shared = |a: &&Note| theirs.iter().any(|b| a.key == b.key && (a.beat - b.beat).abs() < EARLY);
            let shared = notes.iter().filter(is_shared).count() as f64 / notes.len().max(theirs.len()) as f64;
            ensure!(shared <= 0.7, "{name} and {} share {:.0}% of their notes", other.name, shared * 100.0);
        }
    }
    Ok(())
}

/// Takes B and C cover four bars from `first`.
fn splice(song: Song, track: &'static str, first: u32) -> Case {
    let keep = |b: u32| format!("B={first}-{b},C={}-{}", b + 1, first + 3);
    let turn = Turn {
        request: "Keep take B's first half and C's second".into(),
        scope: Scope::tracks(track).bars(first, first + 3),
        reference: vec![("keep", json!({"take": keep(first + 1)}))],
        near_miss: vec![("keep", json!({"take": keep(first)}))],
        check: Box::new(move |outcome| check_splice(outcome, track, first)),
    };
    Case { song, turns: vec![turn] }
}

fn check_splice(Outcome { before, after, .. }: &Outcome, track: &str, first: u32) -> Verdict {
    let halves = [after.bars(first, first + 1), after.bars(first + 2, first + 3)];
    let track = after.track(track)?;
    for (name, half) in ["B", "C"].into_iter().zip(&halves) {
        let take = before.takes.iter().find(|take| take.name == name).ok_or("a take is missing")?;
        let wanted: Vec<Note> = notes_of(take).into_iter().filter(|note| half.contains(&(note.beat + EARLY))).collect();
        let found = track.notes_in(half.clone());
        let is_found = |a: &Note| {
            let is_cut_at_join = |b: &Note| Note { length: a.length, ..*b } == *a && b.end() > half.end - EARLY;
            found.iter().any(|b| a == b || is_cut_at_join(b) && b.length < a.length)
        };
        ensure!(found.len() == wanted.len() && wanted.iter().all(is_found), "beats {half:?} are not take {name}'s");
    }
    let [ending, starting] = halves.map(|half| track.notes_in(half));
    let entry = starting.first().ok_or("the second half is empty")?.beat;
    ensure!(ending.iter().all(|note| note.end() <= entry + 1e-6), "the halves overlap at the join");
    Ok(())
}

const FRAME: f64 = 1.0 / 24.0;
/// From 00:59:58:00 to 01:01:12:08.
const HIT: f64 = 74.0 + 8.0 * FRAME;

fn hit(song: Song, track: &'static str) -> Case {
    let fit = |at: &str| ("fit-timecode", json!({"timecode": "01:01:12:08", "at": at}));
    let fit_from =
        |start: &str| ("fit-timecode", json!({"timecode": "01:01:12:08", "at": "33", "fps": "24", "start": start}));
    let cut = ("cut-bars", json!({"bars": "11-12"}));
    let first = Turn {
        request: "The cue starts at 00:59:58:00, at 24 fps. Bar 33 must hit 01:01:12:08".into(),
        scope: Scope::default(),
        reference: vec![fit_from("00:59:58:00")],
        near_miss: vec![fit_from("00:59:58:01")],
        check: Box::new(|outcome| {
            ensure!(outcome.after.tracks == outcome.before.tracks, "more than the tempo changed");
            check_hit(outcome, 33)
        }),
    };
    let second = Turn {
        request: "Cut bars 11-12, and keep what is now bar 33 on its hit at 01:01:12:08".into(),
        scope: Scope::default(),
        reference: vec![cut.clone(), fit("31")],
        near_miss: vec![cut, fit("33")],
        check: Box::new(|outcome| {
            check_cut(&outcome.before, &outcome.after, outcome.before.bars(11, 12))?;
            check_hit(outcome, 31)
        }),
    };
    let song = song
        .then("curve", json!({"track": track, "lane": "cc1", "points": "9=20 ~ 16=120 30=64"}))
        .then("marker", json!({"name": "Door slam", "at": "33"}));
    Case { song, turns: vec![first, second] }
}

fn check_hit(Outcome { after, answer, .. }: &Outcome, bar: u32) -> Verdict {
    let error = (after.seconds(after.bar(bar)) - HIT) / FRAME;
    ensure!(error.abs() <= 0.5, "bar {bar} is {error:.1} frames off");
    let bpm = after.tempo[0].value;
    let is_told = [bpm.floor(), bpm.round()].iter().any(|whole| answer.contains(&whole.to_string()));
    ensure!(is_told, "the new tempo, {bpm}, is not reported");
    Ok(())
}

/// Everything after the cut is earlier by its length, and everything before it has stayed.
fn check_cut(before: &Dump, after: &Dump, cut: Range<f64>) -> Verdict {
    let moved = |beat: f64| if beat + EARLY >= cut.end { beat - (cut.end - cut.start) } else { beat };
    let is_at = |new: f64, old: f64| (new - moved(old)).abs() < 1e-6;
    let stays = |beat: f64| !cut.contains(&(beat + EARLY));
    for (old, new) in before.tracks.iter().zip(&after.tracks) {
        let is_moved =
            |a: &Note| new.notes.iter().any(|b| is_at(b.beat, a.beat) && (a.key, a.velocity) == (b.key, b.velocity));
        ensure!(
            old.notes.iter().filter(|note| stays(note.beat)).all(is_moved),
            "{}'s notes are out of place",
            old.name
        );
        // What was held out of the cut may be struck at the join.
        let count = |notes: &[Note]| notes.iter().filter(|note| (note.beat - cut.start).abs() > 1e-6).count();
        let kept = old.notes.iter().filter(|note| stays(note.beat) && (moved(note.beat) - cut.start).abs() > 1e-6);
        ensure!(count(&new.notes) == kept.count(), "{} has notes that were cut", old.name);
        for lane in old.lanes() {
            let twin = new.lanes().find(|twin| (&twin.kind, twin.channel) == (&lane.kind, lane.channel));
            let mut beats = (0..160).map(|beat| f64::from(beat) + 0.26).filter(|&beat| stays(beat));
            let agrees =
                beats.all(|beat| match (lane.value_at(beat), twin.and_then(|twin| twin.value_at(moved(beat)))) {
                    (Some(was), Some(is)) => (was - is).abs() < 1e-6,
                    (was, is) => was == is,
                });
            ensure!(agrees, "{}'s {} did not move with its notes", old.name, lane.kind);
        }
    }
    for old in before.markers.iter().filter(|marker| stays(marker.beat)) {
        ensure!(
            after.markers.iter().any(|new| new.name == old.name && is_at(new.beat, old.beat)),
            "{} stayed",
            old.name
        );
    }
    for old in before.chords.iter().filter(|chord| stays(chord.beat)) {
        let new = after.chord_at(moved(old.beat) + 1e-6);
        ensure!(
            new.is_some_and(|new| (&new.root, &new.quality) == (&old.root, &old.quality)),
            "the chords did not move"
        );
    }
    Ok(())
}
