//! Catching up again after a patch.

use std::collections::VecDeque;

use phalanx_engine::files::Repair;
use phalanx_engine::{Frame, Game, Turn};

use super::Following;
use crate::history::History;
use crate::message::{Pin, ToHost};
use crate::{Event, Failure};

/// The turns that a patched client has to run again. It runs one at a time, so that it goes on
/// answering the host however many there are, and shows none, so that time never runs backward.
pub(super) struct Resimulation<G: Game> {
    turns: VecDeque<Turn>,
    repair: Repair<G>,
    bytes: u64,
}

impl<G: Game> Following<G> {
    /// Goes back to the patched state of the pinned step, which cost `bytes`.
    pub(super) fn roll_back(&mut self, pin: Pin, frame: Frame<G>, turns: Vec<Turn>, bytes: u64) {
        let replica = self.replica.as_mut().expect("a step is pinned only once it is loaded");
        // A host cannot rewrite steps from before this client came.
        let (mut checksums, held) = (pin.checksums, pin.step.saturating_sub(replica.first_step));
        checksums.drain(..checksums.len().saturating_sub(held as usize));
        let first_step = pin.step + 1 - checksums.len() as u64;

        replica.simulation.replace(frame);
        let (patched, checksum) =
            (replica.simulation.snapshot().clone(), replica.simulation.checksum());
        replica.history = History::new(patched.clone());
        let repair = Repair { first_step, checksums, latest: patched.clone(), patched };
        self.resimulation = Some(Resimulation { turns: turns.into(), repair, bytes });
        self.send(&ToHost::Report { step: pin.step, checksum });
        self.finish_if_caught_up();
    }

    pub(super) fn resimulate(&mut self) -> Result<(), Failure> {
        if let (Some(replica), Some(Resimulation { turns, repair, .. })) =
            (&mut self.replica, &mut self.resimulation)
            && let Some(turn) = turns.pop_front()
        {
            let stepped =
                replica.simulation.step(turn).map_err(|error| Failure::Step(error.into()))?;
            replica.history.push(&stepped, replica.simulation.bytes());
            self.pinned.iter_mut().for_each(|pinned| pinned.follow(&stepped));
            repair.checksums.push(stepped.checksum);
            repair.latest = stepped.snapshot;
            self.send(&ToHost::Report { step: stepped.turn.step, checksum: stepped.checksum });
        }
        self.finish_if_caught_up();
        Ok(())
    }

    fn finish_if_caught_up(&mut self) {
        if let Some(Resimulation { repair, bytes, .. }) =
            self.resimulation.take_if(|it| it.turns.is_empty())
        {
            self.station.stats.repairs += 1;
            self.station.stats.repair_bytes += bytes;
            let (name, step) = (self.name(), repair.patched.step());
            self.station.events.push_back(Event::Repaired {
                name,
                step,
                bytes,
                rewritten: Some(repair),
            });
        }
    }
}
