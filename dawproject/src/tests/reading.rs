//! What a document means.

use barwright_song::*;

use super::{Opened, SESSION, entry, project, zipped};

const ONE_NOTE: &str = r#"<Notes><Note time="1" duration="1" key="60"/></Notes>"#;

#[test]
fn the_session_reads_as_written() {
    let opened = Opened::xml(SESSION);
    let roles: Vec<_> = opened.song.score.tracks.iter().map(|track| track.role).collect();
    assert_eq!((roles[0], roles[5], roles[6]), (Role::Group, Role::Effect, Role::Master));
    assert_eq!(
        opened.notes("Echo"),
        [(16.0 + 1.0 / 3.0, 1.0 / 3.0, 64), (18.0, 1.0, 60), (20.0, 4.0, 48), (24.0, 1.0, 55)]
    );
    assert_eq!(opened.notes("Film"), [(3.0, 0.5, 72), (5.0, 1.5, 74), (25.0, 0.5, 72), (27.0, 1.5, 74)]);
    let keys = opened.track("Keys");
    let values = |id| {
        opened.song.score.curve(keys.id, Target::Parameter(id)).0.iter().map(|point| point.value).collect::<Vec<_>>()
    };
    assert_eq!(values(keys.devices[0].parameters[0].id), [5020.0, 10020.0]);
    assert_eq!(values(keys.volume.id), [0.0, 1.0], "in decibels, and among another track's lanes");
    assert_eq!((keys.color, keys.devices[0].parameters[0].plugin_id), (Some([0xff, 0x57, 0x06]), Some(u32::MAX - 6)));
    let inner = opened.song.score.timeline(opened.clips("Voice")[0].timeline);
    assert_eq!(inner.clips.first().unwrap().length, Ticks::BEAT * 11 / 6, "with the noise of a 32-bit float");
}

