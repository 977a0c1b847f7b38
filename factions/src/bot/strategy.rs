//! What the bot's army can take, and what it must defend.

use std::cmp::Reverse;

use phalanx_sim::{FactionKey, PlanetKey, PlanetView, ShipView, Standing};

use super::scouts::is_scout;
use super::{Cycle, economy, style};
use crate::roster::percent_of;
use crate::{besiegers, squad};

/// The army attacks when it has `ATTACK_PERCENT` of the defenders' strength, and retreats below
/// `RETREAT_PERCENT`.
const ATTACK_PERCENT: u32 = 130;
const RETREAT_PERCENT: u32 = 65;
/// The percentage of the garrisons next to a throne that the army expects to fight there.
const HELP_PERCENT: u32 = 50;
/// The army passes through a planet whose defenders have at most this percentage of its strength.
const PASSING_PERCENT: u32 = 5;
/// The army turns back to defend a planet within this many wormholes, or its home from any
/// distance.
const RESCUE_HOPS: u32 = 2;

/// The army's current ships and strength. It includes every mobile ship except scouts, vital
/// ships and raiders.
pub(super) struct ArmyStatus<'a> {
    /// Sorted by planet.
    pub(super) ships: Vec<ShipView<'a>>,
    pub(super) strength: u64,
    /// The planet that has most of the army's strength.
    pub(super) main_planet: PlanetView<'a>,
    /// The strength of the allied armies at that planet. Allied bots see the same situation, and so
    /// are assumed to come along.
    allied_strength: u64,
}

impl<'a> ArmyStatus<'a> {
    pub(super) fn of(cycle: &Cycle<'a>) -> Option<Self> {
        let mut ships = squad::mobile(cycle.world, cycle.faction());
        ships.retain(|ship| {
            !is_scout(ship.ship_type())
                && !ship.ship_type().vital
                && !cycle.raiders.contains(ship.key())
        });
        let main_planet =
            squad::by_planet(&ships).max_by_key(|group| squad::strength(*group))?[0].planet();
        let is_ally = |it: &FactionKey| {
            *it != cycle.faction() && cycle.world.are_allied(*it, cycle.faction())
        };
        let allies = main_planet.strengths().map(|entry| entry.faction).filter(is_ally);
        let allied_strength =
            allies.map(|ally| squad::strength(&squad::mobile_at(main_planet, ally))).sum();
        Some(Self { main_planet, allied_strength, strength: squad::strength(&ships), ships })
    }

    pub(super) fn is_fighting(&self, cycle: &Cycle<'_>) -> bool {
        cycle.threat(self.main_planet) > Some(0)
    }

    /// Whether the army must stay until a station is built.
    pub(super) fn is_claiming(&self, cycle: &Cycle<'_>) -> bool {
        let main_planet = self.main_planet.key();
        let is_near = |at: PlanetKey| at == main_planet || cycle.are_joined(main_planet, at);
        economy::station(cycle).is_some()
            && self.main_planet.station().is_none()
            && self.builders().any(|builder| is_near(builder.planet().key()))
    }

    pub(super) fn is_outmatched(&self, cycle: &Cycle<'_>, planet: PlanetKey) -> bool {
        let threat = cycle.threat_at(planet).unwrap_or(0);
        self.strength_at(cycle, planet) < percent_of(threat, RETREAT_PERCENT)
    }

    pub(super) fn is_worth_taking(&self, cycle: &Cycle<'_>, key: PlanetKey) -> bool {
        let Some(planet) = cycle.world.planet(key) else { return false };
        match cycle.threat(planet) {
            None => true,
            Some(0) => {
                let can_claim =
                    economy::station(cycle).is_some() && self.builders().next().is_some();
                let is_free = planet.intel(cycle.faction()).is_none_or(|intel| {
                    intel.owner.is_none_or(|owner| cycle.world.are_hostile(cycle.faction(), owner))
                });
                can_claim
                    && is_free
                    && !cycle.holds(planet)
                    && planet.allied_strength(cycle.faction()) == 0
            }
            Some(_) => self.odds_at(cycle, planet) >= u64::from(ATTACK_PERCENT),
        }
    }

    /// The army's strength at a planet, as a percentage of what it can expect to meet there. A throne
    /// calls on its neighbours.
    pub(super) fn odds_at(&self, cycle: &Cycle<'_>, planet: PlanetView<'_>) -> u64 {
        let is_throne = cycle.thrones().any(|throne| throne == planet.key());
        let neighbours =
            planet.neighbours().filter(|_| is_throne).filter_map(|it| cycle.threat(it));
        let help = percent_of(neighbours.fold(0, u64::saturating_add), HELP_PERCENT);
        let threat = cycle.threat(planet).unwrap_or(0).saturating_add(help);
        self.strength_at(cycle, planet.key()).saturating_mul(100) / threat.max(1)
    }

    /// The nearest friendly planet that has no threat.
    pub(super) fn refuge(&self, cycle: &Cycle<'_>) -> Option<PlanetKey> {
        let is_safe = |planet| cycle.holds(planet) && cycle.threat(planet) == Some(0);
        squad::nearest(cycle.world, self.main_planet.key(), is_safe).map(PlanetView::key)
    }

