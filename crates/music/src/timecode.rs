//! SMPTE timecode, and where the song starts in it.

use std::fmt;

use barwright_song::Score;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::refusal::{Result, refusal, refuse};
use crate::words;

/// The field of the song's details that holds its [`Picture`].
pub const FIELD: &str = "Timecode";

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Rate {
    name: &'static str,
    /// Frames to each second of timecode.
    counted: i64,
    /// It runs at 1000/1001 of that.
    is_slow: bool,
    /// It skips the numbers of two frames each minute, except every tenth, to keep up with the clock.
    drops: bool,
}

const RATES: [Rate; 6] = [
    Rate { name: "23.976", counted: 24, is_slow: true, drops: false },
    Rate { name: "24", counted: 24, is_slow: false, drops: false },
    Rate { name: "25", counted: 25, is_slow: false, drops: false },
    Rate { name: "29.97df", counted: 30, is_slow: true, drops: true },
    Rate { name: "29.97ndf", counted: 30, is_slow: true, drops: false },
    Rate { name: "30", counted: 30, is_slow: false, drops: false },
];

impl Rate {
    /// A bare 29.97 needs a semicolon in the timecode to say that it drops frames.
    fn parse(text: &str, has_semicolon: bool) -> Result<Self> {
        let word = words::folded(text).replace([' ', '-', '_'], "").replace("fps", "").replace("frame", "");
        let name = match word.as_str() {
            "23.98" | "23.97" => "23.976",
            "29.97" if has_semicolon => "29.97df",
            "29.97" => refuse!("29.97 fps is counted in two ways; write 29.97df for drop-frame, or 29.97ndf"),
            "29.97d" | "29.97drop" => "29.97df",
            "29.97nd" | "29.97nondrop" => "29.97ndf",
            other => other,
        };
        RATES.into_iter().find(|rate| rate.name == name).ok_or_else(|| {
            let names = RATES.map(|rate| rate.name).join(", ");
            refusal!("\"{}\" is not a frame rate; use one of {names}", text.escape_debug())
        })
    }

    pub fn per_second(self) -> f64 {
        self.counted as f64 / if self.is_slow { 1.001 } else { 1.0 }
    }

    /// The frames since midnight.
    pub fn frame(self, text: &str) -> Result<i64> {
        let plain = words::plain(text);
        let fields: Option<Vec<i64>> =
            plain.trim().split([':', ';', '.']).map(|field| field.parse::<u8>().ok().map(i64::from)).collect();
        let Some(&[hours @ 0..24, minutes @ 0..60, seconds @ 0..60, frames]) = fields.as_deref() else {
            refuse!(
                "\"{}\" is not a timecode; write hours:minutes:seconds:frames, as 01:01:12:08",
                text.escape_debug()
            );
        };
        if frames >= self.counted {
            refuse!("at {} fps the frames run from 0 to {}, so there is no {plain}", self.name, self.counted - 1);
        }
        if self.drops && seconds == 0 && frames < 2 && minutes % 10 != 0 {
            refuse!("drop-frame timecode skips {plain}; that minute starts at frame 02");
        }
        let minutes = hours * 60 + minutes;
        Ok((minutes * 60 + seconds) * self.counted + frames - if self.drops { 2 * (minutes - minutes / 10) } else { 0 })
    }

    fn text(self, frame: i64) -> String {
        const IN_TEN_MINUTES: i64 = 17_982;
        const IN_A_SHORT_MINUTE: i64 = 1798;
        let skipped = 18 * (frame / IN_TEN_MINUTES) + 2 * ((frame % IN_TEN_MINUTES - 2).max(0) / IN_A_SHORT_MINUTE);
        let number = frame + if self.drops { skipped } else { 0 };
        let (seconds, mark) = (number / self.counted, if self.drops { ';' } else { ':' });
        let (hours, minutes) = (seconds / 3600 % 24, seconds / 60 % 60);
        format!("{hours:02}:{minutes:02}:{:02}{mark}{:02}", seconds % 60, number % self.counted)
    }
}

/// How the song lies against a film.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Picture {
    pub rate: Rate,
    /// The frame that bar 1 starts on.
    pub start: i64,
}

impl Picture {
    pub fn of(score: &Score) -> Option<Self> {
        let (start, rate) = score.info.get(FIELD)?.split_once(" at ")?;
        let rate = Rate::parse(rate, false).ok()?;
        Some(Self { rate, start: rate.frame(start).ok()? })
    }

    /// The timecode of the frame nearest to `seconds` into the song.
    pub fn timecode(self, seconds: f64) -> String {
        self.rate.text((self.start + (seconds * self.rate.per_second()).round() as i64).max(0))
    }
}

impl fmt::Display for Picture {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{} at {} fps", self.timecode(0.0), self.rate.name)
    }
}

#[derive(Deserialize, JsonSchema)]
pub struct PictureArguments {
    /// 23.976, 24, 25, 29.97df, 29.97ndf or 30
    fps: Option<String>,
    /// The timecode of bar 1
    start: Option<String>,
}

impl PictureArguments {
    /// What these leave out comes from the song. Failing that, it starts on the hour of the timecode `near`.
    pub fn picture(&self, score: &Score, near: &str) -> Result<Picture> {
        let known = Picture::of(score);
        let has_semicolon = near.contains(';') || self.start.as_ref().is_some_and(|start| start.contains(';'));
        let rate = match (&self.fps, known) {
            (Some(fps), _) => Rate::parse(fps, has_semicolon)?,
            (None, Some(known)) => known.rate,
            (None, None) => refuse!("the song has no frame rate yet; give fps, such as 24"),
        };
        let start = match (&self.start, known) {
            (Some(start), _) => start.clone(),
            (None, Some(known)) => known.timecode(0.0),
            (None, None) => format!("{}:00:00:00", &rate.text(rate.frame(near)?)[..2]),
        };
        Ok(Picture { rate, start: rate.frame(&start)? })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn drop_frame_skips_numbers_and_keeps_up_with_the_clock() {
        let rate = Rate::parse("29.97 Drop Frame", false).unwrap();
        let known = [("00:00:59;29", 1799), ("00:01:00;02", 1800), ("00:10:00;00", 17_982), ("01:00:00;00", 107_892)];
        for (text, frame) in known {
            assert_eq!((rate.frame(text), rate.text(frame)), (Ok(frame), text.to_owned()));
        }
        assert!(rate.frame("00:01:00;01").unwrap_err().0.contains("skips"));
        for rate in RATES {
            assert!((0..40_000).all(|frame| rate.frame(&rate.text(frame)) == Ok(frame)), "{}", rate.name);
        }
    }
}
