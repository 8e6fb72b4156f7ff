//! Gives the jobs to whichever model the program is set up with.

use std::process::Command;

use super::{Job, Outcome, Verdict, ensure, trial};

/// The model's replies, and its tokens in and out. A request that ends in an error reports none.
type Usage = [u64; 3];

/// Tells a line for each job, and the totals. It fails only if no model answers: a failed job is a result.
pub fn evaluate(jobs: &[Job], program: &dyn Fn() -> Command, tell: &mut dyn FnMut(String)) -> Result<(), String> {
    let sandbox = trial::prepare(&super::Song::empty());
    let mut greeting = program();
    greeting.current_dir(sandbox.path("")).args(["ask", trial::SONG, "Say hello."]);
    let run = crate::Run::of(greeting.output().map_err(|why| why.to_string())?);
    ensure!(run.code == Some(0), "no model answered, so there is no score: {}", last_line(&run.stderr));

    let row = |name: &str, result: &str, [turns, input, output]: Usage| {
        format!("{name:>3}  {result:<6} {turns:>5} {input:>10} {output:>10}")
    };
    tell("job  result turns  tokens in tokens out".to_owned());
    let (mut passes, mut total) = (0, Usage::default());
    for job in jobs {
        let mut used = Usage::default();
        let verdict = attempt(job, program, &mut used);
        passes += usize::from(verdict.is_ok());
        add(&mut total, used);
        tell(match verdict {
            Ok(()) => row(&job.number.to_string(), "pass", used),
            Err(why) => format!("{}  {why}", row(&job.number.to_string(), "fail", used)),
        });
    }
    tell(row("all", &format!("{passes}/{}", jobs.len()), total));
    Ok(())
}

fn attempt(job: &Job, program: &dyn Fn() -> Command, used: &mut Usage) -> Verdict {
    let case = (job.case)();
    let sandbox = trial::prepare(&case.song);
    for turn in &case.turns {
        let before = trial::dump(&sandbox);
        let run = trial::ask(program().current_dir(sandbox.path("")), turn);
        ensure!(run.code == Some(0), "{}", last_line(&run.stderr));
        let counts = run.stderr.lines().find(|line| line.starts_with("steps: ")).unwrap_or_default();
        add(used, counts.split([' ', ',']).filter_map(|word| word.parse().ok()));
        trial::judge(turn, &Outcome { before, after: trial::dump(&sandbox), answer: run.stdout, sandbox: &sandbox })?;
    }
    Ok(())
}

fn add(total: &mut Usage, more: impl IntoIterator<Item = u64>) {
    total.iter_mut().zip(more).for_each(|(sum, more)| *sum += more);
}

fn last_line(stderr: &str) -> &str {
    stderr.lines().last().unwrap_or_default().trim_start_matches("error: ")
}
