//! The host's state machine for one lockstep client: it sends the state, and then turns, and
//! compares the checksums that come back.

use std::time::Duration;

use phalanx_engine::Game;

use super::attempt::PatchAttempt;
use super::blob::add_round_header;
use super::message::{AttemptReply, Load, ToClient, ToHost};
use super::self_check::SelfCheck;
use super::tracker::RepairTracker;
use super::verifier::ChecksumVerifier;
use crate::api::MemberId;
use crate::lockstep::{self, Progress, TurnSender};
use crate::shared::HostCtx;

/// How many of a client's checksums are kept for desync reports.
const MAX_KEPT_CHECKSUMS: usize = 256;

pub(crate) struct Follower<G: Game> {
    id: MemberId,
    state: State,
    turns: Option<TurnSender>,
    tracker: RepairTracker<G>,
    /// Whether the last of its checksums that was compared differed.
    pub(super) is_desynced: bool,
    /// The last step on which it agreed with the host.
    pub(super) agreed: Option<u64>,
    /// When the client last reported or was sent something to answer. Messages that a client can
    /// repeat at will do not count as progress.
    progress_at: Duration,
}

enum State {
    /// It has no link, or the host has no state for it yet.
    Idle,
    /// It has been offered to go on from its own state, in this round and at this time.
    Resuming(u32, Duration),
    Loading(Box<Transfer>),
    Reporting(ChecksumVerifier),
}

/// A state that is on its way to a client.
struct Transfer {
    round: u32,
    since: Duration,
    step: u64,
    /// If the client is skipping ahead: the first step whose checksum it lacks or has wrong.
    skips_from: Option<u64>,
    /// The search for a patch, unless the client is sent everything.
    attempt: Option<PatchAttempt>,
}

impl<G: Game> Follower<G> {
    pub(super) fn new(id: MemberId) -> Self {
        Self {
            id,
            state: State::Idle,
            turns: None,
            tracker: RepairTracker::new(id),
            is_desynced: false,
            agreed: None,
            progress_at: Duration::ZERO,
        }
    }

    pub(super) fn progress(&self) -> Progress {
        match &self.state {
            State::Resuming(_, since) => Progress::Loading(*since),
            State::Loading(transfer) => Progress::Loading(transfer.since),
            State::Reporting(verifier) if verifier.has_reported() => {
                Progress::Reported(verifier.last())
            }
            _ => Progress::None,
        }
    }

    pub(super) fn has_verified(&self, step: u64) -> bool {
        matches!(&self.state, State::Reporting(verifier) if verifier.has_verified(step))
    }

    /// Whether the host is searching for a patch for it.
    pub(super) fn has_attempt(&self) -> bool {
        self.tracker.attempt.is_some()
            || matches!(&self.state, State::Loading(transfer) if transfer.attempt.is_some())
    }

    /// Stops sending it the match. Any desync of its own still counts.
    pub(crate) fn stop(&mut self, cx: &mut HostCtx<G>) {
        (self.state, self.turns) = (State::Idle, None);
        self.tracker.drop_episode(cx);
    }

    /// Notes that a client that has been stopped no longer has a state, and so no desync.
    pub(crate) fn forget_state(&mut self) {
        (self.is_desynced, self.agreed) = (false, None);
    }

    /// Restarts the time that it has to reach its last step.
    pub(crate) fn restart_timeout(&mut self, now: Duration) {
        self.progress_at = now;
    }

    /// Sends it the turns that it may see, while it has less than `max_backlog` to acknowledge.
    pub(crate) fn send_turns(&mut self, cx: &mut HostCtx<G>, max_backlog: usize) {
        if let Some(turns) = &mut self.turns {
            turns.send(cx, self.id, max_backlog);
        }
    }

