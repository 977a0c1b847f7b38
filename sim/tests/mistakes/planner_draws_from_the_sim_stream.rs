use phalanx_engine::SimRng;
use phalanx_sim::{Faction, Planning};

fn plan<F: Faction>(cx: &mut Planning<'_, F>) {
    let _: &mut SimRng = cx.host_rng();
}

fn plan_again<F: Faction>(cx: &mut Planning<'_, F>) {
    let _ = cx.rng();
}

fn main() {}
