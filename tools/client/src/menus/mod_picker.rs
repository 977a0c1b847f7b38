//! Choosing a match's galaxy options, its mods, and the factions that they offer.

use egui::{Button, Checkbox, Label, RichText, ScrollArea, Ui, vec2};
use phalanx_space_war::{OfferedMod, OfferedSetting};

use super::mod_settings;
use crate::look::{self, widgets, words};

/// The names of the chosen mods and of the added factions. A faction is listed once per copy.
#[derive(Clone, Default, PartialEq)]
pub(crate) struct ModChoice {
    pub(crate) mods: Vec<String>,
    pub(crate) added: Vec<String>,
    /// The chosen galaxy options and settings of mods, each written `KIND.KEY=VALUE`.
    pub(crate) settings: Vec<String>,
}

/// The most copies of one faction that the buttons can add.
const MAX_FACTION_COPIES: usize = 8;

impl ModChoice {
    pub(crate) fn ui(
        &mut self,
        ui: &mut Ui,
        options: &[OfferedSetting],
        offered: &[OfferedMod],
        warnings: &[String],
    ) {
        let count = self.mods.len();
        ScrollArea::vertical().id_salt("mods").auto_shrink([false, true]).show(ui, |ui| {
            if !offered.is_empty() {
                widgets::caption(ui, "Mods");
            }
            for warning in warnings {
                ui.label(
                    RichText::new(format!("{}.", words::capital(warning)))
                        .small()
                        .color(look::WARNING),
                );
            }
            offered.iter().for_each(|offer| self.row(ui, offer));
            // These come last, because a long list of them would push the mods out of view.
            if !options.is_empty() {
                widgets::caption(ui, "Galaxy");
            }
            for option in options {
                ui.horizontal(|ui| mod_settings::row(ui, option, &mut self.settings));
            }
        });
        if self.mods.len() < count {
            self.keep_settings_of_chosen_mods(offered);
        }
    }

    /// Forgets the choices for a scenario's options, which another scenario may not offer.
    pub(crate) fn forget_options(&mut self, options: &[OfferedSetting]) {
        options.iter().for_each(|it| mod_settings::forget(it, &mut self.settings));
    }

    /// Forgets the settings of the mods that are not chosen. A mod that came with the scenario or
    /// with another mod may leave with it, and the match would then refuse its settings.
    pub(crate) fn keep_settings_of_chosen_mods(&mut self, offered: &[OfferedMod]) {
        for offer in offered {
            if !self.mods.iter().any(|name| name.eq_ignore_ascii_case(&offer.name)) {
                offer.settings.iter().for_each(|it| mod_settings::forget(it, &mut self.settings));
            }
        }
    }

    fn row(&mut self, ui: &mut Ui, offer: &OfferedMod) {
        let was_chosen = self.mods.iter().any(|name| name.eq_ignore_ascii_case(&offer.name));
        let is_needed = offer.is_loaded && !was_chosen;
        let mut is_on = was_chosen || is_needed;
        let tick = Checkbox::new(&mut is_on, words::capital(&offer.name));
        let why_disabled = if is_needed { "The match needs it." } else { &offer.about };
        let tick = ui.add_enabled(!is_needed, tick).on_disabled_hover_text(why_disabled);
        if tick.on_hover_text(&offer.about).changed() {
            self.mods.retain(|name| !name.eq_ignore_ascii_case(&offer.name));
            self.mods.extend(is_on.then(|| offer.name.clone()));
            self.added.retain(|name| is_on || !offer.factions.contains(name));
        }
        for setting in offer.settings.iter().filter(|_| is_on) {
            ui.horizontal(|ui| mod_settings::row(ui, setting, &mut self.settings));
        }
        for faction in offer.factions.iter().filter(|_| is_on && offer.is_loaded) {
            ui.horizontal(|ui| self.faction_row(ui, faction));
        }
    }

    fn faction_row(&mut self, ui: &mut Ui, faction: &str) {
        ui.add_space(22.0);
        let count = self.added.iter().filter(|&name| name == faction).count();
        let button = |ui: &mut Ui, sign: &str, verb: &str, is_enabled: bool| {
            let button = ui.add_enabled(is_enabled, Button::new(sign).min_size(vec2(26.0, 0.0)));
            button.accessible_name(format!("{verb} {faction}")).clicked()
        };
        let last = self.added.iter().rposition(|name| name == faction);
        if let (true, Some(last)) = (button(ui, "-", "Remove", count > 0), last) {
            self.added.remove(last);
        }
        ui.monospace(count.to_string());
        if button(ui, "+", "Add", count < MAX_FACTION_COPIES) {
            self.added.push(faction.into());
        }
        ui.add(Label::new(format!("{} in the match", words::capital(faction))).truncate());
    }
}
