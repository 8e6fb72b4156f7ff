//! Turns a song into samples, with built-in instruments.
