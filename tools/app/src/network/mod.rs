//! What a peer needs around its connection: its identity, known hosts, bans, invites and LAN
//! discovery.

pub(crate) mod announcement;
pub(crate) mod bans;
pub(crate) mod identity;
pub(crate) mod invites;
pub(crate) mod known_hosts;
pub(crate) mod search;
