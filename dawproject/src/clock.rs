//! Between the times that a document holds, in beats or seconds, and ticks.

use barwright_song::{Audio, Point, Sorted, TempoMap, Ticks, Time, Timeline};

use crate::schema::read_value;
use crate::xml::{Document, Node};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TimeUnit {
    Beats,
    Seconds,
}

impl TimeUnit {
    pub fn declared(document: &Document, node: Node, attribute: &str) -> Option<Self> {
        let word = document.attribute(node, attribute)?;
        [Self::Beats, Self::Seconds].into_iter().find(|unit| unit.word().eq_ignore_ascii_case(word.trim()))
    }

    /// The unit of the times of what `node` holds.
    pub fn inside(document: &Document, node: Node) -> Self {
        let declared = |scope: Node| match document.name(scope) {
            // A clip around bare audio often leaves it to the audio to say.
            "Clip" => Self::declared(document, scope, "contentTimeUnit")
                .or_else(|| Self::declared(document, document.child(scope, "Audio")?, "timeUnit")),
            "Warps" if scope != node => Self::declared(document, scope, "contentTimeUnit"),
            _ => Self::declared(document, scope, "timeUnit"),
        };
        document.lineage(node).find_map(declared).unwrap_or(Self::Beats)
    }

    pub fn word(self) -> &'static str {
        match self {
            Self::Beats => "beats",
            Self::Seconds => "seconds",
        }
    }

    pub fn time(self, value: f64) -> Option<Time> {
        match self {
            Self::Beats => snap(value, 0.0).map(Time::Musical),
            Self::Seconds => Some(Time::Seconds(value)),
        }
    }

    pub fn of(time: Time) -> Self {
        match time {
            Time::Musical(_) => Self::Beats,
            Time::Seconds(_) => Self::Seconds,
        }
    }
}

/// Whether the ticks of anything in the source's `content` depend on the tempo where it is played.
pub fn follows_tempo(document: &Document, content: Node) -> bool {
    let is_timed = |node: &Node| matches!(document.name(*node), "Notes" | "Clips" | "Points");
    document.subtree(content).filter(is_timed).any(|node| TimeUnit::inside(document, node) == TimeUnit::Seconds)
}

pub fn tempo_varies(tempo: &Sorted<Point>) -> bool {
    tempo.iter().zip(tempo.iter().skip(1)).any(|(a, b)| a.value != b.value)
}

/// Parts of a beat, coarsest first: usual note values, usual MIDI resolutions, other tuplets, and Reason's resolution.
const GRIDS: [i64; 4] = [48, 960, 1260, 15360];

/// The tick meant by `beats`, which its writer may have rounded to six decimals or to a 32-bit float, and which may be
/// off by `slack` besides. A value that is a whole tick is taken at its word.
pub fn snap(beats: f64, slack: f64) -> Option<Ticks> {
    let (nearest, per_beat) = (Ticks::checked_from_beats(beats)?, Ticks::BEAT.0 as f64);
    let exact = beats * per_beat;
    if (exact - nearest.0 as f64).abs() < 1e-3 {
        return Some(nearest);
    }
    let tolerance = (1e-6 + beats.abs() * 2.0 * f64::from(f32::EPSILON) + slack) * per_beat;
    let mut near = GRIDS.into_iter().map(|parts| Ticks::BEAT / parts).filter_map(|grid| {
        let line = nearest.round_to(grid);
        ((line.0 as f64 - exact).abs() <= tolerance.min(grid.0 as f64 / 50.0)).then_some(line)
    });
    Some(near.next().unwrap_or(nearest))
}

/// With enough decimals to give back the tick, and none of the noise of arithmetic.
pub fn time_text(value: f64) -> String {
    let mut text = format!("{value:.12}");
    text.truncate(text.trim_end_matches('0').len().max(text.len().saturating_sub(11)));
    if text == "-0.0" { "0.0".to_owned() } else { text }
}

/// How the times in one element count.
pub struct Clock<'a> {
    tempo: &'a TempoMap,
    /// Where their zero lies in the song.
    pub origin: Ticks,
    pub unit: TimeUnit,
    /// Under a `Warps`, each pin's inner time and outer time. `unit` is then the outer one.
    pins: Vec<[f64; 2]>,
}

