use barwright_workbench::ChatEntry;
use egui::{OutputCommand, Role};
use egui_kittest::kittest::Queryable;

use crate::editor::{Editor, User, said, shell};

fn chat(entries: impl IntoIterator<Item = ChatEntry>) -> Editor {
    let mut shell = shell();
    shell.state.chat.extend(entries);
    shell.open()
}

#[test]
fn reasoning_and_long_results_are_folded() {
    let result = (1..=20).map(|line| format!("+ line {line}\n")).collect();
    let operation = ChatEntry::Operation { command: "/read".into(), result: Some(Ok(result)) };
    let mut editor = chat([ChatEntry::Reasoning("a private thought".into()), operation]);
    assert!(editor.shows("+ line 6") && !editor.shows("+ line 7") && !editor.shows("a private thought"));
    editor.click("Reasoning");
    assert!(editor.shows("a private thought"));
    editor.click("Show 14 more lines");
    assert!(editor.shows("+ line 20"));
}

#[test]
fn only_web_links_open_and_no_image_loads() {
    let text = "[web](https://example.org/a) [local](file:///tmp/a) ![picture](https://example.org/a.png) \
        <mailto:a@example.org> [[nested](x:a)](x:b) [named][ref]\n\n```\ncode\n```\n\n[ref]: x:c";
    let mut editor = chat([ChatEntry::Assistant(text.into())]);
    assert!(["local", "picture", "nested", "named"].iter().all(|word| editor.shows(word)));
    assert_eq!(editor.query_all_by_role(Role::Image).count(), 0);
    let pos = editor.get_by_role(Role::Link).rect().center();
    let button = |pressed| egui::Event::PointerButton {
        pos,
        button: egui::PointerButton::Primary,
        pressed,
        modifiers: egui::Modifiers::NONE,
    };
    editor.input_mut().events.extend([button(true), button(false)]);
    editor.step();
    let commands = &editor.output().platform_output.commands;
    assert!(
        matches!(&commands[..], [OutputCommand::OpenUrl(open)] if open.url == "https://example.org/a"),
        "{commands:?}"
    );
}

#[test]
fn a_long_chat_lays_out_only_its_end_and_follows_it() {
    let mut editor = chat((0..5000).map(|number| ChatEntry::Assistant(format!("answer {number}"))));
    assert!(editor.shows("answer 4999"));
    assert!(editor.query_all_by_label_contains("answer").count() < 30);
    let streamed = "more\n\n".repeat(40) + "the end";
    editor.change(|shell| shell.state.chat[4999] = ChatEntry::Assistant(streamed));
    let (end, scope) = (editor.get_by_label("the end").rect(), editor.get_by_label("Scope field").rect());
    assert!((scope.top() - 50.0..scope.top()).contains(&end.bottom()));
}

#[test]
fn reading_back_is_not_interrupted_until_the_user_sends() {
    let mut editor = chat((0..200).map(|number| ChatEntry::Notice(format!("notice {number}"))));
    editor.get_by_label("notice 199").hover();
    editor.event(egui::Event::MouseWheel {
        unit: egui::MouseWheelUnit::Point,
        delta: egui::vec2(0.0, 1000.0),
        phase: egui::TouchPhase::Move,
        source: egui::MouseWheelSource::Wheel,
        modifiers: egui::Modifiers::NONE,
    });
    editor.run();
    editor.change(|shell| shell.state.chat.push(ChatEntry::Error("the latest".into())));
    assert!(editor.shows("notice 1") && !editor.shows("the latest"));
    editor.change(|shell| shell.state.chat.push(said("carry on")));
    assert!(editor.shows("carry on") && editor.shows("the latest"));
}
