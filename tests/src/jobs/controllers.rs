//! Jobs on controllers and articulations.

use serde_json::json;

use super::{Case, Job, Outcome, Scope, Song, Turn, Verdict, band, ensure};

pub const JOBS: &[Job] = &[Job {
    number: 1,
    case: || swell(Song::sketch(band()), "Strings", (9, 16)),
    on_corpus: Some(|| swell(Song::corpus("midi/cc0-do-you-remember.mid"), "cello", (10, 17))),
}];

fn swell(song: Song, track: &'static str, (first, last): (u32, u32)) -> Case {
    let curve = |from, to| vec![("curve", json!({"lane": "cc11", "from": from, "to": to}))];
    let turn = Turn {
        request: format!("Swell the {track} over bars {first}-{last} with CC11"),
        scope: Scope::tracks(track).bars(first, last),
        reference: curve(50, 115),
        near_miss: curve(80, 110),
        check: Box::new(move |outcome| check_swell(outcome, track, first, last)),
    };
    Case { song: song.then("curve", json!({"track": track, "lane": "cc11", "points": "1=90"})), turns: vec![turn] }
}

fn check_swell(Outcome { before, after, .. }: &Outcome, track: &str, first: u32, last: u32) -> Verdict {
    let (old, new, bars) = (before.track(track)?, after.track(track)?, after.bars(first, last));
    let lane = new.lane("cc11")?;
    let beats = (0..).map(|step| bars.start + f64::from(step) / 32.0).take_while(|beat| *beat < bars.end);
    let values: Vec<f64> = beats.map(|beat| (lane.value_at(beat).unwrap_or(0.0) * 127.0).round()).collect();
    let rise = values[values.len() - 1] - values[0];
    ensure!(rise >= 40.0, "it rises by only {rise}");
    ensure!(values.windows(2).all(|pair| (0.0..=2.0).contains(&(pair[1] - pair[0]))), "it falls or jumps");
    ensure!(lane.value_at(bars.end) == old.lane("cc11")?.value_at(bars.end), "it does not go back afterwards");
    ensure!(new.notes == old.notes, "the notes changed");
    Ok(())
}
