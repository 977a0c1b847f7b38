//! The computer player.

mod abilities;
mod army;
mod build_list;
mod economy;
mod scouts;
mod site;
mod strategy;

use army::Army;
use phalanx_engine::{Cadence, Memory, PlanCtx, Planner};
use phalanx_sim::{
    Action, Choice, Command, FactionKey, FactionView, PlanetKey, PlanetView, SpaceWar, Victory,
    World,
};
use serde::{Deserialize, Serialize};

use crate::dominion::{Dominion, Wave};

/// Ticks from one cycle to the next.
const PAUSE_TICKS: u64 = 10;

/// Plays one seat, through the same commands as a person and under the same fog.
///
/// The bot knows no ship type by name, so it can also play with a mod's ships. It keeps its fleets
/// together as one army, which takes the planets that it can beat on the way to the enemy's home,
/// and turns back to defend. It builds on the planets that it takes, and buys upgrades.
#[derive(Clone, Copy, Debug)]
pub struct Bot {
    seat: u16,
}

impl Bot {
    /// The bot for this seat.
    pub fn new(seat: u16) -> Self {
        Self { seat }
    }
}

#[derive(Default, Serialize, Deserialize)]
struct BotMemory {
    next_cycle: u64,
    army: Army,
}

/// One cycle: what the bot sees, and what it has decided so far.
struct Cycle<'a> {
    world: &'a World,
    step: u64,
    tick: u64,
    me: FactionView<'a>,
    actions: Vec<Action>,
}

impl Planner<SpaceWar> for Bot {
    fn name(&self) -> String {
        format!("bot {}", self.seat)
    }

    fn cadence(&self) -> Cadence {
        Cadence::Intermittent
    }

    fn plan(&self, cx: &mut PlanCtx<SpaceWar>, memory: &mut Memory) {
        let snapshot = cx.snapshot();
        let (world, tick) = (snapshot.world(), snapshot.tick());
        let me = world.seats().nth(self.seat.into());
        let Some(me) = me.filter(|me| !me.has_resigned()) else { return };
        let mut cycle = Cycle { world, step: snapshot.step(), tick, me, actions: Vec::new() };
        memory.with(|bot_memory: &mut BotMemory| {
            if tick >= bot_memory.next_cycle {
                bot_memory.next_cycle = tick + PAUSE_TICKS;
                economy::manage(&mut cycle);
                bot_memory.army.lead(&mut cycle);
                abilities::fire(&mut cycle);
                scouts::explore(&mut cycle);
                // The bot cannot read a mod's question, so it gives the answer that the mod has
                // chosen for a player who is away. It leaves a shared question to people.
                let asked = world.widgets_for(Some(me.key())).filter(|it| it.audience.is_some());
                for choice in asked.filter_map(Choice::default_for) {
                    cx.issue(&Command::Choose { faction: me.key(), choice });
                }
            }
        });
        for action in cycle.actions {
            cx.issue(&Command::Act { faction: me.key(), action });
        }
    }
}

impl<'a> Cycle<'a> {
    fn faction(&self) -> FactionKey {
        self.me.key()
    }

    /// The hostile strength at a planet, as far as its team knows. `None` if it is unexplored.
    /// Scouts count only where all ships must be destroyed.
    fn threat(&self, planet: PlanetView<'_>) -> Option<u64> {
        let faction = self.faction();
        if !planet.is_visible_to(faction) && planet.team_strength(faction) == 0 {
            planet.intel(faction).map(|intel| intel.threat)
        } else if self.world.rules().victory == Some(Victory::Annihilation) {
            Some(planet.threat_to(faction))
        } else {
            Some(planet.armed_threat_to(faction))
        }
    }

    fn threat_at(&self, planet: PlanetKey) -> Option<u64> {
        self.threat(self.world.planet(planet)?)
    }

    /// Whether its team owns a planet.
    fn holds(&self, planet: PlanetView<'_>) -> bool {
        crate::squad::is_friendly(self.world, planet, self.faction())
    }

    fn holds_key(&self, planet: PlanetKey) -> bool {
        self.world.planet(planet).is_some_and(|planet| self.holds(planet))
    }

    fn is_home(&self, planet: PlanetView<'_>) -> bool {
        self.holds(planet) && self.me.home() == Some(planet.key())
    }

    fn are_joined(&self, a: PlanetKey, b: PlanetKey) -> bool {
        self.world.planet(a).is_some_and(|a| a.gates().iter().any(|gate| gate.to == b))
    }

    /// The waves that have been announced against its team.
    fn waves(&self) -> Vec<Wave> {
        let dominions = self.world.factions().filter_map(|faction| faction.data::<Dominion>());
        dominions.flat_map(|data| data.waves).filter(|wave| self.holds_key(wave.target)).collect()
    }
}
