use barwright_workbench::{Command, ModelSettings, ModelStatus};
use egui_kittest::kittest::Queryable;

use crate::editor::{User, shell};

fn set(base_url: &str, model: &str, key: Option<&str>) -> Command {
    let settings = ModelSettings { base_url: base_url.into(), model: model.into() };
    Command::SetModel { settings, key: key.map(str::to_owned) }
}

#[test]
fn an_unchecked_model_is_checked_once() {
    let mut shell = shell();
    shell.state.model = ModelStatus::Unchecked;
    let mut editor = shell.open();
    editor.run_steps(3);
    editor.asked(&[Command::CheckModel]);
}

#[test]
fn a_key_is_hidden_and_goes_only_to_its_service() {
    let mut editor = shell().open();
    editor.click("Model: No model");
    assert!(editor.shows("sees your song and costs money") && editor.shows("connect one"));
    editor.click("OpenAI");
    editor.fill("API key", " secret ");
    assert!(!format!("{:?}", editor.root()).contains("secret"));
    editor.click("Save and test");
    editor.fill("API key", "another");
    editor.click("DeepSeek");
    editor.click("Save and test");
    editor.asked(&[set("https://api.openai.com/v1", "", Some("secret")), set("https://api.deepseek.com/v1", "", None)]);
}

#[test]
fn the_servers_models_are_offered_and_a_key_can_be_removed() {
    let address = "https://example.org/v1";
    let mut editor = shell().open();
    editor.change(|shell| {
        let choices = vec!["small".into(), "large".into()];
        shell.state.model = ModelStatus::Ready { base_url: address.into(), model: "small".into(), choices };
        (shell.state.settings.base_url, shell.state.has_key) = (address.into(), true);
    });
    editor.click("Settings");
    editor.click("The server's models");
    editor.click("large");
    editor.click("Save and test");
    editor.click("Remove key");
    editor.asked(&[set(address, "large", None), set(address, "", Some(""))]);
    editor.click("Ollama");
    assert!(editor.query_by_label("Remove key").is_none());
}

#[test]
fn the_theme_can_be_light_and_escape_closes_only_the_sheet() {
    let mut editor = shell().open();
    editor.change(|shell| shell.state.busy = true);
    editor.click("Settings");
    editor.click("Light");
    assert_eq!(editor.ctx.theme(), egui::Theme::Light);
    editor.press(egui::Key::Escape);
    assert!(!editor.shows("Save and test"));
    editor.asked(&[]);
}
