//! Chord detection against people's analyses of Bach chorales, beside music21's `chordify`.

use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use super::Job;
use crate::workspace::Profile;
use crate::{process, tools};

pub const JOB: Job = Job { name: "chords", about: "the time with the right root and triad in Bach chorales", run };

const TARGET: f64 = 0.9;
const SONG: &str = "song.barwright";

/// Start and end in quarter notes, the root's pitch class, and the triad as music21 names it.
type Label = (f64, f64, i64, String);

/// In quarter notes.
#[derive(Default)]
struct Tally {
    pieces: u32,
    labelled: f64,
    ours: f64,
    chordify: f64,
}

fn run(folder: &Path) -> Result<bool> {
    process::run(Command::new(tools::python()?).arg(tools::script("chorales.py")).arg(folder))?;
    let mut halves = [Tally::default(), Tally::default()];
    for number in (1..=20).filter(|number| folder.join(format!("{number}.mid")).exists()) {
        let labels: Value = serde_json::from_slice(&std::fs::read(folder.join(format!("{number}.json")))?)?;
        let [analyst, chordify] =
            ["analyst", "chordify"].map(|who| serde_json::from_value::<Vec<Label>>(labels[who].clone()));
        let (analyst, half) = (analyst?, &mut halves[number % 2]);
        half.pieces += 1;
        half.labelled += analyst.iter().map(|label| label.1 - label.0).sum::<f64>();
        half.ours += agreement(&analyst, &detected(folder, &format!("{number}.mid"))?);
        half.chordify += agreement(&analyst, &chordify?);
    }
    let [held_out, tuned] = halves;
    for (name, Tally { pieces, labelled, ours, chordify }) in
        [("tuned on (odd)", &tuned), ("held out (even)", &held_out)]
    {
        let [ours, chordify] = [ours, chordify].map(|right| 100.0 * right / labelled);
        println!("  {name:16} {pieces:2} pieces, {labelled} beats: barwright {ours:.1}%, chordify {chordify:.1}%");
    }
    println!("  the target is at least {}% on the half that is held out", 100.0 * TARGET);
    Ok(held_out.ours / held_out.labelled >= TARGET)
}

fn agreement(truth: &[Label], found: &[Label]) -> f64 {
    let pairs = truth.iter().flat_map(|a| found.iter().map(move |b| (a, b)));
    pairs.filter(|(a, b)| (a.2, &a.3) == (b.2, &b.3)).map(|(a, b)| (a.1.min(b.1) - a.0.max(b.0)).max(0.0)).sum()
}

fn detected(folder: &Path, midi: &str) -> Result<Vec<Label>> {
    let barwright = |arguments: &[&str]| {
        let mut command = Command::new(Profile::Release.program());
        let output = command.args(arguments).current_dir(folder).env("BARWRIGHT_HOME", folder.join("home")).output()?;
        ensure!(output.status.success(), "{midi}: {}", String::from_utf8_lossy(&output.stderr).trim());
        Ok(output.stdout)
    };
    barwright(&["import", midi, SONG, "--force"])?;
    barwright(&["edit", SONG, "detect-chords"])?;
    let dump: Value = serde_json::from_slice(&barwright(&["dump", SONG])?)?;
    let labels = dump["chords"].as_array().and_then(|chords| chords.iter().map(label).collect());
    labels.context("cannot read the chords in the dump")
}

fn label(chord: &Value) -> Option<Label> {
    let (start, root, quality) = (chord["beat"].as_f64()?, chord["root"].as_str()?, chord["quality"].as_str()?);
    let class = "C D EF G A B".find(root.get(..1)?)? + 12 + root.matches('#').count() - root.matches('b').count();
    let triad = match quality {
        _ if quality.contains("sus") || quality == "5" => "neither",
        _ if quality.starts_with("dim") || quality.contains("b5") => "diminished",
        _ if quality.starts_with("aug") => "augmented",
        _ if quality.starts_with('m') && !quality.starts_with("maj") => "minor",
        _ => "major",
    };
    Some((start, start + chord["length"].as_f64()?, class as i64 % 12, triad.to_owned()))
}
