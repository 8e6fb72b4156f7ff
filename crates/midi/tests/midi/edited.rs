use barwright_song::{
    Channel, Control, IdSource, Key, Meter, MeterChange, Note, Point, Target, Ticks, Track, Velocity,
};

use super::*;

fn note(id: u64, start: f64, end: f64, key: u8) -> Note {
    let span = Span::from_beats(start, end);
    Note::new(Id(1000 + id), span.start, span.length(), Key::from_bits(key), Velocity::from_midi(0x40 + id as u8))
}

fn add(song: &mut Song, notes: impl IntoIterator<Item = Note>) {
    song.score.edit_timeline(track(song, 0), |timeline| timeline.notes.extend(notes));
}

fn draw(song: &mut Song, control: Control, points: impl IntoIterator<Item = Point>) {
    let target = Target::Midi(Channel::FIRST, control);
    song.score.edit_timeline(track(song, 0), |timeline| timeline.lane_mut(target).extend(points));
}

/// One empty track, from no file.
fn fresh() -> Song {
    let mut song = Song::default();
    song.score.tracks.insert(Track::new(&mut IdSource::starting_at(0), 0, "É"));
    song
}

fn warnings(song: &Song) -> Vec<String> {
    export(song, &ExportOptions::default()).unwrap().1.iter().map(ToString::to_string).collect()
}

#[test]
fn a_new_song_gets_a_conductor_and_nothing_invented() {
    let mut song = fresh();
    add(&mut song, [note(0, 0.0, 1.0, 60), note(1, 1.0, 1.000_01, 59)]);
    let tracks = [
        "0:ff510307a120 0:ff580404021808 0:ff2f00",
        "0:ff0302c389 0:903c40 960:803c40 960:903b41 961:803b40 961:ff2f00",
    ];
    assert_eq!(
        exported(&song),
        Read {
            format: Format::Parallel,
            timing: Timing::Metrical(960.into()),
            tracks: tracks.map(String::from).into()
        }
    );
}

#[test]
fn the_division_is_refined_only_as_far_as_an_edit_needs() {
    for (start, division) in [(0.25, 96), (0.333_333, 96), (0.2, 480), (1.0 / 7.0, 672), (0.123_45, 960)] {
        let mut song = song(&file(0, 96, &["00903c40 60803c00"]));
        add(&mut song, [note(0, start, 2.0, 72)]);
        assert_eq!(exported(&song).timing, Timing::Metrical(division.into()), "{start}");
    }
}

#[test]
fn doubled_keys_read_back_as_they_were_and_are_let_go_before_being_struck() {
    let mut song = fresh();
    add(&mut song, [note(0, 0.0, 2.0, 60), note(1, 0.0, 1.0, 60), note(2, 2.0, 3.0, 60)]);
    assert!(exported(&song).tracks[1].contains("0:903c41 0:903c40 960:803c40 1920:803c40 1920:903c42 2880:803c40"));
    assert!(warnings(&song).is_empty());
    add(&mut song, [note(3, 4.0, 8.0, 60), note(4, 5.0, 6.0, 60)]);
    assert!(warnings(&song)[0].starts_with("É, bar 2: a note lies inside"));
}

#[test]
fn a_moved_note_is_cut_neither_by_its_old_order_nor_by_a_stray_off() {
    let mut song = song(&file(0, 96, &["00903c40 60903e40 00803c00 30803c00 30803e00"]));
    let content = song.score.timeline(track(&song, 0)).clips.first().unwrap().timeline;
    song.score.edit_timeline(content, |timeline| {
        let second = timeline.notes.last().unwrap().clone();
        timeline.notes.insert(Note { key: Key::MIDDLE_C, ..second });
    });
    assert_eq!(exported(&song).tracks, ["0:903c40 96:803c00 96:903c40 192:803c00 192:ff2f00"]);
}

