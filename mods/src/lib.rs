//! The loader: it turns packs and scenario files into a [`Setup`](phalanx_sim::Setup).
//!
//! The base game is a pack like any other, built into the binary. A file is checked whole
//! against the game's [limits](phalanx_sim::limits) before anything large is made from it, and
//! every fault is a [`LoadError`] that says where it is and what to do.

mod error;
mod names;
mod number;
mod pack;
mod scenario;
mod ship_types;
mod source;
mod spelling;

pub use error::LoadError;
pub use scenario::Scenario;
pub use source::MAX_FILE_BYTES;
pub use spelling::nearest;
