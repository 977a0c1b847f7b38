//! Finds the enemy at an aim point, either now or as a player saw it a moment ago.

use std::collections::BTreeMap;

use phalanx_engine::Rewind;
use phalanx_engine::math::{Fx, Vec2};
use phalanx_engine::table::Column;

use crate::{Action, FactionKey, FleetView, PLAYER, PlanetKey, ShipKey, ShipView, World};

/// Where the ships were on one step, at each planet where a player has a flagship that can lock on.
pub(crate) struct Positions(BTreeMap<PlanetKey, PlanetPositions>);

/// The positions of one planet's ships. The columns are shared with that step's snapshot.
struct PlanetPositions {
    key: Column<ShipKey>,
    x: Column<Fx>,
    y: Column<Fx>,
}

impl Positions {
    pub(crate) fn of(world: &World) -> Option<Self> {
        let can_lock = |fleet: &FleetView<'_>| {
            let mut abilities =
                fleet.flagship_type().behaviour_specs.iter().flat_map(|it| &it.ability);
            abilities.any(|it| it.lock.is_some()) && world.factions[fleet.faction()].kind == PLAYER
        };
        let flagships = world.fleets().filter(can_lock).filter_map(FleetView::flagship);
        let all = BTreeMap::from_iter(
            flagships.map(|it| (it.planet().key(), PlanetPositions::around(it))),
        );
        (!all.is_empty()).then_some(Self(all))
    }
}

impl PlanetPositions {
    fn around(ship: ShipView<'_>) -> Self {
        let ships = &ship.at.planet.ships;
        Self { key: ships.key.clone(), x: ships.x.clone(), y: ships.y.clone() }
    }

    /// The ship nearest to `aim`, of the ships whose edge was within `slack` of that point and that
    /// are still at the planet, alive, and hostile to `striker`.
    fn enemy_at(&self, aim: Vec2, slack: Fx, striker: ShipView<'_>) -> Option<ShipKey> {
        let (planet, world) = (striker.planet(), striker.planet().world());
        let widest = world.rules.ship_types.iter().map(|it| it.radius).max()?;
        let places = self.x.iter().zip(&*self.y).map(|(&x, &y)| Vec2::new(x, y));
        let near = places.zip(&*self.key).filter(|(at, _)| at.is_within(widest + slack, aim));
        let struck = near.filter(|&(at, &key)| {
            planet.ship(key).is_some_and(|ship| {
                can_strike(striker, ship) && at.is_within(ship.ship_type().radius + slack, aim)
            })
        });
        struck.map(|(at, &key)| ((at - aim).length_squared(), key)).min().map(|(_, key)| key)
    }
}

/// The enemy that is at `aim` now.
pub(super) fn enemy_at(aim: Vec2, slack: Fx, striker: ShipView<'_>) -> Option<ShipKey> {
    PlanetPositions::around(striker).enemy_at(aim, slack, striker)
}

pub(super) fn can_strike(striker: ShipView<'_>, ship: ShipView<'_>) -> bool {
    ship.hull() > Fx::ZERO
        && !ship.is_cloaked()
        && ship.planet().world().are_hostile(striker.faction(), ship.faction())
}

/// Applies lag compensation to a strike: finds the ship that its issuer saw at the aim point, and
/// records that ship in the action.
pub(crate) fn compensate(world: &World, past: &Rewind, faction: FactionKey, action: &mut Action) {
    let Action::Strike { ships, ability, aim, seen, struck } = action else { return };
    let groups = ships.groups(world, faction).unwrap_or_default();
    let mut strikers = groups.iter().flat_map(|group| group.ships(world));
    let striker = strikers.find_map(|it| Some((it, it.ship_type().ability(ability)?.1.lock?)));
    *struck =
        striker.filter(|_| crate::limits::check_point(*aim).is_ok()).and_then(|(it, slack)| {
            // If the flagship has only just arrived, its player had no older view of this planet,
            // so the current positions are used.
            match past.at::<Positions>(*seen).and_then(|then| then.0.get(&it.planet().key())) {
                Some(then) => then.enemy_at(*aim, slack, it),
                None => enemy_at(*aim, slack, it),
            }
        });
}
