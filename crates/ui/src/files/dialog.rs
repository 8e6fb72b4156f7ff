//! The system's file dialog, on a thread of its own so that the DAW goes on drawing.

use std::path::PathBuf;
use std::sync::mpsc::{self, Receiver, TryRecvError};
use std::sync::{Mutex, PoisonError};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

/// A dialog cannot be closed from outside, and may outlast its view. There is one at a time.
static THREAD: Mutex<Option<JoinHandle<()>>> = Mutex::new(None);

const UNAVAILABLE: &str = "no file dialog opened: type or paste the path instead";
/// rfd answers the same for "cancelled" as for "this desktop has no dialog", but nobody cancels this quickly.
const TOO_QUICK: Duration = Duration::from_millis(400);

/// Blocks until any open file dialog is closed. A plugin must call it before its library is unloaded.
pub fn wait_for_file_dialog() {
    let running = THREAD.lock().unwrap_or_else(PoisonError::into_inner).take();
    if let Some(thread) = running {
        // Its view has already reported a panic there, as a dialog that did not open.
        let _ = thread.join();
    }
}

type Answer = Result<Option<PathBuf>, &'static str>;

pub struct Dialog(Receiver<Answer>);

impl Dialog {
    pub fn start(ask: impl FnOnce() -> Option<PathBuf> + Send + 'static) -> Result<Self, &'static str> {
        let mut running = THREAD.lock().unwrap_or_else(PoisonError::into_inner);
        if running.as_ref().is_some_and(|thread| !thread.is_finished()) {
            return Err("a file dialog is already open, perhaps behind this window: close it first");
        }
        if let Some(finished) = running.take() {
            let _ = finished.join();
        }
        let (sender, receiver) = mpsc::channel();
        let run = move || {
            let started = Instant::now();
            let path = ask();
            let _ =
                sender.send(if path.is_none() && started.elapsed() < TOO_QUICK { Err(UNAVAILABLE) } else { Ok(path) });
        };
        *running = Some(thread::Builder::new().name("barwright-dialog".into()).spawn(run).map_err(|_| UNAVAILABLE)?);
        Ok(Self(receiver))
    }

    /// Polled, so that the thread holds nothing of a window that may close before it.
    pub fn answer(&self, ctx: &egui::Context) -> Option<Answer> {
        ctx.request_repaint_after(Duration::from_millis(150));
        match self.0.try_recv() {
            Ok(answer) => Some(answer),
            Err(TryRecvError::Empty) => None,
            Err(TryRecvError::Disconnected) => Some(Err(UNAVAILABLE)),
        }
    }
}
