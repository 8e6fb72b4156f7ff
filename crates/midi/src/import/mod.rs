//! From a MIDI file to a score.

mod container;
mod events;
mod marks;
mod track;

use barwright_song::limits::{self, LimitError};
use barwright_song::origin::{MidiOrigin, MidiTrack, Origin};
use barwright_song::{Clip, Event, Id, IdSource, Imported, MeterMap, Score, Span, Ticks, Timeline, Track, Warning};

use self::container::Container;
use self::track::{Contents, TrackReader};
use crate::clock::Clock;
use crate::text;

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum ImportError {
    #[error("the file is empty; export it again as a Standard MIDI File")]
    Empty,
    #[error("it is not a MIDI file; export it again as a Standard MIDI File (.mid)")]
    NotMidi,
    #[error("the MIDI file is truncated before its first track; copy or export it again")]
    NoTracks,
    #[error("the MIDI file has more than {0}; export a part of it")]
    TooMany(&'static str),
    #[error(transparent)]
    Limit(#[from] LimitError),
}

/// A damaged file gives what can be read, with warnings.
pub fn import(bytes: &[u8]) -> Result<Imported, ImportError> {
    let file = Container::read(bytes)?;
    let clock = Clock::new(file.division, |ticks_a_second| marks::timecode_tempo(&file, ticks_a_second));
    let mut reader = TrackReader::new(&clock);
    let mut tracks: Vec<Contents> = Vec::with_capacity(file.tracks.len());
    for bytes in &file.tracks {
        // The tracks of format 2 play one after another.
        let start = tracks.last().filter(|_| file.format == 2).map_or(0, |previous| previous.end_tick);
        tracks.push(reader.read(bytes, start)?);
    }
    let (mut score, mut ids) = (Score::default(), IdSource::starting_at(reader.next_id));
    marks::fill_lanes(&mut score, &tracks, &mut ids);
    let Container { format, division, other_chunks, warnings, .. } = file;
    let mut builder = Builder { meter: score.meter_map(), score, ids, clock: &clock, warnings };
    let tracks = tracks.into_iter().enumerate().map(|(index, contents)| builder.add(contents, index == 0)).collect();
    limits::check(&builder.score)?;
    let origin = Origin::Midi(MidiOrigin { format, division, tracks, other_chunks });
    Ok(Imported { score: builder.score, origin, warnings: builder.warnings })
}

/// Whether the file has all its tracks, to their ends. One that is still being written does not.
pub fn is_complete(bytes: &[u8]) -> bool {
    Container::read(bytes).is_ok_and(|file| file.is_complete)
}

struct Builder<'a> {
    score: Score,
    meter: MeterMap,
    ids: IdSource,
    clock: &'a Clock,
    warnings: Vec<Warning>,
}

impl Builder<'_> {
    /// More would bury the rest.
    const MAX_WARNINGS: usize = 50;

    fn add(&mut self, contents: Contents, is_first: bool) -> MidiTrack {
        let is_conductor = contents.is_conductor(is_first);
        let Contents { notes, lanes, name, marks, events, end_tick, flaws } = contents;
        let marks = marks.into_iter().map(|(event, _)| event).collect();
        let mut source = MidiTrack { end: self.clock.song_time(end_tick), name, marks, ..MidiTrack::default() };
        if is_conductor {
            let title = source.name.as_ref().filter(|_| is_first).and_then(text::title);
            self.score.info.extend(title.map(|title| ("Title".to_owned(), title)));
            source.leftovers = events;
        } else {
            let id = self.add_track(source.name.as_ref());
            let mut own = Timeline::new(id);
            own.lanes = lanes.into_iter().map(|(target, points)| (target, points.into_iter().collect())).collect();
            own.events = events.into_iter().collect();
            let content = Timeline { notes, ..Timeline::new(self.ids.fresh()) };
            if let Some(last) = content.notes.end() {
                let span = Span::new(Ticks::ZERO, self.clip_end(last, source.end));
                own.clips.insert(Clip::plain(self.ids.fresh(), span, content.id));
            }
            self.score.set_timeline(own);
            self.score.set_timeline(content);
            source.track = Some(id);
        }
        for (flaw, tick) in flaws {
            if self.warnings.len() < Self::MAX_WARNINGS {
                let bar = Some(self.meter.bar_at(self.clock.song_time(tick).min(source.end)));
                let track = source.track.map(|track| self.score.track_label(track));
                self.warnings.push(Warning { track, bar, message: flaw.message().to_owned() });
            } else if self.warnings.len() == Self::MAX_WARNINGS {
                self.warnings.push(Warning::new("more tracks are damaged than are listed here"));
            }
        }
        source
    }

    fn add_track(&mut self, name: Option<&Event>) -> Id {
        let rank = self.score.tracks.last().map_or(0, |last| last.rank + Track::RANK_STEP);
        let track = Track::new(&mut self.ids, rank, &name.map(text::of).unwrap_or_default());
        let id = track.id;
        self.score.tracks.insert(track);
        id
    }

    /// Whole bars of rest before the track's end are meant, as in a loop. A great many are a program's slip.
    fn clip_end(&self, last_note: Ticks, track_end: Ticks) -> Ticks {
        const MAX_REST: u32 = 16;
        let notes = Span::new(Ticks::ZERO, last_note);
        let (needed, ended_in) = (self.meter.whole_bars(notes).end, self.meter.bar_at(track_end));
        let is_meant = ended_in.saturating_sub(self.meter.bar_at(needed)) <= MAX_REST;
        if is_meant { needed.max(self.meter.bar_start(ended_in)) } else { needed }
    }
}
