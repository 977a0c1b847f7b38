use phalanx_sim::{Block, Faction, PlanetKey, Stage};

fn stage<F: Faction>(cx: &mut Stage<'_, F>, planet: PlanetKey, block: &Block) {
    cx.spawn(planet, block);
}

fn main() {}
