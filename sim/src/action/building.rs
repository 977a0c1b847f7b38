//! Spending metal on ships, and getting it back.

use phalanx_engine::math::{Fx, Vec2};
use phalanx_engine::{CommandCtx, Refusal, State};

use crate::limits::{MAX_SITES, check_count, check_point};
use crate::world::{Group, Planet, marks, missing};
use crate::{
    Block, FactionKey, Gate, Place, PlanetKey, PlanetView, Selection, ShipType, ShipView, World,
    create,
};

/// A building site starts with this fraction of its hull, and gains the rest as it is built.
const SITE_HULL_DIVISOR: i32 = 4;

/// One ship to [build](crate::Action::BuildAll), and where.
#[derive(State, Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Site {
    /// The name of its type.
    pub ship: String,
    /// Its position.
    pub at: Vec2,
}

impl Site {
    /// A site for one ship of the type `ship`.
    pub fn new(ship: impl Into<String>, at: Vec2) -> Self {
        Self { ship: ship.into(), at }
    }
}

impl World {
    /// Returns the reason that `faction` cannot [build](crate::Action::Build) this ship now, if
    /// any.
    pub fn check_build(
        &self,
        faction: FactionKey,
        ship: &str,
        place: Place,
    ) -> Result<(), Refusal> {
        let (builder, ship_type) = (self.faction_view(faction)?, self.rules.require(ship)?);
        builder.require_blueprint(ship_type)?;
        let planet = self.planet(place.planet).ok_or_else(|| missing(place.planet))?;
        check_planet(planet, faction, ship_type)?;
        check_site(planet, faction, ship_type, place)?;
        builder.treasury().require_for(ship_type, 1)?;
        self.require_resources(faction, &ship_type.resource_cost, 1)
    }
}

fn check_planet(
    planet: PlanetView<'_>,
    faction: FactionKey,
    ship_type: &ShipType,
) -> Result<(), Refusal> {
    let (name, ship) = (planet.name(), &ship_type.name);
    let is_ours = planet.owner().is_some_and(|owner| planet.world.are_allied(faction, owner));
    let limit = ship_type.blueprint.as_ref().and_then(|blueprint| blueprint.per_planet);
    let alike = || planet.count_of(faction, ship);
    let is_builder = |it: ShipView<'_>| it.ship_type().builder && it.is_finished();
    // The builder is checked first, so that a refusal reveals nothing about a planet under fog.
    let problem = if ship_type.station && !planet.ships_of(faction).any(is_builder) {
        Refusal::unavailable(format!("you have no builder at {name}"))
    } else if ship_type.station && planet.station().is_some() {
        Refusal::unavailable(format!("{name} already has a command station"))
    } else if !ship_type.station && !is_ours {
        Refusal::not_permitted(format!("{name} is not yours"))
    } else if let Some(limit) = limit.filter(|&limit| alike() >= usize::from(limit)) {
        Refusal::over_limit(format!("you are at the limit of {limit} for the {ship} at {name}"))
    } else {
        return Ok(());
    };
    Err(problem)
}

fn check_site(
    planet: PlanetView<'_>,
    faction: FactionKey,
    ship_type: &ShipType,
    place: Place,
) -> Result<(), Refusal> {
    check_point(place.at)?;
    if planet.planet.confine(place.at) != place.at {
        return Err(Refusal::invalid(format!("that is too far from {}", planet.name())));
    }
    let touches = |at, radius: Fx| place.at.is_within(ship_type.radius + radius, at);
    if planet.gates().iter().any(|gate| touches(gate.at, Gate::RADIUS)) {
        return Err(Refusal::unavailable("a wormhole is in the way"));
    }
    let mut fixed =
        planet.ships().filter(|it| it.ship_type().speed == Fx::ZERO || !it.is_finished());
    // A refusal must not reveal a cloaked ship, so a site may overlap one.
    match fixed
        .find(|it| touches(it.position(), it.ship_type().radius) && !it.is_hidden_from(faction))
    {
        Some(other) => {
            Err(Refusal::unavailable(format!("the {} is in the way", other.ship_type().name)))
        }
        None => Ok(()),
    }
}

pub(super) fn build(
    cx: &mut CommandCtx,
    world: &mut World,
    faction: FactionKey,
    ship: &str,
    place: Place,
) -> Result<(), Refusal> {
    world.check_build(faction, ship, place)?;
    let rules = world.rules.clone();
    let ship_type = rules.require(ship)?;
    let (cost, seconds) = (ship_type.cost, ship_type.blueprint.as_ref().map_or(1, |it| it.seconds));
    let row = create::site(cx, world, faction, place.planet, &Block::new(ship, 1, place.at))?;
    world.faction_at(faction).treasury.metal -= cost;
    world.pay(faction, &ship_type.resource_cost, 1);
    let ships = &mut world.planet_at(place.planet).ships;
    ships.hull.edit()[row] = ships.hull[row] / SITE_HULL_DIVISOR;
    ships.shield.edit()[row] = Fx::ZERO;
    ships.set_extra(marks::BUILDING, row, seconds.into());
    Ok(())
}

/// Starts each site that can be built. It is refused only if none can, with the first one's reason.
pub(super) fn build_all(
    cx: &mut CommandCtx,
    world: &mut World,
    faction: FactionKey,
    planet: PlanetKey,
    sites: &[Site],
) -> Result<(), Refusal> {
    check_count("building sites", sites.len() as u64, MAX_SITES)?;
    let mut results = Vec::from_iter(
        sites.iter().map(|it| build(cx, world, faction, &it.ship, Place { planet, at: it.at })),
    );
    results.sort_by_key(Result::is_err);
    results
        .into_iter()
        .next()
        .unwrap_or_else(|| Err(Refusal::invalid("the list of sites is empty")))
}

pub(super) fn scrap(
    world: &mut World,
    faction: FactionKey,
    ships: &Selection,
) -> Result<(), Refusal> {
    let groups = ships.groups(world, faction)?;
    let (mut refund, mut fleets) = (0, Vec::new());
    for ship in groups.iter().flat_map(|group| group.ships(world)) {
        if ship.ship_type().vital {
            return Err(Refusal::invalid(format!(
                "the {} cannot be scrapped",
                ship.ship_type().name
            )));
        }
        if ship.passengers() > 0 {
            let name = &ship.ship_type().name;
            return Err(Refusal::unavailable(format!("the {name} must be unloaded first")));
        }
        let whole = u64::from(ship.ship_type().cost) * u64::from(world.rules.economy.scrap_refund);
        let hull = ship.stats().hull;
        refund +=
            whole * ship.hull().min(hull).wide().unsigned_abs() / hull.wide().unsigned_abs() / 100;
        fleets.extend(ship.led_fleet());
    }
    world.disband(&fleets);
    for Group { planet, rows } in groups {
        world.adjust_energy_supply(planet, &rows, u32::saturating_sub);
        world.release(planet, &rows);
        let Planet { ships, pending_hooks, at_rest, .. } = world.planet_at(planet);
        let is_scrapped = |row: usize| rows.binary_search(&(row as u32)).is_ok();
        pending_hooks.retain(|hook| !ships.find(hook.ship).is_some_and(is_scrapped));
        ships.remove(&rows);
        *at_rest = false;
    }
    world.earn(faction, refund);
    Ok(())
}
