//! The conversation. Only what is in view is laid out, so its length costs next to nothing.

mod entry;
mod markdown;
mod suggestions;

use std::time::Duration;

use barwright_workbench::{ChatEntry, State};
use egui::{Rect, ScrollArea, Ui, UiBuilder, pos2, vec2};
use egui_commonmark::CommonMarkCache;
pub use suggestions::suggestions;

use crate::theme::{GUTTER, Palette};

const GAP: f32 = 8.0;
/// For an entry that has not been in view yet.
const GUESSED_HEIGHT: f32 = 48.0;
const WORKING_HEIGHT: f32 = 20.0;
/// Longer lines are hard to read.
const WIDEST: f32 = 860.0;

#[derive(Default)]
pub struct Chat {
    rows: Vec<Row>,
    markdown: CommonMarkCache,
    /// Goes to the end, and stays set until the heights there have settled.
    jumping: bool,
    /// The next offset, after a wrong guess above the view that would shift what is being read.
    corrected: Option<f32>,
}

#[derive(Clone)]
struct Row {
    height: f32,
    unfolded: bool,
}

impl Chat {
    pub fn show(&mut self, ui: &mut Ui, state: &State) {
        if state.chat.len() < self.rows.len() {
            self.rows.clear();
        }
        let mut fresh = state.chat.iter().skip(self.rows.len());
        self.jumping |= self.rows.is_empty() || fresh.any(|entry| matches!(entry, ChatEntry::User { .. }));
        self.rows.resize(state.chat.len(), Row { height: GUESSED_HEIGHT, unfolded: false });

        let mut area =
            ScrollArea::vertical().id_salt("chat").auto_shrink(false).min_scrolled_height(0.0).stick_to_bottom(true);
        let before = self.height(state.busy);
        let end = (before - ui.available_height() + 1.0).max(0.0);
        if let Some(offset) = self.jumping.then_some(end).or(self.corrected.take()) {
            area = area.vertical_scroll_offset(offset);
        }
        let output = area.show_viewport(ui, |ui, viewport| self.rows_in(ui, viewport, state));
        if self.height(state.busy) == before {
            self.jumping = false;
            return;
        }
        let offset = output.state.clamped_offset().y;
        let at_end = offset + output.inner_rect.height() >= output.content_size.y - 1.0;
        self.corrected = (output.inner != 0.0 && !at_end && !self.jumping).then_some(offset + output.inner);
        ui.ctx().request_repaint();
    }

    fn height(&self, busy: bool) -> f32 {
        GUTTER + self.rows.iter().map(|row| row.height + GAP).sum::<f32>() + if busy { WORKING_HEIGHT } else { 2.0 }
    }

    /// Returns by how much the entries that start above the view have grown.
    fn rows_in(&mut self, ui: &mut Ui, viewport: Rect, state: &State) -> f32 {
        let origin = ui.max_rect().min;
        let width = (ui.available_width() - 2.0 * GUTTER).clamp(1.0, WIDEST);
        let left = origin.x + ((ui.available_width() - width) / 2.0).round();
        let (mut top, mut grown) = (GUTTER, 0.0);
        for (index, (entry, row)) in state.chat.iter().zip(&mut self.rows).enumerate() {
            if top + row.height >= viewport.top() && top <= viewport.bottom() {
                let place = Rect::from_min_size(pos2(left, origin.y + top), vec2(width, 0.0));
                let id = egui::Id::unique(("chat entry", index));
                let mut child = ui.new_child(UiBuilder::new().scope_id(id).max_rect(place));
                let was_unfolded = row.unfolded;
                entry::show(&mut child, entry, &mut row.unfolded, &mut self.markdown);
                let height = child.min_rect().height().ceil();
                if top < viewport.top() && !was_unfolded && index + 1 < state.chat.len() {
                    grown += height - row.height;
                }
                row.height = height;
            }
            top += row.height + GAP;
        }
        if state.busy {
            working(ui, pos2(left + 4.0, origin.y + top + 5.0));
        }
        ui.set_height(self.height(state.busy));
        grown
    }
}

/// Three dots, stepped slowly: a spinner would repaint at the screen's rate for as long as the model thinks.
fn working(ui: &Ui, at: egui::Pos2) {
    const STEP: Duration = Duration::from_millis(400);
    let palette = Palette::of(ui);
    let lit = (ui.input(|input| input.time) / STEP.as_secs_f64()) as u64 % 3;
    for dot in 0..3_u8 {
        let colour = if u64::from(dot) == lit { palette.accent } else { palette.hover };
        ui.painter().circle_filled(at + vec2(f32::from(dot) * 10.0, 0.0), 3.0, colour);
    }
    ui.ctx().request_repaint_after(STEP);
}
