//! Finding a lost host again, replacing it, and keeping a match from having two hosts that both
//! finish it.
//!
//! A [`MigrationClient`] that loses its host calls it and the other players, and they may elect one
//! of themselves. A host that loses players cannot tell whether they are dead or have done that.
//! While they could have, its [`MigrationHost`] is *in doubt*: it calls them, compares its
//! [claim](claim::Claim) with that of any other host that it finds, and confirms no result.

mod calls;
mod claim;
mod client;
mod doubt;
mod election;
mod host;
mod message;
mod quorum;
mod search;

#[cfg(test)]
pub(crate) use claim::Claim;
pub(crate) use claim::{Endpoint, Referral};
pub(crate) use client::MigrationClient;
pub(crate) use election::{LocalProgress, MigrationReason};
pub(crate) use host::MigrationHost;
pub(crate) use message::{ToClient, ToHost};
