//! Choosing the translations for the player's language.

use std::collections::HashMap;
use std::sync::{Arc, LazyLock};

use phalanx_mods::assets::{Translation, language_of};
use phalanx_sim::Assets;

use super::loader::Loader;

/// The most texts whose translations are remembered, since matching placeholders takes a search.
const MAX_REMEMBERED: usize = 4096;

#[derive(Default)]
pub(super) struct Translator {
    /// The files that `all` was merged from.
    parts: Vec<Arc<Translation>>,
    all: Arc<Translation>,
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
        let translated = self.all.translate(text).unwrap_or_else(|| text.into());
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
        let parts =
            Vec::from_iter(files.into_iter().filter_map(|it| loader.translation(it.2, it.3)));
        if !parts.iter().map(Arc::as_ptr).eq(self.parts.iter().map(Arc::as_ptr)) {
            let mut all = Translation::default();
            parts.iter().for_each(|part| all.overlay(part));
            *self = Self { parts, all: all.into(), ..Self::default() };
            crate::text::set_translation(self.all.clone());
        }
    }
}
