//! The thread behind a [`Workbench`](crate::Workbench): it carries out commands, and watches for others' edits.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::thread::{Builder, JoinHandle};
use std::time::Duration;

use barwright_agent::{Cancel, Limits, TurnError};
use barwright_song::{Scope, Warning};
use crossbeam_channel::{Receiver, RecvTimeoutError};

use crate::error::{Error, Result};
use crate::files::{self, Format};
use crate::scripts::{Unclaimed, Watcher};
use crate::settings::Settings;
use crate::shared::{Shared, lock};
use crate::turn::ask_with;
use crate::{Ask, ChatEntry, Command, ExportOptions, ModelSettings, ModelStatus, Session, Slash, TurnEvent, model};

/// How often the song's file is looked at.
const POLL: Duration = Duration::from_millis(100);

pub(crate) struct Worker {
    home: PathBuf,
    shared: Arc<Shared>,
    session: Option<Arc<Mutex<Session>>>,
    host: Option<String>,
    chat: u64,
    /// The file could not be read last time, and the chat has said so.
    is_unreadable: bool,
    scripts: Watcher,
    turn: Option<Task>,
    check: Option<Task>,
}

/// Work that waits on the network. Dropping it cancels and joins it.
struct Task {
    cancel: Cancel,
    thread: Option<JoinHandle<()>>,
}

impl Task {
    fn spawn(work: impl FnOnce(Cancel) + Send + 'static) -> Result<Self> {
        let cancel = Cancel::default();
        let theirs = cancel.clone();
        let thread = Builder::new().name("barwright-agent".to_owned()).spawn(move || work(theirs));
        let thread =
            thread.map_err(|why| Error::Misuse(format!("cannot start a thread ({why}); close other programs")))?;
        Ok(Self { cancel, thread: Some(thread) })
    }
}

impl Drop for Task {
    fn drop(&mut self) {
        self.cancel.cancel();
        // Its work catches its own panics.
        let _ = self.thread.take().map(JoinHandle::join);
    }
}

impl Worker {
    pub fn new(home: PathBuf, shared: Arc<Shared>) -> Self {
        Self {
            home,
            shared,
            session: None,
            host: None,
            chat: fastrand::u64(..),
            is_unreadable: false,
            scripts: Watcher::default(),
            turn: None,
            check: None,
        }
    }

    pub fn run(mut self, inbox: &Receiver<Command>) {
        let shared = Arc::clone(&self.shared);
        shared.guard(|| self.show_settings());
        loop {
            let wait = if self.session.is_some() { POLL } else { 5 * POLL };
            match inbox.recv_timeout(wait) {
                Ok(command) => shared.guard(|| self.carry_out(command)),
                Err(RecvTimeoutError::Timeout) => shared.guard(|| self.watch()),
                Err(RecvTimeoutError::Disconnected) => return,
            }
        }
    }

    fn carry_out(&mut self, command: Command) -> Result<()> {
        match command {
            Command::Open(path) if self.merge(&path)? => Ok(()),
            Command::Open(path) => self.open(|worker| worker.open_or_import(&path)),
            Command::NewSong => {
                self.open(|worker| Ok((Session::create(&worker.unused_path("Untitled")?, false)?, Vec::new())))
            }
            Command::Host(name) => {
                let middle_c = self.settings().middle_c(Some(&name))?;
                self.host = Some(name);
                if let Some(session) = &self.session {
                    lock(session).middle_c = middle_c;
                    publish(&self.shared, session);
                }
                Ok(())
            }
            Command::Send { text, scope } => self.send(text, scope),
            Command::Cancel => {
                self.turn = None;
                Ok(())
            }
            Command::Undo => self.slash("undo", &Slash::Undo, &Scope::default()),
            Command::Redo => self.slash("redo", &Slash::Redo, &Scope::default()),
            Command::Keep(take) => self.slash(
                "keep",
                &Slash::from_words(&["keep".to_owned(), "--take".to_owned(), take])?,
                &Scope::default(),
            ),
            Command::Export(path) => {
                let loaded = lock(self.session()?).loaded();
                let warnings = loaded.export(&path, &ExportOptions::default())?;
                self.notify(format!("Wrote {}", path.display()), &warnings);
                Ok(())
            }
            Command::SetModel { settings, key } => self.set_model(&settings, key.as_deref()),
            Command::CheckModel => self.check_model(),
            Command::Capture(heard) => self.hear(|session| {
                let conflicts = session.capture(&heard)?;
                if !conflicts.is_empty() {
                    self.notify("The part has changed in the DAW too:".to_owned(), &conflicts);
                }
                Ok(())
            }),
            Command::Recall(heard) => self.hear(|session| {
                let result = Some(Ok(session.recall(&heard)?));
                self.shared.say(ChatEntry::Operation { command: "recall".to_owned(), result });
                Ok(())
            }),
        }
    }

