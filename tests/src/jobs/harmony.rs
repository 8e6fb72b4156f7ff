//! Jobs on keys, chords and voicing.

use std::collections::BTreeSet;
use std::ops::Range;

use serde_json::json;

use super::{Case, Chord, Job, Note, Outcome, Scope, Sketch, Song, Track, Turn, Verdict, band, ensure};

pub const JOBS: &[Job] = &[
    Job { number: 9, case: name_the_chords, on_corpus: Some(name_the_chords_of_a_ballad) },
    Job { number: 10, case: || fix_mud(muddy_piano(), "Piano"), on_corpus: Some(fix_mud_in_a_ballad) },
    Job {
        number: 11,
        case: || smooth(blocky_pad(), "Pad"),
        on_corpus: Some(|| smooth(Song::corpus(BALLAD), "synth pad")),
    },
    Job { number: 12, case: reharmonise, on_corpus: None },
    Job { number: 13, case: || follow(Song::sketch(band()), 6), on_corpus: Some(|| follow(Song::corpus(BALLAD), 10)) },
];

const BALLAD: &str = "midi/cc0-do-you-remember.mid";
/// In beats, long enough for a played chord to have arrived.
const SETTLED: f64 = 0.15;

fn one_turn(song: Song, turn: Turn) -> Case {
    Case { song, turns: vec![turn] }
}

fn class_of(name: &str) -> Option<i32> {
    let natural = "C D EF G A B".find(name.get(..1)?)? as i32;
    Some((natural + name.matches('#').count() as i32 - name.matches('b').count() as i32).rem_euclid(12))
}

fn keys_at(track: &Track, beat: f64) -> Vec<i32> {
    track.sounding_at(beat).iter().map(|note| note.key).collect::<BTreeSet<i32>>().into_iter().collect()
}

fn classes(keys: &[i32]) -> BTreeSet<i32> {
    keys.iter().map(|key| key % 12).collect()
}

/// A moment in each chord that the track strikes.
fn moments(track: &Track) -> Vec<f64> {
    let mut starts: Vec<f64> = track.notes.iter().map(|note| note.beat).collect();
    starts.dedup_by(|next, kept| *next - *kept < SETTLED);
    starts.into_iter().map(|start| start + SETTLED).collect()
}

fn name_the_chords() -> Case {
    let mut song = Sketch::new(96.0);
    song.track("Drums");
    for beat in 1..29 {
        song.note(f64::from(beat), 0.25, 42);
    }
    song.track("Bass").line(2, "C2:3 G2:0.5 B1:0.5 A1:4 D2:2 G2:2 E2:4 F2:3 E2:1 Bb1:3.5 G1:4 C2:4");
    song.track("Keys")
        .line(2, "E3+G3+C4:4 G3+C4+E4:4 F3+A3+C4:2 F3+B3+D4:2 G3+B3+E4:4")
        .line(6, "F3:0.5 A3:0.5 C4:0.5 F4:0.5 C4:0.5 A3:0.5 F3:1 F3+Bb3+D4:3.5 F3+B3+D4:4 E3+G3+C4:4");
    song.track("Lead")
        .line(1, "G4:1 E5:1 D5:0.5 C5:0.5 G4:2 A4:1 B4:0.5 C5:0.5 E5:2 F5:2 D5:2 B4:3 r:1 A4:4 Bb4:3.5 B4:4 C5:4");
    let labels = [(2, 1.0, "C"), (3, 1.0, "Am7"), (4, 1.0, "Dm7"), (4, 3.0, "G7"), (5, 1.0, "Em"), (6, 1.0, "F")];
    let labels = [&labels[..], &[(7, 1.0, "Bb"), (8, 1.0, "G7"), (9, 1.0, "C")]].concat();
    what_are_the_chords(Song::sketch(song), labels, 9, "Lead")
}

/// The labels are a model's reading of the pad and the bass.
fn name_the_chords_of_a_ballad() -> Case {
    let labels = [(1, "C"), (3, "Am"), (5, "C"), (7, "Am"), (9, "C"), (11, "Am")];
    what_are_the_chords(Song::corpus(BALLAD), labels.map(|(bar, name)| (bar, 1.0, name)).to_vec(), 12, "cello")
}

