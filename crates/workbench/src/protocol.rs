//! What a window says to the workbench, and what it draws.

use std::path::PathBuf;

use barwright_music::sync::Observation;
use barwright_song::{Id, MeterChange, Point, Scope, Snapshot, Song, Sorted};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq)]
pub enum Command {
    /// Opens a `.barwright` song. A `.dawproject` or `.mid` is merged into the open song if it is a snapshot of that,
    /// and is otherwise imported as a new song in the user's folder.
    Open(PathBuf),
    /// Names the DAW that the window is in, whose name for middle C is then used unless the user has set one.
    Host(String),
    /// Starts an empty song in the user's folder.
    NewSong,
    /// A request for the agent or, after a `/`, a command.
    Send {
        text: String,
        scope: Scope,
    },
    /// Stops the agent's turn. What it has edited stays, and can be undone.
    Cancel,
    Undo,
    Redo,
    /// Makes the take with this name part of the song.
    Keep(String),
    /// Writes a `.mid` or a `.dawproject`, by extension.
    Export(PathBuf),
    /// Saves the choice of model, then checks it. A `key` replaces the saved one, and an empty one removes it.
    SetModel {
        settings: ModelSettings,
        key: Option<String>,
    },
    /// Finds out which model would answer, and updates [`State::model`].
    CheckModel,
    /// Merges the DAW's part, as a plugin heard it.
    Capture(Heard),
    /// Writes what was played with the transport stopped into the song, as an edit.
    Recall(Heard),
}

/// What a plugin heard on one track.
#[derive(Clone, Debug, PartialEq)]
pub struct Heard {
    pub track: Id,
    /// For the track, if the song does not have it yet.
    pub name: String,
    pub parts: Vec<Observation>,
    /// The DAW's whole map, if it is not as the baseline has it.
    pub tempo: Option<Sorted<Point>>,
    pub meter: Option<Sorted<MeterChange>>,
}

/// All that a window shows. It lives in the workbench, so it outlasts the window.
#[derive(Clone, Debug, Default)]
pub struct State {
    pub song: Option<SongState>,
    pub chat: Vec<ChatEntry>,
    /// What a DAW's script last pointed at, after a number that is new each time.
    pub selection: Option<(u64, Scope)>,
    /// A turn or an import is under way.
    pub busy: bool,
    pub model: ModelStatus,
    pub settings: ModelSettings,
    /// A key is saved for the address in `settings`. The key itself never comes back out.
    pub has_key: bool,
    /// How many captures and recalls have been dealt with, whatever came of them.
    pub heard: u64,
}

#[derive(Clone, Debug, Default)]
pub struct SongState {
    pub path: PathBuf,
    pub revision: u64,
    pub song: Song,
    /// The octave number of middle C.
    pub middle_c: i8,
    /// The newest file from the DAW that the song has taken in. Its age is always shown.
    pub snapshot: Option<Snapshot>,
    /// A snapshot saved here is merged before the next message.
    pub inbox: PathBuf,
    /// What an undo would unmake, in words.
    pub undo: Option<String>,
    pub redo: Option<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum ChatEntry {
    /// What the user sent, and its scope in words.
    User {
        text: String,
        scope: String,
    },
    /// Markdown. It grows while the model writes.
    Assistant(String),
    Reasoning(String),
    /// An operation, run by the agent or by a `/command`. Its `result` is plain text for a fixed-width font, computed
    /// from the real diff, and is absent while it runs.
    Operation {
        command: String,
        result: Option<Result<String, String>>,
    },
    Notice(String),
    /// Says what went wrong and what to do.
    Error(String),
}

/// An empty address means a local server, if one answers. An empty model means the server's first.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct ModelSettings {
    pub base_url: String,
    pub model: String,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub enum ModelStatus {
    /// Nothing touches the network until a window or a request asks.
    #[default]
    Unchecked,
    Checking,
    /// `choices` are all the models that the server lists.
    Ready {
        base_url: String,
        model: String,
        choices: Vec<String>,
    },
    /// Says how to connect one.
    Missing(String),
}

/// A `/command`, for help and completion.
#[derive(Clone, Debug, PartialEq)]
pub struct CommandHelp {
    /// Without the `/`.
    pub name: String,
    pub summary: String,
    /// A whole line that works, with the `/`.
    pub example: String,
}
