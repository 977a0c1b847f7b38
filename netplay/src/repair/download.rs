//! A client's side of getting one of the host's states, whole or as a patch for a state of its own.

use phalanx_engine::repair::{Patcher, Questions};
use phalanx_engine::{Checksum, Frame, Game, HashTree, Snapshot, State, codec};

use super::blob::{BLOB_HEAD_BYTES, BlobInbox};
use super::message::{AttemptReply, ToHost};
use crate::lockstep::Replica;
use crate::shared::ClientCtx;

/// An error from a method is the reason to give the download up.
pub(super) struct Download<G: Game> {
    pub(super) round: u32,
    /// The traffic that it has cost.
    pub(super) bytes: u64,
    /// The client's own state that is to be patched, once it has that.
    base: Option<(Snapshot<G>, Patcher<Frame<G>>)>,
    questions: Option<Questions>,
}

impl<G: Game> Download<G> {
    pub(super) fn new(round: u32, bytes: u64) -> Self {
        Self { round, bytes, base: None, questions: None }
    }

    pub(super) fn base(&self) -> Option<&Snapshot<G>> {
        self.base.as_ref().map(|(state, _)| state)
    }

    /// Takes the client's state of this step as the base, once the client has got there.
    pub(super) fn find_base(&mut self, replica: &Replica<G>, step: u64) -> Result<(), String> {
        if self.base.is_none() && replica.snapshot().step() >= step {
            let state = replica.history.state(step).ok_or("the pinned step is no longer held")?;
            self.base = Some((state.clone(), Patcher::new(&**state)));
        }
        Ok(())
    }

    pub(super) fn on_questions(&mut self, questions: Questions, bytes: u64) {
        self.questions = Some(questions);
        self.bytes += bytes;
    }

    /// Answers the host's questions, if any are waiting.
    pub(super) fn answer(&mut self, cx: &mut ClientCtx<G>) -> Result<(), String> {
        if let Some(questions) = self.questions.take() {
            let (_, patcher) = self.base.as_ref().ok_or("it has no state")?;
            let answers = patcher.answer(&questions).map_err(|error| error.to_string())?;
            self.bytes += codec::encode(&answers).len() as u64;
            cx.send(&ToHost::Attempt { round: self.round, reply: AttemptReply::Answers(answers) });
        }
        Ok(())
    }

    /// Returns the state once its blob has come. A patch is refused whole unless it gives this
    /// step and checksum.
    pub(super) fn receive(
        &mut self,
        cx: &ClientCtx<G>,
        blobs: &mut BlobInbox,
        (step, checksum): (u64, Checksum),
    ) -> Result<Option<Frame<G>>, String> {
        let Some(blob) = blobs.take(cx.link, self.round).transpose()? else { return Ok(None) };
        self.bytes += (BLOB_HEAD_BYTES + blob.len()) as u64;
        let Some((_, patcher)) = &self.base else {
            let frame = Frame::unpack(&cx.game, &blob, &Frame::<G>::schema());
            return frame.map(Some).map_err(|error| error.to_string());
        };
        let frame = patcher.apply(&blob).map_err(|it| format!("the patch is damaged: {it}"))?;
        if frame.step() != step || HashTree::of(&frame).root() != checksum {
            return Err("the patched state does not have the host's checksum".into());
        }
        frame.validate(&cx.game).map_err(|it| format!("the patched state is unusable: {it}"))?;
        Ok(Some(frame))
    }
}

#[cfg(test)]
mod tests {
    use phalanx_engine::{Pace, Workers};

    use super::*;

    #[test]
    fn a_step_that_the_client_no_longer_holds_is_out_of_reach() {
        let start = phalanx_orchard::start(2, 7);
        let mut host = phalanx_orchard::host(start.into(), Workers::new(1), Pace::Inline);
        (0..5).for_each(|_| drop(host.advance().unwrap()));
        let replica = Replica::new(host.into_simulation());
        let is_out_of_reach = |step| Download::new(1, 0).find_base(&replica, step).is_err();
        assert_eq!([4, 5, 6].map(is_out_of_reach), [true, false, false]);
    }
}
