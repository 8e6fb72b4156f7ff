use barwright_midi::ExportError;

use super::*;

/// At 16 ticks a beat: 3/4 at 240 bpm, with a marker in bar 1 and one in bar 2.
const CONDUCTOR: &str = "00ff580403021808 00ff510303d090 00ff060141 30ff060142";

fn bar_two(tracks: &[&str], from_start: bool) -> Vec<String> {
    let song = song(&file(1, 16, tracks));
    let options = ExportOptions { tracks: vec![track(&song, 0)], span: Some(Span::from_beats(3.0, 6.0)), from_start };
    read(&export(&song, &options).unwrap().0).tracks
}

#[test]
fn a_range_starts_with_the_state_that_the_song_has_reached() {
    let part = "00b00001 00c005 00b00b10 10b00b20 00b07b00 20903c40 10b00b30 20803c00 00b00b40";
    let expected = [
        "0:ff510303d090 0:ff580403021808 0:ff060142 48:ff2f00",
        "0:b00001 0:c005 0:b00b20 0:903c40 16:b00b30 48:803c00 48:ff2f00",
    ];
    assert_eq!(bar_two(&[CONDUCTOR, part, "00c107"], false), expected);
    let padded = [
        "0:ff580403021808 0:ff510303d090 0:ff060141 48:ff060142 96:ff2f00",
        "48:b00001 48:c005 48:b00b20 48:903c40 64:b00b30 96:803c00 96:ff2f00",
    ];
    assert_eq!(bar_two(&[CONDUCTOR, part], true), padded);
}

#[test]
fn each_registered_parameter_is_chased_with_its_number() {
    let part = "00b06500 006400 000602 00060c 006401 000641 00657f 00647f";
    let expected = "0:b06500 0:b06400 0:b0060c 0:b06500 0:b06401 0:b00641 0:b0657f 0:b0647f 48:ff2f00";
    assert_eq!(bar_two(&[CONDUCTOR, part], false)[1], expected);
}

#[test]
fn a_held_note_is_cut_to_the_range_but_a_legato_tail_is_left_out() {
    let part = "00903040 203c40 113c00 7f3000";
    assert_eq!(bar_two(&[CONDUCTOR, part], false)[1], "0:903040 48:803040 48:ff2f00");
}

#[test]
fn a_track_takes_along_the_tempo_of_one_that_is_left_behind() {
    let song = song(&file(1, 96, &["00ff510303d090 00c001", "00c102"]));
    let options = ExportOptions { tracks: vec![track(&song, 1)], ..ExportOptions::default() };
    let tracks = read(&export(&song, &options).unwrap().0).tracks;
    assert_eq!(tracks, ["0:ff510303d090 0:ff580404021808 0:ff2f00", "0:c102 0:ff2f00"]);
}

#[test]
fn a_missing_track_or_an_empty_range_is_refused() {
    let refusal = |options| export(&Song::default(), &options).unwrap_err();
    assert_eq!(refusal(ExportOptions { tracks: vec![Id(5)], ..Default::default() }), ExportError::NoSuchTrack);
    assert_eq!(refusal(ExportOptions { span: Some(Span::default()), ..Default::default() }), ExportError::EmptySpan);
}
