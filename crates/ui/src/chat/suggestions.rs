//! What an empty chat shows.

use barwright_workbench::{CommandHelp, ModelStatus};
use egui::{Button, RichText, Ui};

use crate::theme::Palette;
use crate::widgets::{bold, centred_page, hint};

const REQUESTS: [&str; 4] =
    ["Move this up an octave", "Write a variation of this part", "Swell into the last bar", "What is going on here?"];
const MOST_COMMANDS: usize = 6;

/// Returns the example that was clicked.
pub fn suggestions(ui: &mut Ui, commands: &[CommandHelp], model: &ModelStatus) -> Option<String> {
    let accent = Palette::of(ui).accent;
    let mut chosen = None;
    centred_page(ui, "suggestions", 160.0, |ui| {
        ui.label(bold("What should change?").size(15.0).strong());
        ui.horizontal_wrapped(|ui| {
            for request in REQUESTS {
                if ui.add(Button::new(request).wrap_mode(egui::TextWrapMode::Extend)).clicked() {
                    chosen = Some(request.to_owned());
                }
            }
        });
        ui.add_space(4.0);
        ui.label(hint(match model {
            ModelStatus::Missing(_) => "Requests need a model: connect one in Settings. Commands work without one:",
            _ => "Or use a command, which needs no model:",
        }));
        ui.horizontal_wrapped(|ui| {
            for command in commands.iter().take(MOST_COMMANDS) {
                let name = RichText::new(format!("/{}", command.name)).monospace().color(accent);
                let button = ui.add(Button::new(name).wrap_mode(egui::TextWrapMode::Extend));
                if button.accessible_name(&command.example).on_hover_text(&command.summary).clicked() {
                    chosen = Some(command.example.clone());
                }
            }
        });
    });
    chosen
}
