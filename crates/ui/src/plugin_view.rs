//! The plugin's editor.

use barwright_workbench::State;

use crate::{HostView, InstanceView, Intent};

/// The plugin's editor. Keep one for each instance: it holds the unsent text and the scope.
#[derive(Default)]
pub struct PluginView {
    typing: bool,
}

impl PluginView {
    /// Width and height, in points.
    pub const DEFAULT_SIZE: (u32, u32) = (760, 560);
    pub const MIN_SIZE: (u32, u32) = (480, 400);

    /// Fills `ui`, background included. It asks for no repaints while idle: the caller does when its arguments change.
    pub fn show(&mut self, ui: &mut egui::Ui, state: &State, host: &HostView, instance: &InstanceView) -> Vec<Intent> {
        ui.label(format!("{} {host:?} {instance:?}", state.busy));
        Vec::new()
    }

    /// A text box had the focus in the last frame, so the host should not get the keys.
    pub fn wants_keyboard(&self) -> bool {
        self.typing
    }
}
