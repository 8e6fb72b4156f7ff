//! The score's lanes, from the tempos, meters, keys and markers of every track.

use std::collections::BTreeMap;

use barwright_song::{
    Id, IdSource, KeyChange, Marker, Message, MeterChange, Mode, NoteName, Point, Score, TempoMap, Ticks,
};

use super::container::Container;
use super::events::{Events, Raw};
use super::track::Contents;
use crate::mark::{MICROSECONDS_A_MINUTE, Mark};
use crate::meta;

pub(super) fn fill_lanes(score: &mut Score, tracks: &[Contents], ids: &mut IdSource) {
    let defaults = Mark::DEFAULTS;
    let mut written = Vec::new();
    for (index, track) in tracks.iter().enumerate() {
        written.extend(track.marks.iter().map(|(event, mark)| (mark.force(index), (event.at, event.id, mark))));
    }
    written.sort_by_key(|(force, _)| *force);
    let written = written.into_iter().map(|(_, mark)| mark);
    // Only markers stand side by side on a tick.
    let mut holding = BTreeMap::new();
    for (at, id, mark) in defaults.iter().map(|mark| (Ticks::ZERO, ids.fresh(), mark)).chain(written) {
        holding.insert((at, mark.kind(), matches!(mark, Mark::Marker(_)).then_some(id)), (id, mark));
    }
    for ((at, ..), (id, mark)) in holding {
        match *mark {
            Mark::Tempo(microseconds) => score.tempo.insert(Point::step(id, at, bpm(microseconds))),
            Mark::Meter(meter) => score.meter.insert(MeterChange { id, at, meter }),
            Mark::Key { sharps, minor } => {
                let (tonic, mode) = if minor { (sharps + 3, Mode::Minor) } else { (sharps, Mode::Major) };
                score.keys.insert(KeyChange { id, at, tonic: NoteName(tonic), mode });
            }
            Mark::Marker(ref name) => score.markers.insert(Marker { id, at, name: name.clone(), color: None }),
        }
    }
}

fn bpm(microseconds: u32) -> f64 {
    MICROSECONDS_A_MINUTE / f64::from(microseconds)
}

/// In an SMPTE file, no event's beat is known until the tempos of all the tracks are.
pub(super) fn timecode_tempo(file: &Container<'_>, ticks_a_second: f64) -> TempoMap {
    let (mut changes, mut start) = (BTreeMap::from([(0, TempoMap::DEFAULT_BPM)]), 0);
    for track in &file.tracks {
        let mut events = Events::new(track, start);
        while let Some(event) = events.next() {
            if let Raw::Meta(meta::TEMPO, bytes) = event
                && let Some(Mark::Tempo(microseconds)) = Mark::decode(&Message::Meta(meta::TEMPO, bytes.to_vec()))
            {
                changes.insert(events.tick, bpm(microseconds));
            }
        }
        start = if file.format == 2 { events.tick } else { 0 };
    }
    let (mut last, mut seconds) = (Point::step(Id(0), Ticks::ZERO, TempoMap::DEFAULT_BPM), 0.0);
    let points = changes.into_iter().map(|(tick, bpm)| {
        let length = Ticks::from_beats((tick as f64 / ticks_a_second - seconds) * last.value / 60.0);
        // Counting on from the rounded place keeps errors from adding up.
        seconds += length.beats() * 60.0 / last.value;
        last = Point::step(Id(0), (last.at + length).min(Ticks::LIMIT), bpm);
        last
    });
    TempoMap::new(&points.collect::<Vec<_>>())
}
