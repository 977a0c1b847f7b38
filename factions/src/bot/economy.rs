//! What the bot buys.

use phalanx_engine::math::Fx;
use phalanx_sim::{
    Action, FleetChange, FleetView, Place, Quota, ShipType, ShipView, Site, Treasury,
};

use super::build_list::{self, BuildRequest, buildable, one_at_each};
use super::{Cycle, site};

/// A factory spends at most about this many seconds of its work at once.
const LAUNCH_SECONDS: u32 = 3;
/// The percentage of a fleet's berths given to each combat ship type that is not in the flagship's
/// default complement.
const EXTRA_TYPE_PERCENT: u32 = 7;
/// The percentage that the types which are stronger than their price share instead.
const BARGAINS_PERCENT: u32 = 45;
/// The bot pauses its factories to pay for a source of metal or energy that costs up to this many
/// seconds of its income.
const INVESTMENT_SECONDS: u32 = 25;

pub(super) fn manage(cycle: &mut Cycle<'_>) {
    research(cycle);
    let (world, faction) = (cycle.world, cycle.faction());
    let held = world.planets().filter(|planet| planet.strength_of(faction) > 0);
    let ships: Vec<_> = held.flat_map(|planet| planet.ships_of(faction)).collect();
    let claim = claim(cycle, &ships);

    let list = build_list::list(cycle, &ships);
    // Factories spend metal as soon as it arrives, so refills are paused until a station or an
    // investment is paid for.
    let Treasury { metal, metal_income, .. } = cycle.me.treasury();
    let invests = list.iter().find(|(_, places)| !places.is_empty()).is_some_and(|(it, _)| {
        (it.produces.metal > 0 || it.produces.energy > 0)
            && (metal / 2..=metal_income.saturating_mul(INVESTMENT_SECONDS)).contains(&it.cost)
            && cycle.me.treasury().spare_energy() >= it.energy
    });
    let saves = claim.is_some() || invests;
    for fleet in world.fleets().filter(|fleet| fleet.faction() == faction) {
        if fleet.refills() == saves {
            cycle.actions.push(Action::Fleet(fleet.key(), FleetChange::Refill(!saves)));
        }
        let complement = complement(cycle, fleet);
        if complement != fleet.complement() {
            cycle.actions.push(Action::Fleet(fleet.key(), FleetChange::Complement(complement)));
        }
    }
    // Factories may launch ships before the build command runs, so reserve the metal that they
    // could spend.
    let refilling = world.fleets().any(|fleet| fleet.faction() == faction && fleet.refills());
    let factories = ships.iter().map(|ship| ship.ship_type().factory).fold(0, u32::saturating_add);
    let spare =
        metal.saturating_sub(factories.saturating_mul(LAUNCH_SECONDS * u32::from(refilling)));
    // Build each item that has a free site, until one must be saved up for. Each goes to another
    // planet, or two would choose the same site.
    let (mut spare, mut energy) = (spare, cycle.me.treasury().spare_energy());
    let mut busy = Vec::new();
    for (ship_type, mut places) in claim.into_iter().chain(list) {
        let is_short_of_energy = !busy.is_empty() && ship_type.energy > energy;
        if !places.is_empty() && (ship_type.cost > spare || is_short_of_energy) {
            return;
        }
        places.retain(|(planet, _)| !busy.contains(&planet.key()));
        let powered = energy.checked_div(ship_type.energy).unwrap_or(u32::MAX);
        let affordable = (spare / ship_type.cost.max(1)).min(powered).max(1);
        let mut rows = places.iter().map(|&(planet, count)| {
            (planet.key(), site::find(cycle, planet, ship_type, count.min(affordable)))
        });
        let Some((planet, row)) = rows.find(|(_, row)| !row.is_empty()) else { continue };
        let (ship, count) = (&ship_type.name, row.len() as u32);
        spare -= ship_type.cost * count;
        energy = energy.saturating_sub(ship_type.energy * count);
        busy.push(planet);
        cycle.actions.push(match row[..] {
            [at] => Action::Build { ship: ship.clone(), place: Place { planet, at } },
            _ => Action::BuildAll(planet, row.iter().map(|&at| Site::new(ship, at)).collect()),
        });
    }
}

