//! How old the song's picture of the DAW is, and how to renew it.

use std::time::Duration;

use barwright_song::Scope;
use barwright_workbench::{Command, SongState, ago};
use egui::{Button, Label, Response, RichText, Ui};
use lucide_icons::Icon;

use crate::theme::CONTROL;
use crate::widgets::{glyph, hint, labelled_button, primary_button};

pub fn age_button(ui: &mut Ui, song: &SongState) -> Response {
    let words = song.snapshot.as_ref().map_or_else(
        || "No snapshot".to_owned(),
        |snapshot| {
            ui.ctx().request_repaint_after(Duration::from_secs(30));
            format!("Snapshot {}", ago(snapshot.unix_millis))
        },
    );
    let button = Button::new((glyph(Icon::Inbox).size(13.0).weak(), hint(&words))).gap(5.0);
    let button = button.frame_when_inactive(false).min_size(egui::vec2(0.0, CONTROL));
    ui.add(button.wrap_mode(egui::TextWrapMode::Extend))
        .accessible_name(&words)
        .on_hover_text("When the DAW last exported this song")
}

pub fn form(ui: &mut Ui, song: &SongState) -> Option<Command> {
    ui.label(song.snapshot.as_ref().map_or_else(
        || "No export from the DAW has been merged yet.".to_owned(),
        |snapshot| format!("The last one is {}, exported {}.", snapshot.name, ago(snapshot.unix_millis)),
    ));
    ui.label(hint("Export a .dawproject or .mid to this inbox, and it is merged before your next message:"));
    let inbox = song.inbox.display().to_string();
    ui.add(Label::new(RichText::new(&inbox).monospace()).wrap().selectable(true));
    let buttons = |ui: &mut Ui| {
        let merge = primary_button(ui, "Merge now", true).clicked();
        if labelled_button(ui, Icon::Copy, "Copy the path", true).clicked() {
            ui.ctx().copy_text(inbox);
        }
        let ask = labelled_button(ui, Icon::RefreshCw, "Ask for a fresh one", true);
        let ask = ask.on_hover_text("Leaves a request for a helper script in the DAW").clicked();
        merge.then_some("/sync").or(ask.then_some("/snapshot"))
    };
    ui.horizontal_wrapped(buttons).inner.map(|text| Command::Send { text: text.to_owned(), scope: Scope::default() })
}
