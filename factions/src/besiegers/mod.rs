//! Besiegers: the enemy of a designed battle. The scenario gives it its ships, and a plan of phases,
//! each with the players' goals and its own attacks. The players win by outlasting the plan.

mod attacks;
mod goals;
mod settings;

use std::collections::BTreeMap;

pub use goals::targets;
use phalanx_engine::{Refusal, State};
use phalanx_sim::{Execution, Faction, Notifier, ObjectiveStatus, PlanetKey, Rules, Stage, World};
pub use settings::Settings;

use crate::garrison;

/// The `besiegers` kind of faction.
#[derive(Clone, Copy, Debug)]
pub struct Besiegers;

/// A besieging faction's synced data.
#[derive(State, Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct SiegeData {
    /// The attacks that have not set out yet.
    attacks: Vec<attacks::Planned>,
    /// The result of each goal that is decided, by its name.
    pub results: BTreeMap<String, ObjectiveStatus>,
}

impl SiegeData {
    /// The planet and the strength of each attack that has been announced.
    pub fn announced(&self) -> impl Iterator<Item = (PlanetKey, u64)> {
        self.attacks.iter().filter_map(|attack| Some((attack.to, attack.strength?)))
    }
}

impl Faction for Besiegers {
    const KIND: &'static str = "besiegers";
    type Settings = Settings;
    type Data = SiegeData;
    type Shared = ();
    type Command = ();
    type Memory = ();

    fn check(&self, rules: &Rules, settings: &Settings) -> Result<(), Refusal> {
        settings.check(rules)
    }

    fn found(&self, cx: &mut Execution<'_, Self>, data: &mut SiegeData) -> Result<(), Refusal> {
        let settings = cx.settings();
        settings.goals().try_for_each(|goal| planet_named(cx.world(), &goal.planet).map(drop))?;
        data.attacks = attacks::plan(cx, &settings)?;
        Ok(())
    }

    fn stage1(&self, cx: &mut Stage<'_, Self>, data: &mut SiegeData) {
        let settings = cx.settings();
        garrison::command(cx, &[]);
        if cx.world().winner().is_none() {
            goals::judge(cx, &settings, data);
            attacks::advance(cx, &settings, data);
        }
    }

    fn notify(&self, cx: &mut Notifier<'_, Self>) {
        attacks::warn(cx);
    }
}

fn planet_named(world: &World, name: &str) -> Result<PlanetKey, Refusal> {
    let planet = world.planets().find(|planet| planet.name() == name).map(|planet| planet.key());
    planet.ok_or_else(|| Refusal::not_found(format!("no planet is called {name:?}")))
}
