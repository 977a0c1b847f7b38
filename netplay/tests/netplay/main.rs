//! Matches of orchard, in virtual time on the fake network and a few over sockets on loopback.

mod autosaves;
mod commands;
mod desyncs;
mod ending;
mod joining;
mod lockstep;
mod repairs;
mod setup;
mod sockets;
