use barwright_midi::ImportError;
use barwright_song::Ticks;

use super::*;

const TWO_NOTES: &str = "00903c40 60803c00 00903e40 60803e00";
const AS_NOTES: [(f64, f64, u8); 2] = [(0.0, 1.0, 60), (1.0, 1.0, 62)];

fn warnings(bytes: &[u8]) -> String {
    import(bytes).unwrap().warnings.iter().map(ToString::to_string).collect::<Vec<_>>().join("\n")
}

#[test]
fn the_conductor_fills_the_lanes_and_is_no_track() {
    let conductor = "00ff0303536b79 00ff5804 09032408 00ff5902fd01 00ff0201a9 00ff5103 0f4240 60ff060141 00ff060142";
    let bytes = file(1, 96, &[conductor, &format!("00ff5103 03d090 {TWO_NOTES}"), "00ff0303566f78 00ff59020200"]);
    let song = song(&bytes);
    let score = &song.score;
    assert_eq!(score.tracks.iter().map(|track| track.name.as_str()).collect::<Vec<_>>(), ["", "Vox"]);
    assert_eq!(score.tempo.iter().map(|point| point.value).collect::<Vec<_>>(), [240.0]);
    assert_eq!((score.title(), score.keys.first().unwrap().tonic.to_string().as_str()), (Some("Sky"), "C"));
    assert_eq!((score.markers.len(), score.end().beats()), (2, 4.5));
    assert_round_trip(&bytes);
}

#[test]
fn wrappers_padding_and_other_chunks_are_no_damage() {
    let plain = file(0, 96, &[TWO_NOTES]);
    let length = (plain.len() as u32).to_le_bytes();
    let riff = [&b"RIFF\0\0\0\0RMIDDISP\x01\0\0\0x\0data"[..], &length, &plain, b"LIST\x04\0\0\0MTrk"].concat();
    let long_header = [b"MThd\0\0\0\x08", &plain[8..14], b"\0\0", &plain[14..]].concat();
    let other = [&plain[..14], b"XFIH\0\0\0\x04MTrk", &plain[14..]].concat();
    assert!(export(&song(&other), &ExportOptions::default()).unwrap().0.ends_with(b"XFIH\0\0\0\x04MTrk"));
    for bytes in [riff, long_header, other, [&[7; 128], &plain[..]].concat(), [&plain[..], &[0x1a; 99]].concat()] {
        assert_eq!((exported(&song(&bytes)), warnings(&bytes)), (read(&plain), String::new()));
    }
}

#[test]
fn damage_gives_what_can_be_read_and_a_warning() {
    let plain = file(1, 96, &[TWO_NOTES, TWO_NOTES]);
    let with = |at: usize, bytes: &[u8]| [&plain[..at], bytes, &plain[at + bytes.len()..]].concat();
    let cases = [
        (with(18, &[0, 0, 0, 0]), "stated length is wrong"),
        (with(18, &[0, 0, 0, 29]), "stated length is wrong"),
        (with(18, &[255; 4]), "stated length is wrong"),
        (with(8, &[0, 7]), "no MIDI file format 7"),
        (with(10, &[0, 5]), "only 2 of the file's 5 tracks"),
        (plain[..plain.len() - 1].to_vec(), "Track 2, bar 1: the track is cut short"),
        ([&plain[..], b"*"].concat(), "outside the tracks"),
        (file(0, 96, &["00903c40 30f27f7f 30803c00 00f8 00903e40 60803e00"]), "system messages"),
        (file(0, 96, &["003c40 903c40 60803c00 00903e40 60803e00"]), "belong to no event"),
        (file(0, 96, &["00903cff 60803c00 00903e40 60803e00"]), "over 127"),
        (file(0, 96, &["00903c40 60803c00 00903e40 60ff0100"]), "no note-off"),
        (file(0, 96, &[&format!("00ff5103000000 00ff580400ff0000 {TWO_NOTES}")]), "impossible tempo"),
        (file(0, 96, &[&format!("{TWO_NOTES} 00ff2f00 00903c40")]), "after the end"),
        (file(0, 96, &[&format!("{TWO_NOTES} 00f0ffffff7f")]), "cut short"),
        (file(0, 96, &[&format!("{TWO_NOTES} {}", "ffffff7f f8".repeat(99) + "00903c40")]), "cut short"),
    ];
    for (bytes, wanted) in cases {
        let song = song(&bytes);
        (0..song.score.tracks.len()).for_each(|index| assert_eq!(notes(&song, index), AS_NOTES, "{wanted}"));
        assert!(warnings(&bytes).contains(wanted), "{wanted}: {}", warnings(&bytes));
    }
}

