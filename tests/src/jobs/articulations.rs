//! Jobs on articulations. The checkers know the libraries' switches themselves, and read them from the notes and lanes.

use midly::{MidiMessage, Smf, TrackEventKind};
use serde_json::json;

use super::trial::SONG;
use super::{Case, Dump, Job, Note, Outcome, Scope, Sketch, Song, Track, Turn, Verdict, ensure};

pub const JOBS: &[Job] = &[
    Job { number: 5, case: || by_length(cello(), "Cello"), on_corpus: Some(|| by_length(remember(), "cello")) },
    Job { number: 6, case: || delays(cello(), "Cello"), on_corpus: Some(|| delays(remember(), "cello")) },
    Job { number: 7, case: || convert(cello(), "Cello"), on_corpus: Some(|| convert(remember(), "cello")) },
];

const LIBRARY_A: &str = "legato: 12; spiccato: 14; flautando: 16; dynamics: cc1; vibrato: cc21";
const LEGATO: i32 = 12;
const SPICCATO: i32 = 14;
const FLAUTANDO: i32 = 16;
const LIBRARY_B: &str = "Legato: cc32=20; Short Spiccato: cc32=42; dynamics: cc11";

/// Four phrases of long and short notes, from bar 2 to bar 14.
pub(super) fn cello() -> Song {
    let mut song = Sketch::new(96.0);
    song.track("Cello")
        .line(2, "C3:2 D3:0.5 E3:0.5 F3:0.5 F3:0.5 G3:3 E3:1 C3:2")
        .line(5, "E3:0.5 G3:0.5 A3:1 C4:2 B3:0.25 A3:0.25 G3:0.5 E3:3 D3:1.5")
        .line(8, "G2:1 C3:1 E3:2 A3:3 G3:0.5 F3:0.5 E3:2")
        .line(11, "D3:0.5 D3:0.5 D3:1 F3:2 B3:4 G3:2 D3:2 C3:4");
    Song::sketch(song)
}

pub(super) fn remember() -> Song {
    Song::corpus("midi/cc0-do-you-remember.mid")
}

fn mapped(song: Song, track: &str) -> Song {
    song.then("articulation-map", json!({"track": track, "map": LIBRARY_A}))
}

fn articulated(song: Song, track: &str) -> Song {
    mapped(song, track).then("articulate", json!({"track": track, "short": "spiccato", "long": "legato"}))
}

/// The music, and the keyswitches.
fn split(track: &Track) -> (Vec<Note>, Vec<Note>) {
    track.notes.iter().partition(|note| note.key > FLAUTANDO)
}

fn switch_for<'a>(switches: &'a [Note], note: &Note) -> Option<&'a Note> {
    switches.iter().rfind(|switch| switch.beat < note.beat)
}

fn by_length(song: Song, track: &'static str) -> Case {
    let articulate = |split| vec![("articulate", json!({"short": "spiccato", "long": "legato", "split": split}))];
    let turn = Turn {
        request: "Add keyswitches: shorts (an eighth or less) spiccato, longs legato".into(),
        scope: Scope::tracks(track),
        reference: articulate("1/8"),
        near_miss: articulate("1/2"),
        check: Box::new(move |outcome| check_switches(outcome, track)),
    };
    Case { song: mapped(song, track), turns: vec![turn] }
}

fn check_switches(outcome: &Outcome, track: &str) -> Verdict {
    let (notes, switches) = split(outcome.after.track(track)?);
    ensure!(notes == outcome.before.track(track)?.notes, "the notes changed");
    let wanted = |note: &Note| if note.length < 0.63 { SPICCATO } else { LEGATO };
    let runs: Vec<&[Note]> = notes.chunk_by(|a, b| wanted(a) == wanted(b)).collect();
    ensure!(switches.len() == runs.len(), "{} switches for {} changes", switches.len(), runs.len());
    for (switch, first) in switches.iter().zip(runs.iter().map(|run| run[0])) {
        let lead = 1000.0 * (first.seconds - switch.seconds);
        ensure!(switch.key == wanted(&first), "the wrong switch at beat {}", switch.beat);
        ensure!((5.0..=50.0).contains(&lead), "the switch at beat {} leads by {lead:.0} ms", switch.beat);
    }
    // Starting from a bar in the middle of a run must still choose its articulation first.
    let dump = &outcome.after;
    let run = runs.iter().find(|run| dump.bar_at(run[0].beat) < dump.bar_at(run[run.len() - 1].beat));
    let run = run.ok_or("no run crosses a barline")?;
    let bar = dump.bar_at(run[0].beat) + 1;
    outcome.sandbox().ok(&["export", SONG, "seek.mid", "--track", track, "--bars", &bar.to_string()]);
    let bytes = std::fs::read(outcome.sandbox().path("seek.mid")).unwrap();
    let struck = Smf::parse(&bytes).unwrap().tracks.concat().into_iter().find_map(|event| match event.kind {
        TrackEventKind::Midi { message: MidiMessage::NoteOn { key, .. }, .. } => Some(i32::from(key.as_int())),
        _ => None,
    });
    ensure!(struck == Some(wanted(&run[0])), "bar {bar} alone starts with key {struck:?}");
    Ok(())
}

