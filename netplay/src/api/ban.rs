//! A ban, as a host reports it and as its driver stores it.

use std::net::IpAddr;

use serde::{Deserialize, Serialize};

use crate::PublicKey;

/// A record that keeps one person out of a host. To make bans outlast the process, store each
/// [`Event::Banned`](crate::Event::Banned), and give them to the next host's options.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Ban {
    /// The banned player's name.
    pub name: String,
    /// The banned player's public key.
    pub key: PublicKey,
    /// Their IP address, or for IPv6 their network, unless that is hidden or is loopback.
    pub network: Option<IpAddr>,
    /// Whether the host's own user made the ban. A lobby's leader cannot lift such a ban.
    pub is_by_operator: bool,
}

impl Ban {
    /// Recreates a ban that was stored.
    pub fn new(
        name: String,
        key: PublicKey,
        network: Option<IpAddr>,
        is_by_operator: bool,
    ) -> Self {
        Self { name, key, network, is_by_operator }
    }
}
