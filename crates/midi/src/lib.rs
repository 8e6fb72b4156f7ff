//! Standard MIDI Files to and from songs.
