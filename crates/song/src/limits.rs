//! What a score must satisfy for the rest of the program to walk it safely.

use std::collections::HashMap;

use crate::{Clip, Entry, Id, Role, Score, Span, Ticks, Track};

/// How deep clips may lie inside clips.
pub const MAX_DEPTH: usize = 128;
/// How many notes may sound. Controller points, and passes of loops, may each be as many again.
pub const MAX_SOUNDING: u64 = 5_000_000;

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum LimitError {
    #[error("a clip on {track} contains itself, through an alias; replace that alias with a copy")]
    AliasCycle { track: String },
    #[error("the clips on {track} are nested more than {MAX_DEPTH} deep; flatten them")]
    TooDeep { track: String },
    #[error(
        "more than 5 million {what} would sound, counting up to {track}; look there for a tiny loop in a long clip"
    )]
    TooMany { track: String, what: &'static str },
    #[error("the sound of {track} is routed back into it; change that output or switch off that send")]
    RoutingCycle { track: String },
}

/// Takes time in proportion to what is stored, however much would sound.
pub fn check(score: &Score) -> Result<(), LimitError> {
    let (mut depths, mut total) = (HashMap::new(), Tally::default());
    for Track { id, .. } in score.tracks.iter() {
        let track = || score.track_label(*id);
        match depth(score, *id, 0, &mut depths) {
            Err(Nesting::Cycle) => return Err(LimitError::AliasCycle { track: track() }),
            Err(Nesting::TooDeep) => return Err(LimitError::TooDeep { track: track() }),
            Ok(_) => {}
        }
        total.count(score, *id, Span::ALL, 1).map_err(|what| LimitError::TooMany { track: track(), what })?;
    }
    routing_order(score).map(drop)
}

enum Nesting {
    Cycle,
    TooDeep,
}

/// How many levels lie below `timeline`. `known` has none for a timeline that is still being walked.
fn depth(score: &Score, timeline: Id, above: usize, known: &mut HashMap<Id, Option<usize>>) -> Result<usize, Nesting> {
    let below = match known.get(&timeline) {
        Some(below) => below.ok_or(Nesting::Cycle)?,
        None if above > MAX_DEPTH => return Err(Nesting::TooDeep),
        None => {
            known.insert(timeline, None);
            let mut below = 0;
            for clip in score.timeline(timeline).clips.iter() {
                below = below.max(1 + depth(score, clip.timeline, above + 1, known)?);
            }
            known.insert(timeline, Some(below));
            below
        }
    };
    if above + below > MAX_DEPTH { Err(Nesting::TooDeep) } else { Ok(below) }
}

#[derive(Default)]
struct Tally {
    notes: u64,
    points: u64,
    passes: u64,
}

impl Tally {
    /// Adds `window` of `timeline`, played `times` over. The error names what there is too much of.
    fn count(&mut self, score: &Score, timeline: Id, window: Span, times: u64) -> Result<(), &'static str> {
        let timeline = score.timeline(timeline);
        let add = |total: &mut u64, count: usize, what: &'static str| {
            *total = total.saturating_add(times.saturating_mul(count as u64));
            if *total > MAX_SOUNDING { Err(what) } else { Ok(()) }
        };
        let points: usize = timeline.lanes.values().map(|lane| 1 + lane.count_overlapping(window)).sum();
        add(&mut self.notes, timeline.notes.count_overlapping(window), "notes")?;
        add(&mut self.points, points + timeline.events.count_overlapping(window), "controller points")?;
        add(&mut self.passes, 1, "clips and loop passes")?;
        for clip in timeline.clips.overlapping(window).filter(|clip| !clip.muted) {
            for (played, repeats) in windows(clip, window) {
                self.count(score, clip.timeline, played, times.saturating_mul(repeats))?;
            }
        }
        Ok(())
    }
}

/// The stretches of its timeline that `clip` plays in `within`, and how often: a first, the whole loop, and a last.
fn windows(clip: &Clip, within: Span) -> impl Iterator<Item = (Span, u64)> + use<> {
    let windows = clip.trimmed(within).map(|clip| match clip.active_repeat() {
        None => vec![(clip.span().shifted(clip.offset - clip.start), 1)],
        Some(repeat) => {
            let (rest, period) = ((clip.length - (repeat.end - clip.offset)).0, repeat.length().0);
            let last = Span::new(repeat.start, repeat.start + Ticks(rest % period));
            vec![(Span::new(clip.offset, repeat.end), 1), (repeat, (rest / period) as u64), (last, 1)]
        }
    });
    windows.into_iter().flatten().filter(|(span, times)| !span.is_empty() && *times > 0)
}

/// The tracks that `track` feeds: its output, then the sends that are on.
fn feeds(track: &Track, master: Option<Id>) -> impl Iterator<Item = Id> {
    let output = track.output.or(master).filter(|_| track.role != Role::Master);
    output.into_iter().chain(track.sends.iter().filter(|send| send.enabled.is_on()).filter_map(|send| send.to))
}

/// The tracks, each one before all that it feeds.
pub fn routing_order(score: &Score) -> Result<Vec<&Track>, LimitError> {
    let master = score.master().map(|master| master.id);
    let mut inputs: HashMap<Id, (usize, &Track)> = score.tracks.iter().map(|track| (track.id, (0, track))).collect();
    for target in score.tracks.iter().flat_map(|track| feeds(track, master)) {
        inputs.entry(target).and_modify(|(count, _)| *count += 1);
    }
    let mut order: Vec<&Track> = score.tracks.iter().filter(|track| inputs[&track.id].0 == 0).collect();
    let mut next = 0;
    while let Some(&track) = order.get(next) {
        next += 1;
        for target in feeds(track, master) {
            let Some((count, target)) = inputs.get_mut(&target) else { continue };
            *count -= 1;
            if *count == 0 {
                order.push(target);
            }
        }
    }
    let mut stuck = score.tracks.iter().filter(|track| inputs[&track.id].0 > 0);
    match stuck.clone().find(|track| track.role != Role::Master).or_else(|| stuck.next()) {
        Some(track) => Err(LimitError::RoutingCycle { track: score.track_label(track.id) }),
        None => Ok(order),
    }
}
