//! The `tug` program.

mod bot;
mod rules;

use phalanx_app::clap::{Arg, value_parser};
use phalanx_app::{App, Choices, Error, Scenario, Summary};
use phalanx_engine::Planner;
use rules::{Command, Tug, World};

#[derive(Clone)]
struct TugApp;

impl App for TugApp {
    type Game = Tug;

    const UNIT: [&str; 2] = ["soldier", "soldiers"];
    const CORRUPTIONS: &[&str] = &["gold"];
    const CONSOLE_HELP: &str = "/recruit             buy a soldier";

    fn game(&self) -> Tug {
        Tug
    }

    fn scenarios(&self) -> Vec<String> {
        vec!["duel".into()]
    }

    fn scenario(&self, _name: &str, choices: &Choices) -> Result<Scenario<Tug>, Error> {
        Ok(Scenario::new(choices.parse("road")?.unwrap_or(100)))
    }

    fn options(&self) -> Vec<Arg> {
        let road = Arg::new("road").long("road").value_name("N").value_parser(value_parser!(u32));
        vec![road.help("The distance between the keeps [default: 100]")]
    }

    fn bot(&self, seat: u16) -> Option<Box<dyn Planner<Tug>>> {
        Some(Box::new(bot::Bot(seat)))
    }

    fn parse_command(_: &World, seat: u16, verb: &str, _: &str) -> Option<Result<Command, String>> {
        (verb == "recruit").then_some(Ok(Command::Recruit(seat)))
    }

    fn units(world: &World) -> u64 {
        world.keeps.iter().map(|keep| keep.soldiers.len() as u64).sum()
    }

    fn summary(&self, world: &World, _is_view: bool) -> Summary {
        Summary::new()
            .count("west_walls", world.keeps[0].walls.into())
            .count("east_walls", world.keeps[1].walls.into())
    }
}

fn main() -> std::process::ExitCode {
    phalanx_app::main(TugApp)
}
