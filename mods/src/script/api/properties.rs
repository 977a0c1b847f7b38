//! The properties that scripts can read, such as `planet.owner` and `ship.hull`.

use std::collections::BTreeSet;
use std::sync::Arc;

use phalanx_engine::math::{Fx, Vec2};
use phalanx_factions::squad;
use phalanx_sim::{FactionView, FleetView, PLAYER, PlanetView, ShipType, ShipView, Standing};
use rhai::Dynamic;

use crate::script::args::{Outcome, give, unknown};
use crate::script::call::Call;
use crate::script::meter::charge;
use crate::script::thing::{Ship, Thing, describe_type};

/// Defines the names and docs of one type's properties, and the function that reads them.
macro_rules! properties {
    ($table:ident, fn $read:ident($call:tt, $it:ident: $view:ty) { $($name:literal, $doc:literal => $value:expr;)* }) => {
        const $table: &[(&str, &str)] = &[$(($name, $doc)),*];

        fn $read($call: &Call<'_>, $it: $view, name: &str) -> Outcome {
            match name {
                $($name => give($value),)*
                _ => Err(unknown("property", name, $table.iter().map(|it| it.0))),
            }
        }
    };
}

properties!(PLANET, fn of_planet(call, it: PlanetView<'_>) {
    "name", "Its name." => it.name();
    "owner", "The faction that owns it, or `()`." => it.owner();
    "position", "Its position on the galaxy map." => it.position();
    "radius", "How far from its centre ships can be sent, or `()`." => it.radius();
    "richness", "The percentage of their usual metal that ships produce here." => it.richness();
    "neighbours", "A list of the planets that its wormholes lead to." => Vec::from_iter(it.gates().iter().map(|gate| gate.to));
    "is_friendly", "Whether `me` or an ally owns it." => squad::is_friendly(it.world(), it, call.me());
    "strength", "The strength of `me` here." => charge_for_strengths(it)?.strength_of(call.me());
    "allies", "The strength of the allies of `me` here." => charge_for_strengths(it)?.allied_strength(call.me());
    "threat", "The strength here that is hostile to `me`." => charge_for_strengths(it)?.threat_to(call.me());
    "is_contested", "Whether factions that are hostile to each other are both here." => charge_for_strengths(it)?.is_contested();
    "ship_count", "How many ships are here." => it.ships().len();
    "station", "Its command station, or `()`." => charge(it.ships().len() / 16).map(|()| it.station())?;
});

properties!(FACTION, fn of_faction(call, it: FactionView<'_>) {
    "name", "Its name." => it.name();
    "kind", "The name of its kind." => it.kind();
    "team", "The name of its team, or `()`." => it.team();
    "home", "The planet that it began on, or `()`." => it.home();
    "is_player", "Whether it is a seat." => it.kind() == PLAYER;
    "is_hostile", "Whether it is an enemy of `me`." => call.world()?.are_hostile(call.me(), it.key());
    "is_defeated", "Whether it has resigned, or its side is out of the match." => it.standing() == Standing::Defeated;
    "metal", "The metal that it has." => it.treasury().metal;
    "science", "The science that it has." => it.treasury().science;
    "income", "The metal that it earns in a second." => it.treasury().metal_income;
    "energy", "The energy that it has to spare." => it.treasury().spare_energy();
    "ships_lost", "How many of its ships have been destroyed." => it.ships_lost();
    "strength", "Its strength throughout the galaxy." => charge(call.world()?.planets().len()).and(call.world()).map(|world| squad::total_strength(world, it.key()))?;
});

properties!(SHIP, fn of_ship(_, it: ShipView<'_>) {
    "exists", "Whether it is still there. A ship that was kept in `data` may be gone, and then has no other property." => !it.is_wreck();
    "planet", "The planet that it is at." => it.planet().key();
    "faction", "The faction that owns it." => it.faction();
    "type", "The name of its type." => it.ship_type().name.as_str();
    "position", "Where it is." => it.position();
    "hull", "What is left of its hull." => it.hull();
    "shield", "What is left of its shield." => it.shield();
    "max_hull", "Its hull when undamaged, with upgrades and boosts." => it.stats().hull;
    "speed", "How far it can go in a second." => it.stats().speed;
    "range", "How far its weapon reaches." => it.stats().range;
    "damage", "The damage of one of its shots." => it.stats().damage;
    "strength", "Its combat strength." => it.strength();
    "target", "The ship that its weapon is aimed at, or `()`." => it.target().map(|key| Ship { key, seen_at: it.planet().key() });
    "order", "The order that it is carrying out, or `()`." => it.order();
    "fire_stance", "When it fires without an order." => it.fire_stance().name();
    "move_stance", "How it moves in a fight." => it.move_stance().name();
    "is_idle", "Whether it has no current or queued order." => squad::is_idle(it);
    "is_finished", "Whether it is built." => it.is_finished();
    "is_cloaked", "Whether it has a cloak that is up." => it.is_cloaked();
    "passengers", "How many ships it carries." => it.passengers();
    "fleet", "Its fleet, or `()`." => it.fleet();
});

