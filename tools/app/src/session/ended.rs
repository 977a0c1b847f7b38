//! How a live match ended.

use std::path::PathBuf;

use phalanx_engine::Game;
use phalanx_netplay::{Failure, Outcome};

use crate::error::Error;
use crate::network::known_hosts;

/// The host that a client has called.
#[derive(Clone)]
pub(crate) struct Call {
    pub(crate) address: String,
    /// Whether the user gave the key to expect.
    pub(crate) has_own_key: bool,
    pub(crate) is_invited: bool,
}

pub struct Ended<G: Game> {
    pub outcome: Outcome<G>,
    /// The reports of desyncs that this peer wrote.
    pub reports: Vec<PathBuf>,
    /// The name of the local player's seat.
    pub seat: Option<String>,
    /// Whether its match has been handed out already, before a lobby.
    pub is_reported: bool,
    pub(crate) first_step: u64,
    pub(crate) call: Option<Call>,
    pub(crate) written: Result<(), Error>,
}

impl<G: Game> Ended<G> {
    /// The step that this peer started from, and its last.
    pub(crate) fn played(&self) -> Option<(u64, u64)> {
        self.outcome.last.as_ref().map(|last| (self.first_step, last.snapshot.step()))
    }

    /// What went wrong, if anything did.
    pub fn error(&self) -> Option<Error> {
        // A client knows its host only as a link, so it cannot say whom it called.
        Some(match (&self.outcome.failure, &self.call, &self.written) {
            (Some(Failure::Unreachable(_)), Some(call), _) if call.is_invited => {
                Error::Failed(format!(
                    "{}: nobody answers to this invite code. A code stops working when its host \
                     quits, so ask for the present one",
                    call.address
                ))
            }
            (Some(failure @ (Failure::Unreachable(_) | Failure::CallFailed(_))), Some(call), _) => {
                Error::Failed(format!("{}: {failure}", call.address))
            }
            (Some(failure @ Failure::WrongHost { found, .. }), Some(call), _)
                if !call.has_own_key =>
            {
                Error::Failed(format!(
                    "{}: {failure} from {}. Somebody may be posing as it. If its owner confirms \
                 the new key, remove its line there, or join with --host-key {found}",
                    call.address,
                    known_hosts::path().display()
                ))
            }
            (Some(failure), ..) => failure.clone().into(),
            (None, _, Err(error)) => error.clone(),
            _ if self.outcome.shown().is_none() => {
                Error::Failed("it ended before any match was loaded".into())
            }
            _ if self.outcome.desynced => {
                Error::Failed("the match ended with a desync left standing".into())
            }
            _ => return None,
        })
    }

    pub fn verdict(&self) -> Result<(), Error> {
        self.error().map_or(Ok(()), Err)
    }
}
