//! The dominion, which is the main enemy. It holds the galaxy with garrisons that sleep until they
//! are disturbed. Each planet that it loses raises its alert level, which makes its waves larger.
//!
//! All of its logic runs in stages, so it uses no bandwidth except for the commands that create its
//! ships.

mod garrisons;
mod settings;
mod waves;

use std::collections::BTreeMap;

use phalanx_engine::{Refusal, State};
use phalanx_sim::{
    Execution, Faction, FactionKey, FactionView, Notifier, PlanetKey, Rules, Stage, Standing,
    TICKS_PER_SECOND, World,
};
pub use settings::Settings;
pub use waves::{LaunchWave, Wave};

/// The `dominion` kind of faction.
#[derive(Clone, Copy, Debug)]
pub struct Dominion;

/// A dominion's synced data.
#[derive(State, Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct DominionData {
    /// How many times it has sent waves.
    pub rounds: u32,
    /// How many planets it has lost.
    pub planets_lost: u32,
    /// The alert level, which rises with time and with the number of planets lost.
    pub alert: u32,
    /// The waves that it has announced.
    pub waves: Vec<Wave>,
    /// The base garrison strength of each planet that it holds, before scaling by alert level and
    /// `might`.
    quotas: BTreeMap<PlanetKey, u32>,
}

impl Faction for Dominion {
    const KIND: &'static str = "dominion";
    type Settings = Settings;
    type Data = DominionData;
    type Shared = ();
    type Command = LaunchWave;
    type Memory = ();

    fn check(&self, rules: &Rules, settings: &Settings) -> Result<(), Refusal> {
        settings.check(rules)
    }

    fn found(&self, cx: &mut Execution<'_, Self>, data: &mut DominionData) -> Result<(), Refusal> {
        garrisons::found(cx, data)
    }

    fn stage1(&self, cx: &mut Stage<'_, Self>, data: &mut DominionData) {
        let (world, faction, settings) = (cx.world(), cx.faction(), cx.settings());
        let held = data.quotas.len();
        data.quotas
            .retain(|&key, _| world.planet(key).is_some_and(|it| it.owner() == Some(faction)));
        data.planets_lost = data.planets_lost.saturating_add((held - data.quotas.len()) as u32);
        data.alert = settings.alert(data.planets_lost, cx.tick() / u64::from(TICKS_PER_SECOND));

        garrisons::command(cx);
        if world.faction(faction).is_some_and(|own| own.standing() == Standing::Defeated) {
            return data.waves.clear();
        }
        garrisons::reinforce(cx, &settings, data);
        waves::schedule(cx, &settings, data);
    }

    fn keys_needed(&self, world: &World, _: FactionKey, launch: &LaunchWave) -> u32 {
        launch.keys_needed(world)
    }

    fn execute(
        &self,
        cx: &mut Execution<'_, Self>,
        _: &mut DominionData,
        launch: LaunchWave,
    ) -> Result<(), Refusal> {
        launch.execute(cx)
    }

    fn notify(&self, cx: &mut Notifier<'_, Self>) {
        waves::warn(cx);
    }
}

/// The players who are at war with a faction, but for seats that nobody has taken.
fn foes(world: &World, faction: FactionKey) -> impl Iterator<Item = FactionView<'_>> {
    world
        .seats()
        .filter(move |seat| world.are_hostile(faction, seat.key()) && !seat.is_in_reserve())
}

/// The force scale, as a percentage, and the alert level of the dominion on `faction`'s team. Its
/// allies scale their own forces by the same percentage. If there is no such dominion, the result
/// is 100 and 0.
pub fn scale_and_alert(world: &World, faction: FactionKey) -> (u64, u32) {
    let mut allies = world.factions().filter(|other| world.are_allied(faction, other.key()));
    let found =
        allies.find_map(|it| Some((it.key(), it.settings::<Dominion>()?, it.data::<Dominion>()?)));
    found.map_or((100, 0), |(key, settings, data)| {
        (settings.garrison_scale(world, key, data.alert), data.alert)
    })
}
