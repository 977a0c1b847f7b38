//! How a client leaves a match, and its host.

use std::time::Duration;

use phalanx_engine::Game;

use super::{ClientSession, Mode, Phase};
use crate::lockstep::{FinalStatus, ToHost};
use crate::repair::REPAIR_TIMEOUT;
use crate::{Event, Failure};

/// How long a leaving client waits for the host's `Finished` message.
const LEAVE_TIMEOUT: Duration = Duration::from_secs(15);

const HOST_IS_ISOLATED: Failure =
    Failure::Unconfirmed("the host has lost enough players for them to have gone on without it");
const HOST_IS_LOST: Failure =
    Failure::Unconfirmed("the host was lost before it confirmed the last step");

impl<G: Game> ClientSession<G> {
    /// Leaves, because this machine's user has asked for that.
    pub(crate) fn quit(&mut self) {
        self.cx.local.quitting_since.get_or_insert(self.cx.now);
        match self.phase {
            Phase::Following if self.migration.is_searching() => self.end_alone(),
            Phase::Following => self.leave(),
            _ => {}
        }
    }

    /// Whether this client has run the last step that its user has asked for.
    pub(super) fn is_at_own_end(&self) -> bool {
        let last_step = self.cx.local.profile.request.last_step;
        self.mode.replica().is_some_and(|replica| replica.snapshot().step() >= last_step)
    }

    pub(super) fn leave_if_done(&mut self) {
        if self.is_at_own_end() && self.cx.link.is_some() {
            self.leave();
        }
    }

    fn leave(&mut self) {
        self.cx.send(&ToHost::Leave);
        self.phase = Phase::Leaving { since: self.cx.now };
    }

    pub(super) fn check_leave_time(&self) -> Result<(), Failure> {
        // Its last repair may have to wait for other clients' repairs, and may take several attempts.
        // At the end of the match, it also waits for the other players' last reports.
        let may_wait = self.repairs.is_desynced() || self.mode.has_finished();
        let timeout = if may_wait { REPAIR_TIMEOUT } else { LEAVE_TIMEOUT };
        let Phase::Leaving { since } = self.phase else { return Ok(()) };
        if self.cx.now >= since.max(self.repairs.patched_at()) + timeout {
            let reason = format!("it did not confirm the end of the match in {timeout:?}");
            return Err(Failure::HostLost(reason));
        }
        Ok(())
    }

    /// The step on which this client has seen the match end, if it has.
    pub(super) fn end_step(&self) -> Option<u64> {
        let shown = self.mode.shown()?;
        let Some(feed) = self.mode.feed() else {
            return self.mode.has_finished().then_some(shown.step());
        };
        let is_over = feed.is_over
            || feed.log.last() >= self.cx.policy.last_step
            || self.cx.game.winner(shown.world()).is_some();
        (feed.is_playable && is_over).then_some(feed.log.last())
    }

    /// Whether the user would take this client's last step as the match's result. A user who quits
    /// in mid-match would not.
    fn claims_result(&self) -> bool {
        let last_step = self.cx.local.profile.request.last_step.min(self.cx.policy.last_step);
        let Some(shown) = self.mode.shown() else { return false };
        let has_run_all = self.mode.has_finished() && self.mode.replica().is_some();
        shown.step() >= last_step
            || self.cx.game.winner(shown.world()).is_some()
            || has_run_all && !matches!(self.phase, Phase::Leaving { .. })
    }

    pub(super) fn on_finished(&mut self, status: FinalStatus) {
        self.repairs.close_episode(&mut self.cx, status.desynced);
        self.end((!status.is_confirmed && self.claims_result()).then_some(HOST_IS_ISOLATED));
    }

    /// Ends with no host to confirm the last step.
    pub(super) fn end_alone(&mut self) {
        self.end(self.claims_result().then_some(HOST_IS_LOST));
    }

    /// Reports the match, and waits for the next. With no `status`, this client has missed its end.
    pub(super) fn end_match(&mut self, status: Option<FinalStatus>) {
        if self.mode.shown().is_some() {
            let (desynced, failure) = match status {
                Some(it) => (it.desynced, (!it.is_confirmed).then_some(HOST_IS_ISOLATED)),
                None => (self.repairs.is_desynced(), self.claims_result().then_some(HOST_IS_LOST)),
            };
            self.repairs.close_episode(&mut self.cx, desynced);
            self.cx.local.finish_match(self.outcome().with_failure(failure));
        }
        self.set_mode(Mode::empty());
        self.commands.reset(self.cx.pace);
        self.migration.end_match();
        self.cx.focus = None;
    }

    pub(super) fn end(&mut self, failure: Option<Failure>) {
        let reason = failure.as_ref().map_or("it left".to_owned(), Failure::to_string);
        self.cx.local.net.close_all(&reason);
        self.repairs.close_episode(&mut self.cx, self.repairs.is_desynced());
        (self.phase, self.cx.local.failure) = (Phase::Ended, failure);
        self.cx.local.emit(Event::Ended);
    }
}