#[test]
fn what_is_no_midi_file_is_refused() {
    let whole = file(0, 96, &[TWO_NOTES]);
    let refusals = [&[][..], b"not a midi file", &whole[..9], &whole[..17]].map(|bytes| import(bytes).unwrap_err());
    assert_eq!(refusals, [ImportError::Empty, ImportError::NotMidi, ImportError::NoTracks, ImportError::NoTracks]);
}

#[test]
fn running_status_outlasts_sysex_and_meta_events() {
    let bytes = file(0, 96, &["00903c40 00f0027ef7 603c00 00ff050161 003e40 603e00"]);
    assert_eq!((notes(&song(&bytes), 0), warnings(&bytes)), (AS_NOTES.to_vec(), String::new()));
}

#[test]
fn format_2_plays_its_tracks_in_turn() {
    let bytes = file(2, 96, &[TWO_NOTES, TWO_NOTES]);
    assert_eq!(notes(&song(&bytes), 1), [(2.0, 1.0, 60), (3.0, 1.0, 62)]);
    assert_round_trip(&bytes);
}

#[test]
fn smpte_ticks_are_seconds_whatever_the_tempo() {
    // 25 frames of 40 ticks make milliseconds. The tempo halves after one second.
    let bytes = file(1, 0xe728, &["8f50903c40 8768803c00", "8768ff51030f4240"]);
    let song = song(&bytes);
    assert_eq!(notes(&song, 0), [(3.0, 1.0, 60)]);
    assert_eq!(song.score.tempo_map().seconds(Ticks::BEAT * 3), 2.0);
    assert_round_trip(&bytes);
}

#[test]
fn rests_at_the_end_count_unless_they_are_absurd() {
    let bars = |rest: &str| song(&file(0, 96, &[&format!("{TWO_NOTES} {rest}ff0100")])).score.bar_count();
    assert_eq!([bars("00"), bars("8141"), bars("8440"), bars("ffff7f")], [1, 1, 2, 1]);
}

#[test]
fn short_names_in_old_encodings_are_readable_and_go_back_as_they_were() {
    use encoding_rs::{EUC_KR, GBK, SHIFT_JIS, UTF_8, WINDOWS_1251, WINDOWS_1252};
    let names = [
        (
            SHIFT_JIS,
            &["ピアノ", "ベース", "ドラム", "ギター1", "メロディ", "ﾋﾟｱﾉ", "ﾄﾞﾗﾑ", "弦楽器", "左手", "サビ", "Aメロ"][..],
        ),
        (
            WINDOWS_1252,
            &[
                "Flûte",
                "Flöte",
                "Mélodie",
                "Violão",
                "Baß",
                "Batería",
                "Hörner",
                "Chœur",
                "Café",
                "© 1998",
                "Stråkar",
                "Bob’s “lead”",
                "Percussões",
            ],
        ),
        (WINDOWS_1251, &["Скрипка", "Бас", "Ударные"]),
        (GBK, &["钢琴伴奏", "主旋律"]),
        (EUC_KR, &["피아노", "베이스"]),
        (UTF_8, &["Flûte ピアノ"]),
    ];
    let mut misread = Vec::new();
    for (encoding, name) in names.iter().flat_map(|(encoding, names)| names.iter().map(move |name| (encoding, name))) {
        let text: String = encoding.encode(name).0.iter().map(|byte| format!("{byte:02x}")).collect();
        let bytes = file(0, 96, &[&format!("00ff03{:02x}{text}00 {TWO_NOTES}", text.len() / 2 + 1)]);
        let read = song(&bytes).score.tracks.first().unwrap().name.clone();
        misread.extend((read != *name).then_some((name, read)));
        assert_round_trip(&bytes);
    }
    assert_eq!(misread, []);
}
