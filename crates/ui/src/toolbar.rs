//! The song's name and actions, and the row that says which track an instance plays.

use barwright_song::{Content, Id, Role, Score};
use barwright_workbench::{Command, SongState, State};
use egui::{AtomExt, Button, ComboBox, Label, RichText, Ui};
use lucide_icons::Icon;

use crate::theme::{CONTROL, Palette};
use crate::widgets::{bold, chevron, glyph, icon, icon_button, light, row};
use crate::{InstanceView, Intent, snapshot};

#[derive(Clone, Copy, PartialEq)]
pub enum Sheet {
    Open,
    Export,
    Settings,
    Snapshot,
}

pub fn song_name(song: &SongState) -> String {
    let stem = || song.path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
    song.song.score.title().map_or_else(stem, str::to_owned)
}

/// Returns the sheet that was asked for. `more` adds buttons to the left of the others.
pub fn show(
    ui: &mut Ui,
    state: &State,
    intents: &mut Vec<Intent>,
    more: impl FnOnce(&mut Ui, &mut Vec<Intent>),
) -> Option<Sheet> {
    let song = state.song.as_ref();
    let title = |ui: &mut Ui| {
        icon(ui, Icon::Music, Palette::of(ui).accent);
        let name = song.map_or_else(|| "Barwright".to_owned(), song_name);
        let label = ui.add(Label::new(bold(name).size(14.0).strong()).truncate());
        if let Some(song) = song {
            label.on_hover_text(song.path.display().to_string());
        }
    };
    let actions = |ui: &mut Ui| {
        ui.spacing_mut().item_spacing.x = 2.0;
        let mut asked = None;
        for (sheet, symbol, name, enabled) in [
            (Sheet::Settings, Icon::Settings2, "Settings", true),
            (Sheet::Export, Icon::Share, "Export…", song.is_some()),
            (Sheet::Open, Icon::FolderOpen, "Open…", song.is_some() && !state.busy),
        ] {
            if icon_button(ui, symbol, name, enabled).clicked() {
                asked = Some(sheet);
            }
        }
        ui.add_space(10.0);
        for (command, symbol, verb, what) in [
            (Command::Redo, Icon::Redo2, "Redo", song.and_then(|song| song.redo.as_ref())),
            (Command::Undo, Icon::Undo2, "Undo", song.and_then(|song| song.undo.as_ref())),
        ] {
            let nothing = || format!("Nothing to {}", verb.to_lowercase());
            let name = what.map_or_else(nothing, |what| format!("{verb}: {what}"));
            if icon_button(ui, symbol, &name, what.is_some() && !state.busy).clicked() {
                intents.push(Intent::Workbench(command));
            }
        }
        ui.add_space(6.0);
        if song.is_some_and(|song| snapshot::age_button(ui, song).clicked()) {
            asked = Some(Sheet::Snapshot);
        }
        ui.add_space(10.0);
        more(ui, intents);
        asked
    };
    row(ui, title, actions).1
}

/// Returns the track that was newly chosen.
pub fn track_picker(ui: &mut Ui, score: &Score, bound: Option<Id>, width: f32) -> Option<Id> {
    let palette = Palette::of(ui);
    let entry =
        |track: Id| (light(palette.track(score, track)), RichText::new(score.track_label(track)).atom_shrink(true));
    let current = bound.map_or_else(|| (light(palette.amber), "Choose a track".atom_shrink(true)), entry);
    let mut chosen = None;
    let list = |ui: &mut Ui| {
        ui.set_max_width(300.0);
        ui.spacing_mut().item_spacing.y = 1.0;
        let playable = score.tracks.iter().filter(|track| {
            matches!(track.content, Content::Notes | Content::NotesAndAudio) && track.role != Role::Master
        });
        let mut playable = playable.peekable();
        if playable.peek().is_none() {
            ui.weak("This song has no instrument tracks yet");
        }
        for track in playable {
            let button = ui.add(Button::selectable(bound == Some(track.id), entry(track.id)).truncate());
            if button.accessible_name(score.track_label(track.id)).clicked() {
                chosen = Some(track.id);
            }
        }
    };
    ui.allocate_ui(egui::vec2(width, CONTROL), |ui| {
        let picker = ComboBox::from_id_salt("bound track").width(width).truncate().icon(chevron);
        let response = picker.selected_text(current).show_ui(ui, list).response;
        response.accessible_name("Bound track").on_hover_text("The song's track that this plugin plays");
    });
    chosen.filter(|_| chosen != bound)
}

pub fn sounding_badge(ui: &mut Ui, instance: &InstanceView) {
    let palette = Palette::of(ui);
    let (words, colour, fill, tooltip) = if instance.sounding {
        ("Hearing Barwright", palette.on_accent, palette.accent, "The edited notes play in place of the DAW's")
    } else {
        ("Hearing the DAW", palette.weak, palette.canvas, "The DAW's own notes pass through unchanged")
    };
    let contents = (glyph(Icon::Volume2).size(13.0).color(colour), bold(words).small().color(colour));
    let badge = egui::WidgetAtom::new(contents).gap(5.0).wrap_mode(egui::TextWrapMode::Extend);
    let frame = egui::Frame::new().fill(fill).corner_radius(11).inner_margin(egui::Margin::symmetric(9, 4));
    let response = ui.add(badge.frame(frame));
    response.widget_info(|| egui::WidgetInfo::labeled(egui::Role::Label, true, words));
    response.on_hover_text(tooltip);
}
