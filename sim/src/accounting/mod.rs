//! The totals that follow from a count of all ships: income, victory and history. Commands update
//! them at once, and the [strategic systems](crate::strategic) once a game-second.

pub(crate) mod census;
pub(crate) mod history;
pub(crate) mod income;
pub(crate) mod victory;

pub(crate) use census::Census;

use crate::World;

/// Works out every faction's income and energy now, without waiting for the next game-second.
pub(crate) fn update_rates(world: &mut World) {
    income::compute_rates(world, &Census::of(world));
}

/// Works out who is out and who has won now, without waiting for the next game-second.
pub(crate) fn decide_victory(world: &mut World, tick: u64) {
    victory::update_standings(world, &Census::of(world));
    if world.winner().is_some() {
        history::record(world, tick);
    }
}
