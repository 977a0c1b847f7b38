//! The matches of the space war that a soak plays.

mod commands;
mod scenarios;
#[cfg(test)]
mod tests;

pub(crate) use commands::random_command;
use phalanx_engine::{Frame, HostRng, Refusal};
use phalanx_qa::soak::Scenario;
use phalanx_sim::SpaceWar;

const STEPS: u32 = 1200;

pub(crate) fn scenario(game: &SpaceWar, rng: &mut HostRng) -> Result<Scenario<SpaceWar>, Refusal> {
    let parse = |text: String| phalanx_mods::Scenario::parse(text.as_bytes(), "a soak", game);
    // A galaxy costs more to simulate than a battle, so it is chosen less often and has fewer
    // peers.
    let (loaded, max_peers) = match rng.below(12) {
        0 => (phalanx_mods::Scenario::built_in("skirmish", game), 3),
        1..=4 => (parse(scenarios::campaign(rng)), 3),
        _ => (parse(scenarios::battle(rng)), 5),
    };
    let setup = loaded.map_err(|error| Refusal::new(error.to_string()))?.setup;
    let start = Frame::create(game, &setup, rng.next_u32().into())?;
    let (title, ships) = (start.world().name(), start.world().ship_count());
    let name = format!("{title} with {ships} ships and seed {}", start.seed());
    Ok(Scenario::new(name, start, STEPS).max_peers(max_peers))
}
