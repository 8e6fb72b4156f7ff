//! A take's stretch of the key and chord lanes.

use barwright_song::{Chord, Id, IdSource, KeyChange, Score, Span, Ticks};

pub fn chord_changes(old: &Score, new: &Score) -> Option<Span> {
    let (gone, come) = old.chords.unshared(&new.chords);
    gone.into_iter().chain(come).map(|chord| chord.span).reduce(Span::hull)
}

pub fn key_changes(old: &Score, new: &Score) -> Option<Span> {
    let (gone, come) = old.keys.unshared(&new.keys);
    let times = gone.into_iter().chain(come).map(|key| key.at);
    let (first, last) = (times.clone().min()?, times.max()?);
    let next = new.keys.starting_from(last + Ticks(1)).next().map_or(new.end(), |key| key.at);
    let end = if is_same(key_at(old, last), key_at(new, last)) { last } else { next };
    Some(Span::new(first, end.max(first + Ticks(1))))
}

fn key_at(score: &Score, at: Ticks) -> Option<KeyChange> {
    score.keys.before(at + Ticks(1)).copied()
}

fn is_same(a: Option<KeyChange>, b: Option<KeyChange>) -> bool {
    a.map(|key| (key.tonic, key.mode)) == b.map(|key| (key.tonic, key.mode))
}

/// The keys in force in `span`. The first may start before it.
pub fn keys_in(score: &Score, span: Span) -> Vec<KeyChange> {
    let later = score.keys.overlapping(Span::new(span.start + Ticks(1), span.end)).copied();
    key_at(score, span.start).into_iter().chain(later).collect()
}

pub fn chords_in(score: &Score, span: Span) -> Vec<Chord> {
    within(score.chords.overlapping(span), span)
}

fn within<'a>(chords: impl IntoIterator<Item = &'a Chord>, span: Span) -> Vec<Chord> {
    let cut = |chord: &Chord| Some(Chord { id: Id(0), span: chord.span.intersect(span)?, ..chord.clone() });
    chords.into_iter().filter_map(cut).collect()
}

pub fn put_chords(score: &mut Score, span: Span, chords: &[Chord], ids: &mut IdSource) {
    let mut wanted = within(chords, span);
    for old in score.chords.overlapping(span).cloned().collect::<Vec<_>>() {
        if let Some(same) = wanted.iter().position(|new| within([&old], span).contains(new)) {
            wanted.remove(same);
            continue;
        }
        score.chords.remove(&old);
        let sides = [Span::new(Span::ALL.start, span.start), Span::new(span.end, Span::ALL.end)];
        wanted.extend(sides.into_iter().flat_map(|side| within([&old], side)));
    }
    score.chords.extend(wanted.into_iter().map(|chord| Chord { id: ids.fresh(), ..chord }));
}

pub fn put_keys(score: &mut Score, span: Span, keys: &[KeyChange], ids: &mut IdSource) {
    let opening = keys.iter().rfind(|key| key.at <= span.start).map(|key| KeyChange { at: span.start, ..*key });
    let later = keys.iter().copied().filter(|key| span.start < key.at && key.at < span.end);
    let after = key_at(score, span.end).filter(|key| key.at < span.end && span.end < score.end());
    let old = score.keys.drain(span);
    for key in opening.into_iter().chain(later).chain(after.map(|key| KeyChange { at: span.end, ..key })) {
        match old.iter().find(|old| old.at == key.at && is_same(Some(**old), Some(key))) {
            Some(old) => score.keys.insert(*old),
            None if is_same(key_at(score, key.at), Some(key)) => {}
            None => score.keys.insert(KeyChange { id: ids.fresh(), ..key }),
        }
    }
}
