//! The interface's theme: colours, fonts and shared widgets.

mod faction_names;
mod focus;
mod palette;
pub(crate) mod widgets;
pub(crate) mod words;

use egui::{Color32, Context, FontId, Frame, Shadow, Stroke, TextStyle, Theme, vec2};
pub(crate) use faction_names::{faction_title, side_title};
pub(crate) use palette::{Palette, own_side};

pub(crate) const TEXT: Color32 = Color32::from_rgb(222, 231, 243);
pub(crate) const FAINT: Color32 = Color32::from_rgb(146, 162, 186);
pub(crate) const ACCENT: Color32 = Color32::from_rgb(96, 190, 245);
pub(crate) const WARNING: Color32 = Color32::from_rgb(245, 205, 90);
pub(crate) const DANGER: Color32 = Color32::from_rgb(255, 128, 84);
pub(crate) const ORDER: Color32 = Color32::from_rgb(170, 245, 205);
pub(crate) const LINE: Color32 = Color32::from_rgb(48, 68, 100);
pub(crate) const INSET_BACKGROUND: Color32 = Color32::from_rgb(7, 10, 19);
const PANEL: Color32 = Color32::from_rgb(14, 21, 36);

pub(crate) fn apply(ctx: &Context) {
    crate::text::use_reading_order(ctx);
    ctx.add_plugin(focus::FocusRing::default());
    ctx.set_theme(Theme::Dark);
    // Disable egui's zoom keys: the UI scale is a setting, and those keys change the game speed.
    ctx.options_mut(|options| options.zoom_with_keyboard = false);
    ctx.all_styles_mut(|style| {
        let sizes = [
            (TextStyle::Small, 12.0),
            (TextStyle::Body, 15.0),
            (TextStyle::Button, 15.0),
            (TextStyle::Heading, 24.0),
        ];
        style.text_styles.extend(sizes.map(|(name, size)| (name, FontId::proportional(size))));
        style.spacing.item_spacing = vec2(8.0, 6.0);
        style.spacing.button_padding = vec2(9.0, 4.0);
        style.spacing.interact_size.y = 24.0;
        style.spacing.slider_width = 200.0;
        style.spacing.tooltip_width = 320.0;
        style.spacing.scroll = egui::style::ScrollStyle::thin();
        style.interaction.selectable_labels = false;
        style.interaction.tooltip_delay = 0.25;

        let visuals = &mut style.visuals;
        (visuals.window_fill, visuals.panel_fill, visuals.extreme_bg_color) =
            (PANEL, PANEL, INSET_BACKGROUND);
        (visuals.window_stroke, visuals.window_shadow) = (Stroke::new(1.0, LINE), Shadow::NONE);
        (visuals.weak_text_color, visuals.slider_trailing_fill) = (Some(FAINT), true);
        visuals.faint_bg_color = Color32::from_rgb(20, 30, 50);
        visuals.selection.bg_fill = Color32::from_rgb(28, 84, 130);
        visuals.selection.stroke = Stroke::new(1.0, Color32::WHITE);
        let widgets = &mut visuals.widgets;
        for (widget, fill, edge, text) in [
            (&mut widgets.noninteractive, PANEL, LINE, TEXT),
            (&mut widgets.inactive, Color32::from_rgb(27, 40, 64), LINE, TEXT),
            (&mut widgets.open, Color32::from_rgb(27, 40, 64), ACCENT, TEXT),
            (&mut widgets.hovered, Color32::from_rgb(38, 60, 94), ACCENT, Color32::WHITE),
            (&mut widgets.active, Color32::from_rgb(44, 96, 142), ACCENT, Color32::WHITE),
        ] {
            (widget.bg_fill, widget.weak_bg_fill, widget.expansion) = (fill, fill, 0.0);
            (widget.bg_stroke, widget.fg_stroke) = (Stroke::new(1.0, edge), Stroke::new(1.2, text));
            widget.corner_radius = 3.into();
        }
    });
}

/// The colour that a mod wrote as `0xRRGGBB`.
pub(crate) fn rgb(colour: u32) -> Color32 {
    let [_, r, g, b] = colour.to_be_bytes();
    Color32::from_rgb(r, g, b)
}

/// The frame for any panel that is drawn over the game view.
pub(crate) fn panel() -> Frame {
    Frame::new()
        .fill(PANEL.gamma_multiply(0.96))
        .stroke((1.0, LINE))
        .corner_radius(5)
        .inner_margin(8)
}
