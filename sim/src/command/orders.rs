//! Orders to ships.

use phalanx_engine::math::{Fx, Vec2};
use phalanx_engine::{Refusal, State};

use super::formation::assign_goals;
use crate::limits::check_point;
use crate::world::{Duty, ShipColumns};
use crate::{FactionKey, PlanetKey, Rules, ShipKey, ShipSet, World};

/// What ships can be told to do. Whatever the order, they fire on enemies in range.
#[derive(State, Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Order {
    /// Go to a formation about this point, and do not stop for enemies.
    Move(Vec2),
    /// The same, but fight whatever comes in range before going on.
    AttackMove(Vec2),
    /// Chase and fire on this ship until it dies or leaves the planet.
    Attack(ShipKey),
    /// Drop the present order.
    Stop,
    /// Go to this planet by the fewest wormholes.
    Travel(PlanetKey),
}

/// Guns that are put on one target. Each stays on it for as long as it is in range.
#[derive(State, Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Volley {
    /// What they fire at.
    pub target: ShipKey,
    /// The ships that fire.
    pub guns: ShipSet,
}

impl Volley {
    /// Puts `guns` on `target`.
    pub fn new(target: ShipKey, guns: ShipSet) -> Self {
        Self { target, guns }
    }
}

pub(crate) fn give(
    world: &mut World,
    faction: FactionKey,
    planet: PlanetKey,
    selection: &ShipSet,
    order: Order,
) -> Result<(), Refusal> {
    let slot = world.slot_of(faction)?;
    let ships = &world.planet_state(planet)?.ships;
    let mut rows = ships.rows_of(selection);
    if rows.is_empty() {
        return Err(Refusal::new(format!("none of those ships is at {planet}")));
    }
    if let Some(&row) = rows.iter().find(|&&row| ships.faction[row as usize] != slot) {
        return Err(Refusal::new(format!("{} is not yours", ships.key[row as usize])));
    }
    let goal = check(world, faction, planet, order)?;
    if matches!(order, Order::Move(_) | Order::AttackMove(_) | Order::Travel(_)) {
        rows.retain(|&row| can_move(&world.rules, ships, row));
        if rows.is_empty() {
            return Err(Refusal::new("none of those ships can move"));
        }
    }
    apply(world, planet, &rows, order, goal)
}

/// Refuses an order that cannot be carried out, and otherwise says where it leads first.
fn check(
    world: &World,
    faction: FactionKey,
    planet: PlanetKey,
    order: Order,
) -> Result<Vec2, Refusal> {
    match order {
        Order::Move(to) | Order::AttackMove(to) => check_point(to).map(|()| to),
        Order::Stop => Ok(Vec2::ZERO),
        Order::Attack(quarry) => {
            match world.planet(planet).and_then(|planet| planet.ship(quarry)) {
                Some(ship) if world.are_hostile(faction, ship.faction()) => Ok(ship.position()),
                Some(_) => Err(Refusal::new(format!("{quarry} is not hostile"))),
                None => Err(Refusal::new(format!("{quarry} is not at {planet}"))),
            }
        }
        Order::Travel(to) if to == planet => Err(Refusal::new("those ships are already there")),
        Order::Travel(to) => match world.routes_to(to).next_gate(planet) {
            Some(gate) => Ok(gate.at),
            None => Err(Refusal::new(format!("there is no route from {planet} to {to}"))),
        },
    }
}

fn apply(
    world: &mut World,
    planet: PlanetKey,
    rows: &[u32],
    order: Order,
    goal: Vec2,
) -> Result<(), Refusal> {
    let rules = world.rules.clone();
    let ships = &mut *world.planet_mut(planet)?.ships;
    let duty = match order {
        Order::Move(_) => Duty::Move,
        Order::AttackMove(_) => Duty::AttackMove,
        Order::Attack(_) => Duty::Attack,
        Order::Stop => Duty::Idle,
        Order::Travel(_) => Duty::Travel,
    };
    fill(ships.duty.edit(), rows, duty);
    fill(ships.frustration.edit(), rows, 0);
    match order {
        Order::Move(_) | Order::AttackMove(_) => assign_goals(&rules, ships, rows, goal),
        Order::Attack(quarry) => fill(ships.quarry.edit(), rows, quarry),
        Order::Stop => {}
        Order::Travel(to) => {
            fill(ships.destination.edit(), rows, to);
            fill(ships.goal_x.edit(), rows, goal.x);
            fill(ships.goal_y.edit(), rows, goal.y);
        }
    }
    Ok(())
}

/// A target that is gone, out of range or friendly is dropped when the ships next aim.
pub(super) fn focus(
    world: &mut World,
    planet: PlanetKey,
    volleys: &[Volley],
) -> Result<(), Refusal> {
    let ships = &mut world.planet_mut(planet)?.ships;
    for volley in volleys {
        // Guns whose volley comes too late keep the targets that they have found since.
        if ships.find(volley.target).is_some() {
            let rows = ships.rows_of(&volley.guns);
            fill(ships.target.edit(), &rows, volley.target);
        }
    }
    Ok(())
}

/// Only idle ships move, so a planner never overrides an order given within the horizon.
pub(super) fn park(
    world: &mut World,
    planet: PlanetKey,
    crowd: &ShipSet,
    at: Vec2,
) -> Result<(), Refusal> {
    check_point(at)?;
    let ships = &world.planet_state(planet)?.ships;
    let mut rows = ships.rows_of(crowd);
    rows.retain(|&row| {
        ships.duty[row as usize] == Duty::Idle && can_move(&world.rules, ships, row)
    });
    apply(world, planet, &rows, Order::AttackMove(at), at)
}

fn can_move(rules: &Rules, ships: &ShipColumns, row: u32) -> bool {
    rules.ship_types[usize::from(ships.kind[row as usize])].speed > Fx::ZERO
}

fn fill<T: Copy>(column: &mut [T], rows: &[u32], value: T) {
    rows.iter().for_each(|&row| column[row as usize] = value);
}
