//! The real `phalanx` binary, run as a user runs it. All traffic stays on loopback.

mod bad_input;
mod diff;
mod hunt;
mod matches;
mod process;
mod repairs;
mod replay;
mod run;
mod soak;
