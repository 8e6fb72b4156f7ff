//! Reaching the user's maps from an operation.

use super::Draft;
use crate::refusal::{Refusal, Result, refusal, refuse};
use crate::{MapKind, MapLibrary, MapToSave, words};

impl Draft<'_> {
    fn library(&self) -> Result<&dyn MapLibrary> {
        self.context.maps.as_deref().ok_or_else(|| refusal!("saved maps are out of reach here; give the map as text"))
    }

    pub fn map_names(&self, kind: MapKind) -> Vec<String> {
        self.library().map(|library| library.names(kind)).unwrap_or_default()
    }

    pub fn saved_map(&self, kind: MapKind, name: &str) -> Result<String> {
        self.library()?.saved(kind, name).map_err(Refusal)?.ok_or_else(|| {
            let (names, name) = (self.map_names(kind), name.escape_debug());
            match names.is_empty() {
                true => refusal!("there is no saved map \"{name}\", nor any other; give the map's text with its name"),
                false => refusal!("there is no saved map \"{name}\"; use one of {}", words::list(names, 16)),
            }
        })
    }

    pub fn map_file(&self, path: &str) -> Result<String> {
        self.library()?.file(path).map_err(Refusal)
    }

    /// Asks for a map to be kept. Undo cannot bring a file back, so one that `differs` goes only with `replace`.
    pub fn save_map(&mut self, map: MapToSave, replace: bool, differs: impl Fn(&str) -> bool) -> Result<()> {
        match self.library()?.saved(map.kind, &map.name).map_err(Refusal)? {
            Some(saved) if !differs(&saved) => {}
            Some(_) if !replace => {
                refuse!("a different map is saved as \"{}\"; give another name, or replace to overwrite it", map.name)
            }
            _ => self.to_save = Some(map),
        }
        Ok(())
    }
}
