//! Choosing the translations for the player's language.

use std::collections::HashMap;
use std::sync::{Arc, LazyLock};

use phalanx_mods::assets::{Translation, language_of};
use phalanx_sim::Assets;

use super::loader::Loader;
use crate::text::{self, template};

/// The most texts whose translations are remembered, since matching placeholders takes a search.
const MAX_REMEMBERED: usize = 4096;

#[derive(Default)]
pub(super) struct Translator {
    /// The files that are in use, each with whether it is a cosmetic mod's.
    parts: Vec<(Arc<Translation>, bool)>,
    /// What the texts of mods are matched against.
    for_mods: Translation,
    remembered: HashMap<String, String>,
}

/// The system's language, such as `pt-BR`.
pub(crate) fn system_language() -> &'static str {
    static LANGUAGE: LazyLock<String> =
        LazyLock::new(|| sys_locale::get_locale().unwrap_or_default());
    &LANGUAGE
}

impl Translator {
    pub(super) fn translate(&mut self, text: &str) -> String {
        if self.parts.is_empty() {
            return text.into();
        } else if let Some(known) = self.remembered.get(text) {
            return known.clone();
        } else if self.remembered.len() >= MAX_REMEMBERED {
            self.remembered.clear();
        }
        // A widget's text still has its placeholders, so its own entry comes before any match.
        let own = self.for_mods.get(text).map(String::from);
        let translated =
            own.or_else(|| self.for_mods.translate(text)).unwrap_or_else(|| text.into());
        self.remembered.insert(text.into(), translated.clone());
        translated
    }

    /// Uses the files for the `chosen` language, or if that is empty for the system's. `pt-BR`
    /// overrides `pt`, and a cosmetic mod overrides both.
    pub(super) fn update(
        &mut self,
        chosen: &str,
        assets: &Assets,
        is_cosmetic: impl Fn(&str) -> bool,
        loader: &mut Loader,
    ) {
        let wanted = if chosen.is_empty() { system_language() } else { chosen };
        let wanted = wanted.to_lowercase().replace('_', "-") + "-";
        let mut files = Vec::from_iter(assets.files.iter().filter_map(|(name, asset)| {
            let language = language_of(name).filter(|it| wanted.starts_with(&format!("{it}-")))?;
            Some((is_cosmetic(name), language.len(), name, asset))
        }));
        files.sort();
        let load = |(is_cosmetic, _, name, asset): (_, _, &String, _)| {
            Some((loader.translation(name, asset)?, is_cosmetic))
        };
        let parts = Vec::from_iter(files.into_iter().filter_map(load));
        let address = |(part, _): &(Arc<Translation>, bool)| Arc::as_ptr(part);
        if !parts.iter().map(address).eq(self.parts.iter().map(address)) {
            self.merge(parts);
        }
    }

    fn merge(&mut self, parts: Vec<(Arc<Translation>, bool)>) {
        let [mut all, mut for_mods] = [(); 2].map(|()| Translation::default());
        for (part, is_cosmetic) in &parts {
            let mut part = Translation::clone(part);
            all.overlay(&part);
            // An interface text such as "{first} and {last}" would match many of a mod's sentences.
            part.retain_patterns(|source| !is_cosmetic || !template::sources().has(source));
            for_mods.overlay(&part);
        }
        text::set_translation(all.into());
        *self = Self { parts, for_mods, remembered: HashMap::new() };
    }
}
