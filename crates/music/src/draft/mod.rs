//! A song being edited. Operations speak of what sounds, and this finds where it is stored.

mod clips;
mod curves;
mod maps;
mod notes;

use std::sync::Arc;

use barwright_song::{Aspect, Id, IdSource, Scope, Score, Song, Sorted, Span, Take, Ticks};

pub(crate) use curves::splice;
pub(crate) use notes::NoteEdit;

use crate::bars::Segment;
use crate::pitch::Spelling;
use crate::{MapLibrary, MapToSave};

/// What an operation needs besides the song and its arguments.
#[derive(Clone, Debug)]
pub struct Context {
    /// Stands in for the tracks and bars that the arguments leave out.
    pub scope: Scope,
    /// The octave number of middle C.
    pub middle_c: i8,
    /// Random, for the ids of whatever is added.
    pub seed: u64,
    /// Present for the agent, which must stay in the scope and off locked tracks. It lists the tracks that it has made.
    pub agent: Option<Vec<Id>>,
    /// The user's articulation and drum maps.
    pub maps: Option<Arc<dyn MapLibrary>>,
}

impl Context {
    /// For a person, in scientific pitch.
    pub fn new(scope: Scope, seed: u64) -> Self {
        Self { scope, middle_c: 4, seed, agent: None, maps: None }
    }
}

pub(crate) struct Draft<'a> {
    song: Song,
    context: &'a Context,
    pub ids: IdSource,
    /// An edit to a looped or aliased clip is heard in all its passes.
    pub every_pass: bool,
    pub to_save: Option<MapToSave>,
    /// Where the bars went, if they were rearranged.
    pub moved: Vec<Segment>,
    reads: Vec<Aspect>,
    said: Vec<String>,
}

impl<'a> Draft<'a> {
    pub fn new(song: &Song, context: &'a Context) -> Self {
        Self {
            song: song.clone(),
            context,
            ids: IdSource::seeded(context.seed),
            every_pass: false,
            to_save: None,
            moved: Vec::new(),
            reads: Vec::new(),
            said: Vec::new(),
        }
    }

    pub fn song(&self) -> &Song {
        &self.song
    }

    pub fn takes_mut(&mut self) -> &mut Sorted<Take> {
        &mut self.song.takes
    }

    pub fn score(&self) -> &Score {
        &self.song.score
    }

    pub fn score_mut(&mut self) -> &mut Score {
        &mut self.song.score
    }

    pub fn scope(&self) -> &Scope {
        &self.context.scope
    }

    pub fn middle_c(&self) -> i8 {
        self.context.middle_c
    }

    pub fn spelling(&self, at: Ticks) -> Spelling {
        Spelling::at(self.score(), at, self.middle_c())
    }

    /// Notes that the result would be wrong if someone else had changed this part since its author looked.
    pub fn rely_on(&mut self, track: Id, span: Span) {
        self.reads.extend([Aspect::Meter, Aspect::Part { track, span }]);
    }

    /// The same, for the key and the chords.
    pub fn rely_on_harmony(&mut self, span: Span) {
        self.reads.push(Aspect::Harmony(span));
    }

    /// The score, with the source of ids for whatever is added to it.
    pub fn score_and_ids(&mut self) -> (&mut Score, &mut IdSource) {
        (&mut self.song.score, &mut self.ids)
    }

    /// Adds to the result: a query's answer, or something about an edit that its diff does not show.
    pub fn say(&mut self, text: impl Into<String>) {
        self.said.push(text.into());
    }

    pub fn finish(self) -> (Song, Vec<Aspect>, Vec<String>) {
        (self.song, self.reads, self.said)
    }
}
