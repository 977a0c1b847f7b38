//! Invites, by which a peer with no open port is called. Every build can parse and forward them,
//! even without the `invites` feature.

mod code;
mod relay_url;
#[cfg(test)]
mod tests;

use std::path::PathBuf;

pub use relay_url::RelayUrl;
use serde::{Deserialize, Serialize};

/// The key of a peer to call, and the relay through which it can be reached. As text, it is an
/// invite code.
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

    /// Returns an invite for the same peer at another relay.
    #[must_use]
    pub fn at_relay(self, relay: RelayUrl) -> Self {
        Self { relay: Some(relay), ..self }
    }
}

/// How a socket [makes and takes calls by invite](crate::Socket::with_invites).
#[derive(Clone, Default)]
#[non_exhaustive]
pub struct InviteOptions {
    /// The relay that every peer of the match uses. With `None`, they use iroh's public relays.
    pub relay: Option<RelayUrl>,
    /// A PEM file of root certificates to trust for the relay, in addition to the usual
    /// authorities.
    pub certificates: Option<PathBuf>,
    /// The secret from which the invite is derived, so the same secret gives the same invite. With
    /// `None`, the invite is random.
    pub secret: Option<Vec<u8>>,
}
