//! Keeping what a hunt will need, with no setting made beforehand.

mod black_box;
mod event_log;
mod rotating_dir;

pub use black_box::{BlackBox, Recording};
pub use rotating_dir::RotatingDir;
