//! Saves and replays of the space war that no match wrote, and that pass every hash.
//!
//! Damage to a file stops at the hash of its chunk. To reach what lies behind, a real file is
//! opened into a [`Draft`], altered, and sealed again. The seeded tests and the targets in `fuzz`
//! both work this way.

mod alteration;
mod draft;
mod samples;
mod trial;
mod values;

pub use draft::Draft;
pub use samples::samples;
pub use trial::{Reach, try_out};