    /// Starts to send it the match, if it is waiting for that. It is sent a patch only if
    /// `may_start_attempt` is set.
    fn start(&mut self, cx: &mut HostCtx<G>, may_start_attempt: bool) -> Option<()> {
        let player = cx.roster.get(self.id)?.connected_player()?;
        let request = &cx.roster.remote(self.id)?.request;
        let (last_turn, has_state) =
            (cx.game.resume_point(request.resume), request.resume.has_state);
        last_turn.or_else(|| cx.state_for(self.id).map(|state| state.step()))?;
        (self.tracker.may_repair, self.progress_at) = (request.repair && cx.policy.repair, cx.now);
        lockstep::enrol(cx, self.id, player);
        if let Some(next_turn) = last_turn.map(|last| last + 1) {
            let (round, term) = (cx.next_round(), cx.game.term);
            cx.send(self.id, &ToClient::Continue { round, term, next_turn });
            (self.state, self.turns) =
                (State::Resuming(round, cx.now), Some(TurnSender::new(next_turn)));
        } else {
            self.load(cx, None, has_state && may_start_attempt);
        }
        Some(())
    }

    /// Sends a client that is far behind a later state. Its stream of turns is not restarted.
    pub(super) fn skip_ahead(&mut self, cx: &mut HostCtx<G>, may_start_attempt: bool) {
        if let Progress::Reported(last) = self.progress() {
            self.load(cx, Some(self.tracker.bad_since().unwrap_or(last + 1)), may_start_attempt);
        }
    }

    /// Sends it the newest state that it may see, whole or as a patch for the state that it has.
    fn load(&mut self, cx: &mut HostCtx<G>, skips_from: Option<u64>, is_patch: bool) {
        let state = cx.state_for(self.id);
        let checksum = state.as_ref().and_then(|it| cx.game.history.checksums.get(it.step()));
        let (Some(state), Some(checksum), Some(link)) = (state, checksum, cx.roster.link(self.id))
        else {
            // It starts again from nothing once there is a state for it.
            cx.roster.remote_mut(self.id).request.resume.last_turn = None;
            return self.stop(cx);
        };
        let (step, term) = (state.step(), cx.game.term);
        let attempt = is_patch.then(|| PatchAttempt::start(cx, state.clone(), false));
        let round = attempt.as_ref().map_or_else(|| cx.next_round(), |attempt| attempt.round);
        let skipped = skips_from.map(|first| cx.game.history.checksums.between(first, step));
        cx.send(self.id, &ToClient::Load(Load { round, term, step, checksum, is_patch, skipped }));
        if !is_patch {
            let pack = cx.game.packer(state);
            cx.local.net.send_blob(link, move || add_round_header(round, &pack()));
        }
        if skips_from.is_none() {
            self.turns = Some(TurnSender::new(step + 1));
        }
        self.state =
            State::Loading(Box::new(Transfer { round, since: cx.now, step, skips_from, attempt }));
        self.tracker.drop_episode(cx);
    }

    /// Corrects for the host's states from this step on having been wrong, by sending the state
    /// again or comparing the last report again.
    pub(super) fn on_host_repaired(&mut self, cx: &mut HostCtx<G>, first_wrong: u64) {
        match &mut self.state {
            State::Loading(transfer) if transfer.step >= first_wrong => self.load(cx, None, false),
            State::Reporting(verifier) => verifier.reconsider(first_wrong),
            _ => {}
        }
    }

    /// Handles a message from the client. An error is the reason to drop the client.
    pub(super) fn on_message(
        &mut self,
        cx: &mut HostCtx<G>,
        message: ToHost,
    ) -> Result<(), String> {
        match (&mut self.state, message) {
            (State::Resuming(offer, _), ToHost::Synced { round, step }) if round == *offer => {
                self.on_synced(cx, step, step <= cx.game.log.last())?
            }
            (State::Loading(sent), ToHost::Synced { round, step }) if round == sent.round => {
                let is_valid = step == sent.step;
                self.on_synced(cx, step, is_valid)?
            }
            (State::Loading(sent), ToHost::Attempt { round, reply }) if round == sent.round => {
                match (&mut sent.attempt, reply, sent.skips_from) {
                    (Some(attempt), AttemptReply::Answers(it), _) => attempt.on_answers(cx, it)?,
                    (Some(_), _, skips_from) => self.load(cx, skips_from, false),
                    (None, ..) => {}
                }
            }
            (State::Reporting(verifier), ToHost::Checksum { step, checksum }) => {
                self.progress_at = cx.now;
                verifier.report(&cx.game.history.checksums, step, checksum)?;
                let reported = &mut cx.roster.remote_mut(self.id).reported;
                reported.push_back((step, checksum));
                reported.drain(..reported.len().saturating_sub(MAX_KEPT_CHECKSUMS));
            }
            (State::Reporting(verifier), ToHost::Attempt { round, reply }) => {
                self.tracker.on_reply(cx, verifier, round, reply)?
            }
            // It is about a state or a round that has been replaced.
            _ => {}
        }
        Ok(())
    }

