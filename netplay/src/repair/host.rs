//! The host's half: a state machine for each lockstep client, and the check of its own state.

use std::collections::BTreeMap;
use std::time::Duration;

use phalanx_engine::{Game, StepError};

use super::follower::{Departure, Follower};
use super::message::ToHost;
use super::report::evidence;
use super::self_check::{Rerun, SelfCheck, Trigger};
use super::tracker::{MAX_REPORTS, RepairTracker};
use crate::Event;
use crate::api::MemberId;
use crate::lockstep::{Progress, TurnSender};
use crate::shared::{HostCtx, Notice};

/// How many patches are searched for at once. Each search holds an encoded copy of the state.
const MAX_ATTEMPTS: usize = 4;
/// How many of its own repairs a host announces. After that it gives one diagnosis.
const MAX_ANNOUNCED: u32 = 3;

pub(crate) struct RepairHost<G: Game> {
    followers: BTreeMap<MemberId, Follower<G>>,
    check: SelfCheck<G>,
    /// Whether a client has left this match while it was desynced.
    left_desynced: bool,
}

impl<G: Game> RepairHost<G> {
    pub(crate) fn new() -> Self {
        Self { followers: BTreeMap::new(), check: SelfCheck::default(), left_desynced: false }
    }

    /// Forgets the last match.
    pub(crate) fn start_match(&mut self) {
        (self.check, self.left_desynced) = (SelfCheck::default(), false);
        for follower in self.followers.values_mut() {
            follower.tracker.reset();
            follower.was_desynced = false;
        }
    }

    /// Notes what a member has asked for on a new link.
    pub(crate) fn connect(&mut self, cx: &HostCtx<G>, id: MemberId) {
        let Some(request) = cx.roster.remote(id).map(|remote| &remote.request) else { return };
        // A client has no mods of its own. It gets the host's with the state.
        let mut build = request.build.clone();
        build.mods.clone_from(&cx.game.build.mods);
        let new = || Follower::new(id, RepairTracker::new(build.clone()));
        let tracker = &mut self.followers.entry(id).or_insert_with(new).tracker;
        (tracker.build, tracker.repairs) = (build, request.repair && cx.policy.repair);
    }

    /// Stops sending a member the match. Any desync of theirs still counts.
    pub(crate) fn stop(&mut self, cx: &mut HostCtx<G>, turns: &mut TurnSender, id: MemberId) {
        self.followers.get_mut(&id).into_iter().for_each(|follower| follower.stop(cx, turns));
    }

    /// Notes that a member who has been stopped no longer has a state, and so no desync.
    pub(crate) fn forget_state(&mut self, id: MemberId) {
        if let Some(follower) = self.followers.get_mut(&id) {
            (follower.was_desynced, follower.tracker.agreed) = (false, None);
        }
    }

    pub(crate) fn remove(&mut self, id: MemberId) {
        self.left_desynced |= self.followers.remove(&id).is_some_and(|it| it.is_desynced());
    }

    pub(crate) fn progress(&self, id: MemberId) -> Progress {
        self.followers.get(&id).map_or(Progress::None, Follower::progress)
    }

    /// Whether a member has reported this step, and the host has compared all their reports.
    pub(crate) fn has_verified(&self, id: MemberId, step: u64) -> bool {
        self.followers.get(&id).is_some_and(|follower| follower.has_verified(step))
    }

    pub(crate) fn is_desynced(&self, id: MemberId) -> bool {
        self.followers.get(&id).is_some_and(Follower::is_desynced)
    }

    /// Whether any client of this match is desynced, or was when it left.
    pub(crate) fn has_desync(&self) -> bool {
        self.left_desynced || self.followers.values().any(Follower::is_desynced)
    }

    /// Whether the host is checking or repairing its own state.
    pub(crate) fn is_checking(&self) -> bool {
        !self.check.is_idle()
    }

    /// Whether the host knows its state to be wrong, and so must seal no turn.
    pub(crate) fn is_repairing_self(&self) -> bool {
        self.check.is_repairing()
    }

    /// Restarts the time that a member has to reach their last step.
    pub(crate) fn restart_timeout(&mut self, now: Duration, id: MemberId) {
        self.followers.get_mut(&id).into_iter().for_each(|follower| follower.progress_at = now);
    }

    /// Whether a lockstep member whose last step is `end` can be released.
    pub(crate) fn departure(
        &self,
        now: Duration,
        id: MemberId,
        end: u64,
        timeout: Duration,
    ) -> Departure {
        let of = |follower: &Follower<G>| follower.departure(now, end, timeout, self.is_checking());
        self.followers.get(&id).map_or(Departure::Waiting, of)
    }

