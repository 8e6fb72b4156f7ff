//! A track's schedule, and another for each take that can be heard in its place.

use barwright_song::{Id, Song, Ticks};
use barwright_workbench::SongState;
use serde::{Deserialize, Serialize};

use super::Schedule;

/// A version is 0 for the original, and 1 to 3 for takes A to C.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Programme {
    original: Schedule,
    takes: [Option<Schedule>; 3],
    /// Where each meter starts, and the length of its bars.
    meters: Vec<(Ticks, Ticks)>,
}

impl From<Schedule> for Programme {
    fn from(original: Schedule) -> Self {
        Self { original, ..Self::default() }
    }
}

impl Programme {
    pub fn new(open: &SongState, track: Id, schedule: fn(&Song, Id) -> Schedule) -> Self {
        let takes = open.lettered_takes().map(|take| {
            let take = take.filter(|take| take.parts.iter().any(|part| part.track == track))?;
            Some(schedule(&open.audition(take.id), track))
        });
        let changes = open.song.score.meter.iter().filter(|_| takes.iter().any(Option::is_some));
        let meters = changes.map(|change| (change.at, change.meter.bar_length())).collect();
        Self { original: schedule(&open.song, track), takes, meters }
    }

    /// A take that leaves this track alone sounds as the original.
    pub fn schedule(&self, version: usize) -> &Schedule {
        version.checked_sub(1).and_then(|take| self.takes.get(take)?.as_ref()).unwrap_or(&self.original)
    }

    /// The first barline at or after `beat`.
    pub(super) fn barline(&self, beat: f64) -> f64 {
        let (begun, coming) = self.meters.split_at(self.meters.partition_point(|(at, _)| at.beats() <= beat));
        let (start, bar) = begun.last().map_or((0.0, 4.0), |(at, bar)| (at.beats(), bar.beats()));
        (start + ((beat - start) / bar).ceil() * bar).min(coming.first().map_or(f64::INFINITY, |(at, _)| at.beats()))
    }
}
