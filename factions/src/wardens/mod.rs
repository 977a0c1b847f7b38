//! Wardens: a mobile defence.

use phalanx_engine::{Refusal, State};
use phalanx_sim::{Faction, FactionKey, PlanetView, Planning, Rules, Stage, World};

use crate::brood::{self, SpawnData, SpawnSettings};
use crate::fireteams::{Doctrine, Fireteams, Mission};
use crate::squad;

/// The `wardens` kind of faction. Its fireteams wait at their team's most threatened border planet,
/// and defend their team's planets. They attack nowhere else.
#[derive(Clone, Copy, Debug)]
pub struct Wardens;

/// A warden faction's settings.
#[derive(State, Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Settings {
    /// How the faction's ships are spawned.
    pub brood: SpawnSettings,
    /// When its fireteams attack and retreat.
    pub doctrine: Doctrine,
}

impl Faction for Wardens {
    const KIND: &'static str = "wardens";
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
        cx.settings().brood.request_spawn(cx, data);
    }

    fn plan(&self, cx: &mut Planning<'_, Self>, fireteams: &mut Fireteams) {
        fireteams.lead(cx, cx.settings().doctrine, self);
    }
}

impl Mission for Wardens {
    /// Returns the spawn planet if it is under attack. Otherwise returns the unthreatened planet
    /// with the strongest enemy next to it, among those that new ships can reach safely.
    fn rally_planet<'a>(&self, world: &'a World, faction: FactionKey) -> Option<PlanetView<'a>> {
        let spawn_planet = brood::spawn_planet(world, faction)?;
        let routes =
            world.routes_avoiding(spawn_planet.key(), |planet| planet.armed_threat_to(faction));
        let pressure = |planet: PlanetView<'_>| {
            planet.neighbours().map(|it| it.armed_threat_to(faction)).max()
        };
        let borders = world.planets().filter(|&planet| {
            squad::is_friendly(world, planet, faction)
                && planet.armed_threat_to(faction) == 0
                && routes.danger(planet.key()) == Some(0)
                && pressure(planet) > Some(0)
        });
        let border = borders.max_by_key(|&planet| pressure(planet));
        border.filter(|_| spawn_planet.armed_threat_to(faction) == 0).or(Some(spawn_planet))
    }

    fn is_objective(&self, world: &World, faction: FactionKey, planet: PlanetView<'_>) -> bool {
        squad::is_friendly(world, planet, faction)
    }
}
