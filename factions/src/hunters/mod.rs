//! Hunters: groups of ships that roam the galaxy and attack wherever they are stronger.

use phalanx_engine::{Refusal, State};
use phalanx_sim::{Faction, FactionKey, PlanetView, Planning, Rules, Stage, World};

use crate::brood::{self, SpawnData, SpawnSettings};
use crate::fireteams::{Doctrine, Fireteams, Mission};

/// The `hunters` kind of faction. Its stages spawn ships and claim planets. Its planner leads the
/// ships in fireteams, which gather at the spawn planet and attack any enemy.
#[derive(Clone, Copy, Debug)]
pub struct Hunters;

/// A hunter faction's settings.
#[derive(State, Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Settings {
    /// How the faction's ships are spawned.
    pub brood: SpawnSettings,
    /// When its fireteams attack and retreat.
    pub doctrine: Doctrine,
    /// Whether it takes the planets that it clears.
    pub claims: bool,
}

impl Faction for Hunters {
    const KIND: &'static str = "hunters";
    type Settings = Settings;
    type Data = SpawnData;
    type Shared = ();
    type Command = ();
    type Memory = Fireteams;

    fn check(&self, rules: &Rules, settings: &Settings) -> Result<(), Refusal> {
        settings.brood.check(rules)?;
        settings.doctrine.check()
    }

    fn stage1(&self, cx: &mut Stage<'_, Self>, data: &mut SpawnData) {
        let (world, faction, settings) = (cx.world(), cx.faction(), cx.settings());
        settings.brood.request_spawn(cx, data);
        for planet in world.planets().filter(|it| settings.claims && it.strength_of(faction) > 0) {
            let foreign = planet.owner().is_none_or(|owner| world.are_hostile(faction, owner));
            if foreign && planet.armed_threat_to(faction) == 0 {
                cx.set_owner(planet.key(), Some(faction));
            }
        }
    }

    fn plan(&self, cx: &mut Planning<'_, Self>, fireteams: &mut Fireteams) {
        fireteams.lead(cx, cx.settings().doctrine, self);
    }
}

impl Mission for Hunters {
    fn rally_planet<'a>(&self, world: &'a World, faction: FactionKey) -> Option<PlanetView<'a>> {
        brood::spawn_planet(world, faction)
    }

    fn is_objective(&self, _: &World, _: FactionKey, _: PlanetView<'_>) -> bool {
        true
    }
}
