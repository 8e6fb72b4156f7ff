//! What a plugin's shell tells the views, and what they ask of it.

use barwright_song::{Id, Meter, Span, Ticks};
use barwright_workbench::Command;

/// What the DAW reports. Hosts differ, so any of it may be missing. A beat is a quarter note.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct HostView {
    pub host: Option<String>,
    /// The name of the DAW's track that the plugin is on.
    pub track: Option<String>,
    /// Whether that track is selected in the DAW.
    pub selected: Option<bool>,
    pub playing: Option<bool>,
    pub beat: Option<f64>,
    pub bpm: Option<f64>,
    pub meter: Option<Meter>,
    /// Start and end, in beats.
    pub loop_range: Option<(f64, f64)>,
}

impl HostView {
    pub(crate) fn position(&self) -> Option<Ticks> {
        self.beat.and_then(steady)
    }

    pub(crate) fn loop_span(&self) -> Option<Span> {
        let (start, end) = self.loop_range?;
        Some(Span::new(steady(start)?.max(Ticks::ZERO), steady(end)?)).filter(|span| !span.is_empty())
    }
}

/// Hosts work out beats from samples, so a barline can be reported a hair to either side of itself.
fn steady(beat: f64) -> Option<Ticks> {
    Ticks::checked_from_beats(beat).map(|at| at.round_to(Ticks::BEAT / 96))
}

/// One instance of the plugin.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct InstanceView {
    /// The song's track that it is bound to.
    pub track: Option<Id>,
    /// Barwright, not the DAW, is playing that track now.
    pub sounding: bool,
    /// A panic or damaged state, in words.
    pub message: Option<String>,
    /// It learns the DAW's part from what reaches it.
    pub is_capturing: bool,
    /// In loop mode, the length that the part repeats after.
    pub cycle: Option<Ticks>,
    /// How many notes were last played with the transport stopped.
    pub recallable: usize,
    /// Whether its built-in sounds are on. Only the instrument has any.
    pub has_sounds: Option<bool>,
    /// The sounds are playing the song while the host is stopped.
    pub is_previewing: bool,
    /// What it plays: 0 for the original, and 1 to 3 for takes A to C.
    pub version: usize,
}

/// What the user asked for.
#[derive(Clone, Debug, PartialEq)]
pub enum Intent {
    Workbench(Command),
    /// Binds the instance to this track of the song.
    Bind(Id),
    Capture(bool),
    Cycle(Option<Ticks>),
    Recall,
    Sounds(bool),
    /// Loops this span with the built-in sounds, or stops doing so.
    Preview(Option<Span>),
    /// Switches to this [`InstanceView::version`].
    Hear(usize),
}
