//! Between a file's ticks and the song's.

use barwright_song::{TempoMap, Ticks};

#[derive(Clone, Debug)]
pub(crate) enum Clock {
    Musical {
        per_beat: i64,
        /// How long one tick is, if that is a whole number, as it is for every usual division.
        whole: Option<i64>,
    },
    /// SMPTE: ticks are fixed lengths of time, and the tempo only says where the beats fall.
    Timecode { per_second: f64, tempo: TempoMap },
}

/// The ticks a second of a header's division, if it is an SMPTE one.
pub(crate) fn ticks_a_second(division: u16) -> Option<f64> {
    let [frames, per_frame] = division.to_be_bytes();
    let frames = match frames.cast_signed() {
        0.. => return None,
        -29 => 30_000.0 / 1001.0,
        negative => -f64::from(negative),
    };
    Some(frames * f64::from(per_frame))
}

/// Whether a header's division gives a tick any length.
pub(crate) fn is_usable(division: u16) -> bool {
    division != 0 && ticks_a_second(division) != Some(0.0)
}

impl Clock {
    /// DAWs write times to six decimals, which leaves a triplet about this far from its place.
    const NOISE: Ticks = Ticks(Ticks::BEAT.0 / 500_000);

    /// `division` must be usable. Only an SMPTE one asks for the tempo, which it is given the ticks a second to find.
    pub fn new(division: u16, tempo: impl FnOnce(f64) -> TempoMap) -> Self {
        match ticks_a_second(division) {
            Some(per_second) => Self::Timecode { per_second, tempo: tempo(per_second) },
            None => {
                let per_beat = i64::from(division);
                Self::Musical { per_beat, whole: (Ticks::BEAT.0 % per_beat == 0).then(|| Ticks::BEAT.0 / per_beat) }
            }
        }
    }

    /// What lies past [`Ticks::LIMIT`] comes out at or past it.
    #[inline]
    pub fn song_time(&self, tick: i64) -> Ticks {
        match self {
            Self::Musical { whole: Some(length), .. } => Ticks(tick.saturating_mul(*length)),
            Self::Musical { per_beat, .. } => Ticks(scale(tick, Ticks::BEAT.0, *per_beat)),
            Self::Timecode { per_second, tempo } => tempo.ticks(tick as f64 / per_second),
        }
    }

    /// The nearest.
    pub fn file_tick(&self, at: Ticks) -> i64 {
        match self {
            Self::Musical { whole: Some(length), .. } => (at.0 + length / 2).div_euclid(*length),
            Self::Musical { per_beat, .. } => scale(at.0, *per_beat, Ticks::BEAT.0),
            Self::Timecode { per_second, tempo } => (tempo.seconds(at) * per_second).round() as i64,
        }
    }

    pub fn has_tick_at(&self, at: Ticks) -> bool {
        (self.song_time(self.file_tick(at)) - at).abs() <= Self::NOISE
    }
}

fn scale(value: i64, times: i64, over: i64) -> i64 {
    let scaled = (i128::from(value) * i128::from(times) + i128::from(over / 2)).div_euclid(over.into());
    scaled.try_into().unwrap_or(i64::MAX)
}
