//! The sounds of the weapons that fire in view.

use std::collections::BTreeMap;

use egui::Context;
use phalanx_mods::assets::WeaponLook;
use phalanx_sim::World;

use super::Play;
use super::scene::loudness;
use crate::assets;
use crate::sound::Cue;

/// One sound is not started again sooner than this.
const LEAST_GAP_SECONDS: f64 = 0.18;

/// The time from which each sound may be played again.
#[derive(Default)]
pub(super) struct WeaponSounds(BTreeMap<Sound, f64>);

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
enum Sound {
    BuiltIn(WeaponLook),
    /// A mod's sound, by the name of its asset.
    Asset(String),
}

impl Play {
    /// Plays the sound of each weapon that has fired since the last frame.
    pub(super) fn play_weapon_sounds(&mut self, ctx: &Context, world: &World) {
        let fired = self.scene.take_fired();
        if fired.is_empty() || self.galaxy.is_open {
            return;
        }
        let (looks, mut heard) = (assets::looks(ctx), BTreeMap::<Sound, u32>::new());
        for (kind, shots) in world.rules().ship_types.iter().zip(fired).filter(|it| it.1 > 0) {
            let asset = looks.ships.get(&kind.name).and_then(|look| look.weapon_sound.as_ref());
            let asset = asset.filter(|it| looks.files.contains_key(*it)).cloned().map(Sound::Asset);
            if let Some(sound) = asset.or_else(|| WeaponLook::of(kind, &looks).map(Sound::BuiltIn))
            {
                *heard.entry(sound).or_default() += shots;
            }
        }
        let quiet_until = &mut self.weapon_sounds.0;
        quiet_until.retain(|_, until| self.now < *until);
        heard.retain(|sound, _| !quiet_until.contains_key(sound));
        // Several weapons at once share the loudness that one would have.
        let share = (heard.len() as f32).sqrt().recip();
        for (sound, shots) in heard {
            let loudness = share * loudness(shots as usize, self.camera.zoom);
            match &sound {
                Sound::BuiltIn(look) => self.cues.push((cue_of(*look), loudness)),
                Sound::Asset(name) => assets::play_sound(ctx, name, loudness),
            }
            quiet_until.insert(sound, self.now + LEAST_GAP_SECONDS);
        }
    }
}

fn cue_of(look: WeaponLook) -> Cue {
    match look {
        WeaponLook::Tracer => Cue::Tracer,
        WeaponLook::Cannon => Cue::Cannon,
        WeaponLook::Beam => Cue::Beam,
        WeaponLook::Shell => Cue::Shell,
        WeaponLook::Missile => Cue::Missile,
    }
}
