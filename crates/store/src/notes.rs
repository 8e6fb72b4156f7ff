//! Small facts about the song file that are no part of its log, so that undo leaves them alone.

use rusqlite::{OptionalExtension, params};

use crate::error::About;
use crate::{Store, StoreError};

impl Store {
    pub fn note(&self, name: &str) -> Result<Option<String>, StoreError> {
        self.database.read(|sql| {
            Ok(sql.query_row("SELECT json FROM notes WHERE name = ?", [name], |row| row.get(0)).optional()?)
        })
    }

    pub fn set_note(&mut self, name: &str, json: &str) -> Result<(), StoreError> {
        let sql = &self.database.write()?.sql;
        sql.execute("INSERT OR REPLACE INTO notes (name, json) VALUES (?, ?)", params![name, json])
            .and_then(|_| sql.execute_batch("COMMIT"))
            .about(&self.database.shown)
    }
}
