//! Keeping what a hunt will need, with no setting made beforehand.

mod black_box;
mod shelf;

pub use black_box::{BlackBox, Recording};
pub use shelf::Shelf;
