//! The user's saved maps and map files. This crate does no I/O, so its caller reaches them.

use std::fmt::Debug;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MapKind {
    Articulations,
    Drums,
}

/// An error is one line that says what to do.
pub trait MapLibrary: Debug + Send + Sync {
    /// The names of the saved maps, in order.
    fn names(&self, kind: MapKind) -> Vec<String>;
    /// The text of the map with this name, in whatever case, if there is one.
    fn saved(&self, kind: MapKind, name: &str) -> Result<Option<String>, String>;
    /// The text of a map file.
    fn file(&self, path: &str) -> Result<String, String>;
}

/// A map that an operation asks to have kept for other songs.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct MapToSave {
    pub kind: MapKind,
    pub name: String,
    pub text: String,
}
