//! Choosing a file to open or to export, by dialog or by its path.

mod dialog;
mod path;

use std::path::PathBuf;

use barwright_workbench::Command;
use dialog::Dialog;
pub use dialog::wait_for_file_dialog;
use egui::Ui;
use lucide_icons::Icon;
use path::{file_name, has_extension, typed_path};

use crate::widgets::{alert, chip, entered, field, hint, labelled_button, primary_button, row};

const OPENED: [&str; 4] = ["dawproject", "mid", "midi", "barwright"];
const WRITTEN: [&str; 3] = ["dawproject", "mid", "midi"];
/// Extension, name, and what it is good for.
const EXPORTED: [(&str, &str, &str); 2] = [
    ("mid", "MIDI file", "Notes, controllers, tempo and meter. Drop it on bar 1 in any DAW."),
    ("dawproject", "DAWproject", "Tracks, clips and the mix. It opens as a new project in the DAW."),
];

/// The song file that `text` names, if that is all that it does.
pub fn song_file(text: &str) -> Option<PathBuf> {
    typed_path(text).ok().filter(|path| has_extension(path, &OPENED) && path.is_file())
}

#[derive(Default)]
struct PathField {
    text: String,
    error: Option<String>,
    dialog: Option<Dialog>,
}

enum Asked {
    Browse,
    Typed(PathBuf),
    Picked(PathBuf),
}

impl PathField {
    fn show(&mut self, ui: &mut Ui, placeholder: &str, verb: &str) -> Option<Asked> {
        let has_text = !self.text.trim().is_empty();
        let edit = |ui: &mut Ui| ui.add(field(&mut self.text, placeholder).id_salt("path")).accessible_name("Path");
        let buttons = |ui: &mut Ui| {
            (
                primary_button(ui, verb, has_text),
                labelled_button(ui, Icon::FolderOpen, "Browse…", self.dialog.is_none()),
            )
        };
        let (edit, (confirm, browse)) = row(ui, edit, buttons);
        if edit.changed() {
            self.error = None;
        }
        if let Some(error) = &self.error {
            alert(ui, error);
        }
        if let Some(answer) = self.dialog.as_ref().and_then(|dialog| dialog.answer(ui.ctx())) {
            self.dialog = None;
            return self.checked(answer.map_err(str::to_owned))?.map(Asked::Picked);
        }
        if confirm.clicked() || entered(&edit) && !self.text.trim().is_empty() {
            ui.ctx().request_repaint();
            return self.checked(typed_path(&self.text)).map(Asked::Typed);
        }
        browse.clicked().then_some(Asked::Browse)
    }

    fn checked<T>(&mut self, result: Result<T, String>) -> Option<T> {
        self.error = result.as_ref().err().cloned();
        result.ok()
    }

    fn browse(&mut self, ask: impl FnOnce() -> Option<PathBuf> + Send + 'static) {
        self.dialog = self.checked(Dialog::start(ask).map_err(str::to_owned));
    }
}

#[derive(Default)]
pub struct OpenForm(PathField);

impl OpenForm {
    pub fn show(&mut self, ui: &mut Ui) -> Option<Command> {
        ui.weak("Export a snapshot from your DAW and open it here. It can be a DAWproject, a MIDI file or a Barwright song.");
        ui.add_space(2.0);
        let asked = self.0.show(ui, "Type or paste a path", "Open");
        ui.add_space(2.0);
        let new = labelled_button(ui, Icon::Plus, "Start a new song", true);
        match asked {
            Some(Asked::Browse) => {
                self.0.browse(|| {
                    rfd::FileDialog::new().set_title("Open a song").add_filter("Songs", &OPENED).pick_file()
                });
                None
            }
            Some(Asked::Typed(path) | Asked::Picked(path)) => {
                let missing = format!("there is no file at {}: check the path", path.display());
                self.0.checked(if path.is_file() { Ok(Command::Open(path)) } else { Err(missing) })
            }
            None => new.clicked().then_some(Command::NewSong),
        }
    }
}

#[derive(Default)]
pub struct ExportForm {
    field: PathField,
    /// Index into [`EXPORTED`].
    format: usize,
    /// The text that named an existing file. Confirming it again replaces that.
    warned: Option<String>,
}

impl ExportForm {
    /// Proposes a file named after the song, in the folder last used.
    pub fn propose(&mut self, song_name: &str) {
        let last = typed_path(&self.field.text).ok().and_then(|path| Some(path.parent()?.to_owned()));
        let folder = last.or_else(std::env::home_dir).unwrap_or_default();
        let path = folder.join(format!("{}.{}", file_name(song_name), EXPORTED[self.format].0));
        self.field = PathField { text: path.display().to_string(), ..PathField::default() };
        self.warned = None;
    }

    pub fn show(&mut self, ui: &mut Ui) -> Option<Command> {
        let typed = PathBuf::from(self.field.text.trim().trim_matches(['"', '\'']));
        let named = EXPORTED.iter().position(|(extension, ..)| has_extension(&typed, &[extension]));
        self.format = named.unwrap_or(self.format);
        ui.horizontal(|ui| {
            for (index, (extension, name, _)) in EXPORTED.into_iter().enumerate() {
                if chip(ui, name, index == self.format).clicked() {
                    (self.format, self.field.error) = (index, None);
                    if named.is_some() {
                        self.field.text = typed.with_extension(extension).display().to_string();
                    }
                }
            }
        });
        let (extension, name, purpose) = EXPORTED[self.format];
        ui.label(hint(purpose));
        ui.add_space(2.0);
        let replacing = self.warned.as_ref() == Some(&self.field.text);
        let (chosen, confirmed) =
            match self.field.show(ui, "Where to write it", if replacing { "Replace" } else { "Export" })? {
                Asked::Typed(path) => (path, replacing),
                // The dialog has asked already.
                Asked::Picked(path) => (path.clone(), has_extension(&path, &WRITTEN)),
                Asked::Browse => {
                    let proposed = typed_path(&self.field.text).unwrap_or(typed);
                    self.field.browse(move || {
                        let dialog = rfd::FileDialog::new().set_title("Export").add_filter(name, &[extension]);
                        let dialog = dialog.set_file_name(proposed.file_name().unwrap_or_default().to_string_lossy());
                        dialog.set_directory(proposed.parent().unwrap_or(&proposed)).save_file()
                    });
                    return None;
                }
            };
        self.export(chosen, extension, confirmed)
    }

    fn export(&mut self, mut path: PathBuf, extension: &str, confirmed: bool) -> Option<Command> {
        if path.is_dir() {
            return self.field.checked(Err("that is a folder: add a name for the file".to_owned()));
        }
        if !has_extension(&path, &WRITTEN) {
            path.add_extension(extension);
        }
        self.field.text = path.display().to_string();
        if path.exists() && !confirmed {
            self.warned = Some(self.field.text.clone());
            return self.field.checked(Err("that file exists: choose Replace, or another name".to_owned()));
        }
        Some(Command::Export(path))
    }
}
