//! From a document to a score, noting where each part came from.

mod clip;
mod conductor;
mod device;
mod lane;
mod mixer;
mod timeline;

use std::collections::{HashMap, HashSet};

use barwright_song::media::FileRef;
use barwright_song::origin::Renaming;
use barwright_song::{Id, Parameter, Score, Target, TempoMap, Ticks};

use crate::ImportError;
use crate::clock::{Clock, tempo_varies};
use crate::notices::Notices;
use crate::schema::{BOOLEANS, is_absent};
use crate::xml::{Document, Node};

pub use clip::owner_of;
pub use conductor::tempo_scale;
pub use lane::note_lanes;

/// An id is its element's number times this, plus a [`Slot`]. Songs store such ids, so neither may ever change.
const SLOTS: u64 = 8;

#[derive(Clone, Copy)]
enum Slot {
    /// The element itself.
    Own = 0,
    /// A fader, a send's level or a tempo that the element leaves out.
    Level = 1,
    /// A pan or a meter that it leaves out.
    Second = 2,
    /// A switch that it leaves out.
    Switch = 3,
    /// A clip's timeline.
    Content = 4,
    /// The timeline that aliases make of an element which is not the whole of a clip in the arrangement.
    Borrowed = 5,
}

pub struct Reading {
    pub score: Score,
    pub places: Places,
    pub notices: Notices,
}

/// Where the parts of a score are in its document.
#[derive(Default)]
pub struct Places {
    /// The song's ids that stand for others.
    renamed: HashMap<Id, Id>,
    /// By track.
    pub channels: HashMap<Id, Node>,
    /// By track, the `Lanes` that names it.
    pub track_lanes: HashMap<Id, Node>,
    /// By timeline.
    pub homes: HashMap<Id, Home>,
    /// The timelines with no home of their own: the element that aliases name, and where its zero was.
    pub borrowed: HashMap<Id, (Node, Ticks)>,
    pub tempo_lane: Option<Node>,
    pub meter_lane: Option<Node>,
    /// The elements that have each XML id. There is more than one where openDAW repeats an id.
    pub named: HashMap<String, Vec<Node>>,
}

impl Places {
    /// The element of something in the score as it was read. There is none for what the document left out.
    pub fn node(&self, id: Id) -> Option<Node> {
        let Id(id) = self.renamed.get(&id).copied().unwrap_or(id);
        u32::try_from(id / SLOTS).ok().filter(|_| id.is_multiple_of(SLOTS)).map(Node)
    }
}

/// The elements that hold one timeline.
#[derive(Default)]
pub struct Home {
    /// The clip that it is in, and that clip's children. A track's timeline has none.
    pub owner: Option<(Node, Vec<Node>)>,
    /// Where its zero was in the song.
    pub origin: Ticks,
    pub notes: Option<Node>,
    pub clips: Option<Node>,
    pub lanes: HashMap<Target, Vec<Node>>,
}

struct Reader<'a> {
    document: &'a Document,
    renaming: &'a Renaming,
    score: Score,
    places: Places,
    notices: Notices,
    /// By `Track` and by `Channel`.
    tracks: HashMap<Node, Id>,
    /// Each with its track.
    parameters: HashMap<Node, (Id, Parameter)>,
    tempo_varies: bool,
    /// The clips' timelines that have been read, or are being read.
    begun: HashSet<Id>,
    /// The elements whose clips are being read.
    open: HashSet<Node>,
    /// Whether each element that an alias names follows the tempo.
    follows_tempo: HashMap<Node, bool>,
    /// How many more elements aliases may read again.
    rereads_left: usize,
}

/// Where in the song an element is being read.
#[derive(Clone, Copy)]
struct Site<'a> {
    tempo: &'a TempoMap,
    track: Option<Id>,
    origin: Ticks,
    depth: usize,
}

impl<'a> Site<'a> {
    fn clock(&self, document: &Document, node: Node) -> Clock<'a> {
        Clock::inside(document, node, self.tempo, self.origin)
    }
}

/// Files come without their blobs: see [`crate::files::attach`].
pub fn read(document: &Document, renaming: &Renaming) -> Result<Reading, ImportError> {
    if document.name(Document::ROOT) != "Project" {
        return Err(malformed(document, Document::ROOT, "its root is not a Project".to_owned()));
    }
    let mut reader = Reader {
        document,
        renaming,
        score: Score::default(),
        places: Places::default(),
        notices: Notices::default(),
        tracks: HashMap::new(),
        parameters: HashMap::new(),
        tempo_varies: false,
        begun: HashSet::new(),
        open: HashSet::new(),
        follows_tempo: HashMap::new(),
        rereads_left: 1_000_000 + 4 * document.len(),
    };
    for node in document.subtree(Document::ROOT) {
        if !matches!(document.name(node), "Note" | "RealPoint")
            && let Some(id) = document.token(node, "id")
        {
            reader.places.named.entry(id).or_default().push(node);
        }
    }
    reader.mixer();
    let tempo = reader.conductor()?;
    reader.tempo_varies = tempo_varies(&reader.score.tempo);
    reader.arrangement(&tempo)?;
    Ok(Reading { score: reader.score, places: reader.places, notices: reader.notices })
}

pub fn file(document: &Document, node: Node) -> FileRef {
    let external = BOOLEANS.read(document, node, "external").unwrap_or(false);
    FileRef { path: document.string(node, "path"), external, blob: None }
}

fn malformed(document: &Document, node: Node, problem: String) -> ImportError {
    ImportError::Malformed { line: document.line(node), problem }
}

impl Reader<'_> {
    fn id(&mut self, node: Node, slot: Slot) -> Id {
        let read = Id(u64::from(node.0) * SLOTS + slot as u64);
        let id = self.renaming.apply(read);
        if id != read {
            self.places.renamed.insert(id, read);
        }
        id
    }

    /// What `pick` makes of the first element that suits it, among those that an attribute names.
    fn follow<T>(&self, node: Node, attribute: &str, pick: impl FnMut(Node) -> Option<T>) -> Option<T> {
        self.places.named.get(&self.document.token(node, attribute)?)?.iter().copied().find_map(pick)
    }

    fn track_named(&self, node: Node, attribute: &str) -> Option<Id> {
        self.follow(node, attribute, |named| self.tracks.get(&named).copied())
    }

    /// A time or a duration, from its text.
    fn parse_time(&self, node: Node, name: &str, text: Option<&str>) -> Result<Option<f64>, ImportError> {
        let Some(text) = text.filter(|text| !is_absent(text)) else { return Ok(None) };
        text.trim().parse::<f64>().ok().filter(|time| time.is_finite()).map(Some).ok_or_else(|| {
            let (element, text) = (self.document.name(node), text.chars().take(40).collect::<String>());
            malformed(
                self.document,
                node,
                format!("the {name} of a {element} is {text:?}, which is not a finite number"),
            )
        })
    }

    fn time(&self, node: Node, name: &str) -> Result<Option<f64>, ImportError> {
        self.parse_time(node, name, self.document.attribute(node, name).as_deref())
    }

    fn in_range<T>(&self, node: Node, time: Option<T>) -> Result<T, ImportError> {
        time.ok_or_else(|| {
            let problem = format!("a {} has a time beyond 100 million beats", self.document.name(node));
            malformed(self.document, node, problem)
        })
    }

    /// Where a point or a marker is.
    fn position(&self, node: Node, clock: &Clock) -> Result<Ticks, ImportError> {
        self.in_range(node, clock.ticks(self.time(node, "time")?.unwrap_or(0.0)))
    }
}