fn delays(song: Song, track: &'static str) -> Case {
    let compensate = || ("compensate-delay", json!({"delays": "legato=100, spiccato=60"}));
    let turn = Turn {
        request: "Legato speaks 100 ms late and the spiccato shorts 60; fix it".into(),
        scope: Scope::tracks(track),
        reference: vec![compensate()],
        near_miss: vec![("compensate-delay", json!({"ms": 100}))],
        check: Box::new(move |outcome| check_delays(outcome, track)),
    };
    Case { song: articulated(song.then("tempo", json!({"bpm": 70, "to": 140})), track), turns: vec![turn] }
}

fn check_delays(outcome: &Outcome, track: &str) -> Verdict {
    let ((old, old_switches), (new, new_switches)) =
        (split(outcome.before.track(track)?), split(outcome.after.track(track)?));
    ensure!(old.len() == new.len() && old_switches.len() == new_switches.len(), "notes came or went");
    for (old, new) in old.iter().zip(&new) {
        let switch = switch_for(&old_switches, old).map(|switch| switch.key);
        let (early, wanted) = (1000.0 * (old.seconds - new.seconds), if switch == Some(LEGATO) { 100.0 } else { 60.0 });
        ensure!((early - wanted).abs() <= 1.0 && old.key == new.key, "beat {} is {early:.1} ms early", old.beat);
        ensure!(switch_for(&new_switches, new).map(|switch| switch.key) == switch, "beat {} lost its switch", old.beat);
    }
    // On a copy, so that the song's own history stays as the model left it.
    let sandbox = outcome.sandbox();
    std::fs::copy(sandbox.path(SONG), sandbox.path("again.barwright")).unwrap();
    sandbox.run(&["edit", "again.barwright", "compensate-delay", "--track", track]);
    let again: Dump = serde_json::from_str(&sandbox.ok(&["dump", "again.barwright"])).unwrap();
    ensure!(again == outcome.after, "doing it again moves the notes");
    Ok(())
}

fn convert(song: Song, track: &'static str) -> Case {
    let song = articulated(
        song.then("articulation-map", json!({"track": track, "map": LIBRARY_B, "name": "Library B"})),
        track,
    )
    .then("articulate", json!({"track": track, "bars": "11", "articulation": "flautando"}))
    .then("shape-phrases", json!({"track": track}))
    .then("curve", json!({"track": track, "lane": "vibrato", "from": 20, "to": 90}));
    let turn = Turn {
        request: "Move this part to my saved map Library B, and tell me what it lacks".into(),
        scope: Scope::tracks(track),
        reference: vec![("convert-articulations", json!({"to": "library b"}))],
        near_miss: vec![("convert-articulations", json!({"to": "library b", "pairs": "spiccato=legato"}))],
        check: Box::new(move |outcome| check_conversion(outcome, track)),
    };
    Case { song, turns: vec![turn] }
}

fn check_conversion(Outcome { before, after, answer, .. }: &Outcome, track: &str) -> Verdict {
    let (old, new) = (before.track(track)?, after.track(track)?);
    let (notes, switches) = split(old);
    ensure!(new.notes == notes, "the notes changed, or the old keyswitches are still there");
    for note in &notes {
        let sent = new.lane("cc32")?.value_at(note.beat - 1e-6).map(|value| (value * 127.0).round());
        let is_right = match switch_for(&switches, note).map(|switch| switch.key) {
            Some(LEGATO) => sent == Some(20.0),
            Some(SPICCATO) => sent == Some(42.0),
            _ => sent.is_some(),
        };
        ensure!(is_right, "the note at beat {} has cc32 at {sent:?}", note.beat);
    }
    ensure!(
        new.lane("cc11")?.points == old.lane("cc1")?.points && new.lane("cc1").is_err(),
        "the dynamics did not move"
    );
    let answer = answer.to_lowercase();
    ensure!(answer.contains("flautando") && answer.contains("vibrato"), "flautando and vibrato are not both listed");
    Ok(())
}
