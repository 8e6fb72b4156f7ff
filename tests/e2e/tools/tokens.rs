//! What the prompt and the notation cost, in o200k tokens. `cargo xtask bench tokens` prints the figures.
#![allow(clippy::print_stdout, reason = "the benchmark shows these lines")]

use barwright_tests::{Sandbox, corpus};
use serde_json::Value;

use super::{SONG, demo, turn, use_profile};

fn tokens(text: &str) -> usize {
    tiktoken_rs::o200k_base_singleton().encode_ordinary(text).len()
}

#[test]
fn the_prompt_and_tools_fit_their_budgets() {
    let mut sandbox = demo();
    for (profile, budget) in [("full", 4000), ("small", 1500)] {
        use_profile(&sandbox, profile);
        let (request, _) = turn(&mut sandbox, &["Hello"], vec![]);
        let system = &request["messages"][0]["content"];
        let cost =
            tokens(system.as_str().or(system[0]["text"].as_str()).unwrap()) + tokens(&request["tools"].to_string());
        let tools = request["tools"].as_array().unwrap().len();
        println!("figure: {profile} profile: {tools} tools, {cost} tokens; the target is at most {budget}");
        assert!(tools <= 12 && (budget / 3..=budget).contains(&cost), "{profile}: {tools} tools, {cost} tokens");
    }
}

/// Everything that `show` prints of the part counts, its heading included.
fn cost_per_note(sandbox: &Sandbox, what: &str, track: &str, bars: &str, beats: std::ops::Range<f64>) -> f64 {
    let dump = sandbox.dump(SONG);
    let part = dump["tracks"].as_array().unwrap().iter().find(|part| part["name"] == track).unwrap();
    let is_inside = |note: &&Value| beats.contains(&note["beat"].as_f64().unwrap());
    let notes = part["notes"].as_array().unwrap().iter().filter(is_inside).count();
    let cost = tokens(&sandbox.ok(&["show", SONG, "--track", track, "--bars", bars])) as f64 / notes as f64;
    println!("figure: {what}: {cost:.2} tokens a note, over {notes} notes");
    cost
}

#[test]
fn notation_fits_its_budgets() {
    let sandbox = demo();
    let edit = |command: &str| sandbox.ok(&["ask", SONG, command]);
    // No two bars of the melody or of the chords are alike, so sharing lines saves them nothing.
    edit("/add-track Lead");
    edit(
        "/write --track Lead --notes \"1: E5/4. C5/8 A4/4 G4/8 A4 | B4/4. D5/8 G4/2 | D5/4. B4/8 G4/4 E4/8 G4 | A4/2. r/8 G4 \
         | F4/8 A4 C5 E5/4. D5/4 | G4/8 B4 D5 G5/4. E5/4 | r/8 C5 E5 A5/4 G5/16 E5 G5/4 | D5/2 r/8 B4 C5 D5\"",
    );
    edit("/humanise --track Lead --ms 20 --vary 8 --seed 1");
    edit("/add-track Chords");
    edit(
        "/write --track Chords --notes \"1: F3+A+C+E/2 F3+A+C+D | G3+B+D+E/2 G3+B+D+F | E3+G+B+D/2 E3+G#+B+D | A3+C+E+G/2 G3+C+E+G \
         | D3+F+A+C/2 D3+F+A+B | E3+G+B+D/2 E3+G+Bb+C# | F3+A+C+E/2 F#3+A+C+Eb | G3+C+D+F/2 G3+B+D+F\"",
    );
    assert!(cost_per_note(&sandbox, "played-in melody", "Lead", "1-8", -1.0..32.0) <= 6.0);
    assert!(cost_per_note(&sandbox, "block chords", "Chords", "1-8", 0.0..32.0) <= 2.5);
    assert!(cost_per_note(&sandbox, "drum loop", "Drums", "1-7", 0.0..28.0) <= 1.0);
}

#[test]
#[cfg_attr(not(corpus), ignore = "needs the corpus")]
fn a_real_piano_part_costs_no_more_than_a_played_melody_may() {
    let sandbox = Sandbox::new();
    sandbox.import(corpus("midi/claire_de_lune.mid"));
    assert!(
        cost_per_note(&sandbox, "Clair de lune, right hand, with its pedal", "Piano right", "all", 0.0..1e6) <= 6.0
    );
}
