//! Links between peers, which carry datagrams and blobs. This crate knows nothing of games.
//!
//! A [`Socket`] starts a [`Transport`] of some [`Kind`], which takes [`Output`]s and gives
//! [`Input`]s. [`fake::Network`] does the same for many peers, in virtual time. On all of them, an
//! end that closes a link gets no `Closed` input for it, and a datagram that is too large is lost.
//! [`lan`] finds games nearby, and a [`Relay`] simulates a bad link for tests. With the feature
//! `invites`, a socket can also [call and be called by invite](Socket::with_invites), through
//! routers.
//!
//! ```
//! use std::time::Duration;
//! use phalanx_transport::{Address, Input, Kind, LinkId, Output, Socket};
//!
//! let socket = Socket::listen("127.0.0.1:0")?;
//! let hosts = vec![Address::Udp(socket.local_addr())];
//! let mut host = socket.start(Kind::Quic)?;
//! let mut client = Socket::toward(&hosts)?.start(Kind::Quic)?;
//! client.send(Output::Call(LinkId::Outgoing(0), hosts));
//! assert!(matches!(host.receive(Duration::from_secs(60)), Some(Input::Connected(..))));
//! # Ok::<(), phalanx_transport::NetError>(())
//! ```
//!
//! A real transport has three layers, and only the first does I/O or reads a clock:
//!
//! | Layer | Job |
//! |---|---|
//! | `driver` | The thread: it waits on the socket, impairs it if asked, and has blobs packed |
//! | `endpoint` | Keep-alives, and blobs by the `bulk` protocol, which the fake network shares |
//! | `carrier` | Links that carry unreliable frames: `quic` or `laminar`, and beside either, `iroh`, which does its own I/O |

pub mod fake;
#[cfg(any(test, fuzzing))]
#[doc(hidden)]
pub mod fuzz;
pub mod lan;

mod address;
mod bulk;
mod call;
mod carrier;
mod conditions;
mod driver;
mod endpoint;
mod error;
mod host_port;
mod invite;
#[cfg(feature = "invites")]
mod iroh;
mod kind;
mod laminar;
mod lane;
mod link;
mod quic;
mod random;
mod relay;
mod scope;
mod socket;
mod socket_thread;
mod timer_queue;
mod udp;
mod wire;

pub use address::{DEFAULT_LISTEN, resolve};
pub use conditions::Conditions;
pub use error::{NetError, ParseError};
pub use invite::{Invite, InviteOptions, RelayUrl};
pub use kind::Kind;
pub use link::{Address, Blob, Contact, Input, LinkId, MAX_DATAGRAM_BYTES, Output, Transport};
pub use relay::Relay;
pub use socket::Socket;
