//! Creating the ships that a factory has made.

use phalanx_engine::math::{Angle, Fx};
use phalanx_engine::{CommandCtx, Refusal, State};

use crate::create::CheckedBlock;
use crate::limits::clamp_point;
use crate::world::missing;
use crate::{
    Block, FleetKey, GameEvent, Order, Place, Selection, ShipKey, ShipView, World, create, orders,
};

/// New ships appear this far beyond their factory's edge.
const LAUNCH_DISTANCE: Fx = Fx::int(90);

/// A command to create ships that a factory has made for a fleet. Only the simulation requests it.
#[derive(State, Clone, Debug, PartialEq, Eq)]
pub struct Launch {
    fleet: FleetKey,
    /// The index of the ships' type in the rules.
    ship_type: u16,
    count: u32,
    place: Place,
}

impl Launch {
    pub(crate) fn new(
        factory: ShipView<'_>,
        fleet: FleetKey,
        ship_type: u16,
        count: u32,
        second: u64,
    ) -> Self {
        // Each launch leaves from a different side of the factory, so that it does not overlap the
        // last.
        let side = Angle((second as u16).wrapping_mul(9_001));
        let at =
            clamp_point(factory.position() + side.at(factory.ship_type().radius + LAUNCH_DISTANCE));
        Self { fleet, ship_type, count, place: Place { planet: factory.planet().key(), at } }
    }

    pub(super) fn keys_needed(&self) -> u32 {
        self.count
    }

    /// Pays for the ships, creates them, and sends them to their fleet.
    pub(super) fn execute(&self, cx: &mut CommandCtx, world: &mut World) -> Result<(), Refusal> {
        let fleet = world.fleets.get(self.fleet).ok_or_else(|| missing(self.fleet))?;
        let (faction, rules) = (fleet.faction, world.rules.clone());
        let ship_type = rules.ship_types.get(usize::from(self.ship_type));
        let ship_type = ship_type.ok_or_else(|| missing("such type of ship"))?;
        if ship_type.flagship.is_some() && (fleet.flagship != ShipKey::NONE || self.count != 1) {
            return Err(Refusal::unavailable("the fleet already has a flagship"));
        }
        // The fleet may have been given away since the factory chose what to make.
        if ship_type.flagship.is_none() {
            world.faction_view(faction)?.require_blueprint(ship_type)?;
        }
        world.factions[faction].treasury.require_for(ship_type, self.count)?;
        world.require_resources(faction, &ship_type.resource_cost, self.count)?;
        let block = Block::new(&ship_type.name, self.count, self.place.at);
        let mut checked_block = CheckedBlock::check(world, faction, &block)?;
        checked_block.fleet = Some(self.fleet);
        let keys = create::create_checked(cx, world, self.place.planet, &[checked_block])?;
        world.faction_at(faction).treasury.metal -= ship_type.cost * self.count;
        world.pay(faction, &ship_type.resource_cost, self.count);
        for &ship in &keys {
            world.raise(GameEvent::ShipBuilt { planet: self.place.planet, ship });
        }
        let launched = Selection::Ships(self.place.planet, keys.into_iter().collect());
        // If the rally order is refused, the ships stay where they were made.
        orders::give(world, faction, &launched, &[Order::Rally], false).or(Ok(()))
    }
}
