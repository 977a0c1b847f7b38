//! The targeting and parking commands that the host's planners issue for all factions' ships. They
//! never override an order.

use phalanx_engine::math::Vec2;
use phalanx_engine::{Refusal, State};

use super::queue;
use crate::limits::check_point;
use crate::world::{Group, OrderKind, ShipColumns, marks};
use crate::{Order, PlanetKey, ShipKey, ShipSet, World};

/// A set of ships that are assigned one target. Each keeps that target for as long as it is in
/// range.
#[derive(State, Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Volley {
    /// What they fire at.
    pub target: ShipKey,
    /// The ships that fire.
    pub guns: ShipSet,
}

impl Volley {
    /// Assigns `target` to the ships in `guns`.
    pub fn new(target: ShipKey, guns: ShipSet) -> Self {
        Self { target, guns }
    }
}

/// A target that is gone, out of range or friendly is dropped when the ships next aim.
pub(crate) fn focus(
    world: &mut World,
    planet: PlanetKey,
    volleys: &[Volley],
) -> Result<(), Refusal> {
    let ships = &mut world.planet_mut(planet)?.ships;
    for volley in volleys {
        // If the volley's target is already gone, the ships keep the targets that they have found
        // since.
        if ships.find(volley.target).is_some() {
            let rows = ships.rows_of(&volley.guns);
            let ShipColumns { order_kind, target, .. } = &mut **ships;
            let targets = target.edit();
            for row in rows.into_iter().filter(|&row| order_kind[row as usize] != OrderKind::Sleep)
            {
                targets[row as usize] = volley.target;
            }
        }
    }
    Ok(())
}

/// Only idle ships are moved, so an order that was given after the planner's snapshot is not
/// overridden.
pub(crate) fn park(
    world: &mut World,
    planet: PlanetKey,
    crowd: &ShipSet,
    at: Vec2,
) -> Result<(), Refusal> {
    check_point(at)?;
    let ships = &world.planet_state(planet)?.ships;
    let mut group = Group { planet, rows: ships.rows_of(crowd) };
    let is_free =
        |row: usize| ships.order_kind[row] == OrderKind::Idle && ships.extra(marks::PLAN, row) == 0;
    group.rows.retain(|&row| is_free(row as usize));
    group.keep_mobile(world);
    queue::assign(world, &[group], &[Order::AttackMove(at)], false)
}
