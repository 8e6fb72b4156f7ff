//! A workbench, which the instances on one song share along with its chat.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

use barwright_workbench::{ChatEntry, Command, State, Workbench};

use crate::guard::lock;
use crate::hub::Waker;

pub struct Desk {
    workbench: Workbench,
    /// The file that it was last told to open. Instances restored together meet by it, before the song has loaded.
    asked_for: Mutex<Option<PathBuf>>,
    /// It has been told to make a song for a capture.
    is_starting: AtomicBool,
    /// How many captures and recalls it has been sent.
    sent: AtomicU64,
    knows_host: AtomicBool,
}

impl Desk {
    pub fn start(waker: Waker, song: Option<PathBuf>) -> Arc<Self> {
        let desk = Self {
            workbench: Workbench::start(move || waker.wake()),
            asked_for: Mutex::default(),
            is_starting: false.into(),
            sent: 0.into(),
            knows_host: false.into(),
        };
        song.into_iter().for_each(|path| desk.send(Command::Open(path)));
        Arc::new(desk)
    }

    pub fn send(&self, command: Command) {
        match &command {
            Command::Open(path) => *lock(&self.asked_for) = Some(path.clone()),
            Command::NewSong => *lock(&self.asked_for) = None,
            Command::Capture(_) | Command::Recall(_) => _ = self.sent.fetch_add(1, Relaxed),
            _ => {}
        }
        self.workbench.send(command);
    }

    /// Makes a song if it has none. It tries only once, as a failure would fill the chat.
    pub fn start_a_song(&self) {
        if self.path().is_none() && !self.state().busy && !self.is_starting.swap(true, Relaxed) {
            self.send(Command::NewSong);
        }
    }

    /// DAWs differ in what they call middle C.
    pub fn name_host(&self, name: &str) {
        if !self.knows_host.swap(true, Relaxed) {
            self.send(Command::Host(name.to_owned()));
        }
    }

    pub fn has_heard_all(&self) -> bool {
        self.state().heard == self.sent.load(Relaxed)
    }

    pub fn state(&self) -> Arc<State> {
        self.workbench.state()
    }

    pub fn path(&self) -> Option<PathBuf> {
        self.state().song.as_ref().map(|open| open.path.clone())
    }

    /// It has been told to open or make a song, and has neither done so nor said why not.
    pub fn is_loading(&self) -> bool {
        let state = self.state();
        let has_failed = !state.busy && state.chat.iter().any(|entry| matches!(entry, ChatEntry::Error(_)));
        (lock(&self.asked_for).is_some() || self.is_starting.load(Relaxed)) && state.song.is_none() && !has_failed
    }

    pub fn is_on(&self, path: &Path) -> bool {
        match self.path() {
            Some(open) => open == path || std::fs::canonicalize(path).is_ok_and(|real| real == open),
            None => self.is_loading() && lock(&self.asked_for).as_deref() == Some(path),
        }
    }
}
