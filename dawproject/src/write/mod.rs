//! Brings a document up to date with a score, changing only what differs from the score that it was read as.

mod alias;
mod clip;
mod conductor;
mod device;
mod flatten;
mod lane;
mod losses;
mod media;
mod mixer;
mod tidy;
mod timeline;

use std::collections::{HashMap, HashSet};

use barwright_song::origin::{ArchiveEntry, DawprojectOrigin};
use barwright_song::{Id, Parameter, Score, Target, TempoMap, Ticks};

use crate::ExportOptions;
use crate::clock::{Clock, TimeUnit, tempo_varies, time_text};
use crate::notices::Notices;
use crate::read::{Places, Reading};
use crate::schema::{child_order, contents, read_value};
use crate::xml::{Document, Node};

/// What a song with no DAWproject behind it is written into.
pub const BLANK: &str = concat!(
    r#"<?xml version="1.0" encoding="UTF-8" standalone="yes"?>
<Project version="1.0">
    <Application name="Barwright" version=""#,
    env!("CARGO_PKG_VERSION"),
    r#""/>
    <Transport>
        <Tempo max="666.0" min="20.0" unit="bpm" value="120.0" id="tempo" name="Tempo"/>
        <TimeSignature denominator="4" numerator="4" id="meter"/>
    </Transport>
    <Structure/>
    <Arrangement id="arrangement">
        <Lanes timeUnit="beats" id="lanes"/>
    </Arrangement>
</Project>
"#
);

struct Writer<'a> {
    document: &'a mut Document,
    /// As the document was read.
    old: &'a Score,
    new: &'a Score,
    /// Of the new score.
    tempo: &'a TempoMap,
    tempo_changed: bool,
    tempo_varies: bool,
    places: Places,
    notices: &'a mut Notices,
    packing: media::Packing<'a>,
    /// The `Track`, or bare `Channel`, of each track.
    tracks: HashMap<Id, Node>,
    parameters: HashMap<Id, (Node, &'a Parameter)>,
    /// The parameters that need an element even at their default, as a lane refers to them.
    automated: HashSet<Id>,
    aliases: alias::Aliases<'a>,
    last_id: u64,
}

/// What a timeline's elements go in.
#[derive(Clone, Copy)]
enum Holder {
    Track,
    /// A `Clip` or a `Note`.
    Element(Node),
}

/// Where in the song something is being written.
#[derive(Clone, Copy)]
struct Site {
    track: Id,
    holder: Holder,
    origin: Ticks,
    /// Whether times in seconds would now fall on other ticks than they were read as.
    is_retimed: bool,
}

/// Gives the entries that the archive needs besides the document.
pub fn write(
    document: &mut Document,
    Reading { score: old, places, .. }: Reading,
    score: &Score,
    origin: &DawprojectOrigin,
    options: ExportOptions,
    notices: &mut Notices,
) -> Vec<ArchiveEntry> {
    losses::report(score, notices);
    let new = flatten::prepare(score, &old, &places, options.unroll, origin.entries.is_empty());
    let tempo = new.tempo_map();
    let targets = new.timelines().flat_map(|timeline| timeline.lanes.keys());
    let automated = targets.filter_map(|target| if let Target::Parameter(id) = target { Some(*id) } else { None });
    let mut writer = Writer {
        packing: media::Packing::new(document, origin),
        document,
        old: &old,
        new: &new,
        tempo: &tempo,
        tempo_changed: tempo != old.tempo_map(),
        tempo_varies: tempo_varies(&new.tempo) || tempo_varies(&old.tempo),
        places,
        notices,
        tracks: HashMap::new(),
        parameters: HashMap::new(),
        automated: automated.collect(),
        aliases: alias::Aliases::new(&old, options.unroll),
        last_id: 0,
    };
    writer.mixer();
    writer.arrangement();
    writer.conductor();
    writer.tidy();
    writer.packing.finish(writer.document)
}

