//! Has the editor drawn again, from any thread but the audio thread.
//!
//! On X11, baseview 0.4.2 never draws a window that was asked to redraw before it was shown. nice-plug's own notifier
//! can do just that, so it is not used, and nothing is asked until the window has had a frame.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use nice_plug_egui::EguiEditorState;

use crate::guard::lock;

#[derive(Default)]
pub struct Repaint(Mutex<Option<(egui::Context, Arc<EguiEditorState>)>>);

impl Repaint {
    /// In a window's first frame.
    pub fn attach(&self, context: egui::Context, window: Arc<EguiEditorState>) {
        *lock(&self.0) = Some((context, window));
    }

    pub fn request(&self) {
        let mut attached = lock(&self.0);
        attached.take_if(|(_, window)| !window.is_open());
        let context = attached.as_ref().map(|(context, _)| context.clone());
        drop(attached);
        // With no delay at all, egui draws two frames.
        context.inspect(|context| context.request_repaint_after(Duration::from_millis(1)));
    }
}
