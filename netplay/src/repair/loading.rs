//! Loading a state that the host sends. The client runs no step meanwhile.

use std::time::Duration;

use phalanx_engine::{Frame, Game};

use super::blob::BlobInbox;
use super::download::Download;
use super::message::{AttemptReply, Load, ToHost};
use super::resimulation::Resimulation;
use crate::lockstep::TurnPlayer;
use crate::shared::{ClientCtx, LOAD_TIMEOUT};
use crate::text::printable;
use crate::{Event, Failure};

pub(super) struct Loading {
    pub(super) load: Load,
    pub(super) since: Duration,
}

impl Loading {
    /// Answers the host's questions, and loads the state once it has come. True if it has.
    pub(super) fn poll<G: Game>(
        &self,
        cx: &mut ClientCtx<G>,
        player: &mut TurnPlayer<G>,
        download: &mut Download<G>,
        blobs: &mut BlobInbox,
    ) -> Result<bool, Failure> {
        let Load { round, step, checksum, is_patch, .. } = self.load;
        if cx.now >= self.since + LOAD_TIMEOUT {
            return Err(Failure::HostLost(format!("it sent no state in {LOAD_TIMEOUT:?}")));
        }
        let mut fetch = || {
            if let Some(replica) = player.replica().filter(|_| is_patch) {
                download.find_base(replica, replica.snapshot().step())?;
            }
            download.answer(cx)?;
            // The turns that are skipped go into the recording, so they must all have come.
            let has_turns = player.feed().is_some_and(|feed| feed.log.last() >= step);
            if has_turns { download.receive(cx, blobs, (step, checksum)) } else { Ok(None) }
        };
        match fetch() {
            Ok(Some(frame)) => return self.apply(cx, player, frame).map(|()| true),
            Ok(None) => {}
            // The host then sends the whole state.
            Err(why) if is_patch => {
                cx.send(&ToHost::Attempt { round, reply: AttemptReply::Failed(why) })
            }
            Err(why) => return Err(Failure::BadState(printable(&why))),
        }
        Ok(false)
    }

    fn apply<G: Game>(
        &self,
        cx: &mut ClientCtx<G>,
        player: &mut TurnPlayer<G>,
        frame: Frame<G>,
    ) -> Result<(), Failure> {
        let Load { round, step, checksum, ref skipped, .. } = self.load;
        let before =
            player.replica().map(|it| (it.snapshot().step(), it.history.checksums.clone()));
        let (replica, turns) = player.load(cx, frame);
        let (snapshot, actual) = (replica.snapshot().clone(), replica.simulation.checksum());
        if (snapshot.step(), actual) != (step, checksum) {
            *player = TurnPlayer::new(None);
            return Err(Failure::BadState(format!("it hashes to {actual}, not {checksum}")));
        }
        cx.send(&ToHost::Synced { round, step });
        cx.send(&ToHost::Checksum { step, checksum });
        let Some((before, mut own)) = before else {
            cx.local.start_match(snapshot, cx.seat(), false);
            return Ok(());
        };
        cx.local.stats.steps_skipped += step.saturating_sub(before);
        let skipped = skipped.as_ref().filter(|_| before + turns.len() as u64 == step);
        let Some((checksums, already_run)) =
            skipped.and_then(|it| Some((it, it.len().checked_sub(turns.len())?)))
        else {
            cx.local.emit(Event::Reloaded { snapshot });
            return Ok(());
        };
        let steps = turns.into_iter().zip(checksums[already_run..].iter().copied()).collect();
        cx.local.emit(Event::Skipped { steps, snapshot: snapshot.clone() });
        // The host's checksums begin with steps that this client has run. If it had those wrong,
        // the skip has also repaired it.
        let own_steps = (0..already_run).rev().zip((0..=before).rev());
        let wrong =
            own_steps.filter(|&(at, step)| own.get(step).is_some_and(|it| it != checksums[at]));
        if let Some((first, _)) = wrong.last() {
            Resimulation::new(snapshot, checksums[first..].to_vec(), Vec::new(), 0).finish(cx);
        }
        own.rewrite(step, checksums);
        replica.history.checksums = own;
        Ok(())
    }
}
