//! Invites: how a peer with no open port is called. Every build reads and passes them on.

mod code;
mod relay_url;
#[cfg(test)]
mod tests;

use std::path::PathBuf;

pub use relay_url::RelayUrl;
use serde::{Deserialize, Serialize};

/// Whom to call, and the relay at which they wait. As text, it is an invite code.
///
/// Only the peer that made it can answer a call to it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Invite {
    pub(crate) key: [u8; 32],
    pub(crate) relay: Option<RelayUrl>,
}

impl Invite {
    /// Its relay, unless it uses the public ones.
    pub fn relay(&self) -> Option<&RelayUrl> {
        self.relay.as_ref()
    }

    /// The same peer, at another relay.
    #[must_use]
    pub fn at_relay(self, relay: RelayUrl) -> Self {
        Self { relay: Some(relay), ..self }
    }
}

/// How a socket [makes and takes calls by invite](crate::Socket::with_invites).
#[derive(Clone, Default)]
#[non_exhaustive]
pub struct InviteOptions {
    /// Where every peer of the match waits. With none, that is at iroh's public relays.
    pub relay: Option<RelayUrl>,
    /// A PEM file of certificates that may vouch for the relay, beside the usual authorities.
    pub certificates: Option<PathBuf>,
    /// The same secret gives the same invite. With none, the invite is a new one.
    pub secret: Option<Vec<u8>>,
}
