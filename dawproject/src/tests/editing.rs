//! After an edit, only what was edited differs.

use std::sync::Arc;

use barwright_song::origin::{Origin, Renaming};
use barwright_song::*;

use super::{Opened, SESSION, entry, project, zipped};

fn transpose(opened: &mut Opened, timeline: Id, key: u8) {
    opened.song.score.edit_timeline(timeline, |timeline| {
        let old = timeline.notes.iter().find(|note| note.key.number() == key).unwrap().clone();
        timeline.notes.replace(&old, Note { key: Key::from_bits(key + 12), ..old.clone() });
    });
}

fn set_tempo(opened: &mut Opened, bpm: f64) {
    opened.song.score.tempo = [Point::step(Id(1 << 62), Ticks::ZERO, bpm)].into_iter().collect();
}

fn new_song() -> (Opened, Id, IdSource) {
    let (mut opened, mut ids) = (Opened::default(), IdSource::seeded(1));
    let (keys, master) = (Track::new(&mut ids, 0, "Keys"), Track::new(&mut ids, 1, "Master"));
    let id = keys.id;
    opened.song.score.tracks.extend([keys, Track { role: Role::Master, ..master }]);
    (opened, id, ids)
}

#[test]
fn with_no_edit_every_byte_comes_back() {
    let utf16: Vec<u8> =
        format!("\u{feff}{}", SESSION.replace("UTF-8", "UTF-16")).encode_utf16().flat_map(u16::to_be_bytes).collect();
    let entries: [(&str, &[u8]); 4] = [
        ("metadata.xml", b"<MetaData><Title>&copy; <"),
        ("project.xml", &utf16),
        ("audio/take.wav", b"1"),
        ("notes.txt", b"2"),
    ];
    let (archive, _) = Opened::archive(&zipped(&entries)).unwrap().export(false);
    for (name, bytes) in entries {
        assert_eq!(entry(&archive, name).as_deref(), Some(bytes), "{name}");
    }
}

