//! The panels round the edge of the screen.

mod counters;
mod fleet_editor;
mod fleets;
mod keyed;
mod layouts;
mod minimap;
mod modifiers;
mod notices;
mod queue;
mod regions;
mod resources;
mod selection;
mod shop;
mod speedometer;
mod toolbar;
mod tooltip;
mod top;

use egui::{Color32, Ui, vec2};

pub(crate) use counters::counters;
pub(super) use regions::Region;
pub(super) use resources::price;

use super::choice::Choice;
use super::{Cx, Play};
use crate::look;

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
    pub(super) fleets: fleets::FleetList,
    fleet_name: Option<fleet_editor::NameDraft>,
    pub(super) layouts: layouts::Layouts,
    pub(super) notices: notices::Notices,
    pub(super) regions: regions::Regions,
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
        self.hud.regions.begin(self.camera.rect, top);
        self.toolbar(ui, cx);
        self.fleet_list(ui, cx);
        self.log_panel(ui, cx);
        self.dock(ui, cx.world);
        self.notices(ui);
        self.advice(ui, cx.world);
        self.guide(ui, cx.world);
        self.hud.regions.reserve_for_map();
        self.dialog(ui, cx.world);
        if !self.report_panel(ui, cx) {
            self.battle_panel(ui, cx.world);
        }
        self.banner_panel(ui, cx);
        if self.galaxy.is_open {
            self.map_legend(ui)
        } else {
            self.minimap(ui, cx)
        }
        // In a replay, the timeline takes the place of these.
        if self.seat.is_some() && !self.is_replay {
            self.selection_panel(ui, cx);
            self.shop(ui, cx);
        }
        self.chat_box(ui);
        if let Some((text, _)) =
            self.banner.as_ref().filter(|(_, since)| self.now - since < BANNER_SECONDS)
        {
            let text = text.clone();
            self.panel(ui, Region::Bottom, "refusal", |_, ui| {
                look::panel().stroke((1.0, look::DANGER)).show(ui, |ui| {
                    ui.add(egui::Label::new(egui::RichText::new(text).color(look::DANGER)).wrap())
                });
            });
        }
    }

    fn chat_box(&mut self, ui: &Ui) {
        if self.chat.is_open() {
            let said = self.panel(ui, Region::Bottom, "chat", |play, ui| {
                look::panel().show(ui, |ui| play.chat.ui(ui, 110.0)).inner
            });
            return said.flatten().into_iter().for_each(|control| self.control(control));
        }
        // The recent lines are painted without widgets, so that clicks pass through them.
        let mut corner = self.hud.regions.free(self.camera.rect).left_bottom();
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
