//! DAWproject files to and from songs.
