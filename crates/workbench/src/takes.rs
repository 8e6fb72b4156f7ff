//! The takes that a window offers to hear.

use barwright_song::{Id, Song, Take};

use crate::SongState;

const LETTERS: [&str; 3] = ["A", "B", "C"];

impl SongState {
    /// Takes A, B and C. Those with other names stand in, in order, for any that are missing.
    pub fn lettered_takes(&self) -> [Option<&Take>; 3] {
        let is_called = |take: &Take, letter: &str| take.name.trim().eq_ignore_ascii_case(letter);
        let mut others = self.song.takes.iter().filter(|take| !LETTERS.iter().any(|letter| is_called(take, letter)));
        LETTERS.map(|letter| self.song.takes.iter().find(|take| is_called(take, letter)).or_else(|| others.next()))
    }

    /// The song as it would be with `take` kept.
    pub fn audition(&self, take: Id) -> Song {
        Song { score: barwright_music::takes::audition(&self.song, take), ..self.song.clone() }
    }
}
