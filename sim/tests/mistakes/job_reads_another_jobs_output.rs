use phalanx_engine::TickCtx;
use phalanx_sim::SpaceWar;

fn tick(cx: &TickCtx<'_, SpaceWar>, mut first: u32, mut second: u32) {
    cx.jobs(&first)
        .job("first", &mut first, |_, _, out| *out = 1)
        .job("second", &mut second, |_, first, out| *out = *first)
        .run();
}

fn main() {}
