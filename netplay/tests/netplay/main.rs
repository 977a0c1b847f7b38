//! Matches of orchard, in virtual time on the fake network and a few over QUIC on loopback.

mod autosaves;
mod commands;
mod desyncs;
mod ending;
mod joining;
mod lockstep;
mod quic;
mod repairs;
mod setup;
