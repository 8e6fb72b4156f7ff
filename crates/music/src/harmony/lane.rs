//! Reading and writing the harmony lane and the key lane.

use barwright_song::{Chord, IdSource, Score, Span, Ticks};

use super::{Scale, Symbol};

/// Chords in order, none of which overlap. Where there is a gap, there is no chord.
pub type Progression = Vec<(Span, Symbol)>;

/// The chord that the harmony lane has at `at`.
pub fn chord_at(score: &Score, at: Ticks) -> Option<Symbol> {
    Symbol::of(score.chords.before(at + Ticks(1)).filter(|chord| chord.span.contains(at))?)
}

/// The lane's chords, cut to `span`, with repeats joined.
pub fn chords_in(score: &Score, span: Span) -> Progression {
    let chords = score.chords.overlapping(span);
    joined(chords.filter_map(|chord| chord.span.intersect(span).zip(Symbol::of(chord))))
}

pub(crate) fn joined(chords: impl IntoIterator<Item = (Span, Symbol)>) -> Progression {
    let mut chords: Progression = chords.into_iter().collect();
    chords.dedup_by(|(next, symbol), (kept, same)| {
        let joins = kept.end == next.start && symbol == same;
        kept.end = if joins { next.end } else { kept.end };
        joins
    });
    chords
}

pub(crate) fn sounding_at(chords: &[(Span, Symbol)], at: Ticks) -> Option<(Span, Symbol)> {
    chords.get(chords.partition_point(|(span, _)| span.end <= at)).copied().filter(|(span, _)| span.contains(at))
}

/// Where the two say different things, however they are cut up.
pub(crate) fn differences(old: &[(Span, Symbol)], new: &[(Span, Symbol)]) -> Vec<Span> {
    let mut edges: Vec<Ticks> = old.iter().chain(new).flat_map(|(span, _)| [span.start, span.end]).collect();
    edges.sort_unstable();
    edges.dedup();
    let differs = |at: Ticks| sounding_at(old, at).map(|chord| chord.1) != sounding_at(new, at).map(|chord| chord.1);
    Span::union(edges.windows(2).filter(|pair| differs(pair[0])).map(|pair| Span::new(pair[0], pair[1])))
}

/// Where the harmony lanes of two scores differ.
pub(crate) fn changed_chords(old: &Score, new: &Score) -> Vec<Span> {
    if old.chords == new.chords {
        Vec::new()
    } else {
        differences(&chords_in(old, Span::ALL), &chords_in(new, Span::ALL))
    }
}

/// Makes `chords`, which lie in `span`, all that the lane has there.
pub(crate) fn set_chords(score: &mut Score, span: Span, chords: &[(Span, Symbol)], ids: &mut IdSource) {
    if differences(&chords_in(score, span), chords).is_empty() {
        return;
    }
    for old in score.chords.overlapping(span).cloned().collect::<Vec<Chord>>() {
        score.chords.remove(&old);
        let kept = [(old.id, Span::new(old.span.start, span.start)), (ids.fresh(), Span::new(span.end, old.span.end))];
        let kept = kept.into_iter().filter(|(_, part)| !part.is_empty());
        score.chords.extend(kept.map(|(id, span)| Chord { id, span, ..old.clone() }));
    }
    score.chords.extend(chords.iter().map(|(span, symbol)| symbol.placed(ids.fresh(), *span)));
}

/// Makes `changes` the keys in `span`. After it the song goes back to the key that it had there, if it had one.
pub(crate) fn set_keys(score: &mut Score, span: Span, changes: &[(Ticks, Scale)], ids: &mut IdSource) {
    let resumed = score.keys.before(span.end + Ticks(1)).map(Scale::of).filter(|_| span.end < score.end());
    let mut current = score.keys.before(span.start).map(Scale::of);
    let old = score.keys.drain(Span::new(span.start, span.end + Ticks(i64::from(resumed.is_some()))));
    for (at, scale) in changes.iter().copied().chain(resumed.map(|scale| (span.end, scale))) {
        let same = old.iter().find(|change| (change.at, Scale::of(change)) == (at, scale));
        if current.replace(scale) != Some(scale) {
            score.keys.insert(scale.placed(same.map_or_else(|| ids.fresh(), |same| same.id), at));
        }
    }
}
