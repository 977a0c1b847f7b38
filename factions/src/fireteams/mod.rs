//! Fireteams: how a faction's planner leads its ships. A fireteam exists only in the host's
//! memory; the simulation sees its orders.
//!
//! Ships gather at a rally planet, called the post, until they are strong enough to take an
//! objective. Enough of them then assemble one wormhole short of it, so that they arrive together,
//! and attack. They retreat if they are outmatched.

mod team;

use ahash::AHashMap;
use phalanx_engine::{Refusal, State};
use phalanx_sim::{
    Faction, FactionKey, PlanetKey, PlanetView, Planning, ShipKey, ShipView, World, within,
};
use serde::{Deserialize, Serialize};
use slotmap::SlotMap;
pub use team::{Fireteam, Phase};

use crate::roster::percent_of;
use crate::squad;

/// Ticks from one cycle to the next.
const PAUSE_TICKS: u64 = 10;
/// The post is kept for this many ticks, so that a team is not always travelling to a new one.
const POST_TICKS: u64 = 300;
/// A strike takes at least this many ships, if there are that many.
const MIN_STRIKE_SHIPS: usize = 8;

slotmap::new_key_type! {
    struct TeamId;
}

/// The attack and retreat thresholds of a faction's fireteams. Each is a percentage of the enemy's
/// strength at an objective. Allies who are already there count toward `odds` and `retreat`.
#[derive(State, Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Doctrine {
    /// The strength that a team needs in order to attack.
    pub odds: u32,
    /// A team retreats when its strength falls below this.
    pub retreat: u32,
    /// The most strength that is sent. The remaining ships keep gathering.
    pub most: u32,
}

impl Doctrine {
    /// Refuses percentages that are out of order.
    pub fn check(&self) -> Result<(), Refusal> {
        within("doctrine.odds", self.odds, 1..=10_000)?;
        within("doctrine.retreat", self.retreat, 0..=self.odds)?;
        within("doctrine.most", self.most, self.odds..=10_000)
    }
}

/// Tells a faction's fireteams where to gather and which planets to attack.
pub trait Mission {
    /// Where ships gather, and retreat to.
    fn rally_planet<'a>(&self, world: &'a World, faction: FactionKey) -> Option<PlanetView<'a>>;

    /// Whether to strike at a planet that has enemies.
    fn is_objective(&self, world: &World, faction: FactionKey, planet: PlanetView<'_>) -> bool;
}

/// One faction's fireteams. Make it the faction's `Memory`, and [`lead`](Self::lead) it.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Fireteams {
    teams: SlotMap<TeamId, Fireteam>,
    post: Option<PlanetKey>,
    next_post: u64,
    next_cycle: u64,
}

/// The inputs of one planning cycle.
struct CycleInput<'a> {
    world: &'a World,
    faction: FactionKey,
    doctrine: Doctrine,
    /// The faction's mobile ships. The map is used only for lookups and is never iterated.
    ships_by_key: AHashMap<ShipKey, ShipView<'a>>,
}

impl Fireteams {
    /// The teams, in arbitrary order.
    pub fn teams(&self) -> impl Iterator<Item = &Fireteam> {
        self.teams.values()
    }

    /// One cycle of the faction's planner.
    pub fn lead<F: Faction>(
        &mut self,
        cx: &mut Planning<'_, F>,
        doctrine: Doctrine,
        mission: &impl Mission,
    ) {
        let (world, faction, tick) = (cx.world(), cx.faction(), cx.tick());
        if tick < self.next_cycle {
            return;
        }
        self.next_cycle = tick + PAUSE_TICKS;
        if tick >= self.next_post || self.post.is_none() {
            self.post = mission.rally_planet(world, faction).map(PlanetView::key);
            self.next_post = tick + POST_TICKS;
        }
        let ships = squad::mobile(world, faction);
        let ships_by_key = ships.iter().map(|&ship| (ship.key(), ship)).collect();
        let input = CycleInput { world, faction, doctrine, ships_by_key };
        self.teams.values_mut().for_each(|team| team.review(&input, self.post));
        self.regroup(&input, &ships);
        self.launch_strikes(&input, mission);
        self.teams.values().for_each(|team| team.give_orders(cx, &input));
    }

