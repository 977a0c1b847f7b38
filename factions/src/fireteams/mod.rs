//! Fireteams: how a faction's planner leads its ships. A fireteam exists only in the host's
//! memory; the simulation sees its orders.
//!
//! Ships gather at a rally planet, called the post, until they are strong enough to take an
//! objective. Enough of them then assemble one wormhole short of it, so that they arrive together,
//! and attack. They retreat if they are outmatched.

mod team;

use std::collections::BTreeMap;

use ahash::{AHashMap, AHashSet};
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
/// No further team looks for an objective once a cycle has searched this many planets, or as many
/// as the galaxy has if that is more.
const PLANETS_SEARCHED: usize = 1000;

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
    /// The planet of the last team that looked for an objective.
    #[serde(default)]
    last_searched: PlanetKey,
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

    /// Whether [`lead`](Self::lead) has anything to do on this tick.
    pub fn is_due(&self, tick: u64) -> bool {
        tick >= self.next_cycle
    }

    /// One cycle of the faction's planner.
    pub fn lead<F: Faction>(
        &mut self,
        cx: &mut Planning<'_, F>,
        doctrine: Doctrine,
        mission: &impl Mission,
    ) {
        let (world, faction, tick) = (cx.world(), cx.faction(), cx.tick());
        if !self.is_due(tick) {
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
        let busy: AHashSet<_> = self.teams.values().flat_map(|team| &team.ships).collect();
        let starts = squad::by_planet(ships).map(|group| group[0].planet().key());
        let routes = self.post.map(|post| (post, input.world.routes_between(starts, post)));
        let mut gathering = BTreeMap::<PlanetKey, Vec<ShipKey>>::new();
        for group in squad::by_planet(ships) {
            let here = group[0].planet().key();
            let planet =
                routes.as_ref().filter(|it| it.1.hops(here).is_some()).map_or(here, |it| it.0);
            let recruits = group.iter().map(|ship| ship.key()).filter(|key| !busy.contains(key));
            gathering.entry(planet).or_default().extend(recruits);
        }
        for (planet, ships) in gathering.into_iter().filter(|it| !it.1.is_empty()) {
            self.teams.insert(Fireteam { ships, planet, phase: Phase::Gathering });
        }
    }

    /// Each gathering team sends some of its ships to the nearest objective that it can take. If
    /// there are many such teams, they take turns.
    fn launch_strikes(&mut self, input: &CycleInput<'_>, mission: &impl Mission) {
        let CycleInput { world, faction, doctrine, .. } = *input;
        let gathering = self.teams.iter().filter(|(_, team)| team.phase == Phase::Gathering);
        let mut gathering = Vec::from_iter(gathering.map(|(id, team)| (team.planet, id)));
        gathering.sort_unstable_by_key(|&(post, _)| (post <= self.last_searched, post));
        let mut taken: AHashSet<_> = self.teams.values().filter_map(Fireteam::objective).collect();
        let mut planets_left = world.planets().len().max(PLANETS_SEARCHED);
        for (post, id) in gathering {
            if planets_left == 0 {
                break;
            }
            let (mut ready, late): (Vec<_>, Vec<_>) =
                self.teams[id].views(input).into_iter().partition(|it| it.planet().key() == post);
            if ready.is_empty() || input.threat_at(post) > 0 {
                continue;
            }
            let strength = squad::strength(&ready);
            let routes = world.routes_avoiding(post, |planet| planet.armed_threat_to(faction));
            planets_left = planets_left.saturating_sub(routes.planets().len());
            self.last_searched = post;
            let objectives = routes.planets().filter_map(|key| world.planet(key)).filter(|&it| {
                it.armed_threat_to(faction) > 0
                    && routes.danger(it.key()) == Some(0)
                    && input.has_odds(strength, it.key(), doctrine.odds)
                    && !taken.contains(&it.key())
                    && mission.is_objective(world, faction, it)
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
            taken.insert(objective);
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
