//! Lockstep over a network, for any [`Game`](phalanx_engine::Game).
//!
//! A [`Host`] seals turns and a [`Client`] plays them. Both run as a [`Peer`]: a state machine with
//! no I/O, which takes time as an argument. [`live`] drives one on the wall clock over a
//! [`transport`], and [`fake::Harness`] drives a whole match in virtual time.
//!
//! A match goes from a [`Lobby`] through loading and play to its results. A client that drops
//! finds its seat again, and if the host is lost, a client takes over.
//!
//! The host compares each client's checksum of every step with its own. On a desync it repairs
//! that client while everyone plays on, and both ends make a report.
//!
//! A client can instead be streamed [views](phalanx_engine::view) of the match, and run no steps.
//!
//! ```
//! use phalanx_engine::{Pace, Workers};
//! use phalanx_netplay::fake::{Conditions, HOST, Harness};
//! use phalanx_netplay::{Client, ClientOptions, Host, HostOptions};
//! use phalanx_orchard::Orchard;
//!
//! let workers = Workers::new(1);
//! let frame = phalanx_orchard::start(2, 7);
//! let authority = phalanx_orchard::host(frame.into(), workers.clone(), Pace::Inline);
//! let mut net = Harness::new(Host::new(authority, HostOptions::new().wait(1).steps(40))?, 1);
//! let client = Client::new(Orchard, workers, Pace::Inline, net.address(HOST), ClientOptions::new("Ada"))?;
//! let ada = net.add(client, Conditions::new().loss_percent(20).delay_ms(50));
//! net.finish();
//! assert_eq!(net.log(ada).checksums[&40], net.log(HOST).checksums[&40]);
//! # Ok::<(), phalanx_engine::Refusal>(())
//! ```

pub mod fake;
#[cfg(any(test, fuzzing))]
#[doc(hidden)]
pub mod fuzz;

// From the bottom up. No module uses one that comes in a later group.
mod identity;
mod names;
mod text;

mod api;
mod connection;
mod shared;

mod assets;
mod lobby;
mod lockstep;
mod migration;
mod repair;
mod streaming;

mod client;
mod host;
mod live;
mod message;
mod options;
mod peer;

pub use api::{Asset, AssetStore, MAX_ASSET_BYTES};
pub use api::{
    Ban, Catalogue, Condition, Control, Event, Failure, LastStep, LinkStats, Lobby,
    MAX_SIGNAL_BYTES, Member, Outcome, Percentiles, Seat, Settings, Staff, Stage, Stats,
};
pub use connection::message::PROTOCOL_VERSION;
pub use host::MAX_SPECTATOR_DELAY_SECONDS;
pub use identity::{Identity, PublicKey};
pub use live::live;
pub use names::{MAX_NAME_CHARS, normalize_name};
pub use options::{ClientOptions, HostOptions};
pub use peer::{Client, Host, Peer};
pub use phalanx_transport as transport;
pub use shared::MAX_PEERS;
pub use text::MAX_TEXT_CHARS;