#[test]
fn a_transposed_note_changes_in_its_key_alone() {
    let source = SESSION.replace(r#"key="64""#, r#"key="64" lyric="la &amp; la""#).replace('\n', "\r\n");
    let mut opened = Opened::xml(&source);
    let riff = opened.clips("Keys")[0].timeline;
    transpose(&mut opened, riff, 64);
    assert_eq!(opened.written(false), source.replace(r#"key="64""#, r#"key="76""#));
}

#[test]
fn a_new_tempo_moves_only_what_is_in_seconds() {
    let mut opened = Opened::xml(SESSION);
    set_tempo(&mut opened, 45.0);
    let written = opened.written(false);
    assert!(written.contains(r#"<Marker time="16.0" name="Hit"/>"#), "{written}");
    assert!(written.contains(r#"<Note time="4.0" duration="2.0" channel="0" key="74"/>"#), "{written}");
    // The tempo, two clips, two notes, a point and the marker.
    assert_eq!(written.lines().zip(SESSION.lines()).filter(|(ours, theirs)| ours != theirs).count(), 7, "{written}");
}

#[test]
fn a_removed_track_takes_its_lanes_and_files_but_not_what_others_play() {
    let mut opened = Opened::xml(SESSION);
    let keys = opened.track("Keys");
    opened.song.score.tracks.remove(&keys);
    opened.song.score.drop_unused_timelines();
    let written = opened.written(false);
    assert_eq!(opened.notes("Echo").len(), 4);
    assert!(
        written.contains("<!-- the hook -->") && !written.contains("keys") && !written.contains("cutoff"),
        "{written}"
    );
    let (archive, _) = opened.export(false);
    assert!(entry(&archive, "plugins/synth.vstpreset").is_none() && entry(&archive, "audio/take.wav").is_some());
}

#[test]
fn the_halves_of_a_split_clip_keep_its_attributes_and_share_its_notes() {
    let mut opened = Opened::xml(SESSION);
    let (track, clip) = (opened.track("Keys").id, opened.clips("Keys").remove(0));
    opened.song.score.edit_timeline(track, |timeline| {
        timeline.clips.replace(&clip, clip.trimmed(Span::from_beats(0.0, 4.0)).unwrap());
        timeline.clips.insert(Clip { id: Id(1 << 62), ..clip.trimmed(Span::from_beats(4.0, 8.0)).unwrap() });
    });
    let half = r#"<Clip time="4.0" duration="4.0" playStart="1.0" loopStart="0.0" loopEnd="4.0" comment="verse" reference="riff"/>"#;
    assert!(opened.written(false).contains(half));
}

#[test]
fn a_length_that_came_from_the_content_is_stated_once_the_content_changes() {
    let mut opened = Opened::xml(&project(
        r#"<Clips><Clip time="4"><Notes><Note time="0" duration="2" key="60"/></Notes></Clip></Clips>"#,
        "",
    ));
    let late = Note::new(Id(1 << 62), Ticks::BEAT, Ticks::WHOLE, Key::MIDDLE_C, Velocity::default());
    let content = opened.clips("Keys")[0].timeline;
    opened.song.score.edit_timeline(content, |timeline| timeline.notes.insert(late));
    assert!(opened.written(false).contains(r#"<Clip time="4" duration="2.0">"#));
}

#[test]
fn a_renaming_carries_edits_to_a_newer_snapshot() {
    let mut opened = Opened::xml(SESSION);
    let newer = SESSION.replace("<Structure>", "<Structure><Extra/><Extra/>");
    let snapshot = Opened::xml(&newer);
    // Every element from the two new ones on is numbered two later.
    let first = opened.track("Band").id.0;
    let ids: Renaming = (first..4000).map(|id| (Id(id + 16), Id(id))).collect();
    assert!(format!("{ids:?}").len() < 60, "{ids:?}");
    let Some(Origin::Dawproject(mut origin)) = snapshot.song.origin.as_deref().cloned() else { unreachable!() };
    origin.ids = ids;
    (opened.song.origin, opened.media) = (Some(Arc::new(Origin::Dawproject(origin))), snapshot.media);
    assert_eq!(opened.written(false), newer);
    let riff = opened.clips("Keys")[0].timeline;
    transpose(&mut opened, riff, 64);
    assert_eq!(opened.written(false), newer.replace(r#"key="64""#, r#"key="76""#));
}

#[test]
fn a_renaming_gives_back_its_pairs_and_leaves_other_ids() {
    let mut random = fastrand::Rng::with_seed(1);
    let stray = (0..300).map(|index| (10_000 + index * 3, random.u64(..)));
    let pairs: std::collections::HashMap<u64, u64> =
        (0..500).map(|index| (index * 8, (1 << 62) - index)).chain(stray).collect();
    let renaming: Renaming = pairs.iter().map(|(&old, &new)| (Id(old), Id(new))).collect();
    for id in 0..12_000 {
        assert_eq!(renaming.apply(Id(id)).0, pairs.get(&id).copied().unwrap_or(id));
    }
}

#[test]
fn loose_notes_get_a_clip_and_nested_clips_are_flattened() {
    let (mut opened, track, mut ids) = new_song();
    let [outer, inner] = [ids.fresh(), ids.fresh()];
    let score = &mut opened.song.score;
    for (timeline, beat) in [(track, 1), (inner, 0)] {
        let note = Note::new(ids.fresh(), Ticks::BEAT * beat, Ticks(1), Key::MIDDLE_C, Velocity::default());
        score.edit_timeline(timeline, |timeline| timeline.notes.insert(note));
    }
    score.edit_timeline(outer, |timeline| {
        timeline.clips.insert(Clip::plain(ids.fresh(), Span::from_beats(1.0, 2.0), inner))
    });
    score.edit_timeline(track, |timeline| {
        timeline.clips.insert(Clip::plain(ids.fresh(), Span::from_beats(3.0, 8.0), outer))
    });
    let written = opened.written(false);
    assert_eq!((written.matches("<Clips").count(), written.matches("<Clip ").count()), (1, 2), "{written}");
    assert!(
        written.contains(r#"<Clip time="0.0" duration="3.0""#) && !written.contains(r#"duration="0.0""#),
        "{written}"
    );
}

#[test]
fn a_jump_is_two_linear_points_and_a_pedal_holds() {
    let (mut opened, track, mut ids) = new_song();
    for number in [11, 64] {
        let points = [Point::step(ids.fresh(), Ticks::ZERO, 0.0), Point::step(ids.fresh(), Ticks::WHOLE, 1.0)];
        let target = Target::Midi(Channel::FIRST, Control::Cc(number));
        opened.song.score.edit_timeline(track, |timeline| timeline.lane_mut(target).extend(points));
    }
    let written = opened.written(false);
    let points: Vec<&str> = written.lines().filter_map(|line| line.trim().strip_prefix("<RealPoint ")).collect();
    let expected =
        [("0.0", 0, "linear"), ("4.0", 0, "linear"), ("4.0", 1, "linear"), ("0.0", 0, "hold"), ("4.0", 1, "hold")];
    assert_eq!(
        points,
        expected.map(|(time, value, kind)| format!(r#"time="{time}" value="{value}" interpolation="{kind}"/>"#))
    );
}

#[test]
fn audio_that_loops_in_seconds_unrolls_in_seconds() {
    let again = Opened::archive(&Opened::xml(SESSION).export(true).0).unwrap();
    let passes = again.clips("Voice").into_iter().filter_map(|clip| Some((clip.start.beats(), clip.seconds?.offset)));
    assert_eq!(passes.collect::<Vec<_>>(), [(12.0, 0.25), (13.125, 0.0), (14.625, 0.0)]);
}

#[test]
fn what_cannot_be_carried_is_listed_once_by_track_and_bar() {
    let (mut opened, track, mut ids) = new_song();
    let events =
        (2..5).map(|bar| Event { id: ids.fresh(), at: Ticks::WHOLE * bar, order: 0, message: Message::Sysex(vec![1]) });
    opened.song.score.edit_timeline(track, |timeline| timeline.events.extend(events));
    opened.song.score.info.insert("Title".into(), "Salt & <Pepper>".into());
    let (archive, warnings) = opened.export(false);
    assert_eq!(warnings, ["Keys, bar 3: a DAWproject has no place for sysex messages (3 in all)"]);
    assert_eq!(Opened::archive(&archive).unwrap().song.score.title(), Some("Salt & <Pepper>"));
}
