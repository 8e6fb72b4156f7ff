//! One entry of the chat.

use barwright_workbench::ChatEntry;
use egui::text::LayoutJob;
use egui::{RichText, TextFormat, TextStyle, Ui};
use egui_commonmark::CommonMarkCache;
use lucide_icons::Icon;

use super::markdown;
use crate::theme::Palette;
use crate::widgets::{alert, card, count, fold, hint, remark};

/// How much of a long result shows while it is folded.
const FOLDED_LINES: usize = 6;

pub fn show(ui: &mut Ui, entry: &ChatEntry, unfolded: &mut bool, cache: &mut CommonMarkCache) {
    let palette = Palette::of(ui);
    ui.style_mut().interaction.selectable_labels = true;
    ui.spacing_mut().interact_size.y = 16.0;
    ui.spacing_mut().item_spacing.y = 4.0;
    match entry {
        ChatEntry::User { text, scope } => request(ui, text, scope),
        ChatEntry::Assistant(text) => markdown::show(ui, text, cache),
        ChatEntry::Reasoning(text) => {
            *unfolded ^= fold(ui, "Reasoning", *unfolded);
            if *unfolded {
                ui.indent("reasoning", |ui| ui.weak(text.trim()));
            }
        }
        ChatEntry::Operation { command, result } => operation(ui, command, result.as_ref(), unfolded),
        ChatEntry::Notice(text) => remark(ui, Icon::Info, palette.weak, RichText::new(text).weak()),
        ChatEntry::Error(text) => alert(ui, text),
    }
}

fn request(ui: &mut Ui, text: &str, scope: &str) {
    let palette = Palette::of(ui);
    ui.add_space(4.0);
    card(palette.tint(palette.accent)).show(ui, |ui| {
        ui.set_width(ui.available_width());
        ui.spacing_mut().item_spacing.y = 2.0;
        let words = RichText::new(text).strong();
        ui.label(if text.starts_with('/') { words.monospace() } else { words });
        if !scope.is_empty() {
            ui.label(hint(scope).color(palette.accent));
        }
    });
}

fn operation(ui: &mut Ui, command: &str, result: Option<&Result<String, String>>, unfolded: &mut bool) {
    let palette = Palette::of(ui);
    let (symbol, colour) = match result {
        None => (Icon::Hourglass, palette.weak),
        Some(Ok(_)) => (Icon::Check, palette.green),
        Some(Err(_)) => (Icon::X, palette.red),
    };
    card(palette.panel).stroke(palette.hairline()).show(ui, |ui| {
        ui.set_width(ui.available_width());
        // A command that writes notes carries them all.
        let brief = command.lines().next().unwrap_or_default();
        let brief = brief.char_indices().nth(160).map_or(brief, |(end, _)| &brief[..end]);
        let is_cut = brief.len() < command.trim_end().len();
        let heading = if is_cut && !*unfolded { format!("{brief} …") } else { command.trim_end().to_owned() };
        remark(ui, symbol, colour, RichText::new(heading).monospace().strong());
        let mut hidden = 0;
        match result {
            Some(Ok(text)) if !text.trim().is_empty() => {
                let lines = text.trim_end().lines();
                hidden = Some(lines.clone().count().saturating_sub(FOLDED_LINES)).filter(|&more| more > 2).unwrap_or(0);
                let job = coloured(ui, lines.take(if hidden > 0 && !*unfolded { FOLDED_LINES } else { usize::MAX }));
                ui.label(job);
            }
            Some(Err(error)) => drop(ui.label(RichText::new(error).monospace().color(palette.red))),
            _ => {}
        }
        if hidden > 0 || is_cut {
            let label = match (*unfolded, hidden) {
                (true, _) => "Show less".to_owned(),
                (false, 0) => "Show all".to_owned(),
                (false, _) => format!("Show {}", count(hidden, "more line")),
            };
            *unfolded ^= fold(ui, &label, *unfolded);
        }
    });
}

fn coloured<'t>(ui: &Ui, lines: impl Iterator<Item = &'t str>) -> LayoutJob {
    let palette = Palette::of(ui);
    let font = TextStyle::Monospace.resolve(ui.style());
    let mut job = LayoutJob::default();
    for (index, line) in lines.enumerate() {
        let colour = match line.chars().next() {
            Some('+') => palette.green,
            Some('-') if !line.starts_with("--") => palette.red,
            _ => palette.text,
        };
        let format = TextFormat { line_height: Some(16.0), ..TextFormat::simple(font.clone(), colour) };
        job.append(&format!("{}{line}", if index == 0 { "" } else { "\n" }), 0.0, format);
    }
    job
}
