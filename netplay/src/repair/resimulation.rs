//! Running the turns since a patched step again.

use std::collections::VecDeque;

use phalanx_engine::files::Repair;
use phalanx_engine::{Frame, Game, Stepped, Turn};

use super::message::Pin;
use crate::lockstep::Replica;
use crate::shared::{ClientCtx, History};
use crate::{Event, Failure};

/// The turns that a patched client has to run again. It runs one for each tick, so that it keeps
/// answering the host. It shows none of them, so that time never runs backward for the user.
pub(super) struct Resimulation<G: Game> {
    turns: VecDeque<Turn>,
    repair: Repair<G>,
    /// The traffic that the repair has cost.
    bytes: u64,
}

impl<G: Game> Resimulation<G> {
    /// Sets the replica back to the patched state of the pinned step.
    pub(super) fn start(
        replica: &mut Replica<G>,
        pin: Pin,
        frame: Frame<G>,
        turns: Vec<Turn>,
        bytes: u64,
    ) -> Self {
        // The repair must not rewrite the steps from before this client joined.
        let (mut checksums, held) = (pin.checksums, pin.step.saturating_sub(replica.first_step));
        checksums.drain(..checksums.len().saturating_sub(held as usize));
        let first_step = pin.step + 1 - checksums.len() as u64;
        replica.simulation.replace(frame);
        let patched = replica.snapshot().clone();
        replica.history = History::new(patched.clone());
        Self {
            turns: turns.into(),
            repair: Repair { first_step, checksums, latest: patched.clone(), patched },
            bytes,
        }
    }

    /// Runs the next turn, if there is one.
    pub(super) fn step(&mut self, replica: &mut Replica<G>) -> Result<Option<Stepped<G>>, Failure> {
        let Some(turn) = self.turns.pop_front() else { return Ok(None) };
        let stepped = replica.run(turn)?;
        self.repair.checksums.push(stepped.checksum);
        self.repair.latest = stepped.snapshot.clone();
        Ok(Some(stepped))
    }

    pub(super) fn is_done(&self) -> bool {
        self.turns.is_empty()
    }

    pub(super) fn finish(self, cx: &mut ClientCtx<G>) {
        let Self { repair, bytes, .. } = self;
        cx.local.stats.repairs += 1;
        cx.local.stats.repair_bytes += bytes;
        cx.local.emit(Event::Repaired {
            name: cx.name(),
            step: repair.patched.step(),
            bytes,
            rewritten: Some(repair),
        });
    }
}
