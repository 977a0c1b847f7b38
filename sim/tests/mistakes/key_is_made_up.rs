use phalanx_engine::{Grant, KeyRange};
use phalanx_sim::ShipKey;

fn key() -> ShipKey {
    ShipKey::new(7)
}

fn grant() -> Grant {
    Grant::new(KeyRange { first: 7, count: 1 })
}

fn main() {}
