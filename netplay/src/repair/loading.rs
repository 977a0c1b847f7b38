//! A client's side of a transfer of the state. It runs no step meanwhile.

use std::time::Duration;

use phalanx_engine::repair::{Patcher, Questions};
use phalanx_engine::{Frame, Game, State};

use super::blob::BlobInbox;
use super::message::{AttemptReply, Load, ToHost};
use super::pinned::patched;
use crate::lockstep::TurnPlayer;
use crate::shared::{ClientCtx, LOAD_TIMEOUT};
use crate::text::printable;
use crate::{Event, Failure};

pub(super) struct Loading<G: Game> {
    load: Load,
    since: Duration,
    patcher: Option<Patcher<Frame<G>>>,
    questions: Option<Questions>,
}

impl<G: Game> Loading<G> {
    pub(super) fn new(now: Duration, load: Load) -> Self {
        Self { load, since: now, patcher: None, questions: None }
    }

    pub(super) fn on_questions(&mut self, round: u32, questions: Questions) {
        if round == self.load.round {
            self.questions = Some(questions);
        }
    }

    /// Answers the host's questions, and loads the state once it has come. True if it has.
    pub(super) fn poll(
        &mut self,
        cx: &mut ClientCtx<G>,
        player: &mut TurnPlayer<G>,
        blobs: &mut BlobInbox,
    ) -> Result<bool, Failure> {
        let Load { round, step, checksum, is_patch, .. } = self.load;
        if cx.now >= self.since + LOAD_TIMEOUT {
            return Err(Failure::HostLost(format!("it sent no state in {LOAD_TIMEOUT:?}")));
        }
        if is_patch && self.patcher.is_none() {
            self.patcher = player.replica().map(|replica| Patcher::new(&**replica.snapshot()));
        }
        if let Some(questions) = self.questions.take() {
            let answers = self.patcher.as_ref().and_then(|it| it.answer(&questions).ok());
            let reply = answers.map_or(
                AttemptReply::Failed("it cannot answer the questions about its state".into()),
                AttemptReply::Answers,
            );
            cx.send(&ToHost::Attempt { round, reply });
            return Ok(false);
        }
        // The turns that are skipped go into the recording, so they must all have come.
        let has_turns = player.feed().is_some_and(|feed| feed.log.last() >= step);
        let Some(blob) = has_turns.then(|| blobs.take(cx.link, round)).flatten() else {
            return Ok(false);
        };
        let frame = blob.and_then(|bytes| match &self.patcher {
            Some(patcher) => patched(&cx.game, (step, checksum), patcher, &bytes),
            None if is_patch => Err("it has no state".into()),
            None => {
                Frame::unpack(&cx.game, &bytes, &Frame::<G>::schema()).map_err(|it| it.to_string())
            }
        });
        match frame {
            Ok(frame) => self.apply_state(cx, player, frame).map(|()| true),
            // The host then sends the whole state.
            Err(reason) if is_patch => {
                cx.send(&ToHost::Attempt { round, reply: AttemptReply::Failed(reason) });
                Ok(false)
            }
            Err(reason) => Err(Failure::BadState(printable(&reason))),
        }
    }

    fn apply_state(
        &mut self,
        cx: &mut ClientCtx<G>,
        player: &mut TurnPlayer<G>,
        frame: Frame<G>,
    ) -> Result<(), Failure> {
        let Load { round, step, checksum, .. } = self.load;
        let before = player.replica().map(|replica| replica.snapshot().step());
        let turns = player.load(cx, frame);
        let simulation = &player.replica().expect("a state has just been loaded").simulation;
        let (snapshot, actual) = (simulation.snapshot().clone(), simulation.checksum());
        if (snapshot.step(), actual) != (step, checksum) {
            *player = TurnPlayer::new(None);
            return Err(Failure::BadState(format!("it hashes to {actual}, not {checksum}")));
        }
        let skipped = self.load.skipped.take();
        let checksums =
            skipped.and_then(|mut all| Some(all.split_off(all.len().checked_sub(turns.len())?)));
        cx.local.stats.steps_skipped += before.map_or(0, |before| step.saturating_sub(before));
        match (before, checksums) {
            (None, _) => cx.start_match(snapshot, false),
            (Some(before), Some(checksums)) if before + turns.len() as u64 == step => {
                cx.local.emit(Event::Skipped {
                    steps: turns.into_iter().zip(checksums).collect(),
                    snapshot,
                })
            }
            (Some(_), _) => cx.local.emit(Event::Reloaded { snapshot }),
        }
        cx.send(&ToHost::Synced { round, step });
        cx.send(&ToHost::Report { step, checksum });
        Ok(())
    }
}
