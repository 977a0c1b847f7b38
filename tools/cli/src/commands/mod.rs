//! One file for each subcommand.

pub(crate) mod about;
pub(crate) mod bench;
pub(crate) mod demo;
pub(crate) mod diff;
pub(crate) mod dump;
pub(crate) mod games;
pub(crate) mod hunt;
pub(crate) mod live;
pub(crate) mod mods;
pub(crate) mod replay;
pub(crate) mod report;
pub(crate) mod run;
pub(crate) mod soak;
