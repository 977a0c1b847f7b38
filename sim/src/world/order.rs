//! The orders that ships can be given.

use phalanx_engine::math::Vec2;
use phalanx_engine::{Refusal, State};

use crate::limits::check_point;
use crate::{PlanetKey, ShipKey};

/// What ships can be told to do. Unless they sleep, they fire on enemies in range meanwhile.
///
/// Points and ships in an order refer to the planet that the ships are at when the order begins.
#[derive(State, Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Order {
    /// Go to a formation about this point, and do not stop for enemies.
    Move(Vec2),
    /// Like `Move`, but fight any enemy that comes in range before going on.
    AttackMove(Vec2),
    /// An attack-move at the speed of the slowest, so that all arrive together.
    March(Vec2),
    /// An attack-move to places along the line between two points.
    Line(Vec2, Vec2),
    /// Attack-move to this point and back, for ever. Consecutive patrol orders form one loop.
    Patrol(Vec2),
    /// Chase and fire on this ship until it dies, leaves the planet or is no longer hostile.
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
    /// Go to this planet by the [safest route](crate::World::safest_routes_to).
    TravelSafely(PlanetKey),
    /// Go to their fleet's rally point, or else its flagship, by the safest route.
    Rally,
}

impl Order {
    /// Whether only a ship that can move can carry it out.
    pub(crate) fn moves(self) -> bool {
        !matches!(self, Self::Attack(_) | Self::Stop | Self::Hold | Self::Sleep)
    }

    /// Whether the order needs a plan even when it is the only one, to limit the speed or to be
    /// restarted.
    pub(crate) fn needs_plan(self) -> bool {
        matches!(self, Self::March(_) | Self::Patrol(_) | Self::Rally)
    }

    /// Where it ends, if that is a point.
    pub(crate) fn point(self) -> Option<Vec2> {
        match self {
            Self::Move(to) | Self::AttackMove(to) | Self::March(to) | Self::Patrol(to) => Some(to),
            Self::Line(a, b) => Vec2::mean([a, b]),
            _ => None,
        }
    }

    pub(crate) fn check_points(self) -> Result<(), Refusal> {
        match self {
            Self::Line(a, b) => check_point(a).and(check_point(b)),
            _ => self.point().map_or(Ok(()), check_point),
        }
    }
}
