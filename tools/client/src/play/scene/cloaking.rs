//! Tells the ships that have cloaked or boarded a transport from those that have been destroyed.

use std::cell::OnceCell;
use std::collections::HashMap;

use phalanx_engine::Snapshot;
use phalanx_sim::{PlanetView, ShipKey, ShipView, SpaceWar};

use super::Source;
use super::tracks::Change;
use crate::play::tally::is_boarding;
use crate::units::length;

/// A streamed ship that vanishes with less of its hull than this, out of 255, has been destroyed.
const DYING_HEALTH: u8 = 64;

/// Explains the ships that have vanished between two snapshots.
pub(super) struct Vanishings<'a> {
    source: &'a Source<'a>,
    /// The planet as it was in the earlier snapshot.
    before: Option<PlanetView<'a>>,
    /// Whether a modifier can cloak any ship at any time.
    has_cloaking_modifier: bool,
    /// The damage of the shots that were on their way to each ship.
    incoming: OnceCell<HashMap<ShipKey, f32>>,
}

impl<'a> Vanishings<'a> {
    pub(super) fn new(source: &'a Source<'a>, before: Option<&'a Snapshot<SpaceWar>>) -> Self {
        let modifiers = &source.planet.world().rules().modifiers;
        Self {
            source,
            before: before.and_then(|it| it.world().planet(source.planet.key())),
            has_cloaking_modifier: modifiers.iter().any(|it| it.cloak.is_some()),
            incoming: OnceCell::new(),
        }
    }

    /// Whether this change is a ship that has cloaked.
    pub(super) fn is_cloaking(&self, change: &Change) -> bool {
        let Change::Vanished(key, sprite) = *change else { return false };
        if self.source.planet.ship(key).is_some() {
            return true;
        }
        // A view lacks hidden ships just as it lacks dead ones, so a ship that could cloak is
        // taken to have done so unless it was about to die.
        let ship = self.before.filter(|_| self.source.is_streamed).and_then(|it| it.ship(key));
        ship.is_some_and(|it| {
            self.could_hide(it) && sprite.health >= DYING_HEALTH && !self.faces_lethal_fire(it)
        })
    }

    pub(super) fn has_boarded(&self, key: ShipKey) -> bool {
        self.before.and_then(|it| it.ship(key)).is_some_and(is_boarding)
    }

    fn could_hide(&self, ship: ShipView<'_>) -> bool {
        let world = self.source.planet.world();
        (self.has_cloaking_modifier || ship.ship_type().cloak.is_some())
            && self.source.viewer.is_some_and(|own| !world.are_allied(own, ship.faction()))
    }

    fn faces_lethal_fire(&self, ship: ShipView<'_>) -> bool {
        let incoming = self.incoming.get_or_init(|| {
            let mut sums = HashMap::new();
            for shot in ship.planet().shots() {
                let damage = shot.fired_by().weapon.as_ref().map_or(0.0, |it| length(it.damage));
                *sums.entry(shot.target()).or_default() += damage;
            }
            sums
        });
        // The shots of a view are estimates, and a volley may land within one step.
        incoming.get(&ship.key()).is_some_and(|&it| 2.0 * it >= length(ship.hull() + ship.shield()))
    }
}
