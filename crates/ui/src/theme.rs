//! Colours, type and spacing.

use barwright_song::{Id, Score};
use egui::style::WidgetVisuals;
use egui::{Color32, CornerRadius, FontId, Margin, Shadow, Stroke, Style, TextStyle, Theme, Ui, vec2};

use crate::fonts;

/// Between a window's edge and its contents.
pub const GUTTER: f32 = 12.0;
/// The height of a button or a one-line field.
pub const CONTROL: f32 = 26.0;
pub const RADIUS: u8 = 5;

pub struct Palette {
    /// Behind the chat.
    pub canvas: Color32,
    /// Toolbars, cards and sheets.
    pub panel: Color32,
    /// Fields, read-outs and the piano roll.
    pub well: Color32,
    pub control: Color32,
    pub hover: Color32,
    pub line: Color32,
    pub strong: Color32,
    pub text: Color32,
    pub weak: Color32,
    pub accent: Color32,
    pub on_accent: Color32,
    pub green: Color32,
    pub amber: Color32,
    pub red: Color32,
}

const fn rgb(hex: u32) -> Color32 {
    let [_, red, green, blue] = hex.to_be_bytes();
    Color32::from_rgb(red, green, blue)
}

const DARK: Palette = Palette {
    canvas: rgb(0x191b20),
    panel: rgb(0x22252b),
    well: rgb(0x121317),
    control: rgb(0x2f333b),
    hover: rgb(0x3b404a),
    line: rgb(0x343841),
    strong: rgb(0xffffff),
    text: rgb(0xd0d4dc),
    weak: rgb(0x939aa8),
    accent: rgb(0x86a8ff),
    on_accent: rgb(0x0e1424),
    green: rgb(0x5fd394),
    amber: rgb(0xf2bb55),
    red: rgb(0xf7807c),
};

const LIGHT: Palette = Palette {
    canvas: rgb(0xf8f8fa),
    panel: rgb(0xedeef2),
    well: rgb(0xffffff),
    control: rgb(0xdfe1e7),
    hover: rgb(0xd0d3dc),
    line: rgb(0xd2d5dd),
    strong: rgb(0x05070b),
    text: rgb(0x2b303a),
    weak: rgb(0x5d6472),
    accent: rgb(0x3159cf),
    on_accent: rgb(0xffffff),
    green: rgb(0x147a45),
    amber: rgb(0x9c6200),
    red: rgb(0xc2332f),
};

/// For tracks that the song gives no colour.
const TRACK_COLOURS: [Color32; 6] =
    [rgb(0xe8825a), rgb(0x54b3d6), rgb(0xb088e8), rgb(0x4fbfa8), rgb(0xe07bb0), rgb(0x9db85a)];

impl Palette {
    pub fn of(ui: &Ui) -> &'static Self {
        if ui.visuals().dark_mode { &DARK } else { &LIGHT }
    }

    /// A background with a hint of `colour`.
    pub fn tint(&self, colour: Color32) -> Color32 {
        self.canvas.lerp_to_gamma(colour, 0.14)
    }

    pub fn hairline(&self) -> Stroke {
        Stroke::new(1.0, self.line)
    }

    /// The track's own colour, moved towards the text's where it would be lost against the background.
    pub fn track(&self, score: &Score, id: Id) -> Color32 {
        let place = score.tracks.iter().position(|track| track.id == id).unwrap_or(0);
        let own = score.track(id).and_then(|track| track.color).map(|[r, g, b]| Color32::from_rgb(r, g, b));
        let colour = own.unwrap_or(TRACK_COLOURS[place % TRACK_COLOURS.len()]);
        let contrast = (colour.intensity() - self.well.intensity()).abs();
        colour.lerp_to_gamma(self.strong, (0.35 - contrast).max(0.0) * 1.2)
    }
}

/// Sets the fonts and both themes. Call it once for each new context, before its first frame.
pub fn install_theme(ctx: &egui::Context) {
    fonts::install(ctx);
    for (theme, palette) in [(Theme::Dark, &DARK), (Theme::Light, &LIGHT)] {
        ctx.style_mut_of(theme, |style| {
            set_metrics(style);
            set_colours(style, palette);
        });
    }
}

fn set_metrics(style: &mut Style) {
    style.text_styles = [
        (TextStyle::Small, FontId::proportional(11.5)),
        (TextStyle::Body, FontId::proportional(13.0)),
        (TextStyle::Button, FontId::proportional(13.0)),
        (TextStyle::Heading, FontId::proportional(17.0)),
        (TextStyle::Monospace, FontId::monospace(12.0)),
    ]
    .into();
    style.spacing.item_spacing = vec2(8.0, 6.0);
    style.spacing.button_padding = vec2(9.0, 4.0);
    style.spacing.interact_size = vec2(CONTROL, CONTROL);
    style.spacing.menu_margin = Margin::same(5);
    style.spacing.tooltip_width = 320.0;
    style.spacing.scroll.dormant_handle_opacity = 0.25;
    style.interaction.selectable_labels = false;
    // A link's words come from the model, so show where it really goes.
    style.url_in_tooltip = true;
    // Blinking would wake an idle window twice a second.
    style.visuals.text_cursor.blink = false;
}

fn set_colours(style: &mut Style, palette: &Palette) {
    let widget = |fill, bg_stroke, text| WidgetVisuals {
        bg_fill: fill,
        weak_bg_fill: fill,
        bg_stroke,
        corner_radius: CornerRadius::same(RADIUS),
        fg_stroke: Stroke::new(1.0, text),
        expansion: 0.0,
    };
    let visuals = &mut style.visuals;
    visuals.widgets.noninteractive = widget(palette.panel, palette.hairline(), palette.text);
    visuals.widgets.inactive = widget(palette.control, palette.hairline(), palette.text);
    visuals.widgets.hovered = widget(palette.hover, Stroke::new(1.0, palette.hover), palette.strong);
    visuals.widgets.active = widget(palette.hover, Stroke::new(1.0, palette.accent), palette.strong);
    visuals.widgets.open = visuals.widgets.hovered;
    visuals.selection.bg_fill = palette.panel.lerp_to_gamma(palette.accent, 0.22);
    visuals.selection.stroke = Stroke::new(1.0, palette.accent);
    visuals.text_cursor.stroke = Stroke::new(1.5, palette.accent);
    visuals.weak_text_color = Some(palette.weak);
    visuals.hyperlink_color = palette.accent;
    visuals.warn_fg_color = palette.amber;
    visuals.error_fg_color = palette.red;
    visuals.panel_fill = palette.canvas;
    visuals.faint_bg_color = palette.panel;
    visuals.extreme_bg_color = palette.well;
    visuals.code_bg_color = palette.control;
    visuals.window_fill = palette.panel;
    visuals.window_stroke = Stroke::new(1.0, palette.line.lerp_to_gamma(palette.weak, 0.3));
    visuals.menu_corner_radius = CornerRadius::same(RADIUS + 2);
    visuals.popup_shadow = Shadow { offset: [0, 4], blur: 16, spread: 0, color: Color32::from_black_alpha(60) };
    visuals.disabled_alpha = 0.4;
}
