//! Warnings, gathered so that each is given once for a track, with the first bar that it applies to.

use std::collections::BTreeMap;

use barwright_song::{Id, Score, Ticks, Warning};

#[derive(Default)]
pub struct Notices(BTreeMap<(Option<Id>, String), (Option<Ticks>, usize)>);

impl Notices {
    pub fn add(&mut self, track: Option<Id>, at: Option<Ticks>, message: impl Into<String>) {
        let (first, count) = self.0.entry((track, message.into())).or_insert((at, 0));
        *first = (*first).into_iter().chain(at).min();
        *count += 1;
    }

    pub fn into_warnings(self, score: &Score) -> Vec<Warning> {
        let meter = score.meter_map();
        let warnings = self.0.into_iter().map(|((track, message), (first, count))| Warning {
            track: track.map(|track| score.track_label(track)),
            bar: first.map(|at| meter.bar_at(at)),
            message: if count > 1 { format!("{message} ({count} in all)") } else { message },
        });
        warnings.collect()
    }
}
