//! What behaviours and factions can do to a ship.

use phalanx_engine::Refusal;
use phalanx_engine::math::Fx;

use crate::edit::Author;
use crate::limits::check_point;
use crate::world::{OrderKind, missing};
use crate::{Boost, FactionKey, Hit, Place, PlanetKey, ShipKey, World, modifiers};

/// A change to one ship. It does nothing to a ship that is dead or gone.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Effect {
    /// Damages the ship, through its armour and its shield. Forcefields do not block this damage,
    /// and it does not count as a hit. A kill is credited to the ship or the faction that asked.
    Damage(Fx),
    /// Destroys it.
    Destroy,
    /// Restores hull, up to the maximum.
    Heal(Fx),
    /// Puts it somewhere else, and drops its orders. Even a structure can be moved within its
    /// planet.
    Teleport(Place),
    /// Transfers the ship to this faction. It leaves its fleet, and drops its orders.
    Convert(FactionKey),
    /// Changes the ship's stats, replacing any earlier boost from the same source. Boosts from
    /// different sources add up. A source is a mod, a built-in kind of faction, or one built-in
    /// behaviour of one type of ship.
    Boost {
        /// The change.
        boost: Boost,
        /// How long it lasts.
        ticks: u16,
    },
}

impl Effect {
    pub(crate) fn apply(
        self,
        world: &mut World,
        author: &Author,
        planet: PlanetKey,
        ship: ShipKey,
    ) -> Result<(), Refusal> {
        let (planet, row) = world.locate(planet, ship)?;
        let ships = &world.planets[planet].ships;
        let (hull, ship_stats) = (ships.hull[row], world.stats(ships.kind[row]));
        if hull == Fx::ZERO {
            return Err(missing(ship));
        }
        match self {
            Self::Damage(damage) => {
                let damage = world.rules.damage_through(ship_stats.armour, damage.max(Fx::ZERO));
                let ships = world.planet_at(planet).edit_ships();
                ships.hurt(row, damage);
                if ships.order_kind[row] == OrderKind::Sleep {
                    ships.order_kind.edit()[row] = OrderKind::Idle;
                }
            }
            Self::Destroy => world.planet_at(planet).edit_ships().hull.edit()[row] = Fx::ZERO,
            Self::Heal(amount) => {
                let healed = (hull + amount).min(ship_stats.hull).max(hull);
                world.planet_at(planet).ships.hull.edit()[row] = healed;
            }
            Self::Teleport(to) => teleport(world, planet, row, to)?,
            Self::Convert(faction) => {
                if world.slot_of(faction)? != ships.faction[row] {
                    world.hand_over(planet, &[row as u32], faction);
                }
            }
            Self::Boost { boost, ticks } => {
                boost.check()?;
                modifiers::boost(world, planet, row, &author.source, boost, ticks);
            }
        }
        if matches!(self, Self::Damage(_) | Self::Destroy)
            && world.planets[planet].ships.hull[row] == Fx::ZERO
        {
            let blow = Hit { by: author.faction, attacker: author.ship, damage: hull };
            world.killing_blows.insert(ship, blow);
        }
        Ok(())
    }
}

fn teleport(world: &mut World, from: PlanetKey, row: usize, to: Place) -> Result<(), Refusal> {
    world.planet_state(to.planet).and(check_point(to.at))?;
    if to.planet != from && world.type_of(world.planets[from].ships.kind[row]).speed == Fx::ZERO {
        return Err(Refusal::invalid("a structure cannot leave its planet"));
    }
    world.drop_plans(from, &[row as u32]);
    let at = world.planets[to.planet].confine(to.at);
    let ships = world.planet_at(from).edit_ships();
    (ships.x.edit()[row], ships.y.edit()[row]) = (at.x, at.y);
    ships.order_kind.edit()[row] = OrderKind::Idle;
    ships.disengage(row);
    if to.planet != from {
        let (travellers, due) = world.planet_at(from).detach(&[row as u32]);
        let there = world.planet_at(to.planet);
        there.edit_ships().attach(travellers);
        there.pending_hooks.extend(due);
    }
    Ok(())
}
