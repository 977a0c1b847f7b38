//! Describing the entity that a path in the state points to, as text and as a map, for a hunt.

use phalanx_engine::math::{Fx, Vec2};
use phalanx_engine::repair::{Path, Segment};
use phalanx_engine::{Frame, KeyKind};
use phalanx_qa::hunt::{Dot, Map, Place};
use phalanx_sim::{FactionKey, Gate, PlanetView, ShipView, SpaceWar, World, kinds};

/// The most ships on a map. More would only slow the page down.
const MAX_SHIPS: usize = 4000;

pub(crate) fn locate(frame: &Frame<SpaceWar>, path: &Path) -> Place {
    let (world, step) = (frame.world(), frame.step());
    let key = |wanted| path.keys().find(|(kind, _)| *kind == wanted).map(|(_, key)| key);
    if let Some(key) = key(kinds::Faction::NAME) {
        let faction = world.factions().find(|faction| faction.key().number() == key);
        let about = faction
            .map(|faction| format!("{} ({})", faction.name(), kind_of(world, faction.kind())));
        // A faction has no one place, so the map shows where most of its ships are.
        let home = faction.and_then(|faction| {
            let fleets = world.planets().map(|at| (at.ships_of(faction.key()).count(), at));
            fleets.filter(|(ships, _)| *ships > 0).max_by_key(|(ships, _)| *ships)
        });
        return Place::new(about, home.map(|(_, planet)| map(world, planet, step, None, None)));
    }
    if let [.., Segment::Field(field), Segment::Entry(kind)] = &path.0[..path.0.len().min(3)]
        && field == "shared"
    {
        let about = format!(
            "what all factions share of the kind {}",
            kind_of(world, kind.trim_matches('"'))
        );
        return Place::new(Some(about), None);
    }
    let planet = key(kinds::Planet::NAME)
        .and_then(|key| world.planets().find(|planet| planet.key().number() == key));
    let Some(planet) = planet else { return Place::default() };
    let ship = key(kinds::Ship::NAME);
    let about = match ship {
        Some(key) => planet.ships().find(|ship| ship.key().number() == key).map(|ship| {
            let (kind, owner) = (&ship.ship_type().name, name_of(world, ship.faction()));
            format!("{kind} of the faction {owner}, at the planet {}", planet.name())
        }),
        None => Some(planet.name().to_owned()),
    };
    Place::new(about, Some(map(world, planet, step, ship, gate_in(path))))
}

/// Returns the index of the gate that a path points into, among its planet's gates.
fn gate_in(path: &Path) -> Option<usize> {
    match &path.field().0[..] {
        [Segment::Field(field), Segment::Entry(place), ..] if field == "gates" => {
            place.parse().ok()
        }
        _ => None,
    }
}

/// Names a kind of faction, and also its mod if a script defines it.
fn kind_of(world: &World, kind: &str) -> String {
    match world.rules().mods.of_kind(kind) {
        Some(script) => format!("{kind}, of the mod {}", script.pack),
        None => kind.into(),
    }
}

fn name_of(world: &World, faction: FactionKey) -> &str {
    world.faction(faction).map_or("nobody", |faction| faction.name())
}

fn map(
    world: &World,
    planet: PlanetView<'_>,
    step: u64,
    marked_ship: Option<u32>,
    marked_gate: Option<usize>,
) -> Map {
    let dot = |at: Vec2, radius: Fx, group: &str, is_marked| {
        Dot::new([at.x.to_f64(), at.y.to_f64()], radius.to_f64(), group, is_marked)
    };
    let gates = planet.gates().iter().enumerate();
    let gates =
        gates.map(|(place, it)| dot(it.at, Gate::RADIUS, "wormholes", marked_gate == Some(place)));
    let is_marked = |ship: ShipView<'_>| marked_ship == Some(ship.key().number());
    let stride = planet.ships().len().div_ceil(MAX_SHIPS).max(1);
    let ships = planet.ships().enumerate();
    let ships = ships.filter(|&(row, ship)| row % stride == 0 || is_marked(ship));
    let ships = ships.map(|(_, it)| {
        dot(it.position(), it.ship_type().radius, name_of(world, it.faction()), is_marked(it))
    });
    let thinned = if stride > 1 { format!(", one ship in {stride}") } else { String::new() };
    Map::new(format!("The planet {} on step {step}{thinned}", planet.name()), gates.chain(ships))
}
