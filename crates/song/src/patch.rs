//! One edit to a song, which can be checked, made and unmade.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::diff::TrackDiff;
use crate::origin::Origin;
use crate::{Change, Entry, Id, Score, Snapshot, Song, Sorted, Span, Swap, Take};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Patch {
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub score: Vec<Change>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub baseline: Vec<Change>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub takes: Vec<Swap<Take>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub origin: Option<Swap<Arc<Origin>>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub snapshot: Option<Swap<Snapshot>>,
    /// What its author looked at. This matters only until the patch is made, so it is not stored.
    #[serde(skip)]
    pub reads: Vec<Aspect>,
}

/// A part of a score that an edit can depend on.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Aspect {
    Part { track: Id, span: Span },
    Tempo,
    Meter,
    Harmony(Span),
}

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("someone else changed {moved} in the meantime; look again, then repeat the edit")]
pub struct Stale {
    pub moved: String,
}

impl Patch {
    pub fn between(old: &Song, new: &Song) -> Self {
        Self {
            score: Change::between(&old.score, &new.score),
            baseline: Change::between(&old.baseline, &new.baseline),
            takes: old.takes.diff(&new.takes),
            origin: Swap::between(&old.origin, &new.origin),
            snapshot: Swap::between(&old.snapshot, &new.snapshot),
            reads: Vec::new(),
        }
    }

    pub fn is_empty(&self) -> bool {
        let has_lists = !(self.score.is_empty() && self.baseline.is_empty() && self.takes.is_empty());
        !has_lists && self.origin.is_none() && self.snapshot.is_none()
    }

    pub fn inverse(&self) -> Self {
        Self {
            score: self.score.iter().rev().map(Change::inverse).collect(),
            baseline: self.baseline.iter().rev().map(Change::inverse).collect(),
            takes: self.takes.iter().rev().map(Swap::inverse).collect(),
            origin: self.origin.as_ref().map(Swap::inverse),
            snapshot: self.snapshot.as_ref().map(Swap::inverse),
            reads: Vec::new(),
        }
    }

    /// `song` with the whole patch made. It is refused if anything that it writes is not as it expects.
    pub fn applied_to(&self, song: &Song) -> Result<Song, Stale> {
        let mut new = song.clone();
        let stale = |moved: String| Err(Stale { moved });
        if let Some(change) = self.score.iter().find(|change| !change.apply(&mut new.score)) {
            return stale(change.describe(&song.score));
        }
        if let Some(change) = self.baseline.iter().find(|change| !change.apply(&mut new.baseline)) {
            return stale(format!("the DAW's copy of {}", change.describe(&song.baseline)));
        }
        if !self.takes.iter().all(|swap| new.takes.apply(swap)) {
            return stale("the takes".to_owned());
        }
        if !self.replace_source(&mut new) {
            return stale("the last snapshot".to_owned());
        }
        Ok(new)
    }

    /// Swaps the origin and the snapshot, and says whether both were as expected.
    pub(crate) fn replace_source(&self, song: &mut Song) -> bool {
        self.origin.as_ref().is_none_or(|swap| swap.replace(&mut song.origin))
            & self.snapshot.as_ref().is_none_or(|swap| swap.replace(&mut song.snapshot))
    }

    /// Refuses the patch if anything that it read is different `now` from when its author had `seen` it.
    pub fn check_reads(&self, seen: &Score, now: &Score) -> Result<(), Stale> {
        self.reads.iter().find_map(|aspect| aspect.moved(seen, now)).map_or(Ok(()), |moved| Err(Stale { moved }))
    }
}

impl Aspect {
    fn moved(self, seen: &Score, now: &Score) -> Option<String> {
        fn differs<T: Entry>(old: &Sorted<T>, new: &Sorted<T>, span: Span) -> bool {
            !old.overlapping(span).eq(new.overlapping(span))
        }
        match self {
            Self::Tempo => (seen.tempo != now.tempo).then(|| "the tempo".to_owned()),
            Self::Meter => (seen.meter != now.meter).then(|| "the meter".to_owned()),
            Self::Harmony(span) => {
                (seen.keys != now.keys || differs(&seen.chords, &now.chords, span)).then(|| "the harmony".to_owned())
            }
            Self::Part { track, span } => {
                let moved = TrackDiff::new(seen, now, track).spans().into_iter().find_map(|s| s.intersect(span))?;
                Some(format!("{} in {}", now.track_label(track), now.meter_map().bars(moved)))
            }
        }
    }
}
