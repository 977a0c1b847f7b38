//! Pictures that are worked out when they are needed. The game ships no image.

mod atlas;
mod noise;
mod shape;

pub(crate) use atlas::{Atlas, Icons};
pub(crate) use noise::{NOISE_SIDE, noise, scatter, seed_of};
