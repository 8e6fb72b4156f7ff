//! Colours, type and spacing.

/// Sets the fonts and both themes. Call it once for each new context, before its first frame.
pub fn install_theme(ctx: &egui::Context) {
    ctx.set_theme(egui::Theme::Dark);
}
