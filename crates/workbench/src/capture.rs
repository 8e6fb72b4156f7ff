//! Taking in what a plugin has heard.

use barwright_music::sync::{self, Merged, Observation};
use barwright_music::{Context, report};
use barwright_song::diff::touched_tracks;
use barwright_song::{Id, IdSource, Patch, Role, Scope, Score, Song, Span, Track, Warning};
use barwright_store::{Author, Turn};

use crate::error::{Error, Result};
use crate::{Heard, Session, session};

impl Session {
    /// Merges the DAW's part. That is no step for undo, which goes on to the user's own last edit.
    pub(crate) fn capture(&mut self, heard: &Heard) -> Result<Vec<Warning>> {
        let middle_c = self.middle_c;
        let context = || session::context(&Scope::default(), middle_c);
        let merged = self.take_in(Author::Capture, "capture", heard, |song| {
            let mut merged = sync::observed(song, &heard.parts, &context())?;
            // The merge writes our edits afresh, but an undo knows them by their ids.
            if merged.song.baseline != song.baseline
                && touched_tracks(&song.baseline, &song.score).contains(&heard.track)
            {
                merged.song.score =
                    playing(&song.score, &[whole_part(&merged.song.score, heard.track)], &context())?.song.score;
            }
            Ok(merged)
        })?;
        Ok(merged.conflicts)
    }

    /// Writes free playing into the song, as an edit, and says what changed.
    pub(crate) fn recall(&mut self, heard: &Heard) -> Result<String> {
        let middle_c = self.middle_c;
        let context = || session::context(&Scope::default(), middle_c);
        let merged = self.take_in(Author::Person, "recall", heard, |song| {
            let played = playing(&song.score, &heard.parts, &context())?;
            Ok(Merged { song: Song { score: played.song.score, ..song.clone() }, ..played })
        })?;
        Ok(merged.changes)
    }

    fn take_in(
        &mut self,
        author: Author,
        verb: &str,
        heard: &Heard,
        merge: impl Fn(&Song) -> Result<Merged>,
    ) -> Result<Merged> {
        self.store.refresh()?;
        let base = self.song().clone();
        let merged = merge(&prepared(&base, heard))?;
        if merged.song == base {
            return Ok(merged);
        }
        let changes = report::describe(&base.score, &merged.song.score, self.middle_c);
        let label = format!("{verb} {}", merged.song.score.track_label(heard.track));
        let (turn, summary) = (Turn { id: fastrand::u64(..), author, label }, report::summary(&changes));
        self.store.commit(&turn, &summary, |song, _| {
            let merged = if *song == base { merged } else { merge(&prepared(song, heard))? };
            Ok::<_, Error>((Patch::between(song, &merged.song), merged))
        })
    }
}

/// `song` with the track, the tempo and the meter. Where the song has its own tempo or meter, that stays.
fn prepared(song: &Song, heard: &Heard) -> Song {
    let mut new = song.clone();
    if song.score.track(heard.track).or(song.baseline.track(heard.track)).is_none() {
        let others = song.score.tracks.iter().filter(|track| track.role != Role::Master);
        let rank = others.map(|track| track.rank).max().unwrap_or(0).saturating_add(Track::RANK_STEP);
        let track =
            Track { id: heard.track, ..Track::new(&mut IdSource::seeded(fastrand::u64(..)), rank, &heard.name) };
        new.baseline.tracks.insert(track.clone());
        new.score.tracks.insert(track);
    }
    if let Some(tempo) = &heard.tempo {
        new.baseline.tempo = tempo.clone();
        if song.score.tempo == song.baseline.tempo {
            new.score.tempo = tempo.clone();
        }
    }
    if let Some(meter) = &heard.meter {
        new.baseline.meter = meter.clone();
        if song.score.meter == song.baseline.meter {
            new.score.meter = meter.clone();
        }
    }
    new
}

/// `score`, changed no more than it must be to play `parts`.
fn playing(score: &Score, parts: &[Observation], context: &Context) -> Result<Merged> {
    let unedited = Song { score: score.clone(), baseline: score.clone(), ..Song::default() };
    Ok(sync::observed(&unedited, parts, context)?)
}

fn whole_part(score: &Score, track: Id) -> Observation {
    let curves = score.targets(track).into_iter().map(|target| (target, score.curve(track, target))).collect();
    Observation { track, span: Span::ALL, notes: score.notes(track, Span::ALL), curves }
}
