//! What the bot buys.

use phalanx_engine::math::Fx;
use phalanx_sim::{
    Action, FleetChange, FleetView, PlanetView, Quota, ShipType, ShipView, Shortage,
};

use super::scouts::is_scout;
use super::{Turn, site};
use crate::roster::percent_of;

/// It builds a reactor when less energy than this is free.
const LOW_ENERGY: u32 = 60;
/// Its factories can spend this percentage of its income, which leaves the rest to build with.
const FACTORY_PERCENT: u32 = 75;
/// A factory spends at most about this many seconds of its work at once.
const LAUNCH_SECONDS: u32 = 3;
/// It adds a fleet once its fleets are this percentage full.
const FULL_PERCENT: u32 = 85;
/// It keeps guns at a border worth this many seconds of its income.
const BORDER_SECONDS: u64 = 6;
/// The percentage of a fleet's berths that it gives to each type that research has unlocked.
const NOVELTY_PERCENT: u32 = 7;

/// A type to build, and the planets where it may go.
type Wish<'a> = (&'a ShipType, Vec<PlanetView<'a>>);

pub(super) fn manage(turn: &mut Turn<'_>) {
    research(turn);
    let (world, faction) = (turn.world, turn.faction());
    let held = world.planets().filter(|planet| planet.strength_of(faction) > 0);
    let ships: Vec<_> = held.flat_map(|planet| planet.ships_of(faction)).collect();
    let claim = claim(turn, &ships);

    // Factories take metal as it comes, so they stop until a station is paid for.
    let metal = turn.me.treasury().metal;
    let saves = claim.is_some();
    for fleet in world.fleets().filter(|fleet| fleet.faction() == faction) {
        if fleet.refills() == saves {
            turn.actions.push(Action::Fleet(fleet.key(), FleetChange::Refill(!saves)));
        }
        let complement = complement(turn, fleet);
        if complement != fleet.complement() {
            turn.actions.push(Action::Fleet(fleet.key(), FleetChange::Complement(complement)));
        }
    }
    // Factories may launch before its command runs, so it leaves them what they could take.
    let refilling = world.fleets().any(|fleet| fleet.faction() == faction && fleet.refills());
    let factories = ships.iter().map(|ship| ship.ship_type().factory).fold(0, u32::saturating_add);
    let spare =
        metal.saturating_sub(factories.saturating_mul(LAUNCH_SECONDS * u32::from(refilling)));
    // It saves up for the first wish that it has room for.
    for (ship_type, places) in claim.into_iter().chain(wishes(turn, &ships)) {
        if !places.is_empty() && ship_type.cost > spare {
            return;
        }
        let place = places.iter().find_map(|&planet| site::find(turn, planet, ship_type));
        if let Some(place) = place {
            return turn.actions.push(Action::Build { ship: ship_type.name.clone(), place });
        }
    }
}

/// Buys the cheapest upgrade, counting those that improve no ship as dearer.
fn research(turn: &mut Turn<'_>) {
    let open = turn.world.rules().upgrades.iter().filter(|upgrade| {
        !turn.me.has_upgrade(&upgrade.name)
            && upgrade.needs.iter().all(|it| turn.me.has_upgrade(it))
    });
    let next = open.min_by_key(|it| {
        let improves_all = it.ships.is_empty() && (it.boost.damage > 0 || it.boost.hull > 0);
        it.science * if improves_all { 1 } else { 3 }
    });
    if let Some(next) = next.filter(|next| next.science <= turn.me.treasury().science) {
        turn.actions.push(Action::Research(next.name.clone()));
    }
}

/// The flagship's own complement, less some berths for each fighting type that is unlocked.
fn complement(turn: &Turn<'_>, fleet: FleetView<'_>) -> Vec<Quota> {
    let Some(flagship) = &fleet.flagship_type().flagship else { return Vec::new() };
    let is_new = |it: &&ShipType| {
        it.blueprint.as_ref().is_some_and(|blueprint| blueprint.needs.is_some())
            && it.weapon.is_some()
            && it.speed > Fx::ZERO
            && it.flagship.is_none()
            && flagship.complement.iter().all(|quota| quota.ship != it.name)
    };
    let new: Vec<_> = buildable(turn).filter(is_new).take(8).collect();
    let kept = 100 - NOVELTY_PERCENT * new.len() as u32;
    let known = |quota: &&Quota| buildable(turn).any(|it| it.name == quota.ship);
    let old = flagship
        .complement
        .iter()
        .filter(known)
        .map(|it| Quota::new(&it.ship, it.count * kept / 100));
    let count = |it: &ShipType| flagship.berths * NOVELTY_PERCENT / 100 / it.energy.max(1);
    old.chain(new.into_iter().map(|it| Quota::new(&it.name, count(it)))).collect()
}

fn buildable<'a>(turn: &Turn<'a>) -> impl Iterator<Item = &'a ShipType> + use<'a> {
    let me = turn.me;
    turn.world.rules().ship_types.iter().filter(move |it| me.require_blueprint(it).is_ok())
}

pub(super) fn station<'a>(turn: &Turn<'a>) -> Option<&'a ShipType> {
    buildable(turn).filter(|it| it.station).min_by_key(|it| it.cost)
}

