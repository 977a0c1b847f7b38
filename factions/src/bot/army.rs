//! The state machine for the bot's army, which moves as one group.

use phalanx_sim::{Action, Order, PlanetKey, Selection, ShipView};
use serde::{Deserialize, Serialize};

use super::Cycle;
use super::strategy::ArmyStatus;
use crate::roster::percent_of;
use crate::squad::{self, Destination};

/// The army goes through a wormhole when this percentage of it has formed up, or after
/// `FORMING_TICKS`.
const FORMED_PERCENT: u32 = 85;
const FORMING_TICKS: u64 = 400;

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub(super) enum Army {
    #[default]
    Resting,
    /// The army is travelling to this friendly planet, to defend it or to retreat.
    Returning(PlanetKey),
    /// The army is gathering at planet `at`, by the wormhole to `target`, until tick `until` at the
    /// latest.
    Forming {
        at: PlanetKey,
        target: PlanetKey,
        until: u64,
    },
    Attacking(PlanetKey),
}

impl Army {
    pub(super) fn lead(&mut self, cycle: &mut Cycle<'_>, status: &ArmyStatus<'_>) {
        *self = self.next(cycle, status);
        let destination = self.destination(cycle, status);
        let orders = match self.hacker(cycle, status) {
            None => destination.orders(cycle.world, &status.ships),
            Some(hacker) => escort(cycle, status, hacker, destination),
        };
        cycle
            .actions
            .extend(orders.into_iter().map(|(ships, orders)| Action::orders(ships, orders)));
    }

    /// The flagship that is hacking, while the army waits with it for the dominion's next answer.
    fn hacker<'a>(self, cycle: &Cycle<'_>, status: &ArmyStatus<'a>) -> Option<ShipView<'a>> {
        let is_quiet = |&base: &PlanetKey| cycle.threat_at(base) == Some(0);
        let base = cycle.hack_base.filter(|&it| self == Self::Returning(it)).filter(is_quiet)?;
        let there = status.ships.iter().copied().filter(|it| it.planet().key() == base);
        there.filter(|it| it.ship_type().flagship.is_some()).max_by_key(|it| it.hull())
    }

    fn next(self, cycle: &Cycle<'_>, status: &ArmyStatus<'_>) -> Self {
        let main_planet = status.main_planet.key();
        let fall_back = |otherwise| status.refuge(cycle).map_or(otherwise, Self::Returning);
        let is_bound_for = |planet| main_planet != planet && !status.is_outmatched(cycle, planet);
        // Only the bot's home matters more than a hack.
        let is_urgent =
            |&planet: &PlanetKey| cycle.hack_base.is_none() || cycle.me.home() == Some(planet);
        if let Some(planet) = status.rescue(cycle).filter(is_urgent).or(cycle.hack_base) {
            return Self::Returning(planet);
        }
        match self {
            Self::Returning(planet) if is_bound_for(planet) && cycle.holds_key(planet) => self,
            _ if status.is_outmatched(cycle, main_planet) && !cycle.is_home(status.main_planet) => {
                fall_back(self)
            }
            Self::Attacking(target)
                if is_bound_for(target) && cycle.are_joined(main_planet, target) =>
            {
                self
            }
            _ if status.is_fighting(cycle) || status.is_claiming(cycle) => {
                Self::Attacking(main_planet)
            }
            Self::Forming { at, target, until }
                if cycle.are_joined(at, target) && status.is_worth_taking(cycle, target) =>
            {
                let formed = self.destination(cycle, status).strength_there(&status.ships);
                let is_ready = cycle.tick >= until
                    || cycle.threat_at(target) == Some(0)
                    || formed >= percent_of(status.strength, FORMED_PERCENT);
                match (main_planet == at, is_ready) {
                    (true, true) => Self::Attacking(target),
                    (true, false) => self,
                    (false, _) => Self::Forming { at, target, until: cycle.tick + FORMING_TICKS },
                }
            }
            _ => match status.objective(cycle) {
                Some((at, target)) => {
                    Self::Forming { at, target, until: cycle.tick + FORMING_TICKS }
                }
                None if cycle.holds(status.main_planet) => Self::Resting,
                None => fall_back(Self::Resting),
            },
        }
    }

    fn destination(self, cycle: &Cycle<'_>, status: &ArmyStatus<'_>) -> Destination {
        let at = |planet| Destination::at(planet, cycle.threat_at(planet) != Some(0));
        match self {
            Self::Resting => at(status.main_planet.key()),
            Self::Returning(planet) | Self::Attacking(planet) => at(planet),
            Self::Forming { at: planet, target, .. } => at(planet).facing(cycle.world, target),
        }
    }
}

/// Orders for the ships at the hacker's planet to guard it, and for the others to come.
fn escort(
    cycle: &Cycle<'_>,
    status: &ArmyStatus<'_>,
    hacker: ShipView<'_>,
    base: Destination,
) -> Vec<(Selection, Vec<Order>)> {
    let (guards, others): (Vec<_>, Vec<_>) = status
        .ships
        .iter()
        .partition(|it| it.planet().key() == hacker.planet().key() && it.key() != hacker.key());
    let guard = [Order::Guard(hacker.key())];
    let mut orders = base.orders(cycle.world, &others);
    orders.extend(squad::select(&guards, |it| it.orders() != guard).map(|it| (it, guard.into())));
    orders
}
