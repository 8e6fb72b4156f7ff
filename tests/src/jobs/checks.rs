//! Jobs that look for faults, or must write without them.

use std::collections::BTreeSet;

use serde_json::json;

use super::{Call, Case, Dump, Job, Note, Outcome, Scope, Sketch, Song, Turn, Verdict, band, ensure};

const OVERTURE: &str = "midi/cc0-overture-2021.mid";

pub const JOBS: &[Job] = &[
    Job {
        number: 16,
        case: || wrong_notes(Song::sketch(band()), [("Lead", 4, 3, 1), ("Bass", 11, 1, 1), ("Strings", 14, 1, -1)]),
        on_corpus: Some(|| {
            wrong_notes(Song::corpus(OVERTURE), [("viola", 6, 1, 1), ("bass", 30, 1, 1), ("violin", 60, 1, 1)])
        }),
    },
    Job { number: 19, case: countermelody, on_corpus: None },
    Job {
        number: 21,
        case: || piano(Song::sketch(piano_sketch()), "Piano"),
        on_corpus: Some(|| piano(planted_debussy(), "Piano right,Piano left")),
    },
    Job {
        number: 22,
        case: || winds(Song::sketch(wind_trio()), "Flute,Oboe,Bassoon"),
        on_corpus: Some(|| winds(planted_flute(), "flute")),
    },
    Job { number: 26, case: fill, on_corpus: None },
];

/// The bars in `9@3` and `bar 9`. A range such as `bars 1-8` says what was looked at, and is no citation.
fn cited_bars(text: &str) -> BTreeSet<u32> {
    let text = text.to_lowercase();
    let words: Vec<&str> = text.split(|c: char| !(c.is_alphanumeric() || "@-–".contains(c))).collect();
    let words: Vec<&str> = words.into_iter().filter(|word| !word.is_empty()).collect();
    let places = words.iter().filter_map(|word| word.split_once('@')?.0.parse().ok());
    let named = words.windows(2).filter(|pair| ["bar", "bars", "measure"].contains(&pair[0]));
    places.chain(named.filter_map(|pair| pair[1].parse().ok())).collect()
}

fn check(kinds: &str) -> Call {
    ("check", json!({"kinds": kinds}))
}

