//! Procedurally generated images. The game includes no image files.

mod atlas;
mod noise;
mod shape;

pub(crate) use atlas::{Atlas, Icons};
pub(crate) use noise::{NOISE_SIDE, hash_to_unit, noise, seed_of};
