use phalanx_engine::TickCtx;
use phalanx_sim::{Execution, Faction, SpaceWar, Stage};

fn stage<F: Faction>(cx: &Stage<'_, F>) -> bool {
    cx.is_host()
}

fn execute<F: Faction>(cx: &Execution<'_, F>) -> bool {
    cx.is_host()
}

fn tick(cx: &TickCtx<'_, SpaceWar>) -> bool {
    cx.is_host()
}

fn main() {}