    /// It is counted even if it fails, as the plugin waits for that before it sends more.
    fn hear(&self, take_in: impl FnOnce(&mut Session) -> Result<()>) -> Result<()> {
        self.shared.guard(|| {
            take_in(&mut lock(self.session()?))?;
            publish(&self.shared, self.session()?);
            Ok(())
        });
        self.shared.update(|state| state.heard += 1);
        Ok(())
    }

    fn session(&self) -> Result<&Arc<Mutex<Session>>> {
        self.session
            .as_ref()
            .ok_or_else(|| Error::Misuse("no song is open; open a snapshot or start a new song".to_owned()))
    }

    fn settings(&self) -> Settings {
        Settings::at(self.home.clone())
    }

    fn notify(&self, what: String, warnings: &[Warning]) {
        let lines: Vec<String> = [what].into_iter().chain(warnings.iter().map(Warning::to_string)).collect();
        self.shared.say(ChatEntry::Notice(lines.join("\n")));
    }

    /// A song that fails to open leaves the present one as it is.
    fn open(&mut self, open: impl FnOnce(&Self) -> Result<(Session, Vec<Warning>)>) -> Result<()> {
        let middle_c = self.settings().middle_c(self.host.as_deref())?;
        self.turn = None;
        self.shared.update(|state| state.busy = true);
        let opened =
            open(self).map(|(session, warnings)| (Session { home: self.home.clone(), middle_c, ..session }, warnings));
        self.shared.update(|state| {
            state.busy = false;
            if let Ok((session, _)) = &opened {
                state.song = Some(session.state());
                state.chat.clear();
            }
        });
        let (session, warnings) = opened?;
        session.exchange().create()?;
        if !warnings.is_empty() {
            self.notify("Imported, with these notes:".to_owned(), &warnings);
        }
        (self.session, self.chat) = (Some(Arc::new(Mutex::new(session))), fastrand::u64(..));
        Ok(())
    }

    /// Merges `path` if it is a snapshot of the open song, and says whether it was.
    fn merge(&self, path: &Path) -> Result<bool> {
        let Some(session) = self.session.as_ref().filter(|_| Format::is_from_a_daw(path)) else { return Ok(false) };
        let synced = lock(session).sync(path, false);
        if matches!(synced, Err(Error::AnotherSong(_))) {
            return Ok(false);
        }
        publish(&self.shared, session);
        let command = format!("sync {}", path.file_name().unwrap_or_default().display());
        self.shared.say(ChatEntry::Operation { command, result: Some(Ok(synced?.report())) });
        Ok(true)
    }

    fn open_or_import(&self, path: &Path) -> Result<(Session, Vec<Warning>)> {
        // A DAW's working directory means nothing, and may change.
        let path = std::path::absolute(path).map_err(|cause| Error::io(path, &cause))?;
        if !Format::is_from_a_daw(&path) {
            return Ok((Session::open(&path)?, Vec::new()));
        }
        Session::import(&path, &self.unused_path(&path.file_stem().unwrap_or_default().to_string_lossy())?, false)
    }

    fn unused_path(&self, name: &str) -> Result<PathBuf> {
        let folder = self.home.join("songs");
        let folder = std::fs::create_dir_all(&folder)
            .and_then(|()| std::path::absolute(&folder))
            .map_err(|cause| Error::io(&folder, &cause))?;
        Ok(files::unused(folder.join(format!("{name}.barwright"))))
    }

