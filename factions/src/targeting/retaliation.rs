//! Making idle ships respond to enemy fire.

use phalanx_engine::math::Fx;
use phalanx_sim::{Command, FireStance, MoveStance, PlanetView, ShipView};

use crate::rounds::is_steered;
use crate::squad;

/// Idle ships go to the help of an ally that is this near.
const HELP_RANGE: Fx = Fx::int(900);
/// The most attacks that are considered for one faction at one planet.
const MAX_ATTACKS: usize = 48;

/// Sends idle ships that are being fired on from beyond their range toward the attacker, along with
/// their neighbours. It looks for attacks among `ships`, and answers one for each faction.
pub(super) fn orders(planet: PlanetView<'_>, ships: &[ShipView<'_>]) -> Vec<Command> {
    let world = planet.world();
    let mut idle = Vec::from_iter(ships.iter().copied().filter(|&ship| is_passive(ship)));
    idle.sort_by_key(|ship| ship.faction());
    let groups = idle.chunk_by(|a, b| a.faction() == b.faction());
    let commands = groups.filter(|idle| is_steered(world, idle[0].faction())).filter_map(|idle| {
        let faction = idle[0].faction();
        let enemies = ships.iter().filter(|ship| ship.target().is_some());
        let enemies = enemies.filter(|ship| world.are_hostile(faction, ship.faction()));
        let attacks = enemies.filter_map(|enemy| Some((enemy, planet.ship(enemy.target()?)?)));
        let attacks = attacks.filter(|(_, victim)| world.are_allied(faction, victim.faction()));
        let is_near = |ship: ShipView<'_>, victim: ShipView<'_>| {
            ship.position().is_within(HELP_RANGE, victim.position())
        };
        let (enemy, victim) =
            attacks.take(MAX_ATTACKS).find(|it| idle.iter().any(|&ship| is_near(ship, it.1)))?;
        let helpers = planet
            .ships_around(victim.position(), HELP_RANGE)
            .filter(|&it| it.faction() == faction && is_passive(it) && is_near(it, victim));
        let ships = helpers.map(ShipView::key).collect();
        Some(Command::Park { planet: planet.key(), ships, at: enemy.position() })
    });
    commands.collect()
}

/// Whether a ship has nothing to do, and its stances let it go after an attacker.
fn is_passive(ship: ShipView<'_>) -> bool {
    ship.target().is_none()
        && squad::is_idle(ship)
        && ship.ship_type().weapon.is_some()
        && !ship.ship_type().unsteered
        && squad::can_move(ship)
        && ship.fire_stance() != FireStance::HoldFire
        && ship.move_stance() != MoveStance::StandGround
}
