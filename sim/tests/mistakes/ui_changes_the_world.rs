use phalanx_engine::{Game, Snapshot};
use phalanx_sim::SpaceWar;

fn draw(game: &SpaceWar, snapshot: Snapshot<SpaceWar>) {
    let _ = game.corrupt(&mut *snapshot.world(), "ship");
}

fn main() {}
