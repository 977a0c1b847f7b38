//! Lockstep over a network, for any [`Game`](phalanx_engine::Game).
//!
//! A [`Host`] seals turns and a [`Client`] plays them. Both are a [`Peer`]: a state machine with
//! no I/O, which takes time as an argument. [`live`] drives one on the wall clock over a
//! [`Transport`] such as [`quic::Quic`], and [`fake::Harness`] drives a whole match in virtual time.
//!
//! The host compares each client's checksum of every step with its own. On a desync it repairs
//! that client while everyone plays on, and both ends make a report.
//!
//! ```
//! use phalanx_engine::{Pace, Workers};
//! use phalanx_netplay::fake::{Conditions, Harness, Node};
//! use phalanx_netplay::{Client, ClientOptions, Host, HostOptions};
//! use phalanx_orchard::Orchard;
//!
//! let workers = Workers::new(1);
//! let frame = phalanx_orchard::start(2, 7);
//! let authority = phalanx_orchard::host(frame.into(), workers.clone(), Pace::Inline);
//! let mut net = Harness::new(Host::new(authority, HostOptions::new().wait(1).steps(40))?, 1);
//! let client = Client::new(Orchard, workers, Pace::Inline, ClientOptions::new("Ada"))?;
//! let ada = net.add(client, Conditions::new().loss_percent(20).delay_ms(50));
//! net.finish();
//! assert_eq!(net.log(ada).checksums[&40], net.log(Node::Host).checksums[&40]);
//! # Ok::<(), phalanx_engine::Refusal>(())
//! ```

pub mod fake;
pub mod quic;

mod case;
mod channel;
mod client;
mod delay;
mod history;
mod host;
mod live;
mod message;
mod options;
mod outcome;
mod peer;
mod text;
mod transport;

pub use channel::MAX_DATAGRAM_BYTES;
pub use client::Client;
pub use host::{Host, MAX_PEERS};
pub use live::live;
pub use message::PROTOCOL_VERSION;
pub use options::{ClientOptions, HostOptions};
pub use outcome::{Failure, LastStep, Outcome, Percentiles, Stats};
pub use peer::{Event, Peer};
pub use text::MAX_NAME_CHARS;
pub use transport::{Input, LinkId, Output, Parcel, Transport};