properties!(GROUP, fn of_group(call, it: &[Ship]) {
    "strength", "The total strength of its ships." => squad::strength(&call.find_all(it)?);
    "position", "The centre of its ships, or `()`." => Vec2::mean(call.find_all(it)?.iter().map(|ship| ship.position()));
});

properties!(FLEET, fn of_fleet(call, it: FleetView<'_>) {
    "name", "Its name." => it.name();
    "faction", "The faction that owns it." => it.faction();
    "planet", "Where its flagship is, or was lost." => it.flagship_place().planet;
    "flagship", "Its flagship, or `()`." => charge(call.world()?.planets().len() / 2).map(|()| it.flagship())?;
    "ships", "The group of its ships." => {
        let world = call.world()?;
        charge(world.planets().len() as u64 + world.ship_count() / 8)?;
        it.ships().map(Ship::from).collect::<Arc<[Ship]>>()
    };
});

properties!(TYPE, fn of_type(_, it: &ShipType) {
    "name", "Its name." => it.name.as_str();
    "hull", "Its hull." => it.hull;
    "speed", "How far it goes in a second. A structure has 0." => it.speed;
    "range", "How far its weapon reaches." => it.weapon.as_ref().map_or(Fx::ZERO, |weapon| weapon.range);
    "cost", "Its price in metal." => it.cost;
    "strength", "The combat strength of one ship." => it.strength();
});

properties!(POINT, fn of_point(_, it: Vec2) {
    "x", "Its horizontal coordinate." => it.x.round();
    "y", "Its vertical coordinate." => it.y.round();
});

/// The property tables, each with the name that the API reference uses for its type.
pub(in crate::script) const TABLES_BY_TYPE: &[(&str, &[(&str, &str)])] = &[
    ("planet", PLANET),
    ("faction", FACTION),
    ("ship", SHIP),
    ("group", GROUP),
    ("fleet", FLEET),
    ("ship type", TYPE),
    ("point", POINT),
];

/// The keys of the maps that the API gives to a script.
const KEYS: [&str; 6] = ["phase", "ships", "player", "value", "point", "ship"];

/// Returns every property name, without duplicates.
pub(in crate::script) fn names() -> impl Iterator<Item = &'static str> {
    let names = TABLES_BY_TYPE.iter().flat_map(|(_, properties)| *properties).map(|it| it.0);
    BTreeSet::from_iter(names.chain(KEYS)).into_iter()
}

pub(in crate::script) fn get(call: &mut Call<'_>, value: &Dynamic, name: &str) -> Outcome {
    match value.read_lock::<Thing>().as_deref() {
        Some(&Thing::Store(store)) => call.store(store)?.get(name),
        Some(&Thing::Planet(key)) => of_planet(call, call.planet(key)?, name),
        Some(&Thing::Faction(key)) => of_faction(call, call.faction(key)?, name),
        Some(&Thing::Ship(ship)) => match call.find(ship)? {
            Some(ship) => of_ship(call, ship, name),
            None if name == "exists" => give(false),
            None => Err(format!("{} is gone: ask `.exists` first", ship.key)),
        },
        Some(Thing::Group(ships)) => of_group(call, ships, name),
        Some(&Thing::Fleet(key)) => {
            of_fleet(call, call.world()?.fleet(key).ok_or("the fleet is gone")?, name)
        }
        Some(&Thing::Type(place)) => of_type(call, &call.context.rules().ship_types[place], name),
        Some(&Thing::Point(at)) => of_point(call, at, name),
        _ if name == "exists" && value.is_unit() => give(false),
        _ => Err(format!("{} has no property `{name}`", describe_type(value))),
    }
}

/// Charges for reading each faction's strength at a planet, and returns the planet.
pub(super) fn charge_for_strengths(planet: PlanetView<'_>) -> Result<PlanetView<'_>, String> {
    charge(planet.strengths().count()).map(|()| planet)
}
