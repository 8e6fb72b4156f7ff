//! Large media, and files past the limits.

use std::io::{self, Write};

use barwright_tests::{Run, Sandbox, program};
use zip::write::SimpleFileOptions;

use super::*;

/// Writes `in.dawproject`, with one track that holds `clip`, and `audio_size` bytes of audio.
fn write_project(sandbox: &Sandbox, clip: &str, audio_size: u64) {
    let mut zip = zip::ZipWriter::new(File::create(sandbox.path("in.dawproject")).unwrap());
    let options = SimpleFileOptions::default().compression_method(zip::CompressionMethod::Stored);
    zip.start_file("project.xml", options).unwrap();
    let structure = r#"<Structure><Track id="t" name="Keys" contentType="notes audio"/></Structure>"#;
    write!(zip, r#"<Project>{structure}<Arrangement><Lanes><Clips track="t" id="all">{clip}</Clips></Lanes></Arrangement></Project>"#).unwrap();
    zip.start_file("take.wav", options).unwrap();
    io::copy(&mut io::repeat(7).take(audio_size), &mut zip).unwrap();
    zip.finish().unwrap();
}

#[cfg(target_os = "linux")]
fn in_100_mb(sandbox: &Sandbox, arguments: [&str; 3]) -> Run {
    let mut limited = sandbox.command("sh");
    limited.args(["-c", r#"ulimit -d 100000 && exec "$@""#, "sh"]).arg(program()).args(arguments);
    Run::of(limited.output().unwrap())
}

#[test]
#[cfg(target_os = "linux")]
fn a_bad_project_larger_than_the_memory_allowed_is_refused_in_one_line() {
    let (sandbox, padding) = (Sandbox::new(), " ".repeat(110 << 20));
    let harmless = format!("<!-- {0} --><![CDATA[{0}]]>", "<Lanes>".repeat(200));
    for (fault, reason) in [("<Lanes>".repeat(200), "128 deep"), (harmless + r#"<Clip time="NaN"/>"#, "finite")] {
        write_project(&sandbox, &format!("{padding}{fault}"), 0);
        let run = in_100_mb(&sandbox, ["import", "in.dawproject", SONG]);
        assert!(run.code == Some(1) && run.stderr.lines().count() == 1 && run.stderr.contains(reason), "{run:?}");
    }
}

#[test]
fn an_outside_file_that_is_not_audio_gets_into_no_song_export_or_render() {
    let (sandbox, diary) = (Sandbox::new(), "dear diary ".repeat(999));
    std::fs::write(sandbox.path("diary.txt"), &diary).unwrap();
    let audio =
        r#"<Audio duration="2" channels="1" sampleRate="48000"><File path="diary.txt" external="true"/></Audio>"#;
    write_project(&sandbox, &format!(r#"<Clip time="0" duration="4">{audio}</Clip>"#), 0);
    sandbox.import("in.dawproject");
    assert!(sandbox.run(&["export", SONG, OUT]).stderr.contains("is outside the archive and is not packed"));
    let mut written = zip::ZipArchive::new(File::open(sandbox.path(OUT)).unwrap()).unwrap();
    assert!((0..written.len()).all(|index| written.by_index(index).unwrap().size() < diary.len() as u64));
    sandbox.ok(&["render", SONG, "out.wav", "--bits", "32f"]);
    let samples: Vec<f32> =
        hound::WavReader::open(sandbox.path("out.wav")).unwrap().samples().map(Result::unwrap).collect();
    assert!(!samples.is_empty() && samples.iter().all(|&sample| sample == 0.0));
}

#[test]
#[cfg(target_os = "linux")]
fn audio_larger_than_the_memory_allowed_goes_in_and_out() {
    const SIZE: u64 = 160 << 20;
    let sandbox = Sandbox::new();
    write_project(
        &sandbox,
        r#"<Clip time="0" duration="4"><Audio duration="2"><File path="take.wav"/></Audio></Clip>"#,
        SIZE,
    );
    for arguments in [["import", "in.dawproject", SONG], ["export", SONG, OUT]] {
        let run = in_100_mb(&sandbox, arguments);
        assert_eq!(run.code, Some(0), "{run:?}");
    }
    let [source, written] = ["in.dawproject", OUT].map(|name| {
        let mut zip = zip::ZipArchive::new(File::open(sandbox.path(name)).unwrap()).unwrap();
        zip.by_name("take.wav").map(|audio| (audio.size(), audio.crc32())).unwrap()
    });
    assert_eq!((written.0, written), (SIZE, source));
}

#[test]
fn a_file_past_a_limit_gets_one_line_and_leaves_no_song() {
    let sandbox = Sandbox::new();
    let note = r#"<Notes><Note time="0" duration="1" key="60"/></Notes>"#;
    for (clip, reason) in [
        (format!(r#"<Clip time="0" duration="100000" loopEnd="0.001">{note}</Clip>"#), "5 million notes"),
        (format!(r#"<Clip time="NaN" duration="1">{note}</Clip>"#), "not a finite number"),
        (format!("<Clip>{}", "<Lanes>".repeat(100_000)), "more than 128 deep"),
        (r#"<Clip time="0" duration="1" reference="all"/>"#.to_owned(), "contains itself"),
    ] {
        write_project(&sandbox, &clip, 0);
        let line = sandbox.fails(&["import", "in.dawproject", SONG]);
        assert!(line.contains("in.dawproject") && line.contains(reason), "{line}");
        assert!(!sandbox.path(SONG).exists());
    }
}
