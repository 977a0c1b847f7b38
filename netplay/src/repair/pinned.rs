//! A client's side of one attempt at a repair. It plays on while the host works out a patch.

use phalanx_engine::repair::{Patcher, Questions};
use phalanx_engine::{Checksum, Frame, Game, HashTree, Snapshot, Stepped, Turn, codec};

use super::blob::{BLOB_HEAD_BYTES, BlobInbox};
use super::message::{AttemptReply, Pin, ToHost};
use crate::lockstep::Replica;
use crate::shared::ClientCtx;

/// The most turns that are kept to be run again.
const MAX_TURNS: usize = 16_384;

pub(super) struct Pinned<G: Game> {
    pub(super) pin: Pin,
    /// The client's own state of the pinned step, once it has got there.
    pub(super) state: Option<(Snapshot<G>, Patcher<Frame<G>>)>,
    pub(super) turns_since: Vec<Turn>,
    /// The traffic that the attempt has cost.
    pub(super) bytes: u64,
    questions: Option<Questions>,
}

impl<G: Game> Pinned<G> {
    pub(super) fn new(pin: Pin, replica: &Replica<G>, bytes: u64) -> Self {
        let mut pinned = Self { pin, state: None, turns_since: Vec::new(), bytes, questions: None };
        if let Some(state) = replica.history.state(pinned.pin.step) {
            pinned.hold(state);
            pinned
                .turns_since
                .extend(replica.history.steps_after(state.step()).map(|(turn, _)| turn.clone()));
        }
        pinned
    }

    /// Whether a client on this step has passed the pinned one, and cannot go back to it.
    pub(super) fn is_out_of_reach(&self, step: u64) -> bool {
        step.checked_sub(self.pin.step)
            .is_some_and(|since| self.state.is_none() || self.turns_since.len() as u64 != since)
    }

    pub(super) fn on_step(&mut self, stepped: &Stepped<G>) {
        if stepped.turn.step == self.pin.step {
            self.hold(&stepped.snapshot);
        } else if self.state.is_some() {
            self.turns_since.push(stepped.turn.clone());
        }
    }

    pub(super) fn on_questions(&mut self, questions: Questions, bytes: u64) {
        self.questions = Some(questions);
        self.bytes += bytes;
    }

    /// Answers the host's questions, and returns the host's state once the patch has come. An error
    /// is the reason to give the attempt up.
    pub(super) fn poll(
        &mut self,
        cx: &mut ClientCtx<G>,
        blobs: &mut BlobInbox,
        is_leaving: bool,
    ) -> Result<Option<Frame<G>>, String> {
        let Some((_, patcher)) = &self.state else {
            return if is_leaving {
                Err("it leaves before the pinned step".into())
            } else {
                Ok(None)
            };
        };
        if self.turns_since.len() > MAX_TURNS {
            return Err("the patch took too long".into());
        }
        if let Some(questions) = self.questions.take() {
            let answers = patcher.answer(&questions).map_err(|error| error.to_string())?;
            self.bytes += codec::encode(&answers).len() as u64;
            cx.send(&ToHost::Attempt {
                round: self.pin.round,
                reply: AttemptReply::Answers(answers),
            });
            return Ok(None);
        }
        let Some(patch) = blobs.take(cx.link, self.pin.round).transpose()? else { return Ok(None) };
        self.bytes += (BLOB_HEAD_BYTES + patch.len()) as u64;
        let checksum = *self.pin.checksums.last().ok_or("the pin has no checksum")?;
        patched(&cx.game, (self.pin.step, checksum), patcher, &patch).map(Some)
    }

    fn hold(&mut self, state: &Snapshot<G>) {
        self.state = Some((state.clone(), Patcher::new(&**state)));
    }
}

/// Applies a patch. The whole patch is refused unless it gives the host's step and checksum.
pub(super) fn patched<G: Game>(
    game: &G,
    (step, checksum): (u64, Checksum),
    patcher: &Patcher<Frame<G>>,
    patch: &[u8],
) -> Result<Frame<G>, String> {
    let frame = patcher.apply(patch).map_err(|error| format!("the patch is damaged: {error}"))?;
    if frame.step() != step || HashTree::of(&frame).root() != checksum {
        return Err("the patched state does not have the host's checksum".into());
    }
    frame.validate(game).map_err(|refusal| format!("the patched state is unusable: {refusal}"))?;
    Ok(frame)
}

#[cfg(test)]
mod tests {
    use phalanx_engine::{Pace, Workers};

    use super::*;

    #[test]
    fn a_step_that_the_client_no_longer_holds_is_out_of_reach() {
        let mut host = phalanx_orchard::host(
            phalanx_orchard::start(2, 7).into(),
            Workers::new(1),
            Pace::Inline,
        );
        (0..5).for_each(|_| drop(host.advance().unwrap()));
        let replica = Replica::new(host.into_simulation());
        let is_out_of_reach = |step| {
            Pinned::new(Pin { round: 1, step, checksums: Vec::new(), apply: true }, &replica, 0)
                .is_out_of_reach(5)
        };
        assert_eq!([4, 5, 6].map(is_out_of_reach), [true, false, false]);
    }
}
