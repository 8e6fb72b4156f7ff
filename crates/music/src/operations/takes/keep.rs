use barwright_song::{Song, Take};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::draft::Draft;
use crate::operation::Operation;
use crate::refusal::{Result, refusal, refuse};
use crate::select::Selection;
use crate::takes::{self, Piece};

/// Put a take, or bars from several, into the song
///
/// It replaces what the take's tracks play in those bars now. A note that would run into another take's is ended at the
/// join. A take that is kept whole leaves the list, and the others stay until they are dropped.
#[derive(Deserialize, JsonSchema)]
pub struct Keep {
    /// Such as B, or B=9-12,C=13-16
    take: String,
    /// Only these of its bars
    bars: Option<String>,
}

impl Operation for Keep {
    const NAME: &'static str = "keep";
    const EXAMPLE: &'static str = "--take B=9-12,C=13-16";

    fn run(self, draft: &mut Draft) -> Result<()> {
        let song = draft.song().clone();
        let named: Result<Vec<_>> = match takes::find(&song, &self.take) {
            Ok(take) => Ok(vec![(take, None)]),
            Err(_) => self.take.split(',').map(|each| named(&song, each.trim())).collect(),
        };
        let pieces = named?.into_iter().map(|(take, bars)| piece(draft, take, bars.or(self.bars.as_deref())));
        let pieces = pieces.collect::<Result<Vec<Piece>>>()?;
        for (index, piece) in pieces.iter().enumerate() {
            if let Some(rival) = pieces[..index].iter().find(|other| compete(piece, other)) {
                let (ours, theirs) = (&rival.take.name, &piece.take.name);
                let bar = song.score.meter_map().bar_at(piece.span.start.max(rival.span.start));
                refuse!("{ours} and {theirs} would both play bar {bar}; give each its own bars, as in A=1-4,B=5-8");
            }
        }
        takes::splice(draft, &pieces);
        for Piece { take, span } in pieces {
            take.parts.iter().for_each(|part| draft.rely_on(part.track, span));
            if span == take.span {
                draft.takes_mut().remove(take);
            }
        }
        if !draft.song().takes.is_empty() {
            draft.say(format!("Still waiting, until drop-take: {}", takes::names(draft.song().takes.iter())));
        }
        Ok(())
    }
}

/// Reads `B`, `B=9-12` or `B 9-12`. A name may itself have spaces and numbers, so the longest that fits is taken.
fn named<'a>(song: &'a Song, text: &'a str) -> Result<(&'a Take, Option<&'a str>)> {
    let with_bars = |(index, _): (usize, &str)| {
        let (name, bars) = text.split_at(index);
        Some((takes::find(song, name).ok()?, Some(bars.trim_start_matches(['=', ':', ' ']))))
    };
    takes::find(song, text).map(|take| (take, None)).or_else(|_| {
        match text.rmatch_indices(['=', ':', ' ']).find_map(with_bars) {
            Some(found) => Ok(found),
            None => takes::find(song, text.split('=').next().unwrap_or(text)).map(|take| (take, None)),
        }
    })
}

fn piece<'a>(draft: &Draft, take: &'a Take, bars: Option<&str>) -> Result<Piece<'a>> {
    let Some(bars) = bars else { return Ok(Piece::whole(take)) };
    let asked = Selection { track: None, bars: Some(bars.to_owned()) }.span_to_write(draft)?;
    let span = asked.and_then(|asked| asked.intersect(take.span)).ok_or_else(|| {
        let held = draft.score().meter_map().bars(take.span);
        refusal!("take {} has only {held}; choose bars within that", take.name)
    })?;
    Ok(Piece { take, span })
}

fn compete(a: &Piece, b: &Piece) -> bool {
    let share_a_track = a.take.parts.iter().any(|ours| b.take.parts.iter().any(|theirs| ours.track == theirs.track));
    a.span.overlaps(b.span) && (share_a_track || a.take.chords.is_some() && b.take.chords.is_some())
}
