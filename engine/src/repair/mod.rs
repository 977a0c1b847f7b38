//! Finding and fixing the differences between two states.
//!
//! [`differences`] lists the fields that differ between two local states. When the states are on
//! two machines, a [`Differ`] on the machine with the correct state asks a [`Patcher`] on the other
//! for hashes of smaller and smaller parts, and then makes a patch of the parts that differ.
//!
//! All of it works from the schema, so it covers every field of any game. Rows are matched by
//! key, so one missing row does not make all that follow it differ.
//!
//! ```
//! use phalanx_engine::repair::{Differ, Patcher, differences};
//!
//! let (good, bad) = (vec![1_u32, 2, 3], vec![1_u32, 7, 3]);
//! assert_eq!(differences(&good, &bad, 10).first[0].to_string(), "[1]: 2 against 7");
//!
//! let (mut differ, patcher) = (Differ::new(&good, 0), Patcher::new(&bad));
//! while let Some(questions) = differ.questions() {
//!     differ.receive_answers(&patcher.answer(&questions)?)?;
//! }
//! assert_eq!(patcher.apply(&differ.patch())?, good);
//! # Ok::<(), phalanx_engine::state::DecodeError>(())
//! ```

mod diff;
mod differ;
mod parts;
mod patch;
mod path;
mod sketch;

pub(crate) use diff::visit_differences;
pub use diff::{Difference, Differences, differences};
pub use differ::Differ;
pub use patch::Patcher;
pub use path::{Path, Segment};
pub use sketch::{Answers, Questions};
