//! Automatically keeps the recordings and reports that a desync hunt needs, with no setup
//! beforehand.

mod black_box;
mod event_log;
mod rotating_dir;

pub use black_box::{BlackBox, Recording};
pub use rotating_dir::RotatingDir;
