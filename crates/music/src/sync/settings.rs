//! Merges everything but what the tracks play: the list of tracks, their settings, and the lanes above them.

use barwright_song::merge::ThreeWay;
use barwright_song::{Change, Entry, Id, Score, Sorted, Span, Ticks, Track, Warning};

use super::curves::{self, Tolerant};
use crate::draft::{Draft, splice};

/// A rank just after `previous`, or before every track.
pub fn rank_after(score: &Score, previous: Option<i64>) -> i64 {
    let next = score.tracks.iter().map(Entry::rank).find(|&rank| previous.is_none_or(|previous| rank > previous));
    match (previous, next) {
        (Some(previous), Some(next)) => previous + ((next - previous) / 64).max(1),
        (Some(previous), None) => previous + Track::RANK_STEP,
        (None, next) => next.unwrap_or_default() - Track::RANK_STEP,
    }
}

/// Makes our changes to tracks in `merged`, which starts as theirs.
pub fn tracks(
    base: &Score,
    ours: &Score,
    merged: &mut Score,
    is_untouched: impl Fn(Id) -> bool,
    conflicts: &mut Vec<Warning>,
) {
    let theirs = merged.clone();
    let order = |score: &Score| score.tracks.iter().map(|track| (track.id, track.rank)).collect::<Vec<_>>();
    let keeps_our_order = order(base) == order(&theirs);
    let mut previous = None;
    for track in ours.tracks.iter() {
        let mut warn = |message: String| conflicts.push(Warning::on_track(ours, track.id, None, message));
        let joined = match (base.track(track.id), theirs.track(track.id)) {
            (Some(old), Some(new)) => {
                let (mut clashes, rank) = (Vec::new(), if keeps_our_order { track.rank } else { old.rank });
                let joined = Track::three_way(old, &Track { rank, ..track.clone() }, new, &mut clashes);
                if !clashes.is_empty() {
                    warn(format!(
                        "both sides changed its {}; the DAW's setting stands",
                        clashes.join(", ").replace('_', " ")
                    ));
                }
                joined
            }
            (None, Some(new)) => {
                let Track { drums, drum_names, articulations, locked, .. } = track.clone();
                Track { drums, drum_names, articulations, locked, ..new.clone() }
            }
            (None, None) if keeps_our_order => track.clone(),
            (None, None) => Track { rank: rank_after(merged, previous), ..track.clone() },
            (Some(_), None) => continue,
        };
        previous = Some(joined.rank);
        theirs.track(track.id).map(|new| merged.tracks.remove(new));
        merged.tracks.insert(joined);
    }
    for (old, new) in base
        .tracks
        .iter()
        .filter(|old| ours.track(old.id).is_none())
        .filter_map(|old| Some((old, theirs.track(old.id)?)))
    {
        if is_untouched(old.id) && (Track { rank: new.rank, ..old.clone() }) == *new {
            merged.tracks.remove(new);
        } else {
            conflicts.push(Warning::on_track(
                &theirs,
                new.id,
                None,
                "it was removed here but changed in the DAW, so it is back",
            ));
        }
    }
    for track in merged.tracks.clone().iter() {
        let exists = |id: &Id| merged.track(*id).is_some();
        let sends = track.sends.iter().filter(|send| send.to.as_ref().is_none_or(exists)).cloned().collect();
        merged.tracks.insert(Track {
            parent: track.parent.filter(exists),
            output: track.output.filter(exists),
            sends,
            ..track.clone()
        });
    }
}

/// Makes our changes to the tempo, meter, markers, harmony and details in the draft, which starts as theirs.
pub fn lanes(base: &Score, ours: &Score, draft: &mut Draft, conflicts: &mut Vec<Warning>) {
    tempo(base, ours, draft, conflicts);
    let merged = draft.score_mut();
    let mut clashes = entries(&base.meter, &ours.meter, &mut merged.meter, "meter", |a, b| a.meter == b.meter);
    clashes.extend(entries(&base.markers, &ours.markers, &mut merged.markers, "marker", |a, b| a.name == b.name));
    clashes.extend(entries(&base.keys, &ours.keys, &mut merged.keys, "key", |a, b| a.sharps() == b.sharps()));
    clashes.extend(entries(&base.chords, &ours.chords, &mut merged.chords, "chord", |a, b| a == b));
    let details = |score: &Score| {
        let mut details = Score::default();
        details.info.clone_from(&score.info);
        details
    };
    // A title that both sides changed is the DAW's, and not worth a warning.
    Change::between(&details(base), &details(ours)).iter().for_each(|change| _ = change.apply(merged));
    conflicts.extend(clashes.into_iter().map(|(what, span)| clash(merged, what, span)));
}

fn clash(score: &Score, what: &str, span: Span) -> Warning {
    let message = format!("both sides changed the {what}; the DAW's stands");
    Warning { track: None, bar: Some(score.meter_map().bar_at(span.start)), message }
}

fn tempo(base: &Score, ours: &Score, draft: &mut Draft, conflicts: &mut Vec<Warning>) {
    let ([old, own, new], lane) = ([base, ours, draft.score()].map(curves::tempo), Tolerant::TEMPO);
    let mut merged = draft.score().tempo.clone();
    if merged == base.tempo {
        merged = ours.tempo.clone();
    } else {
        for span in lane.differences(&old, &own).into_iter().filter(|&span| !lane.agree(&own, &new, span)) {
            if lane.agree(&old, &new, span) {
                let after = new.value_at(span.end).filter(|_| span.end < Ticks::LIMIT);
                splice(&mut merged, span, &curves::excerpt(&own, span, lane.resting), after, &mut draft.ids);
            } else {
                conflicts.push(clash(draft.score(), "tempo", span));
            }
        }
    }
    draft.score_mut().tempo = merged;
}

/// For lanes that have one entry at a time. `same` says whether two in one place say the same. Gives the clashes.
fn entries<T: Entry>(
    base: &Sorted<T>,
    ours: &Sorted<T>,
    merged: &mut Sorted<T>,
    what: &'static str,
    same: fn(&T, &T) -> bool,
) -> Vec<(&'static str, Span)> {
    if merged == base {
        merged.clone_from(ours);
        return Vec::new();
    }
    let (mut clashes, mut additions) = (Vec::new(), Vec::new());
    for swap in base.diff(ours) {
        let is_intact = swap.before.as_ref().is_none_or(|before| merged.counterpart(before) == Some(before));
        if is_intact {
            swap.before.as_ref().map(|before| merged.remove(before));
        }
        additions.extend(swap.after.map(|after| (after, is_intact)));
    }
    let theirs = merged.clone();
    for (new, is_intact) in additions {
        match theirs.starting_from(new.span().start).next().filter(|rival| rival.span().start == new.span().start) {
            Some(rival) if same(rival, &new) => {}
            None if is_intact => merged.insert(new),
            _ => clashes.push((what, new.span())),
        }
    }
    clashes
}
