//! A model server on loopback that follows a script.
