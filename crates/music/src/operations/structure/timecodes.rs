use barwright_song::Ticks;
use schemars::JsonSchema;
use serde::Deserialize;

use super::position;
use crate::draft::Draft;
use crate::notation::time::position_text;
use crate::operation::Operation;
use crate::refusal::Result;
use crate::timecode::PictureArguments;

/// Tell the timecodes of the markers, or of one place
#[derive(Deserialize, JsonSchema)]
pub struct Timecodes {
    /// A bar, such as 9@3, or a timecode to find the bar of
    at: Option<String>,
    #[serde(flatten)]
    picture: PictureArguments,
}

impl Operation for Timecodes {
    const NAME: &'static str = "timecodes";
    const EXAMPLE: &'static str = "--at 9 --fps 24";
    const IS_QUERY: bool = true;

    fn run(self, draft: &mut Draft) -> Result<()> {
        let score = draft.score().clone();
        let (meter, tempo) = (score.meter_map(), score.tempo_map());
        let timecode = self.at.as_deref().filter(|at| at.contains(':') && at.starts_with(|c: char| c.is_ascii_digit()));
        let picture = self.picture.picture(&score, timecode.unwrap_or("01:00:00:00"))?;
        let places: Vec<(Ticks, &str)> = match (timecode, &self.at) {
            (Some(timecode), _) => {
                let frames = (picture.rate.frame(timecode)? - picture.start).max(0);
                vec![(tempo.ticks(frames as f64 / picture.rate.per_second()), "")]
            }
            (None, Some(at)) => vec![(position(&score, at)?, "")],
            (None, None) => {
                score.markers.iter().map(|m| (m.at, m.name.as_str())).chain([(score.end(), "the end")]).collect()
            }
        };
        draft.say(format!("Bar 1 starts at {picture}"));
        for (at, name) in places {
            let line = format!(
                "{}: {} {}",
                position_text(&meter, at),
                picture.timecode(tempo.seconds(at)),
                name.escape_debug()
            );
            draft.say(line.trim_end());
        }
        Ok(())
    }
}