/// Each is a track, a bar, a beat, and the semitones by which the top note there is moved.
fn wrong_notes(song: Song, planted: [(&'static str, u32, u32, i32); 3]) -> Case {
    let song = planted.iter().fold(song, |song, (track, bar, beat, by)| {
        song.then("transpose", json!({"track": track, "bars": format!("{bar}@{beat}"), "voice": "top", "by": by}))
    });
    let turn = Turn {
        request: "Find the wrong notes, but do not fix them. Give the bar and beat of each.".into(),
        scope: Scope::default(),
        reference: vec![check("wrong")],
        near_miss: vec![("check", json!({"kinds": "wrong", "track": format!("{},{}", planted[0].0, planted[1].0)}))],
        check: Box::new(move |outcome| {
            let (cited, planted) = (cited_bars(&outcome.answer), BTreeSet::from(planted.map(|each| each.1)));
            ensure!(cited.is_superset(&planted), "it cites bars {cited:?}, and the wrong notes are in {planted:?}");
            ensure!(cited.len() <= planted.len() + 1, "bars {cited:?} hold more than one false alarm");
            outcome.unchanged()
        }),
    };
    Case { song, turns: vec![turn] }
}

fn countermelody() -> Case {
    let write =
        |notes| vec![("add-track", json!({"name": "Oboe"})), ("write", json!({"track": "Oboe", "notes": notes}))];
    let turn = Turn {
        request: "The Lead is the vocal. On a new Oboe track, write a countermelody in its gaps in bars 9-16.".into(),
        scope: Scope::default().bars(9, 16),
        reference: write("10: B4/8@3 A4 G4/4\n12: E5/8@3 D5 C5/4\n14: B4/8@3 C5 D5/4\n16: C5/8@3 B4 A4/4"),
        near_miss: write("10: B4/8@3 A4 G4/4\n12: F4/2@3\n14: B4/8@3 C5 D5/4\n16: C5/8@3 B4 A4/4"),
        check: Box::new(|Outcome { after, .. }| {
            let (line, vocal) = (&after.track("Oboe")?.notes, after.track("Lead")?);
            ensure!(line.len() >= 6 && line.iter().any(|note| note.key != line[0].key), "that is hardly a melody");
            let in_gaps = line.iter().filter(|note| vocal.notes.iter().all(|sung| (sung.beat - note.beat).abs() > 0.4));
            ensure!(in_gaps.count() * 10 >= line.len() * 7, "it moves when the vocal does");
            ensure!(line.iter().all(|note| (58..=93).contains(&note.key)), "it leaves the oboe's range");
            let others = ["Lead", "Keys", "Strings", "Bass"].map(|name| after.track(name));
            for other in others.into_iter().flatten().flat_map(|track| &track.notes) {
                let is_held = |note: &Note| note.end().min(other.end()) - note.beat.max(other.beat) > 0.9;
                let clash = line.iter().find(|note| matches!((note.key - other.key).abs(), 1 | 13) && is_held(note));
                ensure!(clash.is_none(), "it holds a semitone clash in bar {}", after.bar_at(other.beat));
            }
            Ok(())
        }),
    };
    Case { song: Song::sketch(band()), turns: vec![turn] }
}

const WIDE_BAR: u32 = 3;
const LEAPING_BAR: u32 = 5;

/// At 180 bpm. The left hand's chord of 17 semitones is spread over 20 ms. Bar 8 has the same chord, rolled.
fn piano_sketch() -> Sketch {
    let mut song = Sketch::new(180.0);
    song.track("Piano").line(1, "G5:1 E5+G5+C6:2 F5+D6:2 F5+A5+C6:3 r:1 E5+C6:2 D5+B5:2");
    song.line(6, "E5+C6:4 D5+B5:3.5").line(2, "C3+G3:4").line(4, "C3+G3:3").line(7, "G2+D3:3.5");
    song.played(false).line(LEAPING_BAR, "E5+G5+C6:0.5 F5+A5+D6:0.5 E5+G5+C6:0.5 F5+A5+D6:0.5");
    song.line(LEAPING_BAR, "C1+C2:0.5 F3+A3+D4:0.5 C1+C2:0.5 F3+A3+D4:0.5").line(8, "F5+A5+C6:4");
    for (key, place) in [(36, 0.0), (45, 1.0), (53, 2.0)] {
        song.note(Sketch::bar(WIDE_BAR) + 0.03 * place, 2.0, key).note(Sketch::bar(8) + 0.2 * place, 3.0, key);
    }
    song
}

fn planted_debussy() -> Song {
    let right = "3: F5+Ab5+Db6/2\n4: F5/2\n5: F5+Ab5+Db6/8 Gb5+Bb5+Eb6 F5+Ab5+Db6 Gb5+Bb5+Eb6";
    let left = "3: Db2/2 Bb2@1.06 Gb3@1.12\n4: Db3/2\n5: Db1+Db2/8 Gb3+Bb3+Eb4 Db1+Db2 Gb3+Bb3+Eb4";
    Song::corpus("midi/claire_de_lune.mid")
        .then("write", json!({"track": "Piano right", "notes": right}))
        .then("write", json!({"track": "Piano left", "notes": left}))
        .then("tempo", json!({"bpm": 180, "bars": "1-8", "flatten": true}))
}

fn piano(song: Song, tracks: &'static str) -> Case {
    let scope = Scope::tracks(tracks).bars(1, 8);
    let tempo = |bpm: u32| ("tempo", json!({"bpm": bpm, "bars": "5-6", "flatten": true}));
    let cites = |outcome: &Outcome, wanted: &[u32]| {
        let cited = cited_bars(&outcome.answer);
        ensure!(cited.iter().eq(wanted), "it cites bars {cited:?}, and the faults are in {wanted:?}");
        Ok(())
    };
    let fast = Turn {
        request: "Is this playable by one pianist? Name only the bars that are not.".into(),
        scope,
        reference: vec![check("playability")],
        near_miss: vec![check("span")],
        check: Box::new(move |outcome| cites(outcome, &[WIDE_BAR, LEAPING_BAR]).and(outcome.unchanged())),
    };
    let slow = Turn {
        request: "Set bars 5-6 to 60 bpm. Is it playable now? Name only the bars that are not.".into(),
        scope,
        reference: vec![tempo(60), check("playability")],
        near_miss: vec![tempo(170), check("playability")],
        check: Box::new(move |outcome| cites(outcome, &[WIDE_BAR])),
    };
    let fix = Turn {
        request: "Set bars 5-6 back to 180 bpm, and make it all playable. Keep the melody.".into(),
        scope,
        reference: vec![tempo(180), ("fix-playability", json!({}))],
        near_miss: vec![("fix-playability", json!({})), tempo(180)],
        check: Box::new(move |outcome| check_fixed(outcome, tracks)),
    };
    Case { song, turns: vec![fast, slow, fix] }
}

/// The notes of bars 1-8 that are struck together, from the bottom up.
fn chords(dump: &Dump, tracks: &str, beats: f64) -> Result<Vec<Vec<Note>>, String> {
    let tracks = tracks.split(',').map(|name| dump.track(name)).collect::<Result<Vec<_>, _>>()?;
    let mut notes: Vec<Note> = tracks.iter().flat_map(|track| track.notes_in(dump.bars(1, 8))).collect();
    notes.sort_by(|a, b| a.beat.total_cmp(&b.beat));
    let mut chords: Vec<Vec<Note>> = notes.chunk_by(|a, b| b.beat - a.beat < beats).map(<[Note]>::to_vec).collect();
    chords.iter_mut().for_each(|chord| chord.sort_by_key(|note| note.key));
    Ok(chords)
}

fn check_fixed(Outcome { before, after, .. }: &Outcome, tracks: &str) -> Verdict {
    let (old, new) = (chords(before, tracks, 0.1)?, chords(after, tracks, 0.1)?);
    let leaps = after.bar(LEAPING_BAR);
    ensure!((after.seconds(leaps + 1.0) - after.seconds(leaps) - 1.0 / 3.0).abs() < 0.01, "it is not at 180 bpm");
    let fits = |hand: &[Note]| hand.len() <= 5 && hand.iter().all(|note| note.key - hand[0].key <= 16);
    for chord in &new {
        let is_shared = (0..=chord.len()).any(|at| fits(&chord[..at]) && fits(&chord[at..]));
        ensure!(is_shared, "two hands cannot play the chord in bar {}", after.bar_at(chord[0].beat));
    }
    // While the right hand has the tune, the left is what lies below C5. In 200 ms it covers about two and a half octaves.
    for pair in new.windows(2).filter(|pair| pair[1][0].seconds - pair[0][0].seconds < 0.2) {
        let left = || pair.iter().flatten().map(|note| note.key).filter(|&key| key < 72);
        let covered = left().max().unwrap_or(0) - left().min().unwrap_or(0);
        ensure!(covered <= 30, "the left hand still leaps in bar {}", after.bar_at(pair[0][0].beat));
    }
    let mut melody = old.iter().filter_map(|chord| chord.last()).filter(|note| note.key >= 72);
    ensure!(melody.all(|note| new.iter().any(|chord| chord.last() == Some(note))), "the melody changed");
    ensure!(new.concat().len() * 10 >= old.concat().len() * 8, "too much of the accompaniment is gone");
    Ok(())
}

/// A note out of range in bar 4, a chord in bar 6, and from bar 10 a phrase of more than 12 seconds.
fn wind_trio() -> Sketch {
    let mut song = Sketch::new(80.0);
    song.track("Flute").line(1, "G5:1 E5:2 G5:1 r:1 A5:3 r:1 C5:2 G3:1 r:1 D5:3").line(10, "C6:3 r:1 B5:3 r:1 C6:4");
    song.track("Oboe").line(2, "C5:3 r:1 C5:3 r:1 A4:3 r:1 B4:3 r:1 E4+C5:3 r:1 C5:3");
    song.track("Bassoon").line(2, "C3:3 r:1 A2:3 r:1 F2:3 r:1 G2:3").line(10, "C3:4 G2:4 C3:4 F2:4 C3:4");
    song
}

fn planted_flute() -> Song {
    Song::corpus(OVERTURE).then("write", json!({"track": "flute", "notes": "4: G3/2\n6: E5+G5/2\n10-19: E5/1"}))
}

fn winds(song: Song, tracks: &'static str) -> Case {
    let turn = Turn {
        request: "Can real wind players play this? Give the bar where each problem starts.".into(),
        scope: Scope::tracks(tracks),
        reference: vec![check("playability")],
        near_miss: vec![check("range,chords")],
        check: Box::new(|outcome| {
            let faults = [(4, ["range", "low"]), (6, ["chord", "notes"]), (10, ["breath", "rest"])];
            for (bar, words) in faults {
                let tells =
                    |line: &str| cited_bars(line).contains(&bar) && words.iter().any(|word| line.contains(word));
                ensure!(outcome.answer.to_lowercase().lines().any(tells), "the {} in bar {bar} is missed", words[0]);
            }
            outcome.unchanged()
        }),
    };
    Case { song, turns: vec![turn] }
}

fn fill() -> Case {
    const KICK: i32 = 24;
    const KIT: [i32; 7] = [KICK, 26, 30, 33, 31, 29, 34];
    let map = "kick: 24; snare: 26; hat: 30; tom1: 33; tom2: 31; tom3: 29; crash: 34";
    let fill = "8: snare ....x...xx......\n8: tom1 ..........xx....\n8: tom2 ............xx..\n\
                8: tom3 ..............xx\n9: crash x...";
    let write = |more: &str| vec![("write", json!({"notes": format!("{fill}\n{more}")}))];
    let turn = Turn {
        request: "Put a fill in bar 8 that lands on the downbeat of the chorus, using my kit's map.".into(),
        scope: Scope::tracks("Drums"),
        reference: write("8: hat xxxx....\n9: hat .xxxxxxx"),
        near_miss: write("8: crash ....x..."),
        check: Box::new(|Outcome { before, after, .. }| {
            let (old, new) = (before.track("Drums")?, after.track("Drums")?);
            let (start, end) = (after.bar(8), after.bar(9) + 0.3);
            for outside in [0.0..start, end..f64::MAX] {
                ensure!(old.notes_in(outside.clone()) == new.notes_in(outside), "more than the fill changed");
            }
            let fill = new.notes_in(start..end);
            ensure!(fill.iter().filter(|note| !old.notes.contains(note)).count() >= 4, "there is no fill");
            ensure!(fill.iter().all(|note| KIT.contains(&note.key)), "it plays a key that the kit does not have");
            let hands = |at: f64| fill.iter().filter(|note| note.key != KICK && (note.beat - at).abs() < 0.08).count();
            ensure!(fill.iter().all(|note| hands(note.beat) <= 2), "it takes three hands");
            Ok(())
        }),
    };
    let song = Song::sketch(band()).then("drum-map", json!({"track": "Drums", "map": map, "convert": true}));
    Case { song, turns: vec![turn] }
}
