//! The host's half: a state machine for each lockstep client, and the check of its own state.

use std::collections::BTreeMap;

use phalanx_engine::{Game, StepError};

use super::follower::Follower;
use super::message::ToHost;
use super::self_check::SelfCheck;
use crate::api::MemberId;
use crate::lockstep::Progress;
use crate::shared::HostCtx;

/// How many patches are searched for at once. Each search holds an encoded copy of the state.
const MAX_ATTEMPTS: usize = 4;
/// Turns wait in the log while a member has this much to acknowledge.
const MAX_BACKLOG_BYTES: usize = 256 << 10;

/// It lasts for one match. An error from a method is the reason to drop the member or to move them to streaming.
pub(crate) struct RepairHost<G: Game> {
    followers: BTreeMap<MemberId, Follower<G>>,
    check: SelfCheck<G>,
    /// Whether a client has left while it was desynced.
    left_desynced: bool,
}

impl<G: Game> RepairHost<G> {
    pub(crate) fn new() -> Self {
        Self { followers: BTreeMap::new(), check: SelfCheck::new(), left_desynced: false }
    }

    pub(crate) fn follower(&mut self, id: MemberId) -> &mut Follower<G> {
        self.followers.entry(id).or_insert_with(|| Follower::new(id))
    }

    pub(crate) fn remove(&mut self, id: MemberId) {
        self.left_desynced |= self.followers.remove(&id).is_some_and(|it| it.is_desynced);
    }

    pub(crate) fn progress(&self, id: MemberId) -> Progress {
        self.followers.get(&id).map_or(Progress::None, Follower::progress)
    }

    /// Whether a member has reported this step, and the host has compared all their reports.
    pub(crate) fn has_verified(&self, id: MemberId, step: u64) -> bool {
        self.followers.get(&id).is_some_and(|follower| follower.has_verified(step))
    }

    pub(crate) fn is_desynced(&self, id: MemberId) -> bool {
        self.followers.get(&id).is_some_and(|follower| follower.is_desynced)
    }

    /// Whether any client of this match is desynced, or was when it left.
    pub(crate) fn has_desync(&self) -> bool {
        self.left_desynced || self.followers.values().any(|follower| follower.is_desynced)
    }

    /// Whether the host is checking or repairing its own state.
    pub(crate) fn is_checking(&self) -> bool {
        self.check.is_running()
    }

    /// Whether the host knows its state to be wrong, and so must seal no turn.
    pub(crate) fn is_repairing_self(&self) -> bool {
        self.check.is_repairing()
    }

    /// Sends every member the turns that they may see, as far as their links have room.
    pub(crate) fn send_turns(&mut self, cx: &mut HostCtx<G>) {
        self.followers.values_mut().for_each(|it| it.send_turns(cx, MAX_BACKLOG_BYTES));
    }

    pub(crate) fn on_message(
        &mut self,
        cx: &mut HostCtx<G>,
        id: MemberId,
        message: ToHost,
    ) -> Result<(), String> {
        let Some(follower) = self.followers.get_mut(&id) else { return Ok(()) };
        follower.on_message(cx, message)?;
        follower.verify(cx, &mut self.check, true);
        Ok(())
    }

    /// Does what is due for a lockstep member.
    pub(crate) fn poll(&mut self, cx: &mut HostCtx<G>, id: MemberId) -> Result<(), String> {
        let (may_start_attempt, is_checking) = (self.may_start_attempt(), self.is_checking());
        self.follower(id).poll(cx, may_start_attempt, is_checking)
    }

    /// Sends a member who is far behind a later state.
    pub(crate) fn skip_ahead(&mut self, cx: &mut HostCtx<G>, id: MemberId) {
        let may_start_attempt = self.may_start_attempt();
        self.follower(id).skip_ahead(cx, may_start_attempt);
    }

    fn may_start_attempt(&self) -> bool {
        self.followers.values().filter(|follower| follower.has_attempt()).count() < MAX_ATTEMPTS
    }

    /// Compares the reports that are waiting. If the host `may_check`, one of them may start a check
    /// of its own state.
    pub(crate) fn verify_all(&mut self, cx: &mut HostCtx<G>, may_check: bool) {
        self.followers.values_mut().for_each(|it| it.verify(cx, &mut self.check, may_check));
    }

    /// Holds on to a state from which every client's next report can be checked.
    pub(crate) fn keep_agreed_state(&mut self, cx: &HostCtx<G>) {
        let agreed = self.followers.values().filter_map(|follower| follower.agreed).min();
        self.check.note_agreement(&cx.game.history, agreed);
    }

    /// Advances the check of the host's own state. True if that has just replaced the state.
    pub(crate) fn poll_self_check(&mut self, cx: &mut HostCtx<G>) -> Result<bool, StepError> {
        let first_wrong = self.check.advance(cx)?;
        if let Some(step) = first_wrong {
            self.followers.values_mut().for_each(|follower| follower.on_host_repaired(cx, step));
        }
        self.verify_all(cx, false);
        Ok(first_wrong.is_some())
    }
}
