//! A ship's modifiers, as its tooltip and the selection panel list them.

use egui::{Label, RichText, Sense, Ui, Vec2};
use phalanx_sim::{Modifier, ShipView, World};

use crate::assets;
use crate::look::{self, words};
use crate::play::Play;

/// The most modifiers that a tooltip lists.
const MAX_LISTED: usize = 8;

impl Play {
    /// Lists a ship's modifiers, each with its description.
    pub(super) fn list_modifiers(&self, ui: &mut Ui, ship: ShipView<'_>) {
        for (modifier, stacks) in ship.modifiers().take(MAX_LISTED) {
            ui.horizontal_wrapped(|ui| {
                ui.spacing_mut().item_spacing.x = 4.0;
                self.name_modifier(ui, modifier, &times(stacks));
                ui.label(
                    RichText::new(assets::translate(ui, &modifier.description)).size(13.5).weak(),
                );
            });
        }
        if let more @ 1.. = ship.modifiers().count().saturating_sub(MAX_LISTED) {
            ui.weak(tr!("and {more} more", more));
        }
    }

    /// Shows the modifiers of the selected ships. For several ships, it says how many have each.
    pub(super) fn selected_modifiers(&self, ui: &mut Ui, world: &World) {
        for tally in &self.chosen.modifiers {
            let Ok((_, modifier)) = world.rules().modifier(&tally.name) else { continue };
            let detail = match self.chosen.len() {
                1 => times(tally.most_stacks),
                _ => format!(" {}", tr!("on {count}", count = words::count(tally.ships))),
            };
            let chip = ui.horizontal(|ui| {
                ui.spacing_mut().item_spacing.x = 3.0;
                self.name_modifier(ui, modifier, &detail);
            });
            if !modifier.description.is_empty() {
                chip.response.on_hover_text(assets::translate(ui, &modifier.description));
            }
        }
    }

    fn name_modifier(&self, ui: &mut Ui, modifier: &Modifier, detail: &str) {
        if let Some(stamp) = modifier.badge.as_ref().map(|badge| self.stamp(ui, badge)) {
            let (rect, _) = ui.allocate_exact_size(Vec2::splat(15.0), Sense::hover());
            ui.painter().image(stamp.texture, rect, stamp.part, stamp.tint);
        }
        let name = assets::title(ui, &modifier.name) + detail;
        ui.add(Label::new(RichText::new(name).size(13.5).color(look::WARNING)).extend());
    }
}

fn times(stacks: u8) -> String {
    if stacks > 1 { format!(" ×{stacks}") } else { String::new() }
}
