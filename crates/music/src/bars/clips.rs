//! Clips are cut at the joins, and made whole again where they would play on unbroken.

use barwright_song::{Clip, Entry, Score, Sorted, Time};

use super::{Ids, Segment};
use crate::clips;

/// Keeps a cut through audio from clicking, and is too short to dull a drum.
const DECLICK: Time = Time::Seconds(0.002);

pub fn moved(score: &Score, clips: &Sorted<Clip>, segments: &[Segment], ids: &mut Ids) -> Sorted<Clip> {
    let tempo = score.tempo_map();
    let mut moved: Vec<Clip> = Vec::new();
    for &segment in segments {
        let earlier = moved.len();
        for clip in clips.overlapping(segment.from) {
            let whole = segment.from.covers(clip.span()).then(|| clip.clone());
            let Some(mut piece) = whole.or_else(|| clips::trimmed(clip, segment.from, &tempo)) else { continue };
            let (opens, closes) = (piece.start > clip.start, piece.end() < clip.end());
            if clips::has_audio(score, clip) {
                piece.fade_in = opens.then_some(DECLICK).or(piece.fade_in);
                piece.fade_out = closes.then_some(DECLICK).or(piece.fade_out);
            }
            piece.start += segment.by;
            let is_at_join = piece.start == segment.to().start;
            match moved[..earlier].iter_mut().take_while(|_| is_at_join).find(|left| runs_on_into(left, &piece)) {
                Some(left) => (left.length, left.fade_out) = (left.length + piece.length, piece.fade_out),
                None => moved.push(Clip { id: ids.of(clip.id, segment), ..piece }),
            }
        }
    }
    moved.into_iter().collect()
}

/// Whether `left`, if it were longer, would play what `right` does.
fn runs_on_into(left: &Clip, right: &Clip) -> bool {
    let longer = Clip { length: left.length + right.length, ..left.clone() };
    let kind = |clip: &Clip| (clip.timeline, clip.repeat, clip.muted, clip.name.clone());
    left.end() == right.start
        && left.seconds.is_none()
        && kind(left) == kind(right)
        && longer.trimmed(right.span()).is_some_and(|tail| tail.offset == right.offset)
}
