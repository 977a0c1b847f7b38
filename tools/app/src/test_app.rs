//! A tiny app whose matches can be told apart, for unit tests.

use phalanx_engine::files::Save;
use phalanx_engine::{Pace, Workers};
use phalanx_orchard::{Orchard, World};

use crate::{App, Choices, Error, Scenario};

const TITLES: [&str; 2] = ["First", "Second"];

#[derive(Clone)]
pub(crate) struct TestApp;

impl App for TestApp {
    type Game = Orchard;

    fn game(&self) -> Orchard {
        Orchard
    }

    fn scenarios(&self) -> Vec<String> {
        TITLES.map(String::from).into()
    }

    fn scenario(&self, name: &str, _: &Choices) -> Result<Scenario<Orchard>, Error> {
        Ok(Scenario::new(seats_of(name)))
    }

    fn title(world: &World) -> String {
        TITLES[world.plots.len() - 1].into()
    }
}

fn seats_of(title: &str) -> u16 {
    TITLES.iter().position(|it| *it == title).unwrap() as u16 + 1
}

/// Saves of step 1, step 2 and so on, of the match with this title.
pub(crate) fn test_saves(title: &str) -> impl Iterator<Item = Save<Orchard>> + use<> {
    let frame = phalanx_orchard::start(seats_of(title), 1);
    let mut host = phalanx_orchard::host(frame.into(), Workers::new(1), Pace::Inline);
    std::iter::repeat_with(move || host.advance().map(|_| host.save()).unwrap())
}
