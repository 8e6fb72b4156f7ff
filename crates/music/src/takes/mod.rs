//! Alternatives that wait beside the song: recording one from an edit, and playing or keeping it.
//!
//! A take holds all that its tracks would play in its bars. So an edit to a take is an ordinary edit to the song with
//! that take in place, and keeping it is whatever then differs from the song as it is now.

mod compare;
mod harmony;
mod record;
mod splice;

use barwright_song::{Id, Scope, Score, Song, Take};

pub(crate) use self::compare::comparison;
pub(crate) use self::record::{record, refilled};
pub(crate) use self::splice::{Piece, splice};
use crate::articulations::delay;
use crate::draft::{Context, Draft};
use crate::refusal::{Refusal, refusal};
use crate::words;

/// The score with `take` in place, the same each time. If the song has no such take, it is the song's own.
pub fn audition(song: &Song, take: Id) -> Score {
    let Some(take) = song.takes.find(take) else { return song.score.clone() };
    let context = Context::new(Scope::default(), scattered(take.id));
    let mut draft = Draft::new(song, &context);
    let spliced = delay::on_the_grid(&mut draft, |draft| {
        splice(draft, &[Piece::whole(take)]);
        Ok(())
    });
    spliced.map_or(&song.score, |()| draft.score()).clone()
}

/// A seed whose ids stay clear of those that were made along with `id`.
pub(crate) fn scattered(id: Id) -> u64 {
    id.0.wrapping_add(1).wrapping_mul(0x9e37_79b9_7f4a_7c15)
}

/// The take with this name, whatever its case. "take B" is B.
pub fn find<'a>(song: &'a Song, name: &str) -> Result<&'a Take, Refusal> {
    let folded = words::folded(name);
    let called = |wanted: &str| song.takes.iter().find(|take| words::folded(&take.name) == wanted);
    called(&folded).or_else(|| called(folded.strip_prefix("take ")?)).ok_or_else(|| {
        let name = name.trim().escape_debug();
        match song.takes.is_empty() {
            true => refusal!("there is no take \"{name}\", nor any other; make one by giving an edit --take A"),
            false => refusal!("there is no take \"{name}\"; use one of {}", names(song.takes.iter())),
        }
    })
}

/// Reads names with commas between them, or `all`.
pub(crate) fn find_all<'a>(song: &'a Song, names: &str) -> Result<Vec<&'a Take>, Refusal> {
    match find(song, names) {
        Ok(take) => Ok(vec![take]),
        Err(_) if words::folded(names) == "all" => Ok(song.takes.iter().collect()),
        Err(_) if names.contains(',') => names.split(',').map(|name| find(song, name)).collect(),
        Err(refusal) => Err(refusal),
    }
}

pub(crate) fn names<'a>(takes: impl IntoIterator<Item = &'a Take>) -> String {
    words::list(takes.into_iter().map(|take| take.name.escape_debug().to_string()), 12)
}

/// Such as "B (Bass, bars 9-16)".
pub(crate) fn label(score: &Score, take: &Take) -> String {
    let tracks = take.parts.iter().map(|part| match score.track(part.track) {
        Some(_) => score.track_label(part.track),
        None => format!("{}, since removed", part.track_name),
    });
    let lanes = [(take.keys.is_some(), "key"), (take.chords.is_some(), "chords")];
    let lanes = lanes.into_iter().filter(|(is_held, _)| *is_held).map(|(_, name)| name.to_owned());
    let (held, bars) = (words::list(tracks.chain(lanes), 6), score.meter_map().bars(take.span));
    format!("{} ({held}, {bars})", take.name.escape_debug())
}
