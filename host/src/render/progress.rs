//! The bar that a render shows on a terminal. Elsewhere it shows nothing.

use std::time::Duration;

use barwright_song::Warning;
use indicatif::{ProgressBar, ProgressStyle};

pub struct Progress(ProgressBar);

impl Progress {
    pub fn new() -> Self {
        let bar = ProgressBar::new_spinner().with_message("Loading");
        bar.enable_steady_tick(Duration::from_millis(100));
        Self(bar)
    }

    pub fn scanning(&self, bundle: &str) {
        self.0.set_message(format!("Looking for plugins in {bundle}"));
    }

    pub fn start(&self, frames: u64) {
        self.0.set_length(frames);
        self.0.reset_eta();
        if let Ok(style) = ProgressStyle::with_template("Rendering {wide_bar} {percent:>3}%, {eta} left") {
            self.0.set_style(style);
        }
    }

    pub fn advance(&self, frames: usize) {
        self.0.inc(frames as u64);
    }

    pub fn warn(&self, warnings: &[Warning]) {
        self.0.suspend(|| crate::warn(warnings));
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.0.finish_and_clear();
    }
}