    fn watch(&mut self) -> Result<()> {
        let Some(session) = &self.session else { return self.start_from_script() };
        let refreshed = lock(session).store.refresh();
        let was_unreadable = std::mem::replace(&mut self.is_unreadable, refreshed.is_err());
        match refreshed {
            Ok(true) => publish(&self.shared, session),
            Err(why) if !was_unreadable => return Err(why.into()),
            _ => {}
        }
        if self.is_unreadable { Ok(()) } else { self.scripts.look(session, &self.shared) }
    }

    fn start_from_script(&mut self) -> Result<()> {
        let Some(sent) = Unclaimed::take(&self.home)? else { return Ok(()) };
        self.open(|worker| Ok((Session::create(&worker.unused_path(&sent.name())?, false)?, Vec::new())))?;
        sent.merge_into(&Arc::clone(self.session()?), &mut self.scripts, &self.shared)
    }

    fn send(&mut self, text: String, scope: Scope) -> Result<()> {
        let state = self.shared.state();
        let words = state.song.as_ref().map_or(String::new(), |open| scope.describe(&open.song.score));
        self.shared.say(ChatEntry::User { text: text.clone(), scope: words });
        if let Some(slash) = Slash::parse(&text) {
            return self.slash(text.trim().trim_start_matches('/'), &slash?, &scope);
        }
        if state.busy {
            return Err(Error::Misuse(
                "the agent is still working; wait for it or stop it, then send this again".to_owned(),
            ));
        }
        let (session, shared, settings, chat) =
            (Arc::clone(self.session()?), Arc::clone(&self.shared), self.settings(), self.chat);
        self.shared.update(|state| state.busy = true);
        let turn = Task::spawn(move |cancel| {
            let tell = |event: TurnEvent| {
                if matches!(event, TurnEvent::Finished(_)) {
                    publish(&shared, &session);
                }
                shared.show(event);
            };
            shared.guard(|| {
                match ask_with(&settings, &session, Ask { text, scope, chat, limits: Limits::default(), cancel }, &tell)
                {
                    Err(Error::Turn(TurnError::Cancelled)) => {
                        tell(TurnEvent::Notice("Stopped".to_owned()));
                        Ok(())
                    }
                    ended => ended.map(drop),
                }
            });
            publish(&shared, &session);
            shared.update(|state| state.busy = false);
        });
        self.turn = Some(turn.inspect_err(|_| self.shared.update(|state| state.busy = false))?);
        Ok(())
    }

    fn slash(&mut self, typed: &str, slash: &Slash, scope: &Scope) -> Result<()> {
        let result = match slash {
            Slash::Help(text) => Ok(text.clone()),
            _ => {
                if matches!(slash, Slash::Undo) {
                    // A turn that went on would leave its second half without its first.
                    self.turn = None;
                }
                let result = slash.run(&mut lock(self.session()?), scope);
                publish(&self.shared, self.session()?);
                result.map_err(|why| why.to_string())
            }
        };
        let command = if let Slash::Operation(invocation) = slash { invocation.to_string() } else { typed.to_owned() };
        self.shared.say(ChatEntry::Operation { command, result: Some(result) });
        Ok(())
    }

    fn show_settings(&self) -> Result<()> {
        let settings = self.settings().model()?;
        let has_key = self.settings().key(&settings.base_url)?.is_some();
        self.shared.update(|state| (state.settings, state.has_key) = (settings, has_key));
        Ok(())
    }

    fn set_model(&mut self, settings: &ModelSettings, key: Option<&str>) -> Result<()> {
        self.settings().set_model(settings)?;
        key.map_or(Ok(()), |key| self.settings().set_key(&settings.base_url, key))?;
        self.check_model()
    }

    fn check_model(&mut self) -> Result<()> {
        self.check = None;
        self.shared.update(|state| state.model = ModelStatus::Checking);
        let (shared, settings) = (Arc::clone(&self.shared), self.settings());
        self.check = Some(Task::spawn(move |cancel| {
            shared.guard(|| {
                let status = model::status(&settings, &cancel);
                shared.update(|state| state.model = status);
                Ok(())
            });
        })?);
        self.show_settings()
    }
}

/// The session stays locked until the state has it, so that an older song never replaces a newer.
fn publish(shared: &Shared, session: &Mutex<Session>) {
    let session = lock(session);
    shared.update(|state| state.song = Some(session.state()));
}
