//! The loader: it turns packs and scenario files into a [`Setup`](phalanx_sim::Setup).
//!
//! The base game is a pack like any other, built into the binary. A file is checked whole
//! against the game's [limits](phalanx_sim::limits) before anything large is made from it, and
//! every fault is a [`LoadError`] that says where it is and what to do.

mod content;
mod error;
mod file;
mod loader;
mod names;
mod number;
mod pack;
mod scenario;
mod settings;
mod source;
mod spelling;
mod tree;

pub use error::LoadError;
pub use loader::Loader;
pub use scenario::Scenario;
pub use source::MAX_FILE_BYTES;
pub use spelling::nearest;
