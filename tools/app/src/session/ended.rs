//! How a live match ended.

use std::path::PathBuf;

use phalanx_engine::Game;
use phalanx_netplay::{Failure, Outcome};

use crate::app::Fog;
use crate::error::Error;
use crate::network::known_hosts;

/// The host that a client connects to, for error messages.
#[derive(Clone)]
pub(crate) struct Call {
    pub(crate) address: String,
    /// Whether the user gave `--host-key`.
    pub(crate) has_own_key: bool,
    pub(crate) is_invited: bool,
}

/// The result of a live match or of a whole session.
pub struct Ended<G: Game> {
    /// The last state, the network statistics and any failure, as netplay reports them.
    pub outcome: Outcome<G>,
    /// The reports of desyncs that this peer wrote.
    pub reports: Vec<PathBuf>,
    /// The name of the local player's seat.
    pub seat: Option<String>,
    /// Whether [`Session::results`](super::Session::results) has already returned this match.
    pub is_reported: bool,
    /// The fog that still applies, if a window has left an undecided match against other people.
    pub(crate) fog: Option<Fog>,
    pub(crate) first_step: u64,
    pub(crate) call: Option<Call>,
    pub(crate) written: Result<(), Error>,
}

impl<G: Game> Ended<G> {
    /// Returns what went wrong, if anything did.
    pub fn error(&self) -> Option<Error> {
        // Netplay's failures do not include the host's address, so it is added here.
        Some(match (&self.outcome.failure, &self.call, &self.written) {
            (Some(Failure::Unreachable(_)), Some(call), _) if call.is_invited => {
                Error::Failed(format!(
                    "{}: nobody answers to this invite code. A code stops working when its host \
                     quits, so ask for the current one",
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
                Error::Failed("the match ended with an unrepaired desync".into())
            }
            _ => return None,
        })
    }

    /// Returns [`error`](Self::error) as a `Result`.
    pub fn result(&self) -> Result<(), Error> {
        self.error().map_or(Ok(()), Err)
    }
}
