//! The matches of the space war that a soak plays.

mod commands;
mod scenarios;
#[cfg(test)]
mod tests;

use phalanx_engine::{Frame, HostRng, Planner, Refusal};
use phalanx_factions::{Bot, base_game, host_planners};
use phalanx_qa::soak::{Scenario, SoakTarget};
use phalanx_sim::{CORRUPTIONS, Command, SpaceWar, World};

const STEPS: u32 = 1200;

pub(super) struct Wars;

impl SoakTarget for Wars {
    type Game = SpaceWar;

    fn game(&self) -> SpaceWar {
        base_game()
    }

    fn scenario(&self, rng: &mut HostRng) -> Result<Scenario<SpaceWar>, Refusal> {
        let game = base_game();
        let parse = |text: String| phalanx_mods::Scenario::parse(text.as_bytes(), "a soak", &game);
        // A galaxy costs each peer more than a battle does, so it is rarer and has fewer.
        let (loaded, max_peers) = match rng.below(12) {
            0 => (phalanx_mods::Scenario::built_in("skirmish", &game), 3),
            1..=4 => (parse(scenarios::campaign(rng)), 3),
            _ => (parse(scenarios::battle(rng)), 5),
        };
        let setup = loaded.map_err(|error| Refusal::new(error.to_string()))?.setup;
        let start = Frame::create(&game, &setup, rng.next_u32().into())?;
        let (title, ships) = (start.world().name(), start.world().ship_count());
        let name = format!("{title} with {ships} ships and seed {}", start.seed());
        Ok(Scenario::new(name, start, STEPS).max_peers(max_peers))
    }

    fn planners(&self) -> Vec<Box<dyn Planner<SpaceWar>>> {
        host_planners(&base_game())
    }

    fn bot(&self, seat: u16) -> Option<Box<dyn Planner<SpaceWar>>> {
        Some(Box::new(Bot::new(seat)))
    }

    fn corruptions(&self) -> &[&'static str] {
        CORRUPTIONS
    }

    fn units(&self, world: &World) -> u64 {
        world.ship_count()
    }

    fn command(&self, world: &World, seat: u16, rng: &mut HostRng) -> Option<Command> {
        commands::draw(world, seat, rng)
    }
}
