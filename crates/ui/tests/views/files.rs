use std::fs;

use barwright_workbench::Command;

use crate::dialog::{Dialog, wait_for_file_dialog};
use crate::editor::{Shell, User, shell};

fn without_a_song() -> Shell {
    let mut shell = shell();
    shell.state.song = None;
    shell
}

#[test]
fn a_path_opens_however_it_was_pasted() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("Café 100%.MID");
    fs::write(&path, "").unwrap();
    let plain = path.to_str().unwrap();
    let coded = plain.replace('%', "%25").replace(' ', "%20").replace('é', "%C3%A9");
    let mut forms = vec![format!(" {plain} "), format!("\"{plain}\""), format!("'{plain}'"), format!("file://{coded}")];
    if cfg!(unix) {
        let up = "/..".repeat(std::env::home_dir().unwrap().canonicalize().unwrap().components().count());
        forms.extend([plain.replace(' ', "\\ "), format!("~{up}{plain}")]);
    }
    let mut editor = without_a_song().open();
    for (form, field) in forms.iter().flat_map(|form| [(form, "Path"), (form, "Message")]) {
        editor.enter(field, form);
        let intents = editor.intents();
        let [barwright_ui::Intent::Workbench(Command::Open(opened))] = &intents[..] else {
            panic!("{form}: {intents:?}")
        };
        assert_eq!(opened.canonicalize().unwrap(), path.canonicalize().unwrap());
    }
}

#[test]
fn a_wrong_path_is_explained() {
    let folder = tempfile::tempdir().unwrap();
    let mut editor = shell().open();
    editor.click("Open…");
    editor.enter("Path", "song.mid");
    assert!(editor.shows("give the whole path"));
    editor.enter("Path", folder.path().join("gone.mid").to_str().unwrap());
    assert!(editor.shows("there is no file at"));
    editor.click("Start a new song");
    editor.asked(&[Command::NewSong]);
    assert!(!editor.shows("Open a song"));
}

#[test]
fn with_no_song_the_form_is_there_once() {
    let mut editor = without_a_song().open();
    editor.click("Open…");
    editor.click("Start a new song");
    editor.asked(&[Command::NewSong]);
}

#[test]
fn export_takes_its_format_and_asks_before_replacing() {
    let folder = tempfile::tempdir().unwrap();
    let mut editor = shell().open();
    editor.change(|shell| drop(shell.song().song.score.info.insert("Title".into(), "../A/B: v1.2".into())));
    editor.click("Export…");
    assert!(editor.text_of("Path").ends_with(&format!("{}A B  v1.2.mid", std::path::MAIN_SEPARATOR)));
    editor.click("DAWproject");
    editor.enter("Path", folder.path().join("mix v1.2").to_str().unwrap());
    editor.asked(&[Command::Export(folder.path().join("mix v1.2.dawproject"))]);

    let existing = folder.path().join("old.mid");
    fs::write(&existing, "").unwrap();
    editor.click("Export…");
    editor.enter("Path", existing.to_str().unwrap());
    editor.asked(&[]);
    editor.click("Replace");
    editor.asked(&[Command::Export(existing)]);
}

/// A closure stands in for the system's dialog, which a test cannot answer.
#[test]
fn one_dialog_runs_at_a_time_and_can_be_waited_for() {
    let ctx = egui::Context::default();
    let (choose, chosen) = std::sync::mpsc::channel();
    let dialog = Dialog::start(move || chosen.recv().ok()).unwrap();
    assert_eq!(dialog.answer(&ctx), None);
    assert!(Dialog::start(|| None).is_err());
    choose.send("song.mid".into()).unwrap();
    wait_for_file_dialog();
    assert_eq!(dialog.answer(&ctx), Some(Ok(Some("song.mid".into()))));

    let broken = Dialog::start(|| panic!("no desktop")).unwrap();
    wait_for_file_dialog();
    assert!(broken.answer(&ctx).unwrap().unwrap_err().contains("type or paste the path"));
}
