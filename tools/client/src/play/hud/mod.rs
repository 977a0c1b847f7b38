//! The panels round the edge of the screen.

mod counters;
mod fleets;
mod layouts;
mod minimap;
mod modifiers;
mod notices;
mod queue;
mod resources;
mod selection;
mod shop;
mod speedometer;
mod tooltip;
mod top;

use egui::{Align2, Color32, Ui, vec2};

pub(super) use resources::price;
pub(crate) use tooltip::describe;

use super::choice::Choice;
use super::{Cx, Play};
use crate::look::{self, widgets};

/// The height of the panels along the bottom of the window.
pub(super) const BOTTOM_PANEL_HEIGHT: f32 = 186.0;
/// The height of the bar along the top.
pub(super) const TOP_BAR_HEIGHT: f32 = 42.0;
/// The width of the notifications, and of the dock for mods' panels.
pub(super) const COLUMN_WIDTH: f32 = 270.0;
pub(super) const MARGIN: f32 = 6.0;
pub(super) const BANNER_SECONDS: f64 = 4.0;

#[derive(Default)]
pub(super) struct Hud {
    pub(super) tab: Tab,
    /// The selection that the player has asked once to scrap, and when. A second request confirms
    /// it.
    pub(super) asked_to_scrap: Option<(Choice, f64)>,
    /// The part of the screen that the mods' panels cover.
    pub(super) dock: Option<egui::Rect>,
    pub(super) layouts: layouts::Layouts,
    pub(super) notices: notices::Notices,
    pub(super) speedometer: speedometer::Speedometer,
}

/// The menus at the bottom right.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Tab {
    #[default]
    Build,
    Research,
    Fleet,
    Layouts,
}

impl Play {
    pub(super) fn hud(&mut self, ui: &Ui, cx: &Cx<'_>) {
        let top = self.top_bar(ui, cx);
        self.fleet_list(ui, cx);
        self.hud.dock = self.dock(ui, cx.world);
        self.notices(ui, cx, self.hud.dock);
        self.dialog(ui, cx.world, top + MARGIN);
        self.minimap(ui, cx);
        if self.seat.is_some() {
            self.selection_panel(ui, cx);
            self.shop(ui, cx);
        }
        self.chat_box(ui);
        if let Some((text, _)) =
            self.banner.as_ref().filter(|(_, since)| self.now - since < BANNER_SECONDS)
        {
            let above_the_panels = vec2(0.0, -BOTTOM_PANEL_HEIGHT - 24.0);
            widgets::pinned(ui, "refusal", Align2::CENTER_BOTTOM, above_the_panels, |ui| {
                look::panel().stroke((1.0, look::DANGER)).show(ui, |ui| {
                    ui.add(egui::Label::new(egui::RichText::new(text).color(look::DANGER)).extend())
                });
            });
        }
    }

    fn chat_box(&mut self, ui: &Ui) {
        let offset = vec2(MARGIN, -BOTTOM_PANEL_HEIGHT - 2.0 * MARGIN);
        if self.chat.is_open() {
            let said = widgets::pinned(ui, "chat", Align2::LEFT_BOTTOM, offset, |ui| {
                ui.set_width(400.0);
                look::panel().show(ui, |ui| self.chat.ui(ui, 130.0)).inner
            });
            return said.into_iter().for_each(|control| self.control(control));
        }
        // The recent lines are painted without widgets, so that clicks pass through them.
        let mut corner = self.camera.rect.left_bottom() + offset;
        for (text, colour) in self.chat.fresh(self.now) {
            let galley =
                ui.painter().layout(text.into(), egui::FontId::proportional(14.0), colour, 420.0);
            corner.y -= galley.size().y + 4.0;
            let rect = egui::Rect::from_min_size(corner, galley.size() + vec2(8.0, 4.0));
            ui.painter().rect_filled(rect, 2, Color32::from_black_alpha(170));
            ui.painter().galley(corner + vec2(4.0, 2.0), galley, colour);
        }
    }
}