impl<'a> Clock<'a> {
    pub fn new(tempo: &'a TempoMap, origin: Ticks, unit: TimeUnit) -> Self {
        Self { tempo, origin, unit, pins: Vec::new() }
    }

    /// For the children of `node`.
    pub fn inside(document: &Document, node: Node, tempo: &'a TempoMap, origin: Ticks) -> Self {
        let scope = document.lineage(node).find(|&outer| matches!(document.name(outer), "Warps" | "Clip"));
        let warps = scope.filter(|&scope| document.name(scope) == "Warps");
        let value = |warp, name| read_value(document, warp, name).filter(|value| value.is_finite());
        let pins = warps.iter().flat_map(|&warps| document.children_named(warps, "Warp"));
        let mut pins: Vec<_> =
            pins.filter_map(|warp| Some([value(warp, "contentTime")?, value(warp, "time")?])).collect();
        pins.sort_by(|a, b| a[0].total_cmp(&b[0]));
        pins.dedup_by(|next, kept| next[0] <= kept[0] || next[1] <= kept[1]);
        let unit = TimeUnit::inside(document, warps.filter(|_| pins.len() > 1).unwrap_or(node));
        Self { tempo, origin, unit, pins }
    }

    /// From one side of the pins to the other.
    fn warp(&self, value: f64, from: usize) -> f64 {
        if self.pins.len() < 2 {
            return value;
        }
        let next = self.pins.partition_point(|pin| pin[from] <= value).clamp(1, self.pins.len() - 1);
        let (a, b, to) = (self.pins[next - 1], self.pins[next], 1 - from);
        a[to] + (value - a[from]) * (b[to] - a[to]) / (b[from] - a[from])
    }

    /// There is none for a time that is out of range.
    pub fn ticks(&self, value: f64) -> Option<Ticks> {
        let value = self.warp(value, 0);
        if self.unit == TimeUnit::Beats {
            return snap(value, 0.0);
        }
        let beat = self.tempo.beat(self.tempo.seconds(self.origin) + value);
        let microsecond = 1e-6 * self.tempo.bpm(Ticks::checked_from_beats(beat)?) / 60.0;
        snap(beat - self.origin.beats(), microsecond)
    }

    pub fn value(&self, at: Ticks) -> f64 {
        let value = match self.unit {
            TimeUnit::Beats => at.beats(),
            TimeUnit::Seconds => self.tempo.seconds(self.origin + at) - self.tempo.seconds(self.origin),
        };
        self.warp(value, 1)
    }

    /// How long something lasts that starts at `time`. In seconds, its start and its end are converted separately.
    pub fn length(&self, time: f64, duration: f64) -> Option<Ticks> {
        if self.unit == TimeUnit::Beats && self.pins.is_empty() {
            return snap(duration, 0.0);
        }
        Some(self.ticks(time + duration)? - self.ticks(time)?).filter(|length| length.abs() <= Ticks::LIMIT)
    }

    /// The offset of a clip that starts at this clock's origin and plays its content from `play_start`.
    pub fn offset(&self, play_start: f64) -> Option<Ticks> {
        self.ticks(-play_start).map(|ticks| -ticks)
    }

    /// Where the last thing in `timeline` ends. A clip that gives no length plays up to there.
    pub fn end_of(&self, timeline: &Timeline) -> Ticks {
        let seconds = Self::new(self.tempo, self.origin, TimeUnit::Seconds);
        let audio_end = |audio: &Audio| match audio.warps.last().map_or(Time::Seconds(audio.seconds), |warp| warp.at) {
            Time::Musical(at) => Some(at),
            Time::Seconds(value) => seconds.ticks(value),
        };
        let lanes = timeline.lanes.values().filter_map(Sorted::end);
        let ends = lanes.chain(timeline.notes.end()).chain(timeline.clips.end());
        ends.chain(timeline.audio.iter().filter_map(audio_end)).max().unwrap_or_default()
    }
}
