//! The galaxy-wide systems that run once a game-second: building, income, refills, scouting,
//! nomads, victory and history. They treat every faction alike.

mod nomads;
mod production;
mod refill;
mod scouting;
mod upkeep;

use phalanx_engine::TickCtx;

use crate::accounting::{Census, census, history, income, victory};
use crate::{Command, SpaceWar, TICKS_PER_SECOND, World};

/// Computes a new world's income, visibility, standings and first history sample, which planners
/// and the first second need.
pub(crate) fn initialise(world: &mut World) {
    let census = Census::of(world);
    income::compute_rates(world, &census);
    scouting::update_intel(world, &census, 0);
    victory::update_standings(world, &census);
    history::sample(world, 0);
}

pub(crate) fn run(cx: &mut TickCtx<'_, SpaceWar>, world: &mut World) {
    let second = cx.tick() / u64::from(TICKS_PER_SECOND);
    write(cx, "building", world, upkeep::build);
    write(cx, "unloading", world, World::unload_captured_transports);
    let census = Census { planets: cx.each("census", world.planets(), census::count) };
    write(cx, "income", world, |world| income::collect(world, &census));
    write(cx, "repairs", world, |world| upkeep::repair(world, &census));
    let mut requests = write(cx, "refills", world, |world| refill::plan(world, &census, second));
    write(cx, "scouting", world, |world| scouting::update_intel(world, &census, cx.tick()));
    write(cx, "nomads", world, |world| nomads::drift(cx, world, second));
    if world.winner().is_none() {
        write(cx, "victory", world, |world| victory::update_standings(world, &census));
        write(cx, "history", world, |world| history::record(world, cx.tick()));
    }
    requests.extend(write(cx, "widgets", world, |world| world.expire_widgets(cx.tick())));
    write(cx, "tidying", world, upkeep::tidy);

    let joined = world.factions.iter().filter(|(_, it)| it.seated && !it.reserve.is_empty());
    requests.extend(joined.map(|(faction, _)| Command::Deploy(faction)));
    requests.into_iter().for_each(|command| cx.request(command));
}

fn write<R>(
    cx: &TickCtx<'_, SpaceWar>,
    name: &'static str,
    world: &mut World,
    work: impl FnOnce(&mut World) -> R,
) -> R {
    cx.write(name, world, |world| cx.phase("economy", || work(world)))
}
