//! An open song with its agent: commands in, events out.

mod protocol;

pub use protocol::{ChatEntry, Command, CommandHelp, ModelSettings, ModelStatus, SongState, State};
