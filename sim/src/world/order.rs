//! The orders that ships can be given.

use phalanx_engine::math::{Fx, Vec2};
use phalanx_engine::{Refusal, State};

use crate::limits::{MAX_COORDINATE, check_point};
use crate::{PlanetKey, ShipKey, within};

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
    /// Go to their fleet's rally point by the safest route. With no rally point, follow its
    /// flagship until that has stopped and they have reached it.
    Rally,
    /// Stay with this allied ship, also through wormholes, and fight whatever comes near, until it
    /// is gone.
    Guard(ShipKey),
    /// Attack every enemy in the circle with this centre and radius, and then go to its centre.
    AttackArea(Vec2, Fx),
    /// Go to the last wormhole on the way to this planet, and wait there for the faction's other
    /// ships that have this order. Then go through together.
    Gather(PlanetKey),
    /// Go to this [transport](crate::ShipType::cargo) of their own faction, and board it if it has
    /// room.
    Board(ShipKey),
    /// Put out the ships that they carry. Those take the orders that follow this one.
    Unload,
    /// Start the queue again from its first order, for ever. It must be the last order.
    Repeat,
}

impl Order {
    /// Whether only a ship that can move can carry it out.
    pub(crate) fn moves(self) -> bool {
        !matches!(
            self,
            Self::Attack(_) | Self::Stop | Self::Hold | Self::Sleep | Self::Unload | Self::Repeat
        )
    }

    /// Whether the order needs a plan even when it is the only one, to limit the speed or to be
    /// restarted.
    pub(crate) fn needs_plan(self) -> bool {
        self.is_standing() || matches!(self, Self::March(_) | Self::Patrol(_))
    }

    /// Whether what the ships must do for it changes as the world does.
    pub(crate) fn is_standing(self) -> bool {
        use Order::{AttackArea, Board, Gather, Guard, Rally, Unload};
        matches!(self, Rally | Guard(_) | AttackArea(..) | Gather(_) | Board(_) | Unload)
    }

    /// Where it ends, if that is a point.
    pub(crate) fn point(self) -> Option<Vec2> {
        match self {
            Self::Move(to) | Self::AttackMove(to) | Self::March(to) | Self::Patrol(to) => Some(to),
            Self::AttackArea(centre, _) => Some(centre),
            Self::Line(a, b) => Vec2::mean([a, b]),
            _ => None,
        }
    }

    pub(crate) fn check_points(self) -> Result<(), Refusal> {
        match self {
            Self::Line(a, b) => check_point(a).and(check_point(b)),
            Self::AttackArea(centre, radius) => {
                check_point(centre).and(within("the radius", radius, Fx::ONE..=MAX_COORDINATE))
            }
            _ => self.point().map_or(Ok(()), check_point),
        }
    }
}
