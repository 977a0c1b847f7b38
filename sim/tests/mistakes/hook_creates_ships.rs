use phalanx_sim::{Block, Hook, PlanetKey};

fn on_death(cx: &mut Hook<'_>, planet: PlanetKey, blocks: &[Block]) {
    cx.spawn(planet, blocks);
}

fn main() {}
