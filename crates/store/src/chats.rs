//! Chat history, which the store keeps but does not read. It is no part of the log, so undo leaves it alone.

use rusqlite::params;

use crate::error::About;
use crate::{Store, StoreError};

impl Store {
    pub fn append_message(&mut self, chat: u64, json: &str) -> Result<(), StoreError> {
        let sql = &self.database.write()?.sql;
        sql.execute("INSERT INTO messages (chat, json) VALUES (?, ?)", params![chat.cast_signed(), json])
            .and_then(|_| sql.execute_batch("COMMIT"))
            .about(&self.database.shown)
    }

    /// Oldest first.
    pub fn messages(&self, chat: u64) -> Result<Vec<String>, StoreError> {
        self.database.read(|sql| {
            let mut own = sql.prepare("SELECT json FROM messages WHERE chat = ? ORDER BY number")?;
            Ok(own.query_map([chat.cast_signed()], |row| row.get(0))?.collect::<Result<_, _>>()?)
        })
    }

    /// The one with the newest message comes first.
    pub fn chats(&self) -> Result<Vec<u64>, StoreError> {
        self.database.read(|sql| {
            let mut all = sql.prepare("SELECT chat FROM messages GROUP BY chat ORDER BY max(number) DESC")?;
            Ok(all.query_map([], |row| row.get(0).map(i64::cast_unsigned))?.collect::<Result<_, _>>()?)
        })
    }
}
