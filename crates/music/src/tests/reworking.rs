//! What holds for every operation on notes and feel, whatever was played.

use barwright_song::{Entry, Note, Scope, Span, Ticks};
use proptest::prelude::*;
use serde_json::{Value, json};

use super::{Bench, note, seeded};
use crate::select::felt_start;

/// Each stays in the bars that it is given.
fn calls() -> Vec<(&'static str, Value)> {
    vec![
        ("transpose", json!({"by": 1, "voice": "top"})),
        ("transpose", json!({"by": -1, "in_key": true})),
        ("harmonise", json!({"interval": "2,3", "to_track": "Keys"})),
        ("arpeggiate", json!({"pattern": "random", "gate": 300, "rate": "1/12"})),
        ("strum", json!({"ms": 60, "early": true})),
        ("strum", json!({"ms": 200})),
        ("invert", json!({})),
        ("reverse", json!({})),
        ("reverse", json!({"pitches": true})),
        ("stretch", json!({"factor": 0.5})),
        ("legato", json!({})),
        ("legato", json!({"fixed": "1/2"})),
        ("split-voices", json!({"to_tracks": "3"})),
        ("quantise", json!({"grid": "1/4", "ends": true})),
        ("quantise", json!({"swing": 70})),
        ("humanise", json!({"ms": 100})),
        ("groove", json!({"from": "Keys", "from_bars": "all", "accents": 100})),
        ("velocity", json!({"to": 120})),
        ("accent", json!({"pattern": "x.o"})),
    ]
}

fn overlaps(notes: &[Note]) -> usize {
    let clash = |a: &Note, b: &Note| a.key == b.key && a.span().overlaps(b.span());
    notes.iter().enumerate().filter(|(index, a)| notes[..*index].iter().any(|b| clash(a, b))).count()
}

fn performance() -> impl Strategy<Value = Vec<Note>> {
    prop::collection::vec((0..1300u16, 3..300u16, 60..66u8), 12..40).prop_map(|raw| {
        let mut notes = vec![note((6.0, 1.0, 70))];
        for (start, length, key) in raw {
            notes.push(note((f64::from(start) / 100.0, f64::from(length) / 100.0, key)));
            if overlaps(&notes) > 0 {
                notes.pop();
            }
        }
        notes
    })
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn no_key_is_struck_twice_and_no_other_note_moves(notes in performance(), first in 1..3u32) {
        let span = Span::new(Ticks::WHOLE * i64::from(first - 1), Ticks::WHOLE * 2);
        let mut song = Bench::playing(notes.clone());
        song.run("curve", json!({"lane": "cc64", "points": "1@1.02=127 1@4.97=0 2@1.2=127 2@4.9=0 3@1.05=127 4=0"}));
        (song.is_agent, song.scope) = (true, Scope { tracks: vec![song.id("Keys")], span: Some(span) });
        for (operation, arguments) in calls() {
            let mut bench = song.clone();
            let result = bench.attempt(operation, arguments.clone());
            prop_assert!(result.is_ok(), "{operation} {arguments}: {result:?}");
            for track in bench.song.score.tracks.iter() {
                let after = bench.song.score.notes(track.id, Span::ALL);
                prop_assert_eq!(overlaps(&after), 0, "{} {}", operation, arguments);
                prop_assert!(after.iter().all(|note| note.start >= Ticks::ZERO && note.length > Ticks::ZERO));
            }
            let after = bench.notes("Keys");
            let is_kept = |old: &Note| after.iter().any(|new| (new.start, new.key, new.velocity) == (old.start, old.key, old.velocity));
            prop_assert!(notes.iter().filter(|old| !span.contains(felt_start(old.start))).all(is_kept), "{operation} {arguments}");
        }
    }
}
