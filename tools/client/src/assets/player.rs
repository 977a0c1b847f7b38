//! Gives the speaker the mods' sounds and music, once they are decoded. The game's own music plays
//! whenever no mod's does.

use phalanx_sim::Assets;

use super::loader::Loader;
use crate::Settings;
use crate::sound::{Speaker, Tension};

/// A sound that is not ready after this long would no longer belong to its cause.
const MAX_WAIT_SECONDS: f64 = 1.0;
const MAX_WAITING: usize = 32;

#[derive(Default)]
pub(super) struct Player {
    /// Each sound that has been asked for, with its loudness and the time.
    waiting: Vec<(String, f32, f64)>,
    pub(super) is_music_on: bool,
    /// The track that replaces the match's own.
    pub(super) chosen_track: Option<String>,
    /// How many tracks have been played or skipped.
    tracks_done: usize,
}

impl Player {
    pub(super) fn play_sound(&mut self, name: &str, loudness: f32, now: f64) {
        if self.waiting.len() < MAX_WAITING {
            self.waiting.push((name.into(), loudness, now));
        }
    }

    pub(super) fn update(
        &mut self,
        now: f64,
        settings: &Settings,
        assets: &Assets,
        loader: &mut Loader,
        speaker: &Speaker,
    ) {
        let volume = (f32::from(settings.volume) / 100.0).powi(2);
        self.waiting.retain(|(name, loudness, asked_at)| {
            let clip = assets.files.get(name).and_then(|asset| loader.clip(name, asset));
            let played = clip.map(|clip| speaker.play_clip(clip, loudness * volume));
            played.is_none() && now < asked_at + MAX_WAIT_SECONDS
        });

        let loudness = volume * (f32::from(settings.music_volume) / 100.0).powi(2);
        if !std::mem::take(&mut self.is_music_on) {
            (self.chosen_track, self.tracks_done) = (None, 0);
            speaker.stop_clips();
            speaker.set_tension(Tension::Calm);
            speaker.set_own_music(loudness);
            return speaker.set_music(None, 0.0);
        }
        self.tracks_done += usize::from(speaker.take_finished_music());
        let next = assets.music.get(self.tracks_done % assets.music.len().max(1));
        let track = self.chosen_track.as_ref().or(next).filter(|_| loudness > 0.0);
        let file = track.and_then(|name| assets.files.get_key_value(name));
        let clip = file.and_then(|(name, asset)| loader.clip(name, asset));
        let is_lacking = file.is_some_and(|(_, asset)| loader.lacks_clip(asset));
        self.tracks_done += usize::from(is_lacking);
        speaker.set_own_music(if file.is_none() || is_lacking { loudness } else { 0.0 });
        speaker.set_music(clip, loudness);
    }
}
