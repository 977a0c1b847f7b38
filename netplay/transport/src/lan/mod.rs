//! Finding games without typing an address.
//!
//! A host's [`Announcer`] takes the first free UDP port from 17425 to 17440, and says nothing until
//! it is asked. A [`search`] asks at all of those ports, over IPv4: on loopback, and by broadcast on
//! each of the machine's networks. Nothing proves that a [`Listing`] is true.

mod announcer;
mod packet;
mod search;
#[cfg(test)]
mod tests;

use std::ops::RangeInclusive;

pub use announcer::Announcer;
use if_addrs::{IfAddr, Ifv4Addr};
#[cfg(any(test, fuzzing))]
pub(crate) use packet::Answer;
pub use search::{Scope, search};

use crate::Kind;

/// There are several ports because only some systems deliver a packet to every socket that shares a
/// port.
const PORTS: RangeInclusive<u16> = 17_425..=17_440;

/// The description of a game that a host announces. Each text is truncated to 64 bytes, and its
/// control characters are removed.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Listing {
    /// The host's name.
    pub name: String,
    /// Which game it plays.
    pub game: String,
    /// The scenario that is chosen.
    pub scenario: String,
    /// How many players it has.
    pub players: u32,
    /// The total number of seats.
    pub seats: u32,
    /// Whether the match has begun.
    pub in_progress: bool,
    /// Whether joining takes a password.
    pub password: bool,
    /// The transport to call it with.
    pub transport: Kind,
    /// The version of the protocol that it speaks over that transport.
    pub protocol: u32,
}

/// The IPv4 networks that this machine is on.
fn networks() -> impl Iterator<Item = Ifv4Addr> {
    if_addrs::get_if_addrs().into_iter().flatten().filter_map(|interface| match interface.addr {
        IfAddr::V4(network) => Some(network),
        IfAddr::V6(_) => None,
    })
}
