//! Periodic ship spawning for hunters, wardens and the freehold.

use phalanx_engine::math::{Fx, Vec2};
use phalanx_engine::{Refusal, State};
use phalanx_sim::{
    Command, Faction, FactionKey, PlanetKey, PlanetView, Rules, Stage, Standing, TICKS_PER_SECOND,
    World, within,
};

use crate::roster::{Force, Roster, percent_of};
use crate::{dominion, minor, squad};

const SCATTER: Fx = Fx::int(900);

/// Settings for spawning groups of ships at a fixed interval. An allied dominion's
/// [force scale](dominion::scale_and_alert) applies to both `strength` and `most`.
#[derive(State, Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct SpawnSettings {
    /// The seconds between spawns.
    pub seconds: u32,
    /// The strength of each spawned group.
    pub strength: u32,
    /// Nothing spawns while the faction has at least this much total strength.
    pub most: u32,
    /// The ship types that each group is made of.
    pub ships: Roster,
}

/// The synced data of a faction that spawns ships periodically.
#[derive(State, Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct SpawnData {
    // These names are hashed with the data, so they cannot change without changing the checksum.
    /// The number of spawns that the faction has requested.
    pub broods: u32,
    /// The tick of the last spawn.
    pub last_brood: u64,
}

impl SpawnSettings {
    /// Rejects invalid settings.
    pub fn check(&self, rules: &Rules) -> Result<(), Refusal> {
        within("brood.seconds", self.seconds, 1..=36_000)?;
        self.ships.check_mobile("brood.ships", rules)
    }

    /// These settings, scaled by a minor faction's [intensity](minor::at_intensity).
    #[must_use]
    pub fn at_intensity(&self, intensity: u8) -> Self {
        let [strength, most] =
            [self.strength, self.most].map(|it| minor::at_intensity(it, intensity));
        Self { strength, most, ..self.clone() }
    }

    /// Requests a spawn at the faction's [`spawn_planet`], if one is due and the faction is not
    /// defeated.
    pub fn request_spawn<F: Faction>(&self, cx: &mut Stage<'_, F>, data: &mut SpawnData) {
        if self.is_due(cx.tick(), data)
            && let Some(planet) = spawn_planet(cx.world(), cx.faction())
        {
            self.request_spawn_at(cx, data, planet.key());
        }
    }

    /// Like [`request_spawn`](Self::request_spawn), at a given planet.
    pub fn request_spawn_at<F: Faction>(
        &self,
        cx: &mut Stage<'_, F>,
        data: &mut SpawnData,
        planet: PlanetKey,
    ) {
        let (world, faction) = (cx.world(), cx.faction());
        let is_defeated =
            world.faction(faction).is_none_or(|it| it.standing() == Standing::Defeated);
        if is_defeated || !self.is_due(cx.tick(), data) {
            return;
        }
        let (scale, alert) = dominion::scale_and_alert(world, faction);
        if squad::total_strength(world, faction) < percent_of(self.most.into(), scale) {
            let strength = percent_of(self.strength.into(), scale);
            let force = Force::new(strength, alert, Vec2::ZERO, SCATTER);
            let blocks = self.ships.mixed(world.rules(), cx.rng(), force);
            cx.request(Command::Spawn { faction, planet, blocks });
            *data = SpawnData { broods: data.broods.saturating_add(1), last_brood: cx.tick() };
        }
    }

    fn is_due(&self, tick: u64, data: &SpawnData) -> bool {
        tick.saturating_sub(data.last_brood) >= u64::from(self.seconds * TICKS_PER_SECOND)
    }
}

/// The planet where a faction's ships spawn: its home while its team holds that, or else its own
/// strongest planet, or else its team's strongest.
pub fn spawn_planet(world: &World, faction: FactionKey) -> Option<PlanetView<'_>> {
    let home = world.faction(faction)?.home().and_then(|home| world.planet(home));
    home.filter(|&home| squad::is_friendly(world, home, faction)).or_else(|| {
        let held = world.planets().filter(|&planet| squad::is_friendly(world, planet, faction));
        held.max_by_key(|it| (it.owner() == Some(faction), it.team_strength(faction), it.key()))
    })
}
