//! The `orchard` program. Its [`App`] gives the game every subcommand that `phalanx` has for any
//! game: try `orchard --help`.

#[cfg(feature = "window")]
mod window;

use phalanx_app::{App, Choices, Error, Scenario, Summary};
use phalanx_engine::Planner;
use phalanx_orchard::{Grower, Orchard, Weather, World};

/// Each scenario's name, and how many plots it has.
const SCENARIOS: [(&str, u16); 3] = [("village", 4), ("neighbours", 2), ("valley", 12)];

#[derive(Clone)]
struct OrchardApp;

impl App for OrchardApp {
    type Game = Orchard;

    const UNIT: [&str; 2] = ["tree", "trees"];
    const CORRUPTIONS: &[&str] = &["basket", "missing-tree"];

    fn game(&self) -> Orchard {
        Orchard
    }

    fn scenarios(&self) -> Vec<String> {
        SCENARIOS.map(|(name, _)| name.into()).into()
    }

    fn scenario(&self, name: &str, _: &Choices) -> Result<Scenario<Orchard>, Error> {
        let found = SCENARIOS.iter().find(|(known, _)| *known == name);
        Ok(Scenario::new(found.expect("the name is one of the scenarios").1))
    }

    fn planners(&self) -> Vec<Box<dyn Planner<Orchard>>> {
        vec![Box::new(Weather)]
    }

    fn bot(&self, seat: u16) -> Option<Box<dyn Planner<Orchard>>> {
        Some(Box::new(Grower(seat)))
    }

    fn units(world: &World) -> u64 {
        world.plots.iter().map(|plot| plot.trees.len() as u64).sum()
    }

    fn summary(&self, world: &World, _is_view: bool) -> Summary {
        let baskets = Vec::from_iter(world.plots.iter().map(|plot| plot.basket));
        let summary = Summary::new().count("trees", Self::units(world));
        summary.text(format!("fruit in each basket: {baskets:?}")).field("baskets", baskets)
    }

    #[cfg(feature = "window")]
    fn window(&self) -> Option<Box<dyn phalanx_app::Window<Orchard>>> {
        Some(Box::new(window::OrchardWindow))
    }
}

fn main() -> std::process::ExitCode {
    phalanx_app::main(OrchardApp)
}