#[test]
fn a_send_to_its_own_track_is_a_cycle_only_if_it_can_be_heard() {
    let with_level = |level| {
        let send = format!(r#"<Sends><Send destination="hall"><Volume unit="linear" value="{level}"/></Send></Sends>"#);
        let source = SESSION.replace(r#"name="Hall"/>"#, &format!(r#"name="Hall">{send}</Channel>"#));
        Opened::archive(&zipped(&[("project.xml", source.as_bytes())]))
    };
    assert!(!with_level("0.000000").unwrap().track("Hall").sends[0].enabled.is_on());
    assert!(with_level("0.5").is_err());
}

#[test]
fn a_played_time_is_not_pulled_to_a_grid() {
    let opened = Opened::xml(&project(r#"<Notes><Note time="1.000013" duration="0" key="60"/></Notes>"#, ""));
    let note = &opened.song.score.notes(opened.track("Keys").id, Span::ALL)[0];
    assert_eq!((note.start, note.length), (Ticks::from_beats(1.000013), Ticks(1)));
}

#[test]
fn seconds_are_counted_through_a_tempo_map_in_seconds() {
    let tempo = r#"<TempoAutomation timeUnit="seconds" unit="bpm"><Target parameter="tempo"/><RealPoint time="4" value="60"/></TempoAutomation>"#;
    let clips = r#"<Clips timeUnit="seconds"><Clip time="0" duration="6"><Notes id="n"><Note time="3" duration="2" key="60"/></Notes></Clip>
        <Clip time="6" duration="6" reference="n"/></Clips>"#;
    assert_eq!(Opened::xml(&project(clips, tempo)).notes("Keys"), [(6.0, 3.0, 60), (13.0, 2.0, 60)]);
}

#[test]
fn tempo_and_markers_are_found_among_the_lanes() {
    let lanes = r#"<Points><Target parameter="tempo"/><RealPoint time="4" value="60"/></Points><markers><Marker time="2" name="A"/></markers>"#;
    let opened = Opened::xml(&project(lanes, ""));
    assert_eq!(opened.song.score.tempo_map().seconds(Ticks::BEAT * 5), 3.0);
    assert_eq!((opened.song.score.markers.len(), opened.warnings.len()), (1, 0));
}

#[test]
fn notes_are_found_however_they_are_wrapped() {
    let pins = r#"<Warp time="0" contentTime="0"/><Warp time="4" contentTime="2"/>"#;
    for content in [
        format!(r#"{ONE_NOTE}<Points><Target expression="pitchBend"/></Points>"#),
        format!(r#"<Clips><Clip time="0">{ONE_NOTE}</Clip></Clips>"#),
        format!(
            r#"<Warps contentTimeUnit="seconds"><Notes><Note time="0.5" duration="0.5" key="60"/></Notes>{pins}</Warps>"#
        ),
        r#"<Timeline xsi:type="notes"><Note time=" 1e0 " duration="1." key="60" vel="null" channel=""/></Timeline>"#
            .into(),
    ] {
        let opened =
            Opened::xml(&project(&format!(r#"<Clips><Clip time="8" duration="4">{content}</Clip></Clips>"#), ""));
        assert_eq!((opened.notes("Keys"), opened.warnings), (vec![(9.0, 1.0, 60)], vec![]), "{content}");
    }
}

#[test]
fn any_encoding_is_read_and_is_declared_rightly_after_an_edit() {
    let text = |label| {
        format!(r#"<?xml version="1.0" encoding="{label}"?>{}"#, project(ONE_NOTE, "").replace("Keys", "Flûte"))
    };
    let utf16 = |mark: &str| format!("{mark}{}", text("UTF-16")).encode_utf16().flat_map(u16::to_le_bytes).collect();
    let latin = text("ISO-8859-1").chars().map(|character| character as u8).collect();
    let encoded: [Vec<u8>; 4] = [utf16("\u{feff}"), utf16(""), latin, text("UTF-16").into()];
    for bytes in encoded {
        let mut opened = Opened::archive(&zipped(&[("project.xml", &bytes)])).unwrap();
        let old = opened.track("Flûte");
        opened.song.score.tracks.replace(&old, Track { name: "笛".into(), ..old.clone() });
        assert_eq!(opened.written(false), text("UTF-8").replace("Flûte", "笛"));
    }
}

#[test]
fn a_project_zipped_again_with_its_folder_opens() {
    let metadata = b"<MetaData><Title>&copy; Ren&eacute; &mdash; <![CDATA[a<b]]> & &yuml;</Title><Year/></MetaData>";
    let entries: [(&str, &[u8]); 3] =
        [("Song/project.xml", SESSION.as_bytes()), ("Song/metadata.xml", metadata), ("Song/Audio\\take.wav", b"1")];
    let opened = Opened::archive(&zipped(&entries)).unwrap();
    assert_eq!(opened.song.score.info, [("Title".to_owned(), "© René — a<b & ÿ".to_owned())].into());
    assert!(!opened.warnings.concat().contains("take.wav"), "{:?}", opened.warnings);
}

#[test]
fn files_that_are_missing_or_outside_are_named_and_never_packed() {
    let secret = tempfile::NamedTempFile::new().unwrap();
    let beside = secret.path().file_name().unwrap().to_str().unwrap();
    let source = SESSION.replacen(r#"path="audio/take.wav""#, &format!(r#"path="{beside}" external="true""#), 1);
    let opened =
        Opened::archive(&zipped(&[("project.xml", source.as_bytes()), ("../up.txt", b"1"), ("C:\\abs.txt", b"2")]))
            .unwrap();
    assert!(opened.warnings.contains(&r#"Voice, bar 4: "audio/take.wav" is missing from the archive"#.to_owned()));
    assert_eq!(opened.warnings.iter().filter(|warning| warning.contains("leads outside")).count(), 2);
    assert!(!opened.warnings.concat().contains(beside), "it is found beside the project");
    let (archive, warnings) = opened.export(false);
    assert!(warnings.iter().any(|warning| warning.contains(beside) && warning.contains("not packed")), "{warnings:?}");
    assert_eq!(zip::ZipArchive::new(std::io::Cursor::new(&archive)).unwrap().len(), 2);
    assert_eq!(entry(&archive, "project.xml").unwrap(), source.as_bytes());
}