    /// The client says that its reports start with this step.
    fn on_synced(&mut self, cx: &mut HostCtx<G>, step: u64, is_valid: bool) -> Result<(), String> {
        if !is_valid {
            return Err("it did not load the state that it was sent".into());
        }
        let verifier = ChecksumVerifier::new(step, matches!(self.state, State::Loading(_)));
        (self.state, self.progress_at) = (State::Reporting(verifier), cx.now);
        let remote = cx.roster.remote_mut(self.id);
        remote.has_state = true;
        remote.request.build.first_step.get_or_insert(step);
        Ok(())
    }

    /// Compares the client's reports in order. The first report that differs waits until the host
    /// has checked its own state, and so do all later reports. That check starts only if the host
    /// `may_check`.
    pub(super) fn verify(
        &mut self,
        cx: &mut HostCtx<G>,
        check: &mut SelfCheck<G>,
        may_check: bool,
    ) {
        while let State::Reporting(verifier) = &mut self.state
            && let Some(comparison) = verifier.next_comparison(&cx.game.history.checksums)
        {
            let is_first_mismatch = self.tracker.may_repair && self.tracker.bad_since().is_none();
            if !comparison.is_desync() {
                self.agreed = Some(comparison.step);
            } else if is_first_mismatch
                && check.must_wait_for_check(cx, self.id, comparison, may_check)
            {
                return;
            }
            verifier.accept();
            self.is_desynced = comparison.is_desync();
            self.tracker.compare(cx, comparison);
        }
    }

    /// Advances the client's transfer or repair. A search for a patch starts only if
    /// `may_start_attempt` is set, and no repair starts while the host `is_checking` its own state.
    /// An error is the reason to move the client to streaming, or else to drop it.
    pub(super) fn poll(
        &mut self,
        cx: &mut HostCtx<G>,
        may_start_attempt: bool,
        is_checking: bool,
    ) -> Result<(), String> {
        if matches!(self.state, State::Idle) {
            self.start(cx, may_start_attempt);
        }
        if self.turns.as_ref().is_some_and(|turns| turns.is_too_far_behind(&cx.game.log)) {
            self.load(cx, None, may_start_attempt);
        }
        let may_stream = cx.can_stream(self.id) && cx.end_of(self.id).is_none();
        match (&mut self.state, &self.turns) {
            (State::Loading(transfer), _) => {
                let skips_from = transfer.skips_from;
                if transfer.attempt.as_mut().is_some_and(|attempt| !attempt.advance(cx, self.id)) {
                    self.load(cx, skips_from, false);
                }
            }
            _ if may_stream && self.tracker.keeps_diverging(cx.now) => {
                return Err("its state keeps diverging from the host's".into());
            }
            (State::Reporting(verifier), Some(turns)) if may_start_attempt && !is_checking => {
                self.tracker.start_attempt(cx, verifier, turns.next_turn());
            }
            _ => {}
        }
        self.tracker.poll(cx)
    }

    /// The time at which the client finished. It is `None` until the client has reported its last
    /// step, `end`, and needs no more repair. If it has made no progress for `timeout`, the error
    /// is the reason to drop it.
    pub(crate) fn finished_at(
        &self,
        now: Duration,
        end: u64,
        timeout: Duration,
        is_checking: bool,
    ) -> Result<Option<Duration>, String> {
        let progress_at = self.progress_at.max(self.tracker.active_at);
        let (is_there, idle) = (self.has_verified(end), now.saturating_sub(progress_at));
        match &self.tracker.attempt {
            _ if matches!(self.state, State::Idle) => Ok(None),
            None if is_there && !self.tracker.holds_client() => Ok(Some(progress_at)),
            // A client that only waits for other repairs, or for the host's check, is not at fault.
            None if !is_there && !is_checking && idle >= timeout => {
                Err(format!("it reported nothing for {timeout:?} after the end"))
            }
            Some(attempt) if idle >= timeout + attempt.transfer_time().unwrap_or_default() => {
                Err("it did not finish its last repair in time".into())
            }
            _ => Ok(None),
        }
    }
}
