//! The real `phalanx` binary, run as a user runs it. All traffic stays on loopback.

mod about;
mod assets;
mod autosave;
mod bad_input;
mod decoding;
mod diff;
mod fog;
mod hunt;
mod identities;
mod lobby;
mod matches;
mod mods;
mod panels;
mod privacy;
mod process;
mod repairs;
mod replay;
mod resigning;
mod results;
mod run;
mod safe_saves;
mod server;
mod soak;
mod streaming;
mod survival;
mod telling;
