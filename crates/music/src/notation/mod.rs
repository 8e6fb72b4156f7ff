//! The one text form that people and models read and write. `docs/notation.md` describes it.

pub mod chords;
pub mod curve;
mod grid;
mod parse;
mod print;
mod rewrite;
pub mod time;

use barwright_song::{MeterMap, Score, Track};

use crate::pitch::Spelling;

pub use print::Detail;
pub use rewrite::Mode;

/// All that a model needs to read and write it.
pub const GUIDE: &str = "\
Notation has a line for each bar, such as `9: v80 C4/4 D4/8 E4 G4/2@3`. `1-4:` or `1,3:` gives several bars the same line.
A note is pitch, /length and @beat. /4 is a quarter note in any meter, /8. dotted, /12 a triplet eighth, :5/16 any other. \
With no length it repeats the last; with no @beat it follows the last. r/4 is a rest. C4+E+G/2 is a chord, stacked upwards. \
v80 sets the velocity from there on (100 if never set); notes that were there keep their differences around it. C4v80 is one note's own.
Drums have a line each, whose steps divide the bar evenly: `1-4: kick x..x..x.` (X loud, x normal, o soft).
Chord symbols have lines of their own, for set-chords: `5: Am7 D7@3 | G/B`.
A curve is bar@beat=value, with ~ to ramp: `9=40 ~ 12@3=110`.";

/// One track of a score, as notation sees it.
pub struct Part<'a> {
    score: &'a Score,
    track: &'a Track,
    meter: MeterMap,
    middle_c: i8,
}

impl<'a> Part<'a> {
    pub fn new(score: &'a Score, track: &'a Track, middle_c: i8) -> Self {
        Self { score, track, meter: score.meter_map(), middle_c }
    }

    fn spelling(&self, bar: u32) -> Spelling {
        Spelling::at(self.score, self.meter.bar_start(bar), self.middle_c)
    }
}
