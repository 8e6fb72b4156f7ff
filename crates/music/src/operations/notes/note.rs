use barwright_song::{Key, Note, Sounding, Span, Ticks, Track, Velocity};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::draft::{Draft, NoteEdit};
use crate::notation::time::{parse_length, parse_position, position_text};
use crate::operation::Operation;
use crate::refusal::{Result, refuse};
use crate::rework::overlaps::{self, Yielding};
use crate::rework::{grid, passage, set_level, within};
use crate::select::{self, Selection};
use crate::{drums, words};

/// A played note is found this far from where it reads.
const REACH: Ticks = Ticks(Ticks::BEAT.0 / 6);

/// Add, change or delete one note
///
/// Give the position as it reads: a note played a little early or late is found, and keeps that feel when it is moved.
#[derive(Deserialize, JsonSchema)]
pub struct OneNote {
    /// Its position, such as 9@2.5
    at: String,
    /// Track name
    track: Option<String>,
    /// Its pitch or drum; needed to add it, or to pick it from a chord
    pitch: Option<String>,
    /// update if left out
    action: Option<Action>,
    /// A new pitch
    to_pitch: Option<String>,
    /// A new position
    to: Option<String>,
    /// Or how much later, such as 1/16 or -10ms
    by: Option<String>,
    /// Such as 1/8
    length: Option<String>,
    /// 1-127
    velocity: Option<f64>,
    /// 1-16
    channel: Option<i64>,
}

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
enum Action {
    Add,
    Update,
    Delete,
}

impl Operation for OneNote {
    const NAME: &'static str = "note";
    const EXAMPLE: &'static str = "--track Bass --at 9@2.5 --to-pitch A2 --velocity 90";

    fn run(self, draft: &mut Draft) -> Result<()> {
        let track = Selection { track: self.track.clone(), bars: None }.one_track(draft)?;
        let at = parse_position(&draft.score().meter_map(), &self.at)?;
        let key = self.pitch.as_deref().map(|text| key(draft, &track, at, text)).transpose()?;
        let edit = match self.action.unwrap_or(Action::Update) {
            Action::Add => {
                let Some(key) = key else { refuse!("give the new note a pitch, such as C4") };
                if !track.takes_notes() {
                    refuse!("{} takes no notes; name an instrument track", draft.score().track_label(track.id));
                }
                let channel = select::home_channel(draft.score(), &track);
                let length = if track.plays_drums_on(channel) { grid::SIXTEENTH } else { Ticks::BEAT };
                let note = Note::new(draft.ids.fresh(), at, length, key, neighbours_velocity(draft, &track, at));
                NoteEdit::add(track.id, self.changed(draft, &track, Note { channel, ..note }, at)?)
            }
            Action::Update => {
                let texts = [&self.to_pitch, &self.to, &self.by, &self.length];
                if texts.iter().all(|text| text.is_none()) && self.velocity.is_none() && self.channel.is_none() {
                    refuse!(
                        "say what to change: to_pitch, to, by, length, velocity or channel; or set action to add or delete"
                    );
                }
                let old = find(draft, &track, at, key)?;
                let new = self.changed(draft, &track, old.note.clone(), at)?;
                NoteEdit::change(track.id, old, |note| *note = new)
            }
            Action::Delete => NoteEdit::remove(track.id, find(draft, &track, at, key)?),
        };
        overlaps::store(draft, vec![edit], Yielding::Held);
        Ok(())
    }
}

impl OneNote {
    /// `at` is where the note reads.
    fn changed(&self, draft: &Draft, track: &Track, mut note: Note, at: Ticks) -> Result<Note> {
        let meter = draft.score().meter_map();
        if let Some(text) = &self.to_pitch {
            note.key = key(draft, track, at, text)?;
        }
        if let Some(text) = &self.to {
            note.start = (note.start + parse_position(&meter, text)? - at).max(Ticks::ZERO);
        }
        if let Some(text) = &self.by {
            note.start = passage::shifted(draft, note.start, text)?;
        }
        if note.start < Ticks::ZERO {
            refuse!("the note would start before bar 1; move it less far");
        }
        if let Some(text) = &self.length {
            note.length = parse_length(text)?;
        }
        if self.velocity.is_some() {
            set_level(&mut note, within("velocity", self.velocity, 0.0, 1.0, 127.0)?);
        }
        if let Some(number) = self.channel {
            note.channel = select::channel(number)?;
        }
        select::writable(draft.score(), meter.bars(Span::new(note.start, note.end())))?;
        Ok(note)
    }
}

fn key(draft: &Draft, track: &Track, at: Ticks, text: &str) -> Result<Key> {
    let (drum, named) = (drums::key(track, text), draft.spelling(at).parse(text, None));
    drum.filter(|_| track.is_kit() || named.is_err()).map_or(named, Ok)
}

fn neighbours_velocity(draft: &Draft, track: &Track, at: Ticks) -> Velocity {
    let near = draft.score().notes(track.id, Span::new(at - Ticks::WHOLE * 2, at + Ticks::WHOLE * 2));
    let near = near.iter().filter(|note| !select::is_keyswitch(track, note));
    near.min_by_key(|note| (note.start - at).abs()).map_or(Velocity::default(), |note| note.velocity)
}

fn find(draft: &Draft, track: &Track, at: Ticks, key: Option<Key>) -> Result<Sounding> {
    let meter = draft.score().meter_map();
    let distance = |each: &Sounding| (each.note.start - at).abs();
    let name = |note: &Note| match track.plays_drums_on(note.channel) {
        true => drums::name(track, note.key),
        false => draft.spelling(at).name(note.key),
    };
    let mut near = draft.score().sounding(track.id, Span::new(at - Ticks::WHOLE, at + Ticks::WHOLE));
    near.sort_by_key(distance);
    let mut found = near.iter().filter(|each| distance(each) <= REACH && key.is_none_or(|key| key == each.note.key));
    let (label, place) = (draft.score().track_label(track.id), position_text(&meter, at));
    let Some(nearest) = found.next() else {
        let cite = |each: &Sounding| format!("{} at {}", name(&each.note), position_text(&meter, each.note.start));
        match words::list(near.iter().take(4).map(cite), 4).as_str() {
            "" => refuse!("{label} has no note near {place}; to make one, set action to add"),
            others => refuse!("{label} has no such note at {place}; pick one of {others}, or set action to add"),
        }
    };
    let rivals = found.filter(|each| {
        each.note.key != nearest.note.key && (each.note.start - nearest.note.start).abs() < select::TOGETHER
    });
    let names: Vec<String> = std::iter::once(nearest).chain(rivals).map(|each| name(&each.note)).collect();
    if names.len() > 1 {
        refuse!("{label} has several notes at {place}; give one pitch of {}", words::list(names, 8));
    }
    Ok(nearest.clone())
}
