use phalanx_sim::{Faction, Planning, World};

fn plan<F: Faction>(cx: &mut Planning<'_, F>, other: World) {
    *cx.world() = other;
}

fn main() {}
