//! Running the turns since a patched step again.

use std::collections::VecDeque;

use phalanx_engine::files::Repair;
use phalanx_engine::{Checksum, Game, Snapshot, StepError, Turn};

use super::message::ToHost;
use crate::Event;
use crate::lockstep::Replica;
use crate::shared::ClientCtx;

/// The turns that a patched client has to run again. It runs one for each poll, so that it keeps
/// answering the host. It shows none of them, so that time never runs backward for the user.
pub(super) struct Resimulation<G: Game> {
    turns: VecDeque<Turn>,
    repair: Repair<G>,
    /// The traffic that the repair has cost.
    bytes: u64,
}

impl<G: Game> Resimulation<G> {
    /// `checksums` are the right ones of the steps up to the `patched` one.
    pub(super) fn new(
        patched: Snapshot<G>,
        checksums: Vec<Checksum>,
        turns: Vec<Turn>,
        bytes: u64,
    ) -> Self {
        let first_step = patched.step() + 1 - checksums.len() as u64;
        let repair = Repair { first_step, checksums, latest: patched.clone(), patched };
        Self { turns: turns.into(), repair, bytes }
    }

    /// Runs and reports the next turn, if there is one. True if none is left.
    pub(super) fn step(
        &mut self,
        cx: &mut ClientCtx<G>,
        replica: &mut Replica<G>,
    ) -> Result<bool, StepError> {
        if let Some(turn) = self.turns.pop_front() {
            let stepped = replica.run(turn)?;
            cx.send(&ToHost::Checksum { step: stepped.turn.step, checksum: stepped.checksum });
            self.repair.checksums.push(stepped.checksum);
            self.repair.latest = stepped.snapshot;
        }
        Ok(self.turns.is_empty())
    }

    pub(super) fn finish(self, cx: &mut ClientCtx<G>) {
        let (step, bytes, rewritten) = (self.repair.patched.step(), self.bytes, Some(self.repair));
        cx.local.stats.repairs += 1;
        cx.local.stats.repair_bytes += bytes;
        cx.local.emit(Event::Repaired { name: cx.name(), step, bytes, rewritten });
    }
}
