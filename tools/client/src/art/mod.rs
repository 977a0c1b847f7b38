//! Procedurally generated images. The game includes no image files, but a mod can replace them.

mod atlas;
mod badges;
mod hull_style;
mod icons;
mod noise;
mod shape;

pub(crate) use atlas::Atlas;
pub(crate) use badges::BadgeShapes;
pub(crate) use hull_style::hull_styles;
pub(crate) use icons::Icons;
pub(crate) use noise::{NOISE_SIDE, hash_to_unit, noise, seed_of};
