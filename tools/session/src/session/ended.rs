//! How a live match ended.

use std::path::PathBuf;

use phalanx_netplay::{Failure, Outcome};
use phalanx_sim::SpaceWar;

use super::stage::Call;
use crate::{Fault, known_hosts};

pub struct Ended {
    pub outcome: Outcome<SpaceWar>,
    /// The reports of desyncs that this peer wrote.
    pub reports: Vec<PathBuf>,
    /// The name of the local player's seat.
    pub seat: Option<String>,
    /// Whether its match has been handed out already, before a lobby.
    pub is_told: bool,
    pub(super) first_step: u64,
    pub(super) call: Option<Call>,
    pub(super) written: Result<(), Fault>,
}

impl Ended {
    /// The step that this peer started from, and its last.
    pub fn played(&self) -> Option<(u64, u64)> {
        self.outcome.last.as_ref().map(|last| (self.first_step, last.snapshot.step()))
    }

    /// What went wrong, if anything did.
    pub fn trouble(&self) -> Option<Fault> {
        // A client knows its host only as a link, so it cannot say whom it called.
        Some(match (&self.outcome.failure, &self.call, &self.written) {
            (Some(Failure::Unreachable(_)), Some(call), _) if call.is_invited => {
                Fault::Finding(format!(
                    "{}: nobody answers to this invite code. A code stops working when its host \
                     quits, so ask for the present one",
                    call.address
                ))
            }
            (Some(failure @ (Failure::Unreachable(_) | Failure::CallFailed(_))), Some(call), _) => {
                Fault::Finding(format!("{}: {failure}", call.address))
            }
            (Some(failure @ Failure::WrongHost { found, .. }), Some(call), _)
                if !call.has_own_key =>
            {
                Fault::Finding(format!(
                    "{}: {failure} from {}. Somebody may be posing as it. If its owner confirms \
                 the new key, remove its line there, or join with --host-key {found}",
                    call.address,
                    known_hosts::path().display()
                ))
            }
            (Some(failure), ..) => failure.clone().into(),
            (None, _, Err(fault)) => fault.clone(),
            _ if self.outcome.shown().is_none() => {
                Fault::Finding("it ended before any match was loaded".into())
            }
            _ if self.outcome.desynced => {
                Fault::Finding("the match ended with a desync left standing".into())
            }
            _ => return None,
        })
    }

    pub fn verdict(&self) -> Result<(), Fault> {
        self.trouble().map_or(Ok(()), Err)
    }
}
