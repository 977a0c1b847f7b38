//! Finding a lost host again, replacing it, and keeping a match from having two hosts that both
//! finish it.
//!
//! A [`MigrationClient`] that loses its host calls it and the other players, and they may elect one
//! of themselves. A host that loses players cannot tell whether they are dead or have done that.
//! While they could have, its [`MigrationHost`] is *in doubt*: it calls them, compares its [`Claim`]
//! with that of any other host that it finds, and confirms no result.

mod claim;
mod claim_calls;
mod client;
mod doubt;
mod election;
mod host;
mod message;
mod quorum;
mod search;
mod transition;

pub(crate) use claim::{Claim, Endpoint, Referral};
pub(crate) use client::MigrationClient;
pub(crate) use election::LocalProgress;
pub(crate) use host::MigrationHost;
pub(crate) use message::{ElectionInfo, ToClient, ToHost};
pub(crate) use transition::{MigrationReason, MigrationState, SteppedDown};