    /// Puts all ships that are not out on a mission into one team at the post. With no post, or
    /// no way to it, they gather where they are.
    fn regroup(&mut self, input: &CycleInput<'_>, ships: &[ShipView<'_>]) {
        self.teams.retain(|_, team| team.phase != Phase::Gathering && !team.ships.is_empty());
        let mut free = input.ships_by_key.clone();
        for ship in self.teams.values().flat_map(|team| &team.ships) {
            free.remove(ship);
        }
        let routes = self.post.map(|post| (post, input.world.routes_to(post)));
        for group in squad::by_planet(ships) {
            let here = group[0].planet().key();
            let planet =
                routes.as_ref().filter(|it| it.1.hops(here).is_some()).map_or(here, |it| it.0);
            let recruits = group.iter().map(|ship| ship.key()).filter(|key| free.contains_key(key));
            let gathering =
                |team: &&mut Fireteam| (team.phase, team.planet) == (Phase::Gathering, planet);
            match self.teams.values_mut().find(gathering) {
                Some(team) => team.ships.extend(recruits),
                None => drop(self.teams.insert(Fireteam {
                    ships: recruits.collect(),
                    planet,
                    phase: Phase::Gathering,
                })),
            }
        }
        self.teams.retain(|_, team| !team.ships.is_empty());
    }

    /// Each gathering team sends some of its ships to the nearest objective that it can take.
    fn launch_strikes(&mut self, input: &CycleInput<'_>, mission: &impl Mission) {
        let CycleInput { world, faction, doctrine, .. } = *input;
        let gathering = self.teams.keys().filter(|&id| self.teams[id].phase == Phase::Gathering);
        for id in gathering.collect::<Vec<_>>() {
            let post = self.teams[id].planet;
            if input.threat_at(post) > 0 {
                continue;
            }
            let (mut ready, late): (Vec<_>, Vec<_>) =
                self.teams[id].views(input).into_iter().partition(|it| it.planet().key() == post);
            let strength = squad::strength(&ready);
            let routes = world.routes_avoiding(post, |planet| planet.armed_threat_to(faction));
            let objectives = world.planets().filter(|&planet| {
                planet.armed_threat_to(faction) > 0
                    && !ready.is_empty()
                    && routes.danger(planet.key()) == Some(0)
                    && input.has_odds(strength, planet.key(), doctrine.odds)
                    && self.teams.values().all(|team| team.objective() != Some(planet.key()))
                    && mission.is_objective(world, faction, planet)
            });
            let objective =
                objectives.min_by_key(|it| (routes.hops(it.key()), it.threat_to(faction)));
            let Some((objective, gate)) =
                objective.and_then(|it| Some((it.key(), routes.next_gate(it.key())?)))
            else {
                continue;
            };

            let enough = percent_of(input.threat_at(objective), doctrine.most);
            let (mut ships, mut sent) = (Vec::new(), 0);
            while let Some(ship) = ready.pop_if(|_| sent < enough || ships.len() < MIN_STRIKE_SHIPS)
            {
                sent += squad::strength([&ship]);
                ships.push(ship.key());
            }
            self.teams[id].ships = ready.iter().chain(&late).map(|ship| ship.key()).collect();
            self.teams.insert(Fireteam {
                ships,
                planet: gate.to,
                phase: Phase::Staging(objective),
            });
        }
    }
}

impl CycleInput<'_> {
    fn threat_at(&self, planet: PlanetKey) -> u64 {
        self.world.planet(planet).map_or(0, |planet| planet.armed_threat_to(self.faction))
    }

    /// Whether `strength` plus the allies at a planet is at least `percent` of the enemy strength
    /// there.
    fn has_odds(&self, strength: u64, planet: PlanetKey, percent: u32) -> bool {
        let allies = self.world.planet(planet).map_or(0, |it| it.allied_strength(self.faction));
        strength.saturating_add(allies) >= percent_of(self.threat_at(planet), percent)
    }
}
