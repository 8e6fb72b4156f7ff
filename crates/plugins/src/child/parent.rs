//! The parent's view of a child.

use std::io::{self, Read};
use std::process::{self, ChildStdin, ChildStdout, Command, ExitStatus, Stdio};
use std::sync::{Arc, Mutex, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

use super::Cause;

/// How long a child that has done its work may take to close its plugins.
const GRACE: Duration = Duration::from_secs(3);

/// A process that calls [`serve`](super::serve). It does not outlive this value, nor this process.
pub struct Child {
    process: process::Child,
    results: ChildStdout,
    stopper: Stopper,
}

/// Ends a child from any thread.
#[derive(Clone)]
pub struct Stopper(Arc<Mutex<Option<ChildStdin>>>);

/// Why a child's results broke off.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Fault {
    #[error("{0} crashed")]
    Crashed(String),
    #[error("{0} stopped responding")]
    Hung(String),
    #[error("a plugin crashed on a thread of its own, with these loaded: {}", .0.join(", "))]
    CrashedAmong(Vec<String>),
    #[error("stopped")]
    Stopped,
    #[error("the process that runs the plugins ended unexpectedly ({0})")]
    Other(String),
}

impl Child {
    pub fn spawn(mut command: Command) -> io::Result<Self> {
        // Ctrl-C is for the parent, which may have a file to clear away.
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
        #[cfg(windows)]
        std::os::windows::process::CommandExt::creation_flags(
            &mut command,
            windows_sys::Win32::System::Threading::CREATE_NEW_PROCESS_GROUP,
        );
        let mut process = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()?;
        let results = process.stdout.take().ok_or(io::ErrorKind::BrokenPipe)?;
        widen(&results);
        Ok(Self { stopper: Stopper(Arc::new(Mutex::new(process.stdin.take()))), process, results })
    }

    pub fn stopper(&self) -> Stopper {
        self.stopper.clone()
    }

    /// Call it when the results have ended too soon.
    pub fn fault(&mut self) -> Fault {
        let status = self.end();
        if self.stopper.0.lock().unwrap_or_else(PoisonError::into_inner).is_none() {
            return Fault::Stopped;
        }
        let mut words = Vec::new();
        if let Some(pipe) = self.process.stderr.take() {
            let _ = pipe.take(1 << 16).read_to_end(&mut words);
        }
        let texts = |bytes: &[u8]| -> Vec<String> {
            String::from_utf8_lossy(bytes)
                .split_terminator('\0')
                .map(|text| text.replace(char::is_control, " "))
                .collect()
        };
        match words.split_first() {
            Some((&cause, rest)) if cause == Cause::Crash as u8 => Fault::Crashed(texts(rest).concat()),
            Some((&cause, rest)) if cause == Cause::Hang as u8 => Fault::Hung(texts(rest).concat()),
            Some((&cause, rest)) if cause == Cause::StrayCrash as u8 => match texts(rest).as_slice() {
                [] => Fault::Other("it crashed".to_owned()),
                [only] => Fault::Crashed(only.clone()),
                several => Fault::CrashedAmong(several.to_vec()),
            },
            Some(_) => Fault::Other(texts(&words).concat().trim().to_owned()),
            None => Fault::Other(status.map_or_else(|error| error.to_string(), |status| status.to_string())),
        }
    }

    fn end(&mut self) -> io::Result<ExitStatus> {
        let deadline = Instant::now() + GRACE;
        while self.process.try_wait()?.is_none() && Instant::now() < deadline {
            thread::sleep(Duration::from_micros(250));
        }
        let _ = self.process.kill();
        self.process.wait()
    }
}

impl Read for Child {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.results.read(buffer)
    }
}

impl Drop for Child {
    fn drop(&mut self) {
        let _ = self.end();
    }
}

impl Stopper {
    pub fn stop(&self) {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).take();
    }
}

/// Lets the child go on working while the parent waits for a core. It works as well, more slowly, if this is refused.
#[cfg(target_os = "linux")]
fn widen(pipe: &ChildStdout) {
    // SAFETY: the descriptor is open, and this request takes an integer.
    unsafe { libc::fcntl(std::os::fd::AsRawFd::as_raw_fd(pipe), libc::F_SETPIPE_SZ, 1 << 20) };
}

#[cfg(not(target_os = "linux"))]
fn widen(_: &ChildStdout) {}
