//! Boarding a transport that is itself selected.
//!
//! A transport cannot board itself, so it would go straight on to its next order and leave its
//! passengers behind. It is told to guard the boarders that will be last instead. That order ends
//! when they are aboard.

use std::collections::BTreeMap;

use phalanx_sim::{Order, ShipKey, ShipView, World};

use super::Play;
use super::choice::Part;
use crate::units::{float, length};

/// The most boarders that the transport waits for by name.
const MAX_AWAITED: usize = 6;

impl Play {
    /// Orders as many selected ships as fit to board `transport`, nearest first. The transport and
    /// the rest of the selection wait for them.
    pub(super) fn board_together(&mut self, world: &World, transport: ShipView<'_>, queue: bool) {
        let (mut boarders, mut others): (Vec<_>, Vec<_>) =
            self.chosen.ships(world).partition(|it| it.ship_type().can_be_carried());
        let routes = world.routes_to(transport.planet().key());
        let offset = |ship: ShipView<'_>| float(ship.position()) - float(transport.position());
        let lateness = |ship: &ShipView<'_>| {
            let seconds = offset(*ship).length() / length(ship.ship_type().speed).max(1.0);
            (routes.hops(ship.planet().key()), (seconds * 10.0) as u32)
        };
        boarders.sort_by_cached_key(lateness);
        let mut room = transport.free_berths();
        others.extend(boarders.extract_if(.., |ship| {
            let left = room.checked_sub(ship.ship_type().berths());
            let left = left.filter(|_| ship.is_finished() && lateness(ship).0.is_some());
            room = left.unwrap_or(room);
            left.is_none()
        }));
        // Fetching one boarder takes the transport away from those on its other sides.
        let side = |ship: ShipView<'_>| {
            (ship.planet().key(), offset(ship).x < 0.0, offset(ship).y < 0.0, ship.model())
        };
        let last = BTreeMap::from_iter(boarders.iter().map(|&ship| (side(ship), ship)));
        let mut last = Vec::from_iter(last.into_values());
        last.sort_by_key(lateness);
        let awaited = last[last.len().saturating_sub(MAX_AWAITED)..].iter();
        let waiting = Vec::from_iter(awaited.map(|it| Order::Guard(it.key())));
        let (boarders, others) = (Part::of(boarders), Part::of(others));
        if !waiting.is_empty() {
            self.order_parts(world, boarders, vec![Order::Board(transport.key())], queue);
            self.order_parts(world, others, waiting, queue);
        }
    }

    /// Whether the ship is on its way to board a transport.
    pub(super) fn is_boarding(&self, world: &World, ship: ShipKey) -> bool {
        let orders = world.ship(ship).map(|it| self.pending.orders_of(it)).unwrap_or_default();
        orders.iter().any(|it| matches!(it, Order::Board(_)))
    }
}
