//! The assets that are in use: the match's, and over them the player's cosmetic mods.

use std::sync::Arc;

use egui::{ColorImage, Context, TextureHandle};
use phalanx_sim::{Assets, ShipLook};

use super::language::Translator;
use super::loader::Loader;
use super::player::Player;
use crate::Settings;
use crate::sound::Speaker;

#[derive(Default)]
pub(super) struct Library {
    of_match: Arc<Assets>,
    cosmetic: Vec<Assets>,
    pub(super) merged: Arc<Assets>,
    loader: Loader,
    pub(super) translator: Translator,
    pub(super) player: Player,
}

impl Library {
    pub(super) fn follow(&mut self, assets: &Arc<Assets>) {
        // A streaming player gets an equal copy with each new backdrop.
        let old = std::mem::replace(&mut self.of_match, assets.clone());
        if !Arc::ptr_eq(&old, assets) && old != *assets {
            self.merge();
        }
    }

    pub(super) fn set_cosmetic(&mut self, mods: Vec<Assets>) {
        self.cosmetic = mods;
        self.merge();
    }

    pub(super) fn texture(&mut self, ctx: &Context, name: &str) -> Option<TextureHandle> {
        self.loader.texture(ctx, name, self.merged.files.get(name)?)
    }

    pub(super) fn hull(&mut self, name: &str, side: usize) -> Option<Arc<ColorImage>> {
        self.loader.hull(name, self.merged.files.get(name)?, side)
    }

    pub(super) fn end_frame(&mut self, now: f64, settings: &Settings, speaker: &Speaker) {
        let Self { merged, cosmetic, loader, .. } = self;
        loader.poll(now);
        let is_cosmetic = |name: &str| cosmetic.iter().any(|it| it.files.contains_key(name));
        self.translator.update(&settings.language, merged, is_cosmetic, loader);
        self.player.update(now, settings, merged, loader, speaker);
    }

    fn merge(&mut self) {
        // A view has not passed the checks that a state has.
        let mut merged =
            self.of_match.check().map(|()| (*self.of_match).clone()).unwrap_or_default();
        self.cosmetic.iter().for_each(|layer| overlay(&mut merged, layer.clone()));
        self.merged = Arc::new(merged);
    }
}

/// An empty name in `layer` names no asset, and so removes the one beneath it.
fn overlay(under: &mut Assets, layer: Assets) {
    under.files.extend(layer.files);
    for (name, ShipLook { image, icon, weapon_sound, silhouette, .. }) in layer.ships {
        let look = under.ships.entry(name).or_default();
        // A new outline would not be seen beneath the old image.
        look.image = image.or(look.image.take().filter(|_| silhouette.is_none()));
        look.silhouette = silhouette.or(look.silhouette.take());
        look.icon = icon.or(look.icon.take());
        look.weapon_sound = weapon_sound.or(look.weapon_sound.take());
    }
    if layer.backdrop.is_some() {
        (under.backdrop, under.planet_backdrops) = (layer.backdrop, Default::default());
    }
    under.planet_backdrops.extend(layer.planet_backdrops);
    if !layer.music.is_empty() {
        under.music = layer.music;
    }
}
