//! How an open workbench takes what scripts send.

use std::collections::hash_map::{Entry, HashMap};
use std::path::Path;
use std::sync::Mutex;
use std::time::{Duration, Instant, SystemTime};

use barwright_song::SongId;

use super::folder::{Folder, Selection, Waiting};
use super::intake::Claim;
use super::report::Report;
use crate::error::Result;
use crate::shared::{Shared, lock};
use crate::{ChatEntry, Session};

/// A song that is opened later than this does not take a strange project's selection unasked.
const FRESH: Duration = Duration::from_secs(60);

/// Several workbenches may be open, in several processes. The better one's claim, the sooner it takes a sending.
fn turn(claim: Claim) -> Duration {
    Duration::from_millis(match claim {
        Claim::SameMusic => 500,
        Claim::SameTrackName => 1000,
        Claim::EmptySong => 1500,
        Claim::Free => 2000,
    })
}

/// That of a workbench with no song.
const LAST_TURN: Duration = Duration::from_millis(3000);

#[derive(Default)]
pub struct Watcher {
    /// The song and revision that were last offered.
    offered: Option<(SongId, u64)>,
    /// The song's claim to each sending, which is too slow to work out at every look.
    claims: HashMap<(String, SystemTime), Option<Claim>>,
    /// The id of the last selection that was shown, or that was there when the song was opened.
    selection: Option<u64>,
    looked: Option<Instant>,
}

impl Watcher {
    const INTERVAL: Duration = Duration::from_millis(200);

    pub fn look(&mut self, session: &Mutex<Session>, shared: &Shared) -> Result<()> {
        if self.looked.is_some_and(|looked| looked.elapsed() < Self::INTERVAL) {
            return Ok(());
        }
        self.looked = Some(Instant::now());
        let mut session = lock(session);
        let (home, song) = (session.home.clone(), session.song().id);
        let folder = Folder::list(&home);
        let now = Some((song, session.store.revision()));
        let before = std::mem::replace(&mut self.offered, now);
        if before.is_none_or(|(was, _)| was != song) {
            self.selection = selection(&folder, song).map(|selection| selection.id);
            shared.update(|state| state.selection = None);
        }
        if before != now {
            self.claims.clear();
            session.offer_to_scripts()?;
        }
        let waiting = folder.waiting();
        let is_ours = |file: &&Waiting| {
            folder.project_of(song) == Some(&file.project) || self.is_our_turn(&session, &folder, file)
        };
        // One project at a time, as taking one changes the song's claim to the rest.
        let project = waiting.iter().find(is_ours).map(|file| &file.project);
        for file in waiting.iter().filter(|file| Some(&file.project) == project) {
            file.take().map_or(Ok(()), |report| merge(&mut session, file, &report?, shared))?;
        }
        if let Some(new) = selection(&folder, song).filter(|new| Some(new.id) != self.selection) {
            self.selection = Some(new.id);
            session.store.refresh()?;
            shared.update(|state| (state.song, state.selection) = (Some(session.state()), Some((new.id, new.scope))));
        }
        Ok(())
    }

    fn is_our_turn(&mut self, session: &Session, folder: &Folder, file: &Waiting) -> bool {
        if !file.is_send || file.age() > FRESH {
            return false;
        }
        let claim = match self.claims.entry((file.project.clone(), file.written)) {
            Entry::Occupied(known) => *known.get(),
            Entry::Vacant(slot) => *slot.insert(match file.peek() {
                Some(Ok(report)) => Claim::of(session.song(), folder, &file.project, &report),
                // Somebody has to say what is wrong with it.
                Some(Err(_)) => Some(Claim::Free),
                None => return false,
            }),
        };
        claim.is_some_and(|claim| file.age() >= turn(claim))
    }
}

/// A sending that no song has wanted, which a workbench with none starts one from.
pub struct Unclaimed(Waiting, Report);

impl Unclaimed {
    pub fn take(home: &Path) -> Result<Option<Self>> {
        let folder = Folder::list(home);
        let is_left = |file: &Waiting| (LAST_TURN..FRESH).contains(&file.age()) && !folder.is_tied(&file.project);
        let Some(file) = folder.waiting().into_iter().rfind(|file| file.is_send && is_left(file)) else {
            return Ok(None);
        };
        Ok(file.take().transpose()?.map(|report| Self(file, report)))
    }

    /// The project's name, as far as a file's can hold it.
    pub fn name(&self) -> String {
        let name: String =
            self.1.project.chars().filter(|c| c.is_alphanumeric() || " -_".contains(*c)).take(50).collect();
        if name.trim().is_empty() { "Untitled".to_owned() } else { name.trim().to_owned() }
    }

    pub fn merge_into(self, session: &Mutex<Session>, watcher: &mut Watcher, shared: &Shared) -> Result<()> {
        let mut session = lock(session);
        // The selection that comes is news, not one that the song was opened with.
        watcher.offered = Some((session.song().id, session.store.revision()));
        merge(&mut session, &self.0, &self.1, shared)
    }
}

fn selection(folder: &Folder, song: SongId) -> Option<Selection> {
    folder.tie(folder.project_of(song)?, song).selection
}

fn merge(session: &mut Session, file: &Waiting, report: &Report, shared: &Shared) -> Result<()> {
    let synced = session.merge_report(file, report)?;
    shared.update(|state| state.song = Some(session.state()));
    // A script in the background reports every edit, which would flood the chat.
    if file.is_send || !synced.conflicts.is_empty() || !synced.warnings.is_empty() {
        shared.say(ChatEntry::Operation { command: "sync".to_owned(), result: Some(Ok(synced.report())) });
    }
    Ok(())
}
