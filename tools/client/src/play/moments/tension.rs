//! Judges how tense the match is for the viewer, which the music follows.

use phalanx_sim::TICKS_PER_SECOND;

use crate::look::own_side;
use crate::play::Play;
use crate::sound::Tension;

/// Something that is announced for sooner than this makes the music wary.
const WARNING_TICKS: u64 = 45 * TICKS_PER_SECOND as u64;
/// The enemies in all of a side's battles, as a share of that side's whole strength, from which the
/// music plays as for a battle, and for a desperate one.
const STAKES: [f32; 2] = [0.08, 0.5];

impl Play {
    pub(super) fn judge_tension(&self) -> Tension {
        let (world, tick) = (self.snapshot.world(), self.snapshot.tick());
        let Some(own) = own_side(world, self.viewer) else { return Tension::Calm };
        let (mut whole, mut enemies, mut is_fighting) = (1.0, 0.0, false);
        for planet in world.planets() {
            let (friends, key) = (planet.team_strength(own), planet.key());
            whole += friends as f32;
            if self.battles.at(key).is_some_and(|it| !it.is_over()) {
                let is_home = world.faction(own).is_some_and(|it| it.home() == Some(key));
                let weight = if is_home { 2.0 } else { f32::from(friends > 0) };
                enemies += weight * planet.threat_to(own) as f32;
                is_fighting |= friends > 0 || key == self.planet;
            }
        }
        let mut due = self.hud.notices.all().iter().filter_map(|notice| notice.due);
        match enemies / whole {
            stake if stake >= STAKES[1] => Tension::Desperate,
            stake if stake >= STAKES[0] => Tension::Battle,
            _ if is_fighting || due.any(|due| due < tick + WARNING_TICKS) => Tension::Wary,
            _ => Tension::Calm,
        }
    }
}
