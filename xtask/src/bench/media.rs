//! An archive with 2 GB of audio, in and out under a limit on memory.

use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::path::Path;
use std::process::Command;
use std::time::Instant;

use anyhow::{Result, ensure};
use zip::write::SimpleFileOptions;

use super::Job;
use crate::workspace::Profile;

pub const JOB: Job = Job { name: "media", about: "2 GB of audio imported and exported in 150 MB of memory", run };

const PROJECT: &str = r#"<Project version="1.0"><Structure><Track id="t" name="Take" contentType="audio"/></Structure>
    <Arrangement><Lanes><Clips track="t"><Clip time="0" duration="4"><Audio duration="2"><File path="take.wav"/></Audio>
    </Clip></Clips></Lanes></Arrangement></Project>"#;

fn run(folder: &Path) -> Result<bool> {
    if !cfg!(target_os = "linux") {
        println!("  skipped: only Linux enforces the limit");
        return Ok(true);
    }
    write_archive(&folder.join("in.dawproject"))?;
    let mut fits = true;
    for arguments in [["import", "in.dawproject", "song.barwright"], ["export", "song.barwright", "out.dawproject"]] {
        let mut limited = Command::new("sh");
        limited.args(["-c", r#"ulimit -d 146484 && exec "$@" > /dev/null"#, "sh"]).arg(Profile::Release.program());
        let start = Instant::now();
        fits &= limited.args(arguments).current_dir(folder).env("BARWRIGHT_HOME", folder).status()?.success();
        println!(
            "  {} {} in {:.1} s",
            arguments[0],
            if fits { "fitted" } else { "failed" },
            start.elapsed().as_secs_f64()
        );
    }
    let is_whole = !fits || audio(&folder.join("in.dawproject"))? == audio(&folder.join("out.dawproject"))?;
    fs::remove_dir_all(folder)?;
    ensure!(is_whole, "the audio came back changed");
    Ok(fits)
}

/// The audio is noise, so that neither deflating nor sharing chunks makes it smaller.
fn write_archive(path: &Path) -> Result<()> {
    let mut archive = zip::ZipWriter::new(BufWriter::new(File::create(path)?));
    let stored = SimpleFileOptions::default().compression_method(zip::CompressionMethod::Stored);
    archive.start_file("project.xml", stored)?;
    archive.write_all(PROJECT.as_bytes())?;
    archive.start_file("take.wav", stored)?;
    let mut random = 1u64;
    let mut noise = || {
        random = random.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        random.to_be_bytes()[0]
    };
    let mut mebibyte: Vec<u8> = (0..1 << 20).map(|_| noise()).collect();
    for _ in 0..2048 {
        mebibyte.rotate_left(1);
        archive.write_all(&mebibyte)?;
    }
    Ok(archive.finish()?.flush()?)
}

/// Its size and checksum.
fn audio(archive: &Path) -> Result<(u64, u32)> {
    Ok(zip::ZipArchive::new(File::open(archive)?)?.by_name("take.wav").map(|entry| (entry.size(), entry.crc32()))?)
}
