//! Moving notes in pitch, and the key and chords with them.

use barwright_song::{Chord, Id, Key, KeyChange, Note, NoteName, Span, Ticks, Track};

use super::cite;
use crate::draft::Draft;
use crate::harmony::{Classes, Keys, Scale, Symbol};
use crate::refusal::{Result, refuse};
use crate::select::{self, felt_start};

/// What a chord may become when it is moved along the scale.
const QUALITIES: [&str; 19] = [
    "", "m", "dim", "aug", "sus2", "sus4", "7", "maj7", "m7", "m7b5", "dim7", "6", "m6", "7sus4", "add9", "madd9", "9",
    "maj9", "m9",
];

/// The key to count steps in, at each time.
pub struct Tonality(Keys);

impl Tonality {
    /// The key that was `given`, or else the song's. One that had to be guessed is named in the result.
    pub fn new(draft: &mut Draft, given: Option<&str>, span: Option<Span>) -> Result<Self> {
        if let Some(text) = given {
            return Ok(Self(Keys { changes: vec![(Ticks::ZERO, Scale::parse(text)?)], is_detected: false }));
        }
        let keys = Keys::of(draft.score());
        if let Some(scale) = keys.at(span.map_or(Ticks::ZERO, |span| span.start)).filter(|_| keys.is_detected) {
            draft.say(format!("The song has no key set, so {scale} was taken from its notes; give key to use another"));
        }
        Ok(Self(keys))
    }

    pub fn at(&self, at: Ticks) -> Scale {
        self.0.at(felt_start(at)).unwrap_or(Scale::C_MAJOR)
    }
}

/// Moves along the scale. A chromatic note stays one if there is a black key for it there, so that it still leads on.
pub fn along(scale: Scale, key: Key, steps: i32) -> Option<Key> {
    let plain = scale.step(key, steps)?;
    let natural = scale.step(key, 1).and_then(|above| scale.step(above, -1)).filter(|_| steps % 7 != 0);
    let altered = natural.and_then(|natural| plain.transposed(semitones(natural, key)));
    Some(altered.filter(|&altered| !scale.contains(altered)).unwrap_or(plain))
}

pub fn semitones(from: Key, to: Key) -> i32 {
    i32::from(to.number()) - i32::from(from.number())
}

/// The key that `note` is to have on `track`, if that is a note there at all.
pub fn playable(draft: &Draft, track: &Track, note: &Note, key: Option<Key>) -> Result<Key> {
    let name = || format!("{} in {}", cite(draft, note), draft.score().track_label(track.id));
    match key {
        None => refuse!("{} would leave MIDI's range; move it by less", name()),
        Some(key) if select::is_keyswitch(track, &Note { key, ..note.clone() }) => {
            refuse!("{} would land on a keyswitch; move it by less, or the other way", name())
        }
        Some(key) => Ok(key),
    }
}

/// Moves the key lane in `span` by semitones. The old key comes back after it.
pub fn move_keys(draft: &mut Draft, span: Span, by: i32) {
    let old = draft.score().keys.clone();
    let in_force = |at: Ticks| old.before(at + Ticks(1)).or(old.first()).map(Scale::of);
    let (Some(first), Some(after)) = (in_force(span.start), in_force(span.end)) else { return };
    let mut new = vec![first.transposed(by).placed(draft.ids.fresh(), span.start)];
    let later = old.starting_from(span.start + Ticks(1)).take_while(|change| change.at < span.end);
    new.extend(later.map(|change| Scale::of(change).transposed(by).placed(change.id, change.at)));
    if span.end < draft.score().end() {
        new.push(after.placed(draft.ids.fresh(), span.end));
    }
    let lane = &mut draft.score_mut().keys;
    lane.drain(Span::new(span.start, new.last().map_or(span.end, |last| span.end.max(last.at + Ticks(1)))));
    // Going back down after going up leaves no trace.
    let mut current = lane.before(span.start).map(Scale::of);
    new.retain(|change: &KeyChange| current.replace(Scale::of(change)) != Some(Scale::of(change)));
    lane.extend(new);
}

/// Changes the chords in `span`. One that crosses its edge is split there.
pub fn move_chords(draft: &mut Draft, span: Span, moved: impl Fn(Symbol, Ticks) -> Symbol) {
    for old in draft.score().chords.overlapping(span).cloned().collect::<Vec<Chord>>() {
        let Some((symbol, inside)) = Symbol::of(&old).zip(old.span.intersect(span)) else { continue };
        let outside = [Span::new(old.span.start, inside.start), Span::new(inside.end, old.span.end)];
        let pieces = outside.into_iter().filter(|piece| !piece.is_empty());
        let pieces: Vec<Chord> = pieces.map(|span| Chord { id: draft.ids.fresh(), span, ..old.clone() }).collect();
        draft.score_mut().chords.replace(&old, moved(symbol, inside.start).placed(old.id, inside));
        draft.score_mut().chords.extend(pieces);
    }
}

/// The chord that `symbol`'s notes make once each has moved along the scale.
pub fn chord_along(scale: Scale, symbol: Symbol, steps: i32) -> Symbol {
    let class = |class: u8| along(scale, Key::from_bits(60 + class), steps % 7).map_or(class, |key| key.number() % 12);
    let name = |name: NoteName| scale.name(class(name.pitch_class()));
    let (root, tones) = (name(symbol.root), Classes::of(without_bass(symbol).tones().iter().map(class)));
    let entry = |quality: &str| Chord {
        root,
        quality: quality.into(),
        bass: symbol.bass.map(name),
        ..symbol.placed(Id(0), Span::ALL)
    };
    let misfit = |candidate: &Symbol| {
        let own = without_bass(*candidate).tones();
        (own & !tones).count() * 2 + (tones & !own).count()
    };
    QUALITIES.into_iter().filter_map(|quality| Symbol::of(&entry(quality))).min_by_key(misfit).unwrap_or(symbol)
}

fn without_bass(mut symbol: Symbol) -> Symbol {
    symbol.bass = None;
    symbol
}
