use phalanx_sim::{Block, Faction, PlanetKey, Stage};

fn stage<F: Faction>(cx: &mut Stage<'_, F>, planet: PlanetKey, blocks: &[Block]) {
    cx.spawn(planet, blocks);
}

fn main() {}
