//! Sending a client the host's state, whole or as a patch for the state that it has.

use std::time::Duration;

use phalanx_engine::Game;

use super::attempt::{Action, PatchAttempt};
use super::blob::seal_blob;
use super::message::{AttemptReply, Load, ToClient};
use crate::api::MemberId;
use crate::shared::HostCtx;

/// A state that is on its way to a client, or an offer to go on from its own.
pub(super) struct Transfer {
    pub(super) round: u32,
    pub(super) since: Duration,
    /// The step of the state. An offer to go on has none.
    pub(super) step: Option<u64>,
    /// The last step that the client has reported, if it is skipping ahead from there.
    pub(super) skips_after: Option<u64>,
    /// The search for a patch, unless the client is sent everything.
    attempt: Option<PatchAttempt>,
}

/// No patch could be made, so the whole state must be sent.
pub(super) struct PatchFailed;

impl Transfer {
    /// Offers to go on from the turns that the client has.
    pub(super) fn offer<G: Game>(
        cx: &mut HostCtx<G>,
        id: MemberId,
        round: u32,
        next_turn: u64,
    ) -> Self {
        cx.send(id, &ToClient::Continue { round, term: cx.game.term, next_turn });
        Self { round, since: cx.now, step: None, skips_after: None, attempt: None }
    }

    /// Starts to send the newest state that the client may see, if there is one.
    pub(super) fn start<G: Game>(
        cx: &mut HostCtx<G>,
        id: MemberId,
        round: u32,
        skips_after: Option<u64>,
        is_patch: bool,
    ) -> Option<Self> {
        let ((state, checksum), link) =
            cx.game.state_for(cx.now, cx.delay_of(id)).zip(cx.roster.link(id))?;
        let (step, term) = (state.step(), cx.game.term);
        let skipped = skips_after.map(|last| cx.game.checksums.between(last + 1, step));
        cx.send(id, &ToClient::Load(Load { round, term, step, checksum, is_patch, skipped }));
        let attempt = if is_patch {
            Some(PatchAttempt::start(cx.now, round, state, false, cx.game.authority.pace()))
        } else {
            let pack = cx.game.packer(state);
            cx.local.net.links.send_blob(link, move || seal_blob(round, &pack()));
            None
        };
        Some(Self { round, since: cx.now, step: Some(step), skips_after, attempt })
    }

    pub(super) fn is_patch(&self) -> bool {
        self.attempt.is_some()
    }

    /// Sends the next questions or the patch, once they are ready.
    pub(super) fn poll<G: Game>(
        &mut self,
        cx: &mut HostCtx<G>,
        id: MemberId,
    ) -> Option<PatchFailed> {
        let (round, link) = (self.round, cx.roster.link(id)?);
        match self.attempt.as_mut()?.poll()? {
            Action::Ask(questions) => cx.send(id, &ToClient::Ask { round, questions }),
            Action::Send(patch) => {
                cx.local.net.links.send_blob(link, move || seal_blob(round, &patch))
            }
            Action::GiveUp => return Some(PatchFailed),
        }
        None
    }

    /// Handles the client's reply. An error is the reason to drop the client.
    pub(super) fn on_reply<G: Game>(
        &mut self,
        cx: &HostCtx<G>,
        round: u32,
        reply: AttemptReply,
    ) -> Result<Option<PatchFailed>, String> {
        match (self.attempt.as_mut().filter(|_| round == self.round), reply) {
            // It is about a repair that this transfer has made needless.
            (None, _) => Ok(None),
            (Some(attempt), AttemptReply::Answers(answers)) => {
                attempt.on_answers(answers, cx.game.authority.pace()).map(|()| None)
            }
            (Some(_), _) => Ok(Some(PatchFailed)),
        }
    }
}
