//! Matches of orchard, in virtual time on the fake network and a few over sockets on loopback.

mod admission;
mod assets;
mod autosaves;
mod commands;
mod desyncs;
mod ending;
mod faulty_host;
mod handover;
mod joining;
mod lobby;
mod lockstep;
mod matches;
mod migration;
mod partitions;
mod passwords;
mod planting;
mod reconnecting;
mod repairs;
mod results;
mod setup;
mod slowness;
mod sockets;
mod spectators;
mod streaming;
mod teams;
mod timing;
