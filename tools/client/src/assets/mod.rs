//! The mods' images, sounds and translations, as the window uses them.
//!
//! Any part of the window can ask for an asset by its name, through the egui context. No call waits
//! for the disk or the network: an asset is decoded in the background once it is on this machine,
//! and until then there is none. The player's cosmetic mods are laid over the match's assets.

mod audio;
mod image;
mod language;
mod library;
mod loader;
mod player;
#[cfg(test)]
mod tests;

use std::sync::{Arc, Mutex, PoisonError};

use egui::{ColorImage, Context, Id, TextureHandle};
pub(crate) use language::system_language;
use library::Library;
use phalanx_sim::{Assets, Rules};

use crate::Settings;
use crate::sound::Speaker;

/// Returns an image, or `None` while it is missing or on its way. Ask again on every frame.
pub(crate) fn texture(ctx: &Context, name: &str) -> Option<TextureHandle> {
    with(ctx, |library| library.texture(ctx, name))
}

/// Plays a sound once, at a `loudness` from 0 to 1. It is skipped if it is not ready in a second.
pub(crate) fn play_sound(ctx: &Context, name: &str, loudness: f32) {
    let now = ctx.time();
    with(ctx, |library| library.player.play_sound(name, loudness, now));
}

/// Repeats one track in place of the match's own music, until the match ends or this is given
/// `None`.
pub(crate) fn play_music(ctx: &Context, name: Option<&str>) {
    with(ctx, |library| library.player.chosen_track = name.map(String::from));
}

/// Translates a mod's text into the player's language, or returns it as it is.
pub(crate) fn translate(ctx: &Context, text: &str) -> String {
    with(ctx, |library| library.translator.translate(text))
}

/// Translates the name of a ship type, an upgrade or an ability, and capitalises it.
pub(crate) fn title(ctx: &Context, name: &str) -> String {
    crate::look::words::capital(translate(ctx, name))
}

/// The match's assets, with the player's cosmetic mods laid over them.
pub(crate) fn looks(ctx: &Context) -> Arc<Assets> {
    with(ctx, |library| library.merged.clone())
}

/// Returns a ship's image, scaled down to fit a square of `side` pixels.
pub(crate) fn hull(ctx: &Context, name: &str, side: usize) -> Option<Arc<ColorImage>> {
    with(ctx, |library| library.hull(name, side))
}

/// Uses the assets of these rules from now on.
pub(crate) fn follow(ctx: &Context, rules: &Rules) {
    with(ctx, |library| library.follow(&rules.mods.assets));
}

/// Stops using the assets of the last match, so that only cosmetic mods translate the menus.
pub(crate) fn leave_match(ctx: &Context) {
    with(ctx, |library| library.follow(&Arc::default()));
}

/// Lets the match's music play. It stops after a frame in which this is not called.
pub(crate) fn keep_music_on(ctx: &Context) {
    with(ctx, |library| library.player.is_music_on = true);
}

/// Sets the player's cosmetic mods, of which a later one overrides an earlier.
pub(crate) fn set_cosmetic(ctx: &Context, mods: Vec<Assets>) {
    with(ctx, |library| library.set_cosmetic(mods));
}

/// Takes in what has been decoded, and gives the speaker what this frame has asked for.
pub(crate) fn end_frame(ctx: &Context, settings: &Settings, speaker: &Speaker) {
    let now = ctx.time();
    with(ctx, |library| library.end_frame(now, settings, speaker));
}

fn with<T>(ctx: &Context, action: impl FnOnce(&mut Library) -> T) -> T {
    let library =
        ctx.data_mut(|data| data.get_temp_mut_or_default::<Arc<Mutex<Library>>>(Id::NULL).clone());
    action(&mut library.lock().unwrap_or_else(PoisonError::into_inner))
}
