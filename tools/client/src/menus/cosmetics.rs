//! The settings that choose a language and the player's own cosmetic mods.

use std::collections::BTreeSet;

use egui::{ComboBox, Context, ScrollArea, Ui};
use phalanx_mods::Pack;
use phalanx_mods::assets::language_of;
use phalanx_space_war::mods;

use crate::app::Shell;
use crate::look::{self, widgets, words};
use crate::{Settings, assets};

/// The installed cosmetic mods and the languages of all installed mods, when the page was opened.
pub(super) struct Cosmetics {
    installed: Vec<Pack>,
    languages: BTreeSet<String>,
}

/// Loads the cosmetic mods that the settings enable, and over them those of the command line.
pub(crate) fn apply_cosmetics(ctx: &Context, shell: &mut Shell) {
    let (enabled, mut loaded) = (shell.settings.cosmetic_mods.clone(), Vec::new());
    let installed = if enabled.is_empty() { Vec::new() } else { mods::installed_cosmetic() };
    for name in enabled {
        match installed.iter().find(|pack| pack.name() == name).map(mods::load_cosmetic) {
            Some(Ok(assets)) => loaded.push(assets),
            Some(Err(error)) => shell.fail(error),
            None => tracing::warn!("the cosmetic mod {name:?} is not installed, or cannot be read"),
        }
    }
    loaded.extend_from_slice(shell.app.cosmetic_mods());
    assets::set_cosmetic(ctx, loaded);
}

impl Cosmetics {
    pub(super) fn read(ctx: &Context) -> Self {
        let (all, in_use) = (mods::installed(), assets::looks(ctx));
        let paths = all.iter().flatten().flat_map(Pack::assets).map(|(path, _)| path);
        let names = paths.chain(in_use.files.keys().map(String::as_str));
        let languages = names.filter_map(language_of).chain(["en".into()]).collect();
        Self { installed: mods::installed_cosmetic(), languages }
    }

    pub(super) fn ui(&self, ui: &mut Ui, settings: &mut Settings) {
        ui.horizontal(|ui| {
            let label = ui.colored_label(look::FAINT, tr!("Language"));
            let system = match assets::system_language() {
                "" => tr!("As the system").into(),
                language => tr!("As the system ({language})", language),
            };
            let shown = if settings.language.is_empty() { &system } else { &settings.language };
            let list = ComboBox::from_id_salt("language").selected_text(shown).show_ui(ui, |ui| {
                ui.selectable_value(&mut settings.language, String::new(), &system);
                for language in &self.languages {
                    ui.selectable_value(&mut settings.language, language.clone(), language);
                }
            });
            list.response.labelled_by(label.id);
        });
        if self.installed.is_empty() {
            return;
        }
        widgets::caption(ui, tr!("Cosmetic mods"));
        ScrollArea::vertical().id_salt("cosmetic").show(ui, |ui| {
            for pack in &self.installed {
                let mut is_on = settings.cosmetic_mods.iter().any(|name| name == pack.name());
                let tick = ui.checkbox(&mut is_on, words::capital(pack.name()));
                if tick.on_hover_text(pack.description()).changed() {
                    settings.cosmetic_mods.retain(|name| name != pack.name());
                    settings.cosmetic_mods.extend(is_on.then(|| pack.name().to_owned()));
                }
            }
        });
    }
}