impl<'a> Writer<'a> {
    fn clock(&self, node: Node, origin: Ticks) -> Clock<'a> {
        Clock::inside(self.document, node, self.tempo, origin)
    }

    /// The XML id by which to refer to `node`, which is given one if it has none of its own.
    fn xml_id(&mut self, node: Node) -> String {
        let is_own = |id: &String| {
            let mut sharing = self.places.named.get(id).into_iter().flatten().take_while(|&&other| other != node);
            !sharing.any(|&other| self.document.name(other) == self.document.name(node))
        };
        if let Some(id) = self.document.token(node, "id").filter(is_own) {
            return id;
        }
        loop {
            self.last_id += 1;
            let id = format!("bw{}", self.last_id);
            if !self.places.named.contains_key(&id) {
                self.document.set(node, "id", &id);
                return id;
            }
        }
    }

    fn refer(&mut self, node: Node, attribute: &str, to: Option<Node>) {
        let id = to.map(|to| self.xml_id(to));
        self.document.put(node, attribute, id.as_deref());
    }

    /// A new last child. It has an id if it may have one, as Bitwig is reported to want them all.
    fn append(&mut self, parent: Node, name: &str) -> Node {
        let node = self.document.add(parent, name);
        let plain = ["Transport", "Structure", "Devices", "Sends", "Parameters", "State", "Band", "Target"];
        if !plain.contains(&name) {
            self.xml_id(node);
        }
        node
    }

    /// A new child, where the schema has it.
    fn insert(&mut self, parent: Node, name: &str) -> Node {
        let order = child_order(self.document.name(parent));
        let is_later =
            |other: &str| order.split(' ').skip_while(|&known| known != name).skip(1).any(|later| later == other);
        let next = self.document.children(parent).find(|&child| is_later(self.document.name(child)));
        let node = self.append(parent, name);
        if let Some(next) = next {
            self.document.move_last_before(parent, next);
        }
        node
    }

    /// The child of that name, which is made if there is none.
    fn ensure(&mut self, parent: Node, name: &str) -> Node {
        self.document.child(parent, name).unwrap_or_else(|| self.insert(parent, name))
    }

    /// As [`Self::ensure`], for a child of the arrangement.
    fn arrangement_part(&mut self, name: &str) -> Node {
        let arrangement = self.ensure(Document::ROOT, "Arrangement");
        self.document.child(arrangement, name).unwrap_or_else(|| {
            let part = self.insert(arrangement, name);
            self.document.set(part, "timeUnit", TimeUnit::Beats.word());
            part
        })
    }

    /// A new timeline element. A clip or a note may hold only one, so a second puts both in a `Lanes`.
    fn add_content(&mut self, site: Site, name: &str) -> Node {
        let parent = match site.holder {
            Holder::Track => self.track_lanes(site.track),
            Holder::Element(holder) => match contents(self.document, holder)[..] {
                [] => holder,
                [only] if self.document.name(only) == "Lanes" => only,
                _ => self.wrap_contents(holder),
            },
        };
        self.append(parent, name)
    }

    fn wrap_contents(&mut self, holder: Node) -> Node {
        let (parts, unit) = (contents(self.document, holder), TimeUnit::inside(self.document, holder));
        let lanes = self.append(holder, "Lanes");
        self.document.arrange(lanes, &parts);
        self.set_content_unit(holder, unit);
        lanes
    }

    /// Makes `unit` that of a clip's window, and leaves its content counting as it did.
    fn set_content_unit(&mut self, clip: Node, unit: TimeUnit) {
        if TimeUnit::inside(self.document, clip) != unit {
            for part in contents(self.document, clip) {
                self.document.set(part, "timeUnit", TimeUnit::inside(self.document, part).word());
            }
            self.document.set(clip, "contentTimeUnit", unit.word());
        }
    }

    fn track_lanes(&mut self, track: Id) -> Node {
        self.places.track_lanes.get(&track).copied().unwrap_or_else(|| {
            let root = self.arrangement_part("Lanes");
            let lanes = self.append(root, "Lanes");
            self.refer(lanes, "track", self.tracks.get(&track).copied());
            self.places.track_lanes.insert(track, lanes);
            lanes
        })
    }

    /// Writes a time, unless the text that is there reads as `at`. Gives the value that the attribute then has.
    fn set_time(&mut self, node: Node, name: &str, clock: &Clock, at: Ticks) -> f64 {
        self.set_unless(node, name, clock.value(at), |present| clock.ticks(present) == Some(at))
    }

    /// Writes a `time` and a `duration` as [`Self::set_time`] does, never shorter than `least`.
    fn set_span(&mut self, node: Node, clock: &Clock, start: Ticks, length: Ticks, least: Ticks) {
        let time = self.set_time(node, "time", clock, start);
        let duration = clock.value(start + length.max(least)) - clock.value(start);
        let reads_right = |present| clock.length(time, present).map(|read| read.max(least)) == Some(length);
        self.set_unless(node, "duration", duration, reads_right);
    }

    fn set_unless(&mut self, node: Node, name: &str, value: f64, will_do: impl Fn(f64) -> bool) -> f64 {
        read_value(self.document, node, name).filter(|&present| will_do(present)).unwrap_or_else(|| {
            self.document.set(node, name, &time_text(value));
            value
        })
    }
}
