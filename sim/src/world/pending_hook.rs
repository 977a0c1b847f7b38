//! The events that are waiting for a behaviour's hook to be called.

use phalanx_engine::State;
use phalanx_engine::math::{Fx, Vec2};

use crate::{FactionKey, PlanetKey, ShipKey};

/// A hit on a ship.
#[derive(State, Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Hit {
    /// The faction that fired.
    pub by: FactionKey,
    /// The damage that got through any forcefield and the ship's armour.
    pub damage: Fx,
}

/// A pending hook call.
#[derive(State, Clone, Copy, Debug)]
pub(crate) struct PendingHook {
    pub(crate) ship: ShipKey,
    pub(crate) event: Event,
}

#[derive(State, Clone, Copy, Debug)]
pub(crate) enum Event {
    Spawn,
    Hit(Hit),
    Death,
    Arrival(PlanetKey),
    /// `Timer` and `Trigger` go to one of the ship's behaviour specs. The other events go to all.
    Timer {
        #[state(alias = "fitting")]
        behaviour_spec: u8,
    },
    Trigger {
        #[state(alias = "fitting")]
        behaviour_spec: u8,
        aim: Vec2,
        struck: Option<ShipKey>,
    },
}

/// A ship that has died on this tick, and has not been removed yet.
#[derive(Clone, Copy)]
pub(crate) struct Dead {
    pub(crate) planet: PlanetKey,
    pub(crate) ship: ShipKey,
    /// The row at which the ship was found. Death hooks may move it.
    pub(crate) row: usize,
}
