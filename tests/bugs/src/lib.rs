//! A game with real determinism bugs in it, on which hunts are tested.
//!
//! Each scenario is named after the bugs that it turns on, joined by `+`. Every bug is a system
//! that adds a number to its own account. Two correct systems run after them, so that a hunt has to
//! tell the cause from another writer of the same field, and from a field that is only an effect.

mod systems;

use std::collections::BTreeMap;
use std::process::ExitCode;
use std::sync::atomic::Ordering;

use phalanx_app::{App, Choices, Error, Scenario};
use phalanx_engine::{Admitted, CommandCtx, Game, Origin, Planner, Refusal, State, TickCtx};
use systems::{ADMITTED, Director, SYSTEMS};

/// Runs the program. If `is_fixed` is set, every system adds a number that is the same on all peers.
pub fn main(is_fixed: bool) -> ExitCode {
    phalanx_app::main(Bugs { is_fixed })
}

#[derive(Clone)]
struct Bugs {
    is_fixed: bool,
}

#[derive(State, Clone)]
struct World {
    /// It is first in the state, so it is the first difference that peers list.
    total: u64,
    /// The account of each system that is on.
    accounts: BTreeMap<String, u64>,
}

impl Game for Bugs {
    const NAME: &'static str = "bugs";
    const RULES_VERSION: u32 = 1;
    const STEPS_PER_SECOND: u32 = 10;

    type World = World;
    type Command = ();
    type Setup = String;
    type Scratch = Vec<u64>;

    fn create(&self, _: &mut CommandCtx, names: &String) -> Result<World, Refusal> {
        Ok(World { total: 0, accounts: names.split('+').map(|name| (name.into(), 0)).collect() })
    }

    fn validate(&self, _: &World) -> Result<(), Refusal> {
        Ok(())
    }

    fn seats(&self, _: &World) -> Vec<String> {
        ["first", "second", "third"].map(String::from).into()
    }

    fn admit(&self, _: &World, _: Origin, (): ()) -> Result<Admitted<()>, Refusal> {
        ADMITTED.fetch_add(1, Ordering::Relaxed);
        Ok(Admitted::new((), 0))
    }

    fn execute(&self, _: &mut CommandCtx, _: &mut World, (): ()) -> Result<(), Refusal> {
        Ok(())
    }

    fn tick(&self, cx: &mut TickCtx<'_, Self>, world: &mut World, scratch: &mut Vec<u64>) {
        for (name, system) in SYSTEMS {
            cx.write(name, world, |world| {
                if let Some(account) = world.accounts.get_mut(name) {
                    let income = if self.is_fixed { 1 } else { system(cx, scratch) };
                    *account = account.wrapping_add(income);
                }
            });
        }
        cx.write("interest", world, |world| {
            world.accounts.values_mut().for_each(|account| *account = account.wrapping_add(1));
        });
        cx.write("the total", world, |world| {
            world.total = world.accounts.values().fold(0, |sum, it| sum.wrapping_add(*it));
        });
    }
}

impl App for Bugs {
    type Game = Self;

    fn game(&self) -> Self {
        self.clone()
    }

    fn planners(&self) -> Vec<Box<dyn Planner<Self>>> {
        vec![Box::new(Director)]
    }

    fn scenarios(&self) -> Vec<String> {
        let single = SYSTEMS.iter().map(|(name, _)| *name);
        single.chain(["process-id+kernels", "address+hash-order"]).map(String::from).collect()
    }

    fn scenario(&self, name: &str, _: &Choices) -> Result<Scenario<Self>, Error> {
        Ok(Scenario::new(name.into()))
    }
}
