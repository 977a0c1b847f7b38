//! What the bot wants to build, and where.

use phalanx_engine::math::Fx;
use phalanx_sim::{PlanetView, ShipType, ShipView};

use super::scouts::is_scout;
use super::{Cycle, raids};
use crate::roster::percent_of;

/// The bot builds a reactor when less than this percentage of its energy is free.
const LOW_ENERGY_PERCENT: u32 = 12;
/// The bot adds factories until they can spend this percentage of its income, which leaves the rest
/// for construction.
const FACTORY_PERCENT: u32 = 75;
/// The bot adds a fleet once its fleets are this percentage full.
const FULL_PERCENT: u32 = 85;
/// The bot keeps guns worth this many seconds of its income at each border planet.
const BORDER_SECONDS: u64 = 4;

/// A type to build, and the planets where it may go, each with the number that it needs.
pub(super) type BuildRequest<'a> = (&'a ShipType, Vec<(PlanetView<'a>, u32)>);

pub(super) fn one_at_each<'a>(
    planets: impl IntoIterator<Item = PlanetView<'a>>,
) -> Vec<(PlanetView<'a>, u32)> {
    planets.into_iter().map(|planet| (planet, 1)).collect()
}

/// The ship types whose blueprints the bot has.
pub(super) fn buildable<'a>(cycle: &Cycle<'a>) -> impl Iterator<Item = &'a ShipType> + use<'a> {
    let me = cycle.me;
    cycle.world.rules().ship_types.iter().filter(move |it| me.require_blueprint(it).is_ok())
}

/// The things that the bot wants to build next, the most urgent first.
pub(super) fn list<'a>(cycle: &Cycle<'a>, ships: &[ShipView<'a>]) -> Vec<BuildRequest<'a>> {
    let treasury = cycle.me.treasury();
    let sum = |stat: fn(&ShipType) -> u32| {
        ships.iter().map(|it| u64::from(stat(it.ship_type()))).sum::<u64>()
    };
    let best = |worth: fn(&ShipType) -> u32| {
        let useful = buildable(cycle).filter(|it| !it.station && worth(it) > 0);
        useful.max_by_key(|it| u64::from(worth(it)) * 1_000 / u64::from(it.cost.max(1)))
    };
    let at_home = |ship_type: Option<&'a ShipType>| {
        ship_type.map(|it| (it, one_at_each(safe_planets(cycle, ships, it))))
    };

    let supply = sum(|it| it.produces.energy);
    let energy = supply.saturating_sub(sum(|it| it.energy));
    let fleets = cycle.world.fleets().filter(|fleet| fleet.faction() == cycle.faction());
    let berths = fleets
        .filter_map(|it| it.flagship_type().flagship.as_ref())
        .map(|it| u64::from(it.berths))
        .sum();
    let crew =
        sum(|it| if it.speed > Fx::ZERO && it.flagship.is_none() { it.energy.max(1) } else { 0 });
    let is_full = crew >= percent_of(berths, FULL_PERCENT);
    let is_rich = treasury.metal > cycle.world.rules().economy.max_metal / 8;
    let spends =
        percent_of(treasury.metal_income.into(), if is_rich { 200 } else { FACTORY_PERCENT });
    let flagship = buildable(cycle)
        .filter_map(|it| Some((it.flagship.as_ref()?.berths, it)))
        .max_by_key(|it| it.0);
    let is_low_on_energy = energy < percent_of(supply, LOW_ENERGY_PERCENT);
    let has_no_scout = !ships.iter().any(|ship| is_scout(ship.ship_type()));
    [
        at_home(best(|it| it.produces.energy).filter(|_| is_low_on_energy)),
        at_home(
            best(|it| it.factory)
                .filter(|it| !is_full && sum(|it| it.factory) + u64::from(it.factory) / 2 < spends),
        ),
        at_home(best(|it| it.produces.metal)),
        defences(cycle, ships),
        at_home(raids::lacking(cycle, ships)),
        at_home(flagship.map(|it| it.1).filter(|_| is_full)),
        at_home(best(|it| it.produces.science)),
        at_home(buildable(cycle).find(|it| is_scout(it)).filter(|_| has_no_scout && is_rich)),
    ]
    .into_iter()
    .flatten()
    .collect()
}

/// The bot's unthreatened planets that have room for one more ship of this type. Interior planets
/// come first, except for factories and flagships.
fn safe_planets<'a>(
    cycle: &Cycle<'a>,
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
        planet.owner() == Some(cycle.faction()) || Some(planet.key()) == cycle.me.home()
    };
    let mut planets: Vec<_> = cycle
        .world
        .planets()
        .filter(|&it| is_mine(it) && cycle.holds(it) && cycle.threat(it) == Some(0) && has_room(it))
        .collect();
    // Factories and flagships are better near the front.
    let is_forward = ship_type.factory > 0 || ship_type.flagship.is_some();
    planets.sort_by_key(|&planet| is_border(cycle, planet) != is_forward);
    planets
}

fn is_border(cycle: &Cycle<'_>, planet: PlanetView<'_>) -> bool {
    planet.neighbours().any(|next| !cycle.holds(next))
}

/// Guns for the planets that a wave is aimed at, and for its borders.
fn defences<'a>(cycle: &Cycle<'a>, ships: &[ShipView<'a>]) -> Option<BuildRequest<'a>> {
    let is_gun = |it: &ShipType| {
        it.weapon.is_some() && it.speed == Fx::ZERO && it.forcefield == Fx::ZERO && !it.station
    };
    let guns: Vec<_> = buildable(cycle).filter(|it| is_gun(it)).collect();
    let built: Vec<_> = ships.iter().filter(|ship| is_gun(ship.ship_type())).collect();
    let standing = BORDER_SECONDS * u64::from(cycle.me.treasury().metal_income);
    let gun = *guns.get(built.len().checked_rem(guns.len())?)?;
    let own = cycle.world.planets().filter(|planet| planet.owner() == Some(cycle.faction()));
    let lacking = own.filter_map(|planet| {
        let here = built.iter().filter(|gun| gun.planet().key() == planet.key());
        let worth: u64 = here.map(|gun| u64::from(gun.stats().strength)).sum();
        let wave = cycle.waves_at(planet.key());
        let wanted = (wave / 2).max(standing * u64::from(is_border(cycle, planet)));
        let count = wanted.saturating_sub(worth).div_ceil(gun.strength().max(1).into());
        (count > 0).then(|| (planet, u32::try_from(count).unwrap_or(u32::MAX)))
    });
    Some((gun, lacking.collect()))
}
