//! The whole song at one revision, so that opening replays only the log's end.

use barwright_song::{Change, Score, Song};
use rusqlite::{Connection, params};
use serde::{Deserialize, Serialize};

use crate::codec;
use crate::error::Fault;

#[derive(Serialize, Deserialize)]
struct Checkpoint {
    song: Song,
    /// What turns the score into the baseline, which is then left out of `song`. The two are nearly the same, and this
    /// way they also share their memory once loaded.
    to_baseline: Option<Vec<Change>>,
}

/// Weighs replaying the log against loading the checkpoint, in bytes to decode. A new checkpoint is due only once the
/// edits have outweighed the song, so its cost per edit does not depend on the song's size.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Backlog {
    checkpoint: usize,
    log: usize,
}

impl Backlog {
    /// What fetching and applying even the smallest patch is worth.
    const PER_REVISION: usize = 2048;
    const NEGLIGIBLE: usize = 512 * 1024;

    pub fn plus(self, patch_size: usize) -> Self {
        Self { log: self.log + patch_size + Self::PER_REVISION, ..self }
    }

    pub fn is_due(self) -> bool {
        self.log > self.checkpoint.max(Self::NEGLIGIBLE)
    }
}

/// Takes the place of the last one, whose pages it reuses.
pub(crate) fn save(sql: &Connection, revision: i64, song: &Song) -> Result<Backlog, Fault> {
    let changes = Change::between(&song.score, &song.baseline);
    // A NaN, which equals nothing, would give changes that never apply.
    let checkpoint = match applied(&song.score, &changes) {
        Some(_) => Checkpoint { song: Song { baseline: Score::default(), ..song.clone() }, to_baseline: Some(changes) },
        None => Checkpoint { song: song.clone(), to_baseline: None },
    };
    let (bytes, size) = codec::encode(&checkpoint)?;
    sql.execute("DELETE FROM checkpoint", [])?;
    sql.execute("INSERT INTO checkpoint VALUES (?, ?)", params![revision, bytes])?;
    Ok(Backlog { checkpoint: size, log: 0 })
}

pub(crate) fn revision(sql: &Connection) -> Result<i64, Fault> {
    Ok(sql.query_row("SELECT revision FROM checkpoint", [], |row| row.get(0))?)
}

pub(crate) fn load(sql: &Connection) -> Result<(Song, Backlog), Fault> {
    let bytes: Vec<u8> = sql.query_row("SELECT song FROM checkpoint", [], |row| row.get(0))?;
    let (Checkpoint { mut song, to_baseline }, size) = codec::decode(&bytes)?;
    if let Some(changes) = to_baseline {
        let misfit = || Fault::Damaged("its copy of what the DAW holds does not fit the song".to_owned());
        song.baseline = applied(&song.score, &changes).ok_or_else(misfit)?;
    }
    Ok((song, Backlog { checkpoint: size, log: 0 }))
}

fn applied(score: &Score, changes: &[Change]) -> Option<Score> {
    let mut score = score.clone();
    changes.iter().all(|change| change.apply(&mut score)).then_some(score)
}
