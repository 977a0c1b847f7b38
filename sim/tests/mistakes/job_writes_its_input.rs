use phalanx_engine::TickCtx;
use phalanx_sim::SpaceWar;

fn tick(cx: &TickCtx<'_, SpaceWar>, input: u32) {
    cx.jobs(&input).job("writer", &mut (), |_, input, _| *input = 1).run();
}

fn main() {}
