//! The egui views that our windows share. They draw a [`State`](barwright_workbench::State) and return intents.

mod plugin_view;
mod theme;
mod view;

pub use plugin_view::PluginView;
pub use theme::install_theme;
pub use view::{HostView, InstanceView, Intent};
