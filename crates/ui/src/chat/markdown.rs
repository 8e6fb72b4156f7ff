//! A model's Markdown. A song's text can steer a model, so nothing in it may load a file or start a program.

use std::borrow::Cow;
use std::ops::Range;

use egui::{ScrollArea, Ui};
use egui_commonmark::{CommonMarkCache, CommonMarkViewer};
use pulldown_cmark::{Event, Options, Parser, Tag};

/// The viewer's own, so that both read the text alike.
const OPTIONS: Options = Options::ENABLE_TABLES
    .union(Options::ENABLE_TASKLISTS)
    .union(Options::ENABLE_STRIKETHROUGH)
    .union(Options::ENABLE_FOOTNOTES)
    .union(Options::ENABLE_DEFINITION_LIST);

pub fn show(ui: &mut Ui, text: &str, cache: &mut CommonMarkCache) {
    let Some(text) = harmless(text.trim()) else {
        ui.label(text);
        return;
    };
    ui.spacing_mut().item_spacing.y = 2.0;
    // The viewer places its copy button by this.
    ui.spacing_mut().button_padding = egui::vec2(5.0, 2.0);
    ui.spacing_mut().interact_size.x = 0.0;
    ui.visuals_mut().widgets.inactive.bg_stroke = egui::Stroke::NONE;
    let width = ui.available_width();
    // Prose wraps, but a table can be wider than the window.
    ScrollArea::horizontal().show(ui, |ui| {
        ui.set_max_width(width);
        // A code block's outline lies outside it, and would be clipped.
        egui::Frame::new().inner_margin(1).show(ui, |ui| CommonMarkViewer::new().show(ui, cache, &text));
    });
}

/// `text` with its images, and its links to anything but the web, reduced to their words.
fn harmless(text: &str) -> Option<Cow<'_, str>> {
    let mut text = Cow::Borrowed(text);
    // Taking out a link can make one of the brackets around it, so look again.
    for _ in 0..4 {
        let found = refused(&text);
        if found.is_empty() {
            return Some(text);
        }
        for (range, words) in found.into_iter().rev() {
            text.to_mut().replace_range(range, &words);
        }
    }
    None
}

/// Where each is, and its words as Markdown that means nothing more.
fn refused(text: &str) -> Vec<(Range<usize>, String)> {
    let is_web = |url: &str| ["http://", "https://"].iter().any(|scheme| url.starts_with(scheme));
    let mut found: Vec<(Range<usize>, String)> = Vec::new();
    for (event, range) in Parser::new_ext(text, OPTIONS).into_offset_iter() {
        match (event, found.last_mut().filter(|(outer, _)| range.start < outer.end)) {
            (Event::Text(part) | Event::Code(part), Some((_, words))) => {
                for character in part.chars() {
                    words.extend(character.is_ascii_punctuation().then_some('\\').into_iter().chain([character]));
                }
            }
            (Event::Start(Tag::Image { .. }), None) => found.push((range, String::new())),
            (Event::Start(Tag::Link { dest_url, .. }), None) if !is_web(&dest_url) => {
                found.push((range, String::new()))
            }
            _ => {}
        }
    }
    found
}
