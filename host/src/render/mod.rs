//! `barwright render`. The plugins run in a child process, so whatever they do, this one can report it and tidy up.

mod engine;
mod progress;
mod wav;
mod wire;

use std::fs::File;
use std::io;
use std::path::PathBuf;
use std::process::Command;

use anyhow::{Result, anyhow, bail};
use barwright_plugins::child::{Child, Fault};
use barwright_song::Warning;
use clap::builder::{PathBufValueParser, TypedValueParser};
use clap::value_parser;

use self::progress::Progress;
use self::wav::{Bits, Wav};
use self::wire::{Message, News};
use crate::plugins::Patience;

const LONGEST_TAIL: f64 = 3600.0;

#[derive(clap::Args)]
pub struct Args {
    /// A .barwright, .dawproject or .mid file
    song: PathBuf,
    /// The .wav file to write
    #[arg(value_parser = PathBufValueParser::new().try_map(wav_path))]
    out: PathBuf,
    /// Sample rate
    #[arg(long, value_name = "HZ", default_value_t = 48_000, value_parser = value_parser!(u32).range(8_000..=384_000))]
    rate: u32,
    /// Sample format; 16 is dithered, and 32f cannot clip
    #[arg(long, default_value = "24")]
    bits: Bits,
    /// How many frames a plugin is given at a time
    #[arg(long, value_name = "FRAMES", default_value_t = 512, value_parser = value_parser!(u16).range(1..=16_384))]
    block: u16,
    /// How many threads render; the samples do not depend on it [default: one for each core]
    #[arg(long, value_name = "COUNT", value_parser = value_parser!(u16).range(1..=256))]
    threads: Option<u16>,
    /// Only these bars, such as 9-16
    #[arg(long)]
    bars: Option<String>,
    /// With this take in place
    #[arg(long)]
    take: Option<String>,
    /// How long to go on after the end [default: until the sound is below -90 dBFS, at most 30]
    #[arg(long, value_name = "SECONDS", value_parser = tail, allow_negative_numbers = true)]
    tail: Option<f64>,
    #[command(flatten)]
    patience: Patience,
    /// Be the child process
    #[arg(long, hide = true)]
    engine: bool,
}

fn wav_path(path: PathBuf) -> Result<PathBuf, &'static str> {
    let is_wav = path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("wav"));
    is_wav.then_some(path).ok_or("only WAV is supported, so give a name that ends in .wav")
}

fn tail(text: &str) -> Result<f64, String> {
    let seconds = text.parse().ok().filter(|seconds| (0.0..=LONGEST_TAIL).contains(seconds));
    seconds.ok_or_else(|| format!("give a number of seconds from 0 to {LONGEST_TAIL}"))
}

impl Args {
    fn engine_command(&self) -> Result<Command> {
        let mut command = Command::new(crate::plugins::this_program()?);
        command.args(["render", "--engine", &self.patience.argument()]);
        command.args([format!("--rate={}", self.rate), format!("--block={}", self.block)]);
        command.args(self.threads.map(|threads| format!("--threads={threads}")));
        command.args(self.bars.as_ref().map(|bars| format!("--bars={bars}")));
        command.args(self.take.as_ref().map(|take| format!("--take={take}")));
        command.args(self.tail.map(|tail| format!("--tail={tail}")));
        command.arg("--").args([&self.song, &self.out]);
        Ok(command)
    }
}

struct Written {
    frames: u64,
    peak: f32,
}

pub fn run(args: Args) -> Result<()> {
    if args.engine {
        return engine::run(&args);
    }
    let mut child =
        Child::spawn(args.engine_command()?).map_err(|error| anyhow!("cannot start the engine: {error}"))?;
    let (stopper, on_interrupt) = (child.stopper(), child.stopper());
    ctrlc::set_handler(move || on_interrupt.stop())?;
    let written = barwright_workbench::write_atomically(&args.out, |file| record(&mut child, file, &args));
    let written = written.map_err(|error| {
        stopper.stop();
        match error.downcast::<io::Error>() {
            Ok(error) => anyhow!("cannot write {}: {error}", args.out.display()),
            Err(error) => error,
        }
    });
    report(&written?, &args)
}

/// Writes what the child sends. Only the file's errors are `io::Error`s.
fn record(child: &mut Child, file: &mut File, args: &Args) -> Result<Written> {
    let mut wav = Wav::new(file, args.rate, args.bits)?;
    let (progress, mut buffer) = (Progress::new(), Vec::new());
    loop {
        match wire::receive(&mut *child, &mut buffer).map_err(|_| explain(child.fault()))? {
            Message::Sound(frames) => {
                wav.write(frames)?;
                progress.advance(frames.len());
            }
            Message::News(News::Scanning(bundle)) => progress.scanning(&bundle),
            Message::News(News::Warnings(warnings)) => progress.warn(&warnings),
            Message::News(News::Started { frames }) => progress.start(frames),
            Message::News(News::Failed(why)) => bail!(why),
            Message::News(News::Finished { peak }) => {
                return Ok(Written { frames: wav.finish()?, peak });
            }
        }
    }
}

fn explain(fault: Fault) -> anyhow::Error {
    let advice = match fault {
        Fault::Crashed(_) => "; switch it off or update it",
        Fault::CrashedAmong(_) => "; switch them off in turn to find it",
        Fault::Hung(_) => "; switch it off, or give it longer with --plugin-timeout",
        Fault::Stopped | Fault::Other(_) => "",
    };
    anyhow!("{fault}, so nothing was written{advice}")
}

fn report(&Written { frames, peak }: &Written, args: &Args) -> Result<()> {
    let decibels = 20.0 * peak.log10();
    if peak > 1.0 && args.bits != Bits::Float {
        let lower = (decibels * 10.0).ceil() / 10.0;
        crate::warn(&[Warning::new(format!("the sound clips; lower it by {lower:.1} dB, or use --bits 32f"))]);
    }
    let tenths = (frames * 10 + u64::from(args.rate) / 2) / u64::from(args.rate);
    let length = format!("{}:{:02}.{}", tenths / 600, tenths / 10 % 60, tenths % 10);
    let level = if peak > 0.0 { format!("peak {decibels:+.1} dBFS") } else { "silent".to_owned() };
    crate::output::result(format_args!("Wrote {}: {length}, {level}", args.out.display()))
}
