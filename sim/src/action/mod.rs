//! The actions that a faction can take for itself. They cover everything that a player can do, and
//! share one command.

mod abilities;
mod building;
mod fleets;
mod gifts;
pub(crate) mod lock;
mod research;
mod resignation;
mod stances;

pub use building::Site;
pub use fleets::FleetChange;
use phalanx_engine::math::Vec2;
use phalanx_engine::{CommandCtx, Refusal, State};

use crate::{
    FactionKey, FireStance, FleetKey, MoveStance, Order, Place, PlanetKey, QueueEdit, Selection,
    ShipKey, ShipView, World, orders,
};

/// One thing that a faction does. If it cannot be done, nothing changes, and its issuer is told
/// why.
#[derive(State, Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Action {
    /// Gives ships orders, to carry out in turn. They keep one formation throughout.
    Orders {
        /// The ships to give the orders to.
        ships: Selection,
        /// What they are to do.
        orders: Vec<Order>,
        /// Whether to append these orders to the ships' current orders, instead of replacing them.
        queue: bool,
    },
    /// Pays for one ship, and starts to build it. A station needs a builder at a planet that has
    /// no station. Anything else needs a planet of the faction's team.
    Build {
        /// The name of its type.
        ship: String,
        /// Where to build the ship.
        place: Place,
    },
    /// Removes ships, and refunds some of their metal. Scrapping a flagship disbands its fleet: the
    /// fleet's other ships remain, and belong to no fleet.
    Scrap(Selection),
    /// Buys the upgrade of this name.
    Research(String),
    /// Triggers an ability on each selected ship that has it ready and is in range.
    Trigger {
        /// The ships that use the ability.
        ships: Selection,
        /// The ability's name.
        ability: String,
        /// Where it is aimed.
        aim: Vec2,
    },
    /// Changes a fleet.
    Fleet(FleetKey, FleetChange),
    /// Gives ships to an ally. A flagship takes its whole fleet along. The ally must have the
    /// upgrades, the energy and the room at each planet that it would need to build them, and the
    /// giver must keep enough energy for its other ships.
    GiveShips {
        /// The ally.
        to: FactionKey,
        /// The ships to give.
        ships: Selection,
    },
    /// Gives metal to an ally.
    GiveMetal {
        /// The ally.
        to: FactionKey,
        /// The amount of metal.
        metal: u32,
    },
    /// Triggers an ability that [locks on](crate::Ability::lock), at the enemy who was under the
    /// aim on the step that its issuer was seeing. Make it with [`strike`](Self::strike).
    #[non_exhaustive]
    Strike {
        /// The ships that use the ability.
        ships: Selection,
        /// The ability's name.
        ability: String,
        /// Where it is aimed.
        aim: Vec2,
        /// The step that the issuer was seeing. The host keeps 1.5 seconds of history, and uses the
        /// nearest step that it has.
        seen: u64,
        /// The enemy that was at the aim point, which the host fills in.
        struck: Option<ShipKey>,
    },
    /// Gives up. The faction is defeated at once, and its seat can give no more commands. Its team
    /// plays on if an ally is left to do so.
    Resign,
    /// Sets ships' stances, which they keep whatever their orders. The new ships of a fleet take
    /// the stances that its flagship has been given.
    Stances {
        /// The ships.
        ships: Selection,
        /// Their new fire stance. With `None`, each keeps its own.
        fire: Option<FireStance>,
        /// Their new move stance. With `None`, each keeps its own.
        movement: Option<MoveStance>,
    },
    /// Inserts orders among those that ships have, or removes one.
    EditQueue(Selection, QueueEdit),
    /// Like `Build`, for a row or a layout of [several](crate::limits::MAX_SITES) ships at one
    /// planet. They are tried in turn, and any that cannot be built is left out.
    BuildAll(PlanetKey, Vec<Site>),
}

impl Action {
    /// Gives `ships` these orders in place of those that they have.
    pub fn orders(ships: Selection, orders: impl Into<Vec<Order>>) -> Self {
        Self::Orders { ships, orders: orders.into(), queue: false }
    }

    /// A [strike](Self::Strike) at whoever was under `aim` on the step `seen`.
    pub fn strike(ships: Selection, ability: impl Into<String>, aim: Vec2, seen: u64) -> Self {
        Self::Strike { ships, ability: ability.into(), aim, seen, struck: None }
    }

    /// The number of new keys that the action needs.
    pub fn keys_needed(&self, world: &World) -> u32 {
        match self {
            Self::Build { ship, .. } => world.rules().keys_for(ship, 1),
            Self::BuildAll(_, sites) => {
                let keys = sites.iter().map(|site| world.rules().keys_for(&site.ship, 1));
                keys.take(crate::limits::MAX_SITES as usize).sum()
            }
            _ => 0,
        }
    }

    pub(crate) fn execute(
        &self,
        cx: &mut CommandCtx,
        world: &mut World,
        faction: FactionKey,
    ) -> Result<(), Refusal> {
        world.slot_of(faction)?;
        match self {
            Self::Orders { ships, orders, queue } => {
                orders::give(world, faction, ships, orders, *queue)
            }
            Self::Build { ship, place } => building::build(cx, world, faction, ship, *place),
            Self::BuildAll(planet, sites) => {
                building::build_all(cx, world, faction, *planet, sites)
            }
            Self::EditQueue(ships, edit) => orders::edit_queue(world, faction, ships, edit),
            Self::Scrap(ships) => building::scrap(world, faction, ships),
            Self::Research(name) => research::research(world, faction, name),
            Self::Trigger { ships, ability, aim } => {
                let lock = |ship: ShipView<'_>, slack| lock::enemy_at(*aim, slack, ship);
                abilities::trigger(world, cx.tick(), faction, ships, ability, *aim, lock)
            }
            Self::Strike { ships, ability, aim, struck, .. } => {
                let lock = |ship: ShipView<'_>, _| {
                    let there = ship.planet().ship((*struck)?);
                    there.filter(|&it| lock::can_strike(ship, it)).map(ShipView::key)
                };
                abilities::trigger(world, cx.tick(), faction, ships, ability, *aim, lock)
            }
            Self::Fleet(fleet, change) => change.apply(world, faction, *fleet),
            Self::GiveShips { to, ships } => gifts::give_ships(world, faction, *to, ships),
            Self::GiveMetal { to, metal } => gifts::give_metal(world, faction, *to, *metal),
            Self::Stances { ships, fire, movement } => {
                stances::set(world, faction, ships, *fire, *movement)
            }
            Self::Resign => resignation::resign(world, cx.tick(), faction),
        }
    }
}
