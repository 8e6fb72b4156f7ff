//! Notation, theory and operations: pure functions of a song.
