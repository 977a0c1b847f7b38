//! What content is installed.

use egui::{Align2, Rect, ScrollArea, Ui, Vec2, vec2};
use phalanx_mods::Scenario;
use phalanx_session::home;
use phalanx_sim::Rules;

use crate::app::Next;
use crate::art::Icons;
use crate::look::{self, Palette, widgets, words};

pub(crate) struct Mods {
    rules: Rules,
    icons: Option<Icons>,
    picked: usize,
}

impl Mods {
    pub(super) fn new() -> Self {
        let base = Scenario::built_in("skirmish", &phalanx_session::game());
        Self { rules: base.map(|it| it.setup.rules).unwrap_or_default(), icons: None, picked: 0 }
    }

    pub(super) fn ui(&mut self, ui: &mut Ui) -> Option<Next> {
        let (rules, colour) = (&self.rules, Palette::friend(0));
        let icons = self.icons.get_or_insert_with(|| Icons::new(ui, rules));
        widgets::page(ui, "Mods", vec2(1000.0, 620.0), |ui| {
            let next = widgets::footer(ui, super::back);
            let folder = home::scenario_folder();
            let text = format!(
                "Scenario files in {} are offered under New game and Host. They can add their own ships.",
                folder.display()
            );
            widgets::message(ui, &text, look::FAINT);
            widgets::caption(
                ui,
                &format!(
                    "The base pack: {} ship types, {} upgrades",
                    rules.ship_types.len(),
                    rules.upgrades.len()
                ),
            );
            ui.horizontal_top(|ui| {
                let tiles = |ui: &mut Ui| {
                    for (place, kind) in rules.ship_types.iter().enumerate() {
                        let name = words::capital(&kind.name);
                        let tile = widgets::tile(ui, &name, vec2(80.0, 84.0), place == self.picked);
                        let icon = Rect::from_center_size(
                            tile.rect.center() - vec2(0.0, 8.0),
                            Vec2::splat(56.0),
                        );
                        icons.paint(ui.painter(), rules, &kind.name, icon, colour);
                        widgets::legend(
                            ui.painter(),
                            tile.rect.center_bottom() - vec2(0.0, 3.0),
                            Align2::CENTER_BOTTOM,
                            &name,
                            13.0,
                            look::TEXT,
                        );
                        self.picked = if tile.clicked() { place } else { self.picked };
                    }
                };
                ui.allocate_ui(ui.available_size() - vec2(320.0, 0.0), |ui| {
                    ui.vertical(|ui| {
                        ScrollArea::vertical()
                            .auto_shrink(false)
                            .show(ui, |ui| ui.horizontal_wrapped(tiles))
                    })
                });
                let Some(kind) = rules.ship_types.get(self.picked) else { return };
                ui.vertical(|ui| {
                    let (rect, _) =
                        ui.allocate_exact_size(Vec2::splat(130.0), egui::Sense::hover());
                    icons.paint(ui.painter(), rules, &kind.name, rect, colour);
                    crate::play::describe(ui, rules, kind, None);
                });
            });
            next
        })
    }
}
