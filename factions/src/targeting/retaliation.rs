//! Making idle ships respond to enemy fire.

use phalanx_engine::math::Fx;
use phalanx_sim::{Command, FactionKey, PlanetView, ShipView, World};

use crate::squad;

/// Idle ships go to the help of an ally that is this near.
const HELP_RANGE: Fx = Fx::int(900);
/// The most attacks that are considered for one faction at one planet.
const MAX_ATTACKS: usize = 48;

/// Sends idle ships that are being fired on from beyond their range toward the attacker, along with
/// their neighbours.
pub(super) fn order(world: &World, planet: PlanetView<'_>, faction: FactionKey) -> Option<Command> {
    let is_passive = |ship: &ShipView<'_>| {
        squad::is_idle(*ship)
            && ship.target().is_none()
            && ship.ship_type().weapon.is_some()
            && !ship.ship_type().unsteered
            && squad::can_move(*ship)
    };
    let idle: Vec<_> = planet.ships_of(faction).filter(is_passive).collect();
    idle.first()?;
    let enemies = planet.ships().filter(|ship| world.are_hostile(faction, ship.faction()));
    let attacks = enemies.filter_map(|enemy| Some((enemy, planet.ship(enemy.target()?)?)));
    let attacks = attacks.filter(|(_, victim)| world.are_allied(faction, victim.faction()));
    let is_near = |ship: &ShipView<'_>, victim: ShipView<'_>| {
        ship.position().is_within(HELP_RANGE, victim.position())
    };
    let (enemy, victim) =
        attacks.take(MAX_ATTACKS).find(|it| idle.iter().any(|ship| is_near(ship, it.1)))?;
    let ships = squad::keys(idle.iter().filter(|ship| is_near(ship, victim)));
    Some(Command::Park { planet: planet.key(), ships, at: enemy.position() })
}
