//! Orders to ships: checking them, queueing them, and beginning each in its turn.

mod begin;
pub(crate) mod formation;
mod plans;
pub(crate) mod steering;

pub(crate) use begin::Dispatch;
use formation::Formation;
use phalanx_engine::math::{Fx, Vec2};
use phalanx_engine::{Refusal, State};
pub(crate) use plans::{Plans, follow_plans};

use crate::limits::{MAX_QUEUED_ORDERS, check_count, check_point};
use crate::{FactionKey, FleetKey, PlanetKey, ShipKey, ShipSet, ShipView, World};

/// What ships can be told to do. Unless they sleep, they fire on enemies in range meanwhile.
///
/// A point or a ship is one at the planet where they are when the order begins.
#[derive(State, Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Order {
    /// Go to a formation about this point, and do not stop for enemies.
    Move(Vec2),
    /// The same, but fight whatever comes in range before going on.
    AttackMove(Vec2),
    /// An attack-move at the speed of the slowest, so that all arrive together.
    March(Vec2),
    /// An attack-move to places along the line between two points.
    Line(Vec2, Vec2),
    /// Attack-move to this point and back, for ever. Several in a row make one round.
    Patrol(Vec2),
    /// Chase and fire on this ship until it dies or leaves the planet.
    Attack(ShipKey),
    /// Seek out enemies until the planet has none.
    Sweep,
    /// Drop the present order.
    Stop,
    /// Stay exactly here: no crowd pushes them, and no planner moves them.
    Hold,
    /// Do nothing, at almost no cost to the step, until an armed enemy is at the planet.
    Sleep,
    /// Go to this planet by the fewest wormholes.
    Travel(PlanetKey),
    /// Go to this planet by the [safest route](World::safest_routes_to).
    TravelSafely(PlanetKey),
    /// Go to their fleet's rally point, or else its flagship, by the safest route.
    Rally,
}

/// Ships to act on.
#[derive(State, Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Selection {
    /// These ships at this planet. Those that have died or left since are passed over.
    Ships(PlanetKey, ShipSet),
    /// All of a fleet, wherever its ships are.
    Fleet(FleetKey),
}

/// Some rows of one planet, ascending.
pub(crate) struct Group {
    pub(crate) planet: PlanetKey,
    pub(crate) rows: Vec<u32>,
}

impl Order {
    /// Whether only a ship that can move can carry it out.
    fn moves(self) -> bool {
        !matches!(self, Self::Attack(_) | Self::Stop | Self::Hold | Self::Sleep)
    }

    /// Where it ends, if that is a point.
    fn point(self) -> Option<Vec2> {
        match self {
            Self::Move(to) | Self::AttackMove(to) | Self::March(to) | Self::Patrol(to) => Some(to),
            Self::Line(a, b) => Vec2::mean([a, b]),
            _ => None,
        }
    }
}

impl Selection {
    /// Its ships by planet, if there are any and all are `faction`'s.
    pub(crate) fn groups(&self, world: &World, faction: FactionKey) -> Result<Vec<Group>, Refusal> {
        let slot = world.slot_of(faction)?;
        let mut groups = match *self {
            Self::Ships(planet, ref set) => {
                vec![Group { planet, rows: world.planet_state(planet)?.ships.rows_of(set) }]
            }
            Self::Fleet(key) => {
                world.own_fleet(faction, key)?;
                world.members(key)
            }
        };
        groups.retain(|group| !group.rows.is_empty());
        for Group { planet, rows } in &groups {
            let ships = &world.planets[*planet].ships;
            if let Some(&row) = rows.iter().find(|&&row| ships.faction[row as usize] != slot) {
                return Err(Refusal::new(format!("{} is not yours", ships.key[row as usize])));
            }
        }
        match self {
            _ if !groups.is_empty() => Ok(groups),
            Self::Ships(planet, _) => Err(Refusal::new(format!(
                "none of those ships is at {}",
                world.planets[*planet].name
            ))),
            Self::Fleet(_) => Err(Refusal::new("that fleet has no ships")),
        }
    }
}

/// Gives ships `orders`, in place of those that they have or, with `queue`, after them.
pub(crate) fn give(
    world: &mut World,
    faction: FactionKey,
    selection: &Selection,
    orders: &[Order],
    queue: bool,
) -> Result<(), Refusal> {
    let mut groups = selection.groups(world, faction)?;
    check_count("orders in a queue", orders.len() as u64, MAX_QUEUED_ORDERS)?;
    if orders.is_empty() {
        return Err(Refusal::new("it holds no order"));
    }
    if orders.iter().any(|order| order.moves()) {
        groups.iter_mut().for_each(|group| group.keep_mobile(world));
        groups.retain(|group| !group.rows.is_empty());
        if groups.is_empty() {
            return Err(Refusal::new("none of those ships can move"));
        }
    }
    for group in &groups {
        check(world, faction, group, orders, queue)?;
    }
    if let ([Order::Travel(to) | Order::TravelSafely(to)], [only], false) =
        (orders, &*groups, queue)
        && only.planet == *to
    {
        return Err(Refusal::new("those ships are already there"));
    }
    plans::assign(world, &groups, orders, queue)
}

/// Refuses orders that this group cannot carry out, as far as can be told now.
fn check(
    world: &World,
    faction: FactionKey,
    group: &Group,
    orders: &[Order],
    queue: bool,
) -> Result<(), Refusal> {
    let here = world.planet(group.planet).expect("a group is at a planet");
    for (place, &order) in orders.iter().enumerate() {
        match order {
            Order::Line(a, b) => check_point(a).and(check_point(b))?,
            Order::Attack(quarry) => match here.ship(quarry) {
                Some(ship) if world.are_hostile(faction, ship.faction()) => {}
                Some(_) => return Err(Refusal::new(format!("{quarry} is not hostile"))),
                // It may be at a planet that an earlier order leads to.
                None if queue || place > 0 => {}
                None => return Err(Refusal::new(format!("{quarry} is not at {}", here.name()))),
            },
            Order::Travel(to) | Order::TravelSafely(to) => {
                let (from, name) = (here.name(), &world.planet_state(to)?.name);
                if world.routes_to(to).hops(group.planet).is_none() {
                    return Err(Refusal::new(format!("there is no route from {from} to {name}")));
                }
            }
            Order::Rally if group.ships(world).all(|ship| ship.fleet().is_none()) => {
                return Err(Refusal::new("none of those ships is in a fleet"));
            }
            _ => order.point().map_or(Ok(()), check_point)?,
        }
    }
    Ok(())
}

impl Group {
    pub(crate) fn ships<'a>(&'a self, world: &'a World) -> impl Iterator<Item = ShipView<'a>> {
        let planet = world.planet(self.planet).expect("a group is at a planet");
        self.rows.iter().map(move |&row| planet.row(row as usize))
    }

    fn keep_mobile(&mut self, world: &World) {
        let kinds = &world.planets[self.planet].ships.kind;
        self.rows.retain(|&row| world.type_of(kinds[row as usize]).speed > Fx::ZERO);
    }
}
