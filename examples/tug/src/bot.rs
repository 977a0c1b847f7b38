//! A bot that saves up, and then recruits a few soldiers at once.

use phalanx_engine::{Cadence, Memory, PlanCtx, Planner};

use crate::rules::{Command, SOLDIER_COST, Tug};

/// The bot for this seat.
pub struct Bot(pub u16);

impl Planner<Tug> for Bot {
    fn name(&self) -> String {
        format!("bot {}", self.0)
    }

    fn cadence(&self) -> Cadence {
        Cadence::Intermittent
    }

    fn plan(&self, cx: &mut PlanCtx<Tug>, _: &mut Memory) {
        let Some(keep) = cx.frame().world().keeps.get(usize::from(self.0)) else { return };
        let affordable = keep.gold / SOLDIER_COST;
        if affordable > cx.host_rng().below(4) {
            for _ in 0..affordable {
                cx.issue(&Command::Recruit(self.0));
            }
        }
    }
}
