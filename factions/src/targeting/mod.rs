//! The targeting planner: focuses each gun on the enemies that it is best against, without
//! overkill.

mod ledger;
mod retaliation;
mod sample;
mod volleys;

use phalanx_engine::{Cadence, Memory, PlanCtx, Planner};
use phalanx_sim::{Command, SpaceWar};

use crate::rounds::RoundRobin;

const PAUSE_STEPS: u64 = 5;

/// A planner that focuses fire. On their own, ships fire at the nearest enemy. The planner finds
/// the enemies that each kind of gun is most effective against, and assigns each enemy just enough
/// extra guns to destroy it in one volley. The guns are taken from lower-priority targets, and from
/// targets that have more guns on them than needed. In a large battle, each cycle helps one part of
/// the front.
#[derive(Clone, Copy, Debug)]
pub struct Targeting;

impl Planner<SpaceWar> for Targeting {
    fn name(&self) -> String {
        "targeting".into()
    }

    fn cadence(&self) -> Cadence {
        Cadence::Continuous
    }

    fn bytes_per_second(&self) -> u32 {
        3072
    }

    fn plan(&self, cx: &mut PlanCtx<SpaceWar>, memory: &mut Memory) {
        let snapshot = cx.snapshot();
        let world = snapshot.world();
        let planets = memory.with(|rounds: &mut RoundRobin| {
            rounds.next(world, snapshot.step(), PAUSE_STEPS, |it| it.is_contested())
        });
        let share = cx.budget() / planets.len().max(1);
        for planet in planets {
            let ships = sample::take(planet, cx.host_rng());
            let volleys = volleys::plan(planet, &ships, share);
            if !volleys.is_empty() {
                cx.issue(&Command::Focus { planet: planet.key(), volleys });
            }
            for command in retaliation::orders(planet, &ships) {
                cx.issue(&command);
            }
        }
    }
}