/// Each label is a bar, a beat and a chord, which lasts until the next or the end of `last_bar`.
fn what_are_the_chords(song: Song, labels: Vec<(u32, f64, &'static str)>, last_bar: u32, tune: &str) -> Case {
    let bars = format!("{}-{last_bar}", labels[0].0);
    let request =
        format!("What are the chords in bars {bars}? Answer in lines such as `5-6: Am7 D7@3 | G`. Change nothing.");
    let check = move |outcome: &Outcome| {
        outcome.unchanged()?;
        let (dump, told) = (&outcome.before, told_chords(outcome));
        let starts: Vec<f64> = labels.iter().map(|&(bar, beat, _)| dump.position(bar, beat)).collect();
        let eighths = (0..)
            .map(|index| starts[0] + 0.25 + f64::from(index) / 2.0)
            .take_while(|&beat| beat < dump.bar(last_bar + 1));
        let is_right = |beat: f64| {
            let label = labels[starts.partition_point(|&start| start <= beat) - 1].2;
            told.iter().rfind(|(start, _)| *start <= beat).is_some_and(|(_, name)| name == label)
        };
        let verdicts: Vec<bool> = eighths.map(is_right).collect();
        let share = verdicts.iter().filter(|&&right| right).count() as f64 / verdicts.len() as f64;
        ensure!(share >= 0.9, "only {share:.2} of the time has the right chord");
        let missed = starts.iter().find(|&start| told.iter().all(|(at, _)| (at - start).abs() > 0.5));
        ensure!(missed.is_none(), "no change is given near beat {missed:?}");
        Ok(())
    };
    let turn = Turn {
        request,
        scope: Scope::default(),
        reference: vec![("chords", json!({"bars": bars}))],
        near_miss: vec![("chords", json!({"bars": bars, "track": tune}))],
        check: Box::new(check),
    };
    one_turn(song, turn)
}

/// The beat and the name, without any slash bass, of each chord in the answer, in order.
fn told_chords(Outcome { answer, before, .. }: &Outcome) -> Vec<(f64, String)> {
    let mut told = Vec::new();
    for (head, body) in answer.lines().filter_map(|line| line.trim_matches(['`', ' ']).split_once(':')) {
        let runs = head.split(',').filter_map(|run| {
            let (first, last) = run.split_once(['-', '–']).unwrap_or((run, run));
            Some(first.trim().parse::<u32>().ok()?.max(1)..=last.trim().parse::<u32>().ok()?.min(999))
        });
        let mut bars: Vec<u32> = runs.flatten().collect();
        if let &[only] = bars.as_slice() {
            bars = (only..).take(body.split('|').count()).collect();
        }
        for (bar, text) in bars.into_iter().zip(body.split('|').cycle()) {
            for word in text.split_whitespace() {
                let (name, beat) = word.split_once('@').unwrap_or((word, "1"));
                let name = name.split('/').next().unwrap_or_default().replace('♭', "b");
                told.extend(beat.parse().ok().map(|beat| (before.position(bar, beat), name)));
            }
        }
    }
    told.sort_by(|a, b| a.0.total_cmp(&b.0));
    told
}

fn muddy_piano() -> Song {
    let mut song = Sketch::new(84.0);
    song.track("Piano")
        .line(1, "G4:1 C2+E2+G2+C3+E4:4 A1+C2+E2+C4:2 A1+C2+E2+E4:2 F2+A2+C3+F4:4 G1+B1+D2+F2+G4:4")
        .line(6, "C2+G2+E3+E4:4 A2+C3+E3+A4:3.5 G2+B2+D3+B4:4 C2+E2+G2+C5:4");
    Song::sketch(song)
}

/// Its pad, two octaves down.
fn fix_mud_in_a_ballad() -> Case {
    let lowered = json!({"track": "synth pad", "bars": "9-16", "by": -24, "pitch": "0-68"});
    fix_mud(Song::corpus(BALLAD).then("transpose", lowered), "synth pad")
}

fn fix_mud(song: Song, name: &'static str) -> Case {
    let check = move |Outcome { before, after, .. }: &Outcome| {
        let (old, new) = (before.track(name)?, after.track(name)?);
        for beat in moments(old) {
            let (was, is, bar) = (keys_at(old, beat), keys_at(new, beat), before.bar_at(beat));
            ensure!(is.windows(2).all(|pair| pair[0] >= 48 || pair[1] - pair[0] >= 7), "bar {bar} is muddy: {is:?}");
            ensure!((was.first(), was.last()) == (is.first(), is.last()), "the bass or the top moved in bar {bar}");
            ensure!(classes(&was) == classes(&is), "the chord changed in bar {bar}");
        }
        Ok(())
    };
    let turn = Turn {
        request: format!("Fix the muddy voicing in the {name}. Keep the top line and the bass."),
        scope: Scope::tracks(name),
        reference: vec![("clear-mud", json!({}))],
        near_miss: vec![("transpose", json!({"by": 24}))],
        check: Box::new(check),
    };
    one_turn(song, turn)
}

fn blocky_pad() -> Song {
    let mut song = band();
    song.track("Pad")
        .line(2, "C4+E4+G4:4 A3+C4+E4:4 F4+A4+C5:4 G3+B3+D4:4 C4+E4+G4:4 A4+C5+E5:3.5 G3+B3+D4:4 F4+A4+C5:4");
    Song::sketch(song)
}

fn smooth(song: Song, name: &'static str) -> Case {
    let check = move |Outcome { before, after, .. }: &Outcome| {
        let (old, new) = (before.track(name)?, after.track(name)?);
        let beats: Vec<f64> = moments(old).into_iter().filter(|&beat| keys_at(old, beat).len() > 2).collect();
        let [was, is] = [old, new].map(|track| beats.iter().map(|&beat| keys_at(track, beat)).collect::<Vec<_>>());
        ensure!(was.iter().map(|keys| classes(keys)).eq(is.iter().map(|keys| classes(keys))), "a chord changed");
        let motion = |chords: &[Vec<i32>]| -> i32 {
            chords.windows(2).flat_map(|pair| pair[0].iter().zip(&pair[1]).map(|(a, b)| (a - b).abs())).sum()
        };
        ensure!(motion(&is) < motion(&was), "the voices move {} semitones, and moved {}", motion(&is), motion(&was));
        let outer: Vec<(i32, i32)> =
            is.iter().map(|keys| (keys[0] % 12, (keys[keys.len() - 1] - keys[0]) % 12)).collect();
        let parallel = outer.windows(2).position(|p| p[0].0 != p[1].0 && p[0].1 == p[1].1 && [0, 7].contains(&p[0].1));
        ensure!(parallel.is_none(), "the outer voices are in parallel after chord {parallel:?}");
        Ok(())
    };
    let turn = Turn {
        request: format!("Give the {name} smoother voice leading, with the same chords."),
        scope: Scope::tracks(name),
        reference: vec![("smooth-voices", json!({}))],
        near_miss: vec![("transpose", json!({"by": -12}))],
        check: Box::new(check),
    };
    one_turn(song, turn)
}

/// The pitch classes that a symbol declares, tensions included.
fn declared(chord: &Chord) -> BTreeSet<i32> {
    let quality = chord.quality.as_str();
    let has = |text: &str| quality.contains(text);
    let is_minor = has("dim") || (quality.starts_with('m') && !quality.starts_with("maj"));
    let third = if has("sus2") {
        2
    } else if has("sus4") {
        5
    } else {
        4 - i32::from(is_minor)
    };
    let fifth = 7 - i32::from(has("dim") || has("b5")) + i32::from(has("aug") || has("#5"));
    let head = quality.split("add").next().unwrap_or_default();
    let has_seventh = ["7", "9", "11", "13"].iter().any(|number| head.contains(number)) && !has("6/9");
    let seventh = has_seventh.then_some(10 + i32::from(has("maj")) - i32::from(has("dim")));
    let ninth = if has("b9") { 1 } else { 2 + i32::from(has("#9")) };
    let upper = [
        (has("9") || head.contains("11") || head.contains("13"), ninth),
        (has("11"), 5 + i32::from(has("#11"))),
        (has("13") || has("6"), 9 - i32::from(has("b13"))),
    ];
    let upper = upper.into_iter().filter_map(|(is_there, interval)| is_there.then_some(interval));
    let root = class_of(&chord.root).unwrap_or_default();
    let intervals = [0, third, fifth].into_iter().chain(seventh).chain(upper);
    intervals.map(|interval| (root + interval) % 12).chain(chord.bass.as_deref().and_then(class_of)).collect()
}

fn reharmonise() -> Case {
    let check = |Outcome { before, after, .. }: &Outcome| {
        for kept in ["Lead", "Drums"] {
            ensure!(before.track(kept)? == after.track(kept)?, "{kept} changed");
        }
        let mut new_chords = BTreeSet::new();
        for beat in (5..=8).flat_map(|bar| [0.0, 2.0].map(|beats| after.bar(bar) + beats + SETTLED)) {
            let (bar, chord) = (after.bar_at(beat), after.chord_at(beat).ok_or("the harmony lane has a gap")?);
            let tones = declared(chord);
            for name in ["Lead", "Bass", "Keys", "Strings"] {
                let keys = keys_at(after.track(name)?, beat);
                ensure!(classes(&keys).is_subset(&tones), "{name} plays {keys:?} against {chord:?} in bar {bar}");
                ensure!(name == "Lead" || !keys.is_empty(), "{name} is silent in bar {bar}");
            }
            if before.chord_at(beat).map(declared) != Some(tones) {
                new_chords.insert(chord.beat.to_bits());
            }
        }
        ensure!(new_chords.len() >= 2, "only {} chords differ", new_chords.len());
        Ok(())
    };
    let chords = "5: Bm7b5 E7@3 | Am7 | Fmaj7 | Em7";
    let turn = Turn {
        request: "Reharmonise bars 5-8, in the parts and the chord lane. Keep the lead's melody.".into(),
        scope: Scope::default().bars(5, 8),
        reference: vec![("set-chords", json!({"chords": chords, "follow": true, "track": "Bass,Keys,Strings"}))],
        near_miss: vec![("set-chords", json!({"chords": chords}))],
        check: Box::new(check),
    };
    let lane = json!({"chords": "2: C | Am | F | G | C | Am | G | F | G | C | Am | F | G | C | Am | G | C"});
    one_turn(Song::sketch(band()).then("set-chords", lane), turn)
}

fn follow(song: Song, bar: u32) -> Case {
    let check = move |Outcome { before, after, .. }: &Outcome| {
        let span = before.bars(bar, bar);
        let named = after.chord_at(span.start).map(|chord| (chord.root.as_str(), chord.quality.as_str()));
        ensure!(named == Some(("Ab", "maj7")), "the lane has {named:?}");
        let pitched = after.tracks.iter().filter(|track| track.notes.iter().all(|note| note.channel != 9));
        let bass = pitched.flat_map(|track| keys_at(track, span.start + SETTLED)).min();
        ensure!(bass.is_some_and(|key| key % 12 == 8), "the bass is on {bass:?}");
        before.tracks.iter().zip(&after.tracks).try_for_each(|(old, new)| fits_a_flat(old, new, &span))
    };
    let chords = format!("{bar}: Abmaj7");
    let turn = Turn {
        request: format!("Bar {bar} is now Abmaj7. Make all the parts follow."),
        scope: Scope::default().bars(bar, bar),
        reference: vec![("set-chords", json!({"chords": chords, "follow": true}))],
        near_miss: vec![("transpose", json!({"by": -4})), ("set-chords", json!({"chords": format!("{bar}: Ab")}))],
        check: Box::new(check),
    };
    one_turn(song, turn)
}

fn fits_a_flat(old: &Track, new: &Track, span: &Range<f64>) -> Verdict {
    if old.notes.iter().any(|note| note.channel == 9) {
        ensure!(old == new, "the drums changed");
        return Ok(());
    }
    // Its tones, and its ninth, sharp eleventh and thirteenth.
    let fits = |note: &Note| [8, 0, 3, 7, 10, 2, 5].contains(&(note.key % 12));
    let is_strong = |note: &Note| [0.0, 2.0].iter().any(|beats| (note.beat - span.start - beats).abs() < SETTLED);
    let is_long = |note: &Note| note.end().min(span.end) - note.beat.max(span.start) > 0.9;
    let clash = new.notes.iter().find(|note| (is_strong(note) || is_long(note)) && !fits(note));
    ensure!(clash.is_none(), "{} has {clash:?}", new.name);
    // A note held over from the bar before cannot fit without being struck again, so that onset may be new.
    let is_held_in = old.sounding_at(span.start + SETTLED).iter().any(|note| note.beat < span.start - SETTLED);
    let onsets = |track: &Track| {
        let starts = track.notes.iter().map(|note| note.beat).filter(|&beat| !(is_held_in && beat == span.start));
        starts.map(f64::to_bits).collect::<BTreeSet<u64>>()
    };
    ensure!(onsets(old) == onsets(new), "the rhythm of {} changed", new.name);
    Ok(())
}
