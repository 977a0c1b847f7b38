use phalanx_engine::{CommandCtx, JobCtx, PlanCtx, StageCtx, TickCtx};
use phalanx_sim::{Execution, Faction, Planning, SpaceWar, Stage};

fn build<F: Faction>() {
    let _ = CommandCtx::genesis(1);
    let _ = CommandCtx::new::<SpaceWar>;
    let _ = JobCtx {};
    let _ = PlanCtx::<SpaceWar>::new;
    let _ = StageCtx::<()> {};
    let _ = TickCtx::<SpaceWar> {};
    let _ = Execution::<F>::new;
    let _ = Planning::<F>::new;
    let _ = Stage::<F>::new;
}

fn main() {}
