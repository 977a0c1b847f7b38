//! The sounds that mods give to weapons, in place of the usual shot.

use std::collections::BTreeMap;

use egui::Context;
use phalanx_sim::{TICKS_PER_SECOND, World};

use super::Play;
use crate::assets;
use crate::sound::Cue;
use crate::units::float;

/// The most shots that are looked at on one step.
const MAX_SHOTS: usize = 2000;
const LEAST_GAP_SECONDS: f64 = 0.2;

/// The time from which each sound may be played again.
#[derive(Default)]
pub(super) struct WeaponSounds(BTreeMap<String, f64>);

impl Play {
    /// Replaces this step's shot cue by the sounds of the weapons whose shots are in view.
    pub(super) fn play_weapon_sounds(&mut self, ctx: &Context, world: &World) {
        let Some(&(_, loudness)) = self.cues.iter().find(|it| it.0 == Cue::Tracer) else { return };
        let looks = assets::looks(ctx);
        let has_sounds = looks.ships.values().any(|look| look.weapon_sound.is_some());
        let Some(planet) = world.planet(self.planet).filter(|_| has_sounds) else { return };
        let (view, mut heard, mut has_plain) = (self.camera.view(), BTreeMap::new(), false);
        for shot in planet.shots().filter(|it| view.contains(float(it.position()))).take(MAX_SHOTS)
        {
            let kind = shot.fired_by();
            let sound = looks.ships.get(&kind.name).and_then(|look| look.weapon_sound.as_ref());
            match sound.filter(|it| looks.files.contains_key(*it)).zip(kind.weapon.as_ref()) {
                Some((sound, gun)) => {
                    heard.entry(sound).or_insert((0_u32, gun.reload_ticks)).0 += 1
                }
                None => has_plain = true,
            }
        }
        self.cues.retain(|(cue, _)| has_plain || *cue != Cue::Tracer);
        let quiet_until = &mut self.weapon_sounds.0;
        quiet_until.retain(|_, until| self.now < *until);
        for (sound, (shots, reload_ticks)) in heard {
            // A shot flies for several steps and has no key, so the sound repeats as often as the
            // weapon fires, and more often for a crowd.
            let gap = f64::from(reload_ticks) / f64::from(TICKS_PER_SECOND * shots.div_ceil(4));
            quiet_until.entry(sound.clone()).or_insert_with(|| {
                assets::play_sound(ctx, sound, loudness);
                self.now + gap.max(LEAST_GAP_SECONDS)
            });
        }
    }
}