/// A station, for each quiet planet that has a builder of the bot's and no station.
fn claim<'a>(turn: &Turn<'a>, ships: &[ShipView<'a>]) -> Option<Wish<'a>> {
    let builders = ships.iter().filter(|ship| ship.ship_type().builder && ship.is_finished());
    let free = builders.map(|builder| builder.planet()).filter(|&planet| {
        turn.threat(planet) == Some(0) && !planet.ships().any(|ship| ship.ship_type().station)
    });
    let places: Vec<_> = free.collect();
    station(turn)
        .filter(|_| !places.is_empty() && turn.me.treasury().metal_income > 0)
        .map(|station| (station, places))
}

/// What it wants next, the most pressing first.
fn wishes<'a>(turn: &Turn<'a>, ships: &[ShipView<'a>]) -> Vec<Wish<'a>> {
    let treasury = turn.me.treasury();
    let sum = |figure: fn(&ShipType) -> u32| {
        ships.iter().map(|it| u64::from(figure(it.ship_type()))).sum::<u64>()
    };
    let best = |worth: fn(&ShipType) -> u32| {
        let useful = buildable(turn).filter(|it| !it.station && worth(it) > 0);
        useful.max_by_key(|it| u64::from(worth(it)) * 1_000 / u64::from(it.cost.max(1)))
    };
    let at_home =
        |ship_type: Option<&'a ShipType>| ship_type.map(|it| (it, heartland(turn, ships, it)));

    let energy = sum(|it| it.produces.energy).saturating_sub(sum(|it| it.energy));
    let fleets = turn.world.fleets().filter(|fleet| fleet.faction() == turn.faction());
    let berths = fleets
        .filter_map(|it| it.flagship_type().flagship.as_ref())
        .map(|it| u64::from(it.berths))
        .sum();
    let crew =
        sum(|it| if it.speed > Fx::ZERO && it.flagship.is_none() { it.energy.max(1) } else { 0 });
    let is_full = crew >= percent_of(berths, FULL_PERCENT);
    let is_rich = treasury.metal > turn.world.rules().economy.max_metal / 8;
    let spends =
        percent_of(treasury.metal_income.into(), if is_rich { 200 } else { FACTORY_PERCENT });
    let flagship = buildable(turn)
        .filter_map(|it| Some((it.flagship.as_ref()?.berths, it)))
        .max_by_key(|it| it.0);
    let is_dark = energy < u64::from(LOW_ENERGY)
        || treasury.shortage == Some(Shortage::Energy) && energy < 200;
    let is_blind = !ships.iter().any(|ship| is_scout(ship.ship_type()));
    [
        at_home(best(|it| it.produces.energy).filter(|_| is_dark)),
        at_home(
            best(|it| it.factory)
                .filter(|it| !is_full && sum(|it| it.factory) + u64::from(it.factory) / 2 < spends),
        ),
        at_home(best(|it| it.produces.metal)),
        at_home(flagship.map(|it| it.1).filter(|_| is_full)),
        defences(turn, ships),
        at_home(best(|it| it.produces.science)),
        at_home(buildable(turn).find(|it| is_scout(it)).filter(|_| is_blind && is_rich)),
    ]
    .into_iter()
    .flatten()
    .collect()
}

/// Its team's quiet planets that have room for one more of a type, those off the border first.
fn heartland<'a>(
    turn: &Turn<'a>,
    ships: &[ShipView<'a>],
    ship_type: &ShipType,
) -> Vec<PlanetView<'a>> {
    let limit =
        ship_type.blueprint.as_ref().and_then(|it| it.per_planet).map_or(usize::MAX, usize::from);
    let alike: Vec<_> = ships.iter().filter(|it| it.ship_type().name == ship_type.name).collect();
    let has_room = |planet: PlanetView<'_>| {
        alike.iter().filter(|it| it.planet().key() == planet.key()).count() < limit
    };
    let is_mine = |planet: PlanetView<'_>| {
        planet.owner() == Some(turn.faction()) || Some(planet.key()) == turn.me.home()
    };
    let mut planets: Vec<_> = turn
        .world
        .planets()
        .filter(|&it| is_mine(it) && turn.holds(it) && turn.threat(it) == Some(0) && has_room(it))
        .collect();
    // Factories and flagships are better near the front.
    let is_forward = ship_type.factory > 0 || ship_type.flagship.is_some();
    planets.sort_by_key(|&planet| is_border(turn, planet) != is_forward);
    planets
}

fn is_border(turn: &Turn<'_>, planet: PlanetView<'_>) -> bool {
    planet.neighbours().any(|next| !turn.holds(next))
}

/// Guns for the planets that a wave is aimed at, and for its home while that is on the border.
fn defences<'a>(turn: &Turn<'a>, ships: &[ShipView<'a>]) -> Option<Wish<'a>> {
    let is_gun = |it: &ShipType| {
        it.weapon.is_some() && it.speed == Fx::ZERO && it.forcefield == Fx::ZERO && !it.station
    };
    let guns: Vec<_> = buildable(turn).filter(|it| is_gun(it)).collect();
    let built: Vec<_> = ships.iter().filter(|ship| is_gun(ship.ship_type())).collect();
    let standing = BORDER_SECONDS * u64::from(turn.me.treasury().metal_income);
    let waves = turn.waves();
    let lacking = turn.world.planets().filter(|&planet| {
        let here = built.iter().filter(|gun| gun.planet().key() == planet.key());
        let worth: u64 = here.map(|gun| u64::from(gun.figures().strength)).sum();
        let wave: u64 =
            waves.iter().filter(|it| it.target == planet.key()).map(|it| it.strength).sum();
        let is_exposed = Some(planet.key()) == turn.me.home() && is_border(turn, planet);
        planet.owner() == Some(turn.faction())
            && worth < (wave / 2).max(standing * u64::from(is_exposed))
    });
    let gun = *guns.get(built.len().checked_rem(guns.len())?)?;
    Some((gun, lacking.collect()))
}
