//! The small parts that every view is made of.

use egui::{
    Align, Align2, Button, Color32, Frame, Label, Layout, Margin, Modal, Rect, Response, RichText, ScrollArea, Sides,
    TextEdit, Ui, UiBuilder, Vec2, vec2,
};
use lucide_icons::Icon;

use crate::fonts;
use crate::theme::{CONTROL, GUTTER, Palette, RADIUS};

pub fn glyph(icon: Icon) -> RichText {
    RichText::new(icon.unicode()).font(fonts::icons(15.0))
}

pub fn bold(text: impl Into<String>) -> RichText {
    RichText::new(text).variation("wght", 600.0)
}

pub fn hint(text: impl Into<String>) -> RichText {
    RichText::new(text).small().weak()
}

/// Decoration as high as a line of text. Screen readers pass over it.
pub fn icon(ui: &mut Ui, icon: Icon, colour: Color32) {
    let (_, rect) = ui.allocate_space(vec2(14.0, 16.0));
    ui.painter().text(rect.center(), Align2::CENTER_CENTER, icon.unicode(), fonts::icons(14.0), colour);
}

pub fn light(colour: Color32) -> RichText {
    RichText::new("●").size(10.0).color(colour)
}

/// `name` is also its tooltip.
pub fn icon_button(ui: &mut Ui, icon: Icon, name: &str, enabled: bool) -> Response {
    let button = Button::new(glyph(icon)).frame_when_inactive(false).min_size(Vec2::splat(CONTROL));
    let add = |ui: &mut Ui| {
        ui.spacing_mut().button_padding.x = 6.0;
        ui.add_enabled(enabled, button)
    };
    ui.scope(add).inner.accessible_name(name).on_hover_text(name).on_disabled_hover_text(name)
}

pub fn labelled_button(ui: &mut Ui, icon: Icon, label: &str, enabled: bool) -> Response {
    ui.add_enabled(enabled, Button::new((glyph(icon), label)).gap(6.0)).accessible_name(label)
}

pub fn primary_button(ui: &mut Ui, label: &str, enabled: bool) -> Response {
    let palette = Palette::of(ui);
    let (text, fill) = if enabled { (palette.on_accent, palette.accent) } else { (palette.strong, palette.control) };
    ui.add_enabled(enabled, Button::new(bold(label).color(text)).fill(fill))
}

/// One of a row of choices.
pub fn chip(ui: &mut Ui, label: &str, chosen: bool) -> Response {
    ui.add(Button::new(label).selected(chosen).wrap_mode(egui::TextWrapMode::Extend))
}

/// A one-line text box that takes the width left.
pub fn field<'t>(text: &'t mut String, placeholder: &str) -> TextEdit<'t> {
    TextEdit::singleline(text)
        .hint_text(placeholder.to_owned())
        .margin(Margin::symmetric(8, 5))
        .align(Align2::LEFT_CENTER)
        .desired_width(f32::INFINITY)
}

pub fn entered(field: &Response) -> bool {
    field.lost_focus() && field.ctx.input(|input| input.key_pressed(egui::Key::Enter))
}

/// A row in which `right` takes what it needs, last thing first, and `left` is cut to fit the rest.
pub fn row<L, R>(ui: &mut Ui, left: impl FnOnce(&mut Ui) -> L, right: impl FnOnce(&mut Ui) -> R) -> (L, R) {
    Sides::new().height(CONTROL).shrink_left().truncate().show(ui, left, right)
}

/// A child that is held to `rect`, whatever it is given to show.
pub fn region(ui: &mut Ui, name: &str, rect: Rect, layout: Layout) -> Ui {
    let mut child = ui.new_child(UiBuilder::new().id_salt(name).max_rect(rect).layout(layout));
    child.shrink_clip_rect(rect.expand(2.0));
    child
}

/// A column in the middle of `ui` that scrolls when the window is too small for it.
pub fn centred_page(ui: &mut Ui, name: &str, height: f32, contents: impl FnOnce(&mut Ui)) {
    let above = ((ui.available_height() - height) / 2.0).max(GUTTER);
    let beside = ((ui.available_width() - 520.0) / 2.0).max(GUTTER);
    ScrollArea::vertical().id_salt(name).auto_shrink(false).show(ui, |ui| {
        let page = ui.available_rect_before_wrap().shrink2(vec2(beside, 0.0));
        ui.scope_builder(UiBuilder::new().max_rect(page), |ui| {
            ui.add_space(above);
            contents(ui);
            ui.add_space(GUTTER / 2.0);
        });
    });
}

pub fn card(fill: Color32) -> Frame {
    Frame::new().fill(fill).corner_radius(RADIUS + 1).inner_margin(Margin::symmetric(10, 7))
}

/// An icon with wrapped, selectable text beside it.
pub fn remark(ui: &mut Ui, symbol: Icon, colour: Color32, text: RichText) {
    ui.with_layout(Layout::left_to_right(Align::Min), |ui| {
        icon(ui, symbol, colour);
        ui.add(Label::new(text).wrap().selectable(true));
    });
}

pub fn alert(ui: &mut Ui, text: &str) {
    let palette = Palette::of(ui);
    card(palette.tint(palette.red)).show(ui, |ui| {
        ui.set_width(ui.available_width());
        remark(ui, Icon::CircleAlert, palette.red, RichText::new(text));
    });
}

/// A line that opens or closes something. Returns whether it was clicked.
pub fn fold(ui: &mut Ui, label: &str, open: bool) -> bool {
    let chevron = glyph(if open { Icon::ChevronDown } else { Icon::ChevronRight }).size(13.0).weak();
    let button = Button::new((chevron, hint(label))).frame(false).small();
    ui.add(button).accessible_name(label).on_hover_cursor(egui::CursorIcon::PointingHand).clicked()
}

/// A titled box over the window. Returns whether it stays open.
pub fn sheet(ui: &Ui, title: &str, contents: impl FnOnce(&mut Ui)) -> bool {
    let window = ui.ctx().content_rect();
    let frame = Frame::popup(ui.style()).inner_margin(14);
    let modal = Modal::new(egui::Id::unique(title)).frame(frame).backdrop_color(Color32::from_black_alpha(130));
    let shown = modal.show(ui.ctx(), |ui| {
        ui.set_width((window.width() - 48.0).clamp(200.0, 480.0));
        let heading = |ui: &mut Ui| ui.label(bold(title).size(15.0).strong());
        let (_, close) = row(ui, heading, |ui| icon_button(ui, Icon::X, "Close", true));
        let height = (window.height() - 80.0).max(80.0);
        ScrollArea::vertical().max_height(height).min_scrolled_height(height).show(ui, contents);
        close.clicked()
    });
    !(shown.inner || shown.should_close())
}

/// Such as "1 note" or "3 notes".
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// The arrow of a drop-down list.
pub fn chevron(ui: &Ui, rect: Rect, visuals: &egui::style::WidgetVisuals, _open: bool) {
    let arrow = Icon::ChevronDown.unicode();
    ui.painter().text(rect.center(), Align2::CENTER_CENTER, arrow, fonts::icons(14.0), visuals.text_color());
}
