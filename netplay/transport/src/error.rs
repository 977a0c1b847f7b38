//! The errors that can occur before there is a link.

use std::io;
use std::net::SocketAddr;
use std::path::PathBuf;

use crate::RelayUrl;

/// Why a transport could not start.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum NetError {
    /// The text is not an address.
    #[error("{address:?} is not an address: {cause}; write HOST, HOST:PORT or [IPV6]:PORT")]
    BadAddress {
        /// The text that was given.
        address: String,
        /// What is wrong with it.
        cause: &'static str,
    },
    /// The host name cannot be resolved.
    #[error("cannot find the host {name:?}: {cause}; check its spelling")]
    UnknownHost {
        /// The host name.
        name: String,
        /// The operating system's error.
        cause: io::Error,
    },
    /// Another program has the port.
    #[error("cannot listen on {0}: the port is in use; stop what uses it, or choose another")]
    PortInUse(SocketAddr),
    /// The operating system refused to open a socket on the address.
    #[error("cannot open a socket on {address}: {cause}")]
    Socket {
        /// The local address.
        address: SocketAddr,
        /// The operating system's error.
        cause: io::Error,
    },
    /// Every port that an [`Announcer`](crate::lan::Announcer) can take is in use.
    #[error("cannot announce the game on the LAN: UDP ports 17425 to 17440 are all in use")]
    TooManyAnnouncers,
    /// This build cannot call or be called by invite.
    #[error("this build has no invite codes; to get them, build it with `--features invites`")]
    NoInvites,
    /// No relay accepted this peer.
    #[error("cannot reach {}: {cause}; {}",
        relay.as_ref().map_or("the public relays".into(), |url| format!("the relay {url}")),
        if relay.is_some() { "check that it is running, and its URL" } else { "check that you are online" })]
    NoRelay {
        /// The relay, unless the public ones were tried.
        relay: Option<RelayUrl>,
        /// What went wrong.
        cause: String,
    },
    /// The file of certificates for a relay is unreadable or invalid.
    #[error("{}: {cause}", path.display())]
    BadCertificates {
        /// The file.
        path: PathBuf,
        /// What is wrong with it.
        cause: String,
    },
    /// A thread or a certificate could not be made.
    #[error("cannot start the transport: {0}")]
    Start(#[from] io::Error),
}

/// Why some text is not a [`Kind`](crate::Kind), [`Conditions`](crate::Conditions), an
/// [`Invite`](crate::Invite) or a [`RelayUrl`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct ParseError(pub(crate) String);
