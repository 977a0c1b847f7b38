//! The events that are waiting for a behaviour's hook to be called.

use phalanx_engine::State;
use phalanx_engine::math::{Fx, Vec2};

use crate::{FactionKey, PlanetKey, ShipEvent, ShipKey};

/// A hit on a ship.
#[derive(State, Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Hit {
    /// The faction that fired.
    pub by: FactionKey,
    /// The ship that fired, which may have been destroyed since.
    pub attacker: Option<ShipKey>,
    /// The damage that got through any forcefield and the ship's armour.
    pub damage: Fx,
}

/// A pending hook call.
#[derive(State, Clone, Copy, Debug)]
pub(crate) struct PendingHook {
    pub(crate) ship: ShipKey,
    pub(crate) event: Event,
    /// Set once the call has had to wait for operations. It then goes to this behaviour spec only,
    /// because the ship's others have been called, or wait separately.
    pub(crate) waits_for: Option<u8>,
}

impl PendingHook {
    pub(crate) fn new(ship: ShipKey, event: Event) -> Self {
        Self { ship, event, waits_for: None }
    }

    /// The ships that the hook is told of.
    pub(crate) fn ships(&self) -> [Option<ShipKey>; 2] {
        let other = match self.event {
            Event::Hit(hit) | Event::Death(Some(hit)) => hit.attacker,
            Event::Kill(victim) | Event::DamageDealt { victim, .. } => Some(victim),
            _ => None,
        };
        [Some(self.ship), other]
    }
}

#[derive(State, Clone, Copy, Debug)]
pub(crate) enum Event {
    Spawn,
    Hit(Hit),
    /// With the blow that destroyed the ship.
    Death(Option<Hit>),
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
    Kill(ShipKey),
    DamageDealt {
        victim: ShipKey,
        damage: Fx,
    },
}

impl Event {
    pub(crate) fn kind(self) -> ShipEvent {
        match self {
            Self::Spawn => ShipEvent::Spawn,
            Self::Hit(_) => ShipEvent::Hit,
            Self::Death(_) => ShipEvent::Death,
            Self::Arrival(_) => ShipEvent::Arrival,
            Self::Timer { .. } => ShipEvent::Timer,
            Self::Trigger { .. } => ShipEvent::Trigger,
            Self::Kill(_) => ShipEvent::Kill,
            Self::DamageDealt { .. } => ShipEvent::DamageDealt,
        }
    }
}

/// A ship that has died on this tick, and has not been removed yet.
#[derive(Clone, Copy)]
pub(crate) struct Dead {
    pub(crate) planet: PlanetKey,
    pub(crate) ship: ShipKey,
    /// The row at which the ship was found. Death hooks may move it.
    pub(crate) row: usize,
}