    /// Handles a message from a member. An error is the reason to drop the member.
    pub(crate) fn on_message(
        &mut self,
        cx: &mut HostCtx<G>,
        turns: &mut TurnSender,
        id: MemberId,
        message: ToHost,
    ) -> Result<(), String> {
        let Some(follower) = self.followers.get_mut(&id) else { return Ok(()) };
        follower.on_message(cx, turns, message)?;
        follower.verify(cx, &mut self.check, true);
        Ok(())
    }

    /// Does what is due for a lockstep member. An error is the reason to stream them, or else to
    /// drop them.
    pub(crate) fn poll(
        &mut self,
        cx: &mut HostCtx<G>,
        turns: &mut TurnSender,
        id: MemberId,
    ) -> Result<(), String> {
        let has_room = self.has_room();
        let Some(follower) = self.followers.get_mut(&id) else { return Ok(()) };
        follower.start(cx, turns, has_room);
        if turns.is_too_far_behind(cx, id) {
            follower.load(cx, turns, None, has_room);
        }
        follower.poll(cx, turns, has_room && self.check.is_idle())
    }

    /// Sends a member who is far behind a later state.
    pub(crate) fn skip_ahead(&mut self, cx: &mut HostCtx<G>, turns: &mut TurnSender, id: MemberId) {
        let has_room = self.has_room();
        if let Some(follower) = self.followers.get_mut(&id)
            && let Progress::Reported(step) = follower.progress()
        {
            follower.load(cx, turns, Some(step), has_room);
        }
    }

    fn has_room(&self) -> bool {
        self.followers.values().filter(|follower| follower.has_attempt()).count() < MAX_ATTEMPTS
    }

    /// Compares the reports that are waiting. If the host `may_check`, one of them may start a check
    /// of its own state.
    pub(crate) fn verify_all(&mut self, cx: &mut HostCtx<G>, may_check: bool) {
        self.followers
            .values_mut()
            .for_each(|follower| follower.verify(cx, &mut self.check, may_check));
    }

    /// Holds on to a state from which every client's next report can be checked.
    pub(crate) fn keep_agreed_state(&mut self, cx: &HostCtx<G>) {
        let agreed = self.followers.values().filter_map(|follower| follower.tracker.agreed).min();
        self.check.note_agreement(&cx.game.history, agreed);
    }

    /// Advances the check of the host's own state. True if that has just replaced the state.
    pub(crate) fn poll_self_check(
        &mut self,
        cx: &mut HostCtx<G>,
        turns: &mut TurnSender,
    ) -> Result<bool, StepError> {
        if self.check.is_idle() {
            return Ok(false);
        }
        let fault = self.check.advance(&cx.game.log, &cx.game.checksums)?;
        let first_wrong = fault.and_then(|(rerun, trigger)| self.repair_self(cx, rerun, trigger));
        if let Some(step) = first_wrong {
            self.followers.values_mut().for_each(|follower| follower.retract(cx, turns, step));
        }
        self.verify_all(cx, false);
        Ok(first_wrong.is_some())
    }

    /// Replaces the host's state with that of a re-simulation, and returns the first wrong step.
    fn repair_self(
        &mut self,
        cx: &mut HostCtx<G>,
        rerun: Rerun<G>,
        Trigger { comparison, mut report }: Trigger<G>,
    ) -> Option<u64> {
        let (repair, name) = (rerun.repair?, cx.own_name());
        let (step, game) = (repair.first_step, &mut cx.game);
        let first = game.history.state(comparison.step).zip(rerun.history.state(comparison.step));
        let (wrong, right) = first.unwrap_or((game.latest(), &repair.latest));
        let differences = evidence(wrong, right);
        let field = differences.first.first().map(|first| first.path.to_string());
        report.add_evidence(&game.history, wrong.step(), differences);
        let has_saved_the_fault = game.saved_tick >= repair.patched.tick();
        game.repair(&repair, rerun.history);

        self.check.repairs += 1;
        let count = self.check.repairs;
        cx.local.stats.desyncs += 1;
        cx.local.stats.repairs += 1;
        cx.local.events.extend((count <= MAX_REPORTS).then(|| report.close()));
        cx.local.emit(Event::Repaired {
            name: name.clone(),
            step,
            bytes: 0,
            rewritten: Some(repair),
        });
        if count <= MAX_ANNOUNCED {
            cx.announce(Notice::HostRepaired { step });
        } else if count == MAX_ANNOUNCED + 1 {
            cx.local.emit(Event::KeepsDiverging { name, field });
        }
        if has_saved_the_fault {
            cx.autosave();
        }
        Some(step)
    }
}
