//! Which tracks an instrument plays with the built-in sounds, and which take the instances on a song play.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use barwright_song::{Id, SongId};
use barwright_workbench::SongState;

use super::Instance;
use crate::band::{Band, Lineup, Part, lineup};
use crate::exchange::Sender;
use crate::guard::lock;
use crate::hub::Members;

/// Keeps the audio thread's band in step with the song.
pub struct Manager {
    pub lineup: Arc<Lineup>,
    /// There is none until the host activates the instance.
    rate: Option<u32>,
    built_from: Option<(SongId, u64, Casting)>,
    audio: Sender<Box<Band>>,
}

/// Who plays what.
#[derive(Clone, PartialEq)]
pub struct Casting {
    own: Option<Id>,
    /// The tracks that other instances have. There is none if another is already playing those that are left.
    others: Option<Vec<Id>>,
}

impl Manager {
    pub fn new(audio: Sender<Box<Band>>) -> Self {
        Self { lineup: Arc::default(), rate: None, built_from: None, audio }
    }

    pub fn set_rate(&mut self, rate: u32) {
        self.rate = Some(rate);
        self.send();
    }

    pub fn play(&mut self, lineup: Arc<Lineup>) {
        self.built_from = None;
        if lineup != self.lineup {
            self.lineup = lineup;
            self.send();
        }
    }

    fn follow(&mut self, open: &SongState, casting: Casting) {
        let source = Some((open.song.id, open.revision, casting.clone()));
        if self.built_from != source {
            let mut parts =
                lineup(open, casting.own, |id| casting.others.as_ref().is_some_and(|taken| !taken.contains(&id)));
            parts.extend(casting.own.is_none().then(Part::piano));
            self.play(Arc::new(parts));
            self.built_from = source;
        }
    }

    fn send(&mut self) {
        if let Some(rate) = self.rate {
            self.audio.send(Box::new(Band::new(self.lineup.clone(), rate)));
        }
    }
}

impl Instance {
    pub(super) fn has_sounds_on(&self) -> bool {
        self.is_instrument && self.switches.get().has_sounds
    }

    /// Its song and track, even if that is only proposed.
    fn seat(&self) -> Option<(SongId, Option<Id>)> {
        let song = lock(&self.song);
        Some((song.binder.binding().song.as_ref()?.id, song.binder.binding().track))
    }

    /// The hub's thread.
    pub fn cast(&self, members: &Members) {
        if !self.has_sounds_on() {
            return lock(&self.band).play(Arc::default());
        }
        let Some((song, own)) = self.seat() else { return lock(&self.band).play(Arc::new(vec![Part::piano()])) };
        let (mut others, mut is_first, mut is_passed) = (Vec::new(), true, false);
        for member in members.all() {
            if std::ptr::eq(&*member, self) {
                is_passed = true;
            } else if let Some((_, track)) = member.seat().filter(|&(of, _)| of == song) {
                others.extend(track);
                is_first &= is_passed || !member.has_sounds_on();
            }
        }
        // Otherwise what the DAW's project saved plays on.
        let is_following = lock(&self.song).binder.is_following();
        let state = self.desk().filter(|_| is_following).map(|desk| desk.state()).unwrap_or_default();
        if let Some(open) = state.song.as_ref().filter(|open| open.song.id == song) {
            lock(&self.band).follow(open, Casting { own, others: is_first.then_some(others) });
        }
    }

    /// The hub's thread. A take can span tracks, so choosing it in one instance does so in all on the song.
    pub fn share_take(&self, members: &Members) {
        let version = self.switches.version();
        if self.shared_version.swap(version, Relaxed) == version {
            return;
        }
        let song = self.seat().map(|(song, _)| song);
        for member in members.all().iter().filter(|member| member.seat().map(|(song, _)| song) == song) {
            member.shared_version.store(version, Relaxed);
            if !std::ptr::eq(&**member, self) {
                member.switches.set_version(version);
            }
            member.dirty.mark();
            member.repaint.request();
        }
    }
}
