//! Desync hunts and soak tests, for any [`Game`](phalanx_engine::Game).

pub mod archive;
pub mod hunt;
pub mod soak;

mod junit;
