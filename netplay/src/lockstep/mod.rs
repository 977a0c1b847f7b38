//! Turns: how commands reach the host, and how every peer comes to run them on the same step.
//!
//! The host [seals](seal) one turn for each step, a [`TurnSender`] sends it on each link, and the [`Watchdog`]
//! deals with members who fall behind. On a client, the [`CommandSender`] issues commands and the
//! [`TurnPlayer`] runs the turns.

mod commands;
mod horizon;
mod message;
mod outbox;
mod player;
mod playout;
mod sealing;
mod sender;
mod watchdog;

pub(crate) use commands::CommandSender;
pub(crate) use message::{FinalStatus, ToClient, ToHost};
pub(crate) use player::{Replica, TurnFeed, TurnPlayer};
pub(crate) use playout::Playout;
pub(crate) use sealing::{emit_step, issue_local, plan, run_sealed, seal, submit_remote};
pub(crate) use sender::{TurnSender, enrol};
pub(crate) use watchdog::{Action, Progress, Watchdog};