#[test]
fn new_controllers_come_after_the_files_reset_and_before_its_notes() {
    let mut song = song(&file(0, 96, &["00f0057e7f0901f7 00903c40 60803c00"]));
    for control in [Control::Program, Control::Cc(6), Control::Cc(32), Control::Cc(100), Control::Cc(101)] {
        draw(&mut song, control, [Point::step(Id(99), Ticks::ZERO, 0.0)]);
    }
    assert!(
        exported(&song).tracks[0].starts_with("0:f0057e7f0901f7 0:b02000 0:c000 0:b06500 0:b06400 0:b00600 0:903c40")
    );
}

#[test]
fn ramps_are_sampled_but_not_the_pedals() {
    let mut song = fresh();
    for control in [Control::Cc(11), Control::Cc(64)] {
        draw(&mut song, control, [Point::ramp(Id(8), Ticks::ZERO, 0.0), Point::step(Id(9), Ticks::WHOLE, 1.0)]);
    }
    let Read { timing, tracks, .. } = exported(&song);
    assert_eq!((timing, tracks[1].matches(":b00b").count()), (Timing::Metrical(960.into()), 128));
    assert!(tracks[1].contains(" 1935:b00b40 ") && tracks[1].matches(":b040").count() == 2);
}

#[test]
fn a_tempo_ramp_keeps_the_songs_time() {
    let mut song = fresh();
    song.score.tempo.extend([Point::ramp(Id(8), Ticks::WHOLE, 60.0), Point::step(Id(9), Ticks::WHOLE * 9, 180.0)]);
    let back = super::song(&export(&song, &ExportOptions::default()).unwrap().0);
    for at in (0..50).map(|beat| Ticks::BEAT * beat) {
        assert!((back.score.tempo_map().seconds(at) - song.score.tempo_map().seconds(at)).abs() < 1e-4);
    }
}

#[test]
fn an_edited_tempo_stays_in_its_track_and_the_rest_keep_their_bytes() {
    let mut song = song(&file(1, 96, &["00ff58040302300c", "00ff0301e9 00ff510303d090 00c005"]));
    let tempo = *song.score.tempo.first().unwrap();
    song.score.tempo.extend([Point { value: 60.0, ..tempo }, Point::step(Id(99), Ticks::BEAT, 120.0)]);
    let tracks = ["0:ff58040302300c 96:ff510307a120 96:ff2f00", "0:ff0301e9 0:ff51030f4240 0:c005 0:ff2f00"];
    assert_eq!(exported(&song).tracks, tracks);
}

#[test]
fn formats_0_and_2_give_way_to_1_when_they_must() {
    let mut single = song(&file(0, 96, &["00c005"]));
    single.score.tracks.insert(Track::new(&mut IdSource::starting_at(99), Track::RANK_STEP, "New"));
    let mut patterns = song(&file(2, 96, &["00c005 60c006", "00c007"]));
    add(&mut patterns, [note(0, 0.0, 2.0, 60)]);
    assert_eq!([exported(&single).format, exported(&patterns).format], [Format::Parallel; 2]);
    assert_eq!(exported(&patterns).tracks[1], "96:c007 96:ff2f00");
}

#[test]
fn what_cannot_be_carried_is_named_by_track_and_bar() {
    let mut song = fresh();
    add(&mut song, [Note { expression: Some(Default::default()), ..note(0, 8.0, 9.0, 60) }]);
    let fader = Point::step(Id(9), Ticks::WHOLE, 0.5);
    song.score.edit_timeline(track(&song, 0), |timeline| timeline.lane_mut(Target::Parameter(Id(1))).insert(fader));
    song.score.meter.insert(MeterChange { id: Id(9), at: Ticks::WHOLE * 3, meter: Meter::new(3, 6).unwrap() });
    let expected = [
        "É, bar 2: left out, as a MIDI file cannot hold it: automation",
        "É, bar 3: left out, as a MIDI file cannot hold it: note expression",
        "bar 4: MIDI has no 3/6 meter, so it is written as 2/4",
    ];
    assert_eq!(warnings(&song), expected);
}