    /// A friendly planet that will fall without the army, and that the army can save.
    pub(super) fn rescue(&self, cycle: &Cycle<'_>) -> Option<PlanetKey> {
        let routes = cycle.world.routes_to(self.main_planet.key());
        let held = cycle.world.planets().filter(|&planet| cycle.holds(planet));
        let needs = held.filter_map(|planet| {
            let (key, is_home) = (planet.key(), cycle.is_home(planet));
            let coming = cycle.waves_at(key);
            // Enemies on a friendly planet next to the bot's home count as if they were already
            // there.
            let neighbours_of_home = planet
                .neighbours()
                .filter(|&it| is_home && cycle.holds(it) && it.key() != self.main_planet.key());
            let danger = cycle.threat(planet)?
                + coming
                + neighbours_of_home.filter_map(|it| cycle.threat(it)).max().unwrap_or(0);
            let defence = self.others_at(cycle, key);
            let hops = routes.hops(key)?;
            let can_save =
                hops <= RESCUE_HOPS && !self.is_fighting(cycle) && self.strength + defence > danger;
            (danger > defence && (is_home || can_save)).then_some((!is_home, hops, key))
        });
        needs.min().map(|need| need.2).filter(|&planet| !self.presses_on(cycle, planet))
    }

    /// Whether the army lets a planet fall, because it has a required goal, or is on its way to a
    /// throne that it can take. It then turns back only for an attack on its home, and not even for
    /// that once it is next to the throne.
    fn presses_on(&self, cycle: &Cycle<'_>, planet: PlanetKey) -> bool {
        let (here, is_home) = (self.main_planet.key(), cycle.me.home() == Some(planet));
        let attack = cycle.threat_at(planet).unwrap_or(0).saturating_add(cycle.waves_at(planet));
        let is_attacked = attack > self.others_at(cycle, planet);
        if besiegers::targets(cycle.world, cycle.faction()).iter().any(|goal| goal.1) {
            return !(is_home && is_attacked);
        }
        let Some(throne) = style::throne_in_reach(cycle, self) else { return false };
        let is_close = here == throne || cycle.are_joined(here, throne);
        let may_wait = !(is_home && is_attacked) || is_close && self.is_worth_taking(cycle, throne);
        let can_advance = || self.is_fighting(cycle) || self.objective(cycle).is_some();
        may_wait && style::values(cycle, self).contains_key(&throne) && can_advance()
    }

    /// The planet to attack from, and the next planet to take. Of the planets that its style values
    /// equally, an enemy's home is preferred, and then those near the army and on the way to one.
    pub(super) fn objective(&self, cycle: &Cycle<'_>) -> Option<(PlanetKey, PlanetKey)> {
        let (world, faction) = (cycle.world, cycle.faction());
        let enemies = world.factions().filter(|it| world.are_hostile(faction, it.key()));
        let homes =
            enemies.filter(|it| it.standing() == Standing::Contender).filter_map(|it| it.home());
        let homes: Vec<_> = homes.map(|home| world.routes_to(home)).collect();
        let passable = percent_of(self.strength, PASSING_PERCENT);
        let bars =
            |planet: PlanetView<'_>| cycle.threat(planet).is_none_or(|threat| threat > passable);
        let routes = world.routes_avoiding(self.main_planet.key(), |planet| bars(planet).into());
        let open =
            world.planets().map(PlanetView::key).filter(|&key| routes.danger(key) == Some(0));
        let values = style::values(cycle, self);
        let wanted = open.filter(|key| values.contains_key(key));
        let ranked = wanted.filter(|&key| self.is_worth_taking(cycle, key)).filter_map(|key| {
            let to_go = homes.iter().filter_map(|home| home.hops(key)).min().unwrap_or(0);
            let threat = cycle.threat_at(key);
            let rank = (
                threat.is_none(),
                Reverse(values[&key]),
                to_go > 0,
                routes.hops(key)? * 2 + to_go,
                threat,
            );
            Some((rank, routes.next_gate(key)?.to, key))
        });
        ranked.min().map(|(_, at, target)| (at, target))
    }

    /// The team's strength at a planet if the whole army and its accompanying allies were there.
    fn strength_at(&self, cycle: &Cycle<'_>, planet: PlanetKey) -> u64 {
        let allied_strength =
            if planet == self.main_planet.key() { 0 } else { self.allied_strength };
        self.strength + allied_strength + self.others_at(cycle, planet)
    }

    /// The team's strength at a planet, not counting the army.
    fn others_at(&self, cycle: &Cycle<'_>, planet: PlanetKey) -> u64 {
        let there = squad::strength(self.ships.iter().filter(|it| it.planet().key() == planet));
        let team = cycle.world.planet(planet).map_or(0, |it| it.team_strength(cycle.faction()));
        team.saturating_sub(there)
    }

    fn builders(&self) -> impl Iterator<Item = &ShipView<'a>> {
        self.ships.iter().filter(|ship| ship.ship_type().builder)
    }
}