/// Buys the cheapest upgrade. Upgrades that neither raise the damage or hull of all ships nor unlock
/// a source of metal count as three times their price.
fn research(cycle: &mut Cycle<'_>) {
    let open = cycle.world.rules().upgrades.iter().filter(|upgrade| {
        !upgrade.is_prize
            && !cycle.me.has_upgrade(&upgrade.name)
            && upgrade.needs.iter().all(|it| cycle.me.has_upgrade(it))
    });
    let next = open.min_by_key(|it| {
        let improves_all = it.ships.is_empty() && (it.boost.damage > 0 || it.boost.hull > 0);
        let unlocks = |ship: &ShipType| {
            ship.blueprint.as_ref().is_some_and(|own| own.needs.as_ref() == Some(&it.name))
        };
        let pays = cycle
            .world
            .rules()
            .ship_types
            .iter()
            .any(|ship| ship.produces.metal > 0 && unlocks(ship));
        it.science * if improves_all || pays { 1 } else { 3 }
    });
    if let Some(next) = next.filter(|next| next.science <= cycle.me.treasury().science) {
        cycle.actions.push(Action::Research(next.name.clone()));
    }
}

/// The flagship's default complement, with some berths reassigned to each other combat ship type
/// that the bot can build.
fn complement(cycle: &Cycle<'_>, fleet: FleetView<'_>) -> Vec<Quota> {
    let Some(flagship) = &fleet.flagship_type().flagship else { return Vec::new() };
    let is_new = |it: &&ShipType| {
        it.weapon.is_some()
            && it.speed > Fx::ZERO
            && it.flagship.is_none()
            && it.cloak.is_none()
            && flagship.complement.iter().all(|quota| quota.ship != it.name)
    };
    let (mut bargains, mut plain): (Vec<_>, Vec<_>) =
        buildable(cycle).filter(is_new).partition(|it| it.strength() > it.cost);
    bargains.truncate(4);
    plain.truncate(6);
    let shares = bargains.iter().map(|&it| (it, BARGAINS_PERCENT / bargains.len() as u32));
    let new = Vec::from_iter(shares.chain(plain.into_iter().map(|it| (it, EXTRA_TYPE_PERCENT))));
    let kept = 100 - new.iter().map(|it| it.1).sum::<u32>();
    let known = |quota: &&Quota| buildable(cycle).any(|it| it.name == quota.ship);
    let old = flagship
        .complement
        .iter()
        .filter(known)
        .map(|it| Quota::new(&it.ship, it.count * kept / 100));
    let quota = |(it, percent): (&ShipType, u32)| {
        Quota::new(&it.name, flagship.berths * percent / 100 / it.berths())
    };
    old.chain(new.into_iter().map(quota)).collect()
}

/// The station type that the bot claims planets with, if it has an income to pay for one.
pub(super) fn station<'a>(cycle: &Cycle<'a>) -> Option<&'a ShipType> {
    let earns = cycle.me.treasury().metal_income > 0;
    buildable(cycle).filter(|it| it.station && earns).min_by_key(|it| it.cost)
}

/// A request for a station on the planets that have one of the bot's builders, no threat and no
/// station.
fn claim<'a>(cycle: &Cycle<'a>, ships: &[ShipView<'a>]) -> Option<BuildRequest<'a>> {
    let builders = ships.iter().filter(|ship| ship.ship_type().builder && ship.is_finished());
    let free = builders
        .map(|builder| builder.planet())
        .filter(|&planet| cycle.threat(planet) == Some(0) && planet.station().is_none());
    let places = one_at_each(free);
    station(cycle).filter(|_| !places.is_empty()).map(|station| (station, places))
}
