//! What keeps a match from having two hosts that both finish it.
//!
//! A host that loses players cannot tell whether they are dead or have elected a successor. Its
//! [`Quorum`] says whether they could have. While they could, the host is *in doubt*: it calls
//! them, compares its [`Claim`] with that of any other host that it finds, and confirms no result.

mod claim;
mod doubt;
mod quorum;
mod search;

pub(crate) use claim::{Claim, Endpoint, FormerHost, Referral};
pub(crate) use doubt::Doubt;
pub(crate) use quorum::{Presence, Quorum, majority_of};
pub(crate) use search::{HostSearch, Target};
