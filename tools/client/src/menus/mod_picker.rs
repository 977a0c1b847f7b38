//! Choosing a match's galaxy options, its mods, and the factions that they offer.

use egui::{Button, Checkbox, Label, RichText, Ui, vec2};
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
const LEAST_COLUMN_WIDTH: f32 = 230.0;
const COLUMN_GAP: f32 = 16.0;
const SCROLL_BAR_ROOM: f32 = 16.0;
const INDENT: f32 = 22.0;

impl ModChoice {
    /// Shows the mods, with the settings and the factions of those that are on.
    pub(crate) fn mods_ui(&mut self, ui: &mut Ui, offered: &[OfferedMod], warnings: &[String]) {
        let count = self.mods.len();
        if !offered.is_empty() {
            widgets::caption(ui, tr!("Mods"));
        }
        for warning in warnings {
            let text = format!("{}.", words::capital(warning));
            ui.label(RichText::new(text).small().color(look::WARNING));
        }
        offered.iter().for_each(|offer| self.row(ui, offer));
        if self.mods.len() < count {
            self.keep_settings_of_chosen_mods(offered);
        }
    }

    /// Shows the galaxy options, in two columns if there is room.
    pub(crate) fn options_ui(&mut self, ui: &mut Ui, options: &[OfferedSetting]) {
        if options.is_empty() {
            return;
        }
        ui.horizontal(|ui| {
            widgets::caption(ui, tr!("Galaxy options"));
            let is_changed = options.iter().any(|it| mod_settings::is_chosen(it, &self.settings));
            let reset = Button::new(tr!("Reset the options")).small();
            if widgets::rightmost(ui, |ui| ui.add_enabled(is_changed, reset)).clicked() {
                self.forget_options(options);
            }
        });
        let width = ui.available_width() - SCROLL_BAR_ROOM;
        let (width, rows) = match width < 2.0 * LEAST_COLUMN_WIDTH + COLUMN_GAP {
            true => (width, options.len()),
            false => ((width - COLUMN_GAP) / 2.0, (options.len() / 2).max(1)),
        };
        ui.horizontal_top(|ui| {
            for column in
                [&options[..rows], &options[rows..]].into_iter().filter(|it| !it.is_empty())
            {
                ui.vertical(|ui| {
                    ui.set_width(width);
                    ui.spacing_mut().item_spacing.y = 4.0;
                    for option in column {
                        ui.horizontal(|ui| {
                            mod_settings::row(ui, width, option, &mut self.settings)
                        });
                    }
                });
                ui.add_space(COLUMN_GAP - ui.spacing().item_spacing.x);
            }
        });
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
        let why_disabled = if is_needed { tr!("The match needs it.") } else { &offer.about };
        let tick = ui.add_enabled(!is_needed, tick).on_disabled_hover_text(why_disabled);
        if tick.on_hover_text(crate::assets::translate(ui, &offer.about)).changed() {
            self.mods.retain(|name| !name.eq_ignore_ascii_case(&offer.name));
            self.mods.extend(is_on.then(|| offer.name.clone()));
            self.added.retain(|name| is_on || !offer.factions.contains(name));
        }
        for setting in offer.settings.iter().filter(|_| is_on) {
            ui.horizontal(|ui| {
                ui.add_space(INDENT);
                let width = ui.available_width() - SCROLL_BAR_ROOM;
                mod_settings::row(ui, width, setting, &mut self.settings);
            });
        }
        for faction in offer.factions.iter().filter(|_| is_on && offer.is_loaded) {
            ui.horizontal(|ui| self.faction_row(ui, faction));
        }
    }

    fn faction_row(&mut self, ui: &mut Ui, faction: &str) {
        ui.add_space(INDENT);
        let count = self.added.iter().filter(|&name| name == faction).count();
        let button = |ui: &mut Ui, sign: &str, name: String, is_enabled: bool| {
            let button = ui.add_enabled(is_enabled, Button::new(sign).min_size(vec2(26.0, 0.0)));
            button.accessible_name(name).clicked()
        };
        let last = self.added.iter().rposition(|name| name == faction);
        if let (true, Some(last)) =
            (button(ui, "-", tr!("Remove {faction}", faction), count > 0), last)
        {
            self.added.remove(last);
        }
        ui.monospace(count.to_string());
        if button(ui, "+", tr!("Add {faction}", faction), count < MAX_FACTION_COPIES) {
            self.added.push(faction.into());
        }
        ui.add(
            Label::new(tr!("{faction} in the match", faction = words::title(faction))).truncate(),
        );
    }
}
