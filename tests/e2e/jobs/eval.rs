//! The bookkeeping of `cargo xtask eval`. The model is scripted, so nothing here is a score.

use barwright_tests::model::{Reply, ScriptedModel};
use barwright_tests::{Sandbox, jobs, program};
use serde_json::json;

fn evaluate(sandbox: &Sandbox, numbers: &[u32]) -> Result<Vec<String>, String> {
    let (chosen, mut lines) = (numbers.iter().map(|&number| jobs::find(number).unwrap()), Vec::new());
    let mut tell = |line: String| lines.push(line.split_whitespace().collect::<Vec<_>>().join(" "));
    jobs::evaluate(&chosen.collect::<Vec<_>>(), &|| sandbox.command(program()), &mut tell).map(|()| lines)
}

#[test]
fn passes_turns_and_tokens_are_counted() {
    let swell = |to| Reply::call("curve", json!({"lane": "cc11", "from": 50, "to": to}));
    let done = || Reply::text("Done");
    let model = ScriptedModel::start([done(), swell(110), done(), swell(60), done()]);
    let mut sandbox = Sandbox::new();
    model.connect(&mut sandbox);
    let lines = evaluate(&sandbox, &[1, 1, 1]).unwrap();
    assert_eq!(lines[1..3], ["1 pass 2 200 20", "1 fail 2 200 20 it rises by only 10"]);
    assert!(lines[3].starts_with("1 fail 0 0 0") && lines[3].contains("no more replies"), "{lines:#?}");
    assert_eq!(lines[4], "all 1/3 4 400 40");
    assert!(model.requests()[1]["messages"].to_string().contains("Swell the Strings"));
}

#[test]
fn a_report_is_judged_by_the_models_own_words() {
    let check = || Reply::call("check", json!({"kinds": "wrong"}));
    let (silent, spoken) = (Reply::text("I looked."), Reply::text("Bar 4, beat 3; bar 11 beat 1; and **14@3**."));
    let model = ScriptedModel::start([Reply::text("Hello"), check(), silent, check(), spoken]);
    let mut sandbox = Sandbox::new();
    model.connect(&mut sandbox);
    let lines = evaluate(&sandbox, &[16, 16]).unwrap();
    assert!(lines[1].starts_with("16 fail") && lines[2].starts_with("16 pass"), "{lines:#?}");
}

#[test]
fn with_no_model_there_is_no_score() {
    let why = evaluate(&Sandbox::new(), &[1]).unwrap_err();
    assert!(why.starts_with("no model answered") && why.contains("Ollama"), "{why}");
}
