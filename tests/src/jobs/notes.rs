//! Jobs that reshape notes, or make new parts of them.

use serde_json::json;

use super::{Case, Job, Note, Outcome, Scope, Sketch, Song, Turn, Verdict, band, ensure};

pub const JOBS: &[Job] = &[
    Job {
        number: 4,
        case: || legato(Song::sketch(violin_line()), "Violin"),
        on_corpus: Some(|| legato(Song::corpus("midi/cc0-overture-2021.mid"), "viola")),
    },
    Job {
        number: 15,
        case: || third_above(Song::sketch(band()), "Lead", 0),
        on_corpus: Some(|| third_above(Song::corpus("midi/cc0-do-you-remember.mid"), "cello", 0)),
    },
];

fn violin_line() -> Sketch {
    let mut song = Sketch::new(72.0);
    song.tempo(Sketch::bar(6), 132.0).track("Violin");
    song.line(1, "G4:1 C5:1 C5:1 D5:0.5 E5:0.5 F5:1 E5:2 r:2 A4:1 A4:0.5 B4:0.5 C5:2 D5:3 r:1");
    song.line(6, "G5:1 F5:0.5 E5:0.5 E5:2 D5:1 C5:1 B4:1.5 C5:4");
    song
}

fn legato(song: Song, track: &'static str) -> Case {
    let turn = Turn {
        request: format!("Make the {track} line legato for my library"),
        scope: Scope::tracks(track),
        reference: vec![("legato", json!({}))],
        near_miss: vec![("legato", json!({"overlap": 0}))],
        check: Box::new(move |outcome| check_legato(outcome, track)),
    };
    Case { song, turns: vec![turn] }
}

fn check_legato(Outcome { before, after, .. }: &Outcome, track: &str) -> Verdict {
    let (old, new) = (&before.track(track)?.notes, &after.track(track)?.notes);
    let struck = |note: &Note| (note.beat, note.key, note.velocity);
    ensure!(old.iter().map(struck).eq(new.iter().map(struck)), "more than the lengths changed");
    for (was, is) in old.windows(2).zip(new.windows(2)) {
        let (bar, overlap) = (after.bar_at(is[1].beat), 1000.0 * (after.seconds(is[0].end()) - is[1].seconds));
        // A rest of a beat ends a phrase, and playing through it would change the music. Near that, either will do.
        let is_right = match was[1].beat - was[0].end() {
            1.0.. => overlap < 0.0,
            _ if is[0].key == is[1].key => overlap <= 0.0,
            ..0.9 => (10.0..=30.0).contains(&overlap),
            _ => true,
        };
        ensure!(is_right, "two notes overlap by {overlap:.0} ms in bar {bar}");
    }
    Ok(())
}

/// `tonic` is that of the major key with the song's signature.
fn third_above(song: Song, track: &'static str, tonic: i32) -> Case {
    let turn = Turn {
        request: format!("Add a diatonic third above the {track}, on a new track"),
        scope: Scope::tracks(track),
        reference: vec![("harmonise", json!({"interval": "3"}))],
        near_miss: vec![("copy", json!({"to_track": "Harmony"})), ("transpose", json!({"track": "Harmony", "by": 4}))],
        check: Box::new(move |outcome| check_third_above(outcome, track, tonic)),
    };
    Case { song, turns: vec![turn] }
}

fn check_third_above(Outcome { before, after, .. }: &Outcome, track: &str, tonic: i32) -> Verdict {
    let (tune, new) = (before.track(track)?, after.new_tracks(before));
    ensure!(after.track(track)? == tune, "the tune changed");
    let [harmony] = new[..] else { return Err(format!("there are {} new tracks", new.len())) };
    ensure!(tune.notes.len() == harmony.notes.len(), "the harmony has {} notes", harmony.notes.len());
    let scale: Vec<i32> = (0..128).filter(|key| [0, 2, 4, 5, 7, 9, 11].contains(&((key + 12 - tonic) % 12))).collect();
    for (low, high) in tune.notes.iter().zip(&harmony.notes) {
        let place = scale.iter().position(|&key| key == low.key).ok_or("the tune is not in the key")?;
        ensure!((high.beat, high.key) == (low.beat, scale[place + 2]), "no third in bar {}", after.bar_at(low.beat));
    }
    Ok(())
}
