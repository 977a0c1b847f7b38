//! Fixed-point numbers, vectors and angles.
//!
//! Every operation gives the same bits on every platform and in every build profile, and is
//! symmetric about zero, so a mirrored battle is a fair one.

mod angle;
mod fx;
mod vec2;

pub use angle::Angle;
pub use fx::Fx;
pub use vec2::Vec2;
