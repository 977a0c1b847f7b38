//! The host's state machine for one lockstep client.

use std::time::Duration;

use phalanx_engine::{Game, codec};

use super::attempt::{Action, PatchAttempt};
use super::blob::seal_blob;
use super::message::{AttemptReply, Comparison, Pin, REPAIR_TIMEOUT, ToClient, ToHost};
use super::report::DesyncReport;
use super::self_check::SelfCheck;
use super::tracker::{Change, RepairTracker};
use super::transfer::{PatchFailed, Transfer};
use super::verifier::ChecksumVerifier;
use crate::Event;
use crate::api::MemberId;
use crate::lockstep::{self, Progress, TurnSender};
use crate::shared::HostCtx;
use crate::text::printable;

pub(super) struct Follower<G: Game> {
    id: MemberId,
    state: State,
    pub(super) tracker: RepairTracker<G>,
    /// Whether it was desynced when it last stopped reporting.
    pub(super) was_desynced: bool,
    /// When the client last reported or was sent something to answer. Messages that a client can
    /// repeat at will do not count as progress.
    pub(super) progress_at: Duration,
}

enum State {
    /// It has no link, or the host has no state for it yet.
    Idle,
    Loading(Box<Transfer>),
    Reporting(ChecksumVerifier),
}

/// Whether a client that is to leave after some step can be released yet.
pub(crate) enum Departure {
    /// It has reported that step and had its last repair, at this time.
    Ready(Duration),
    Waiting,
    /// It should be dropped, for this reason.
    Overdue(String),
}

impl<G: Game> Follower<G> {
    pub(super) fn new(id: MemberId, tracker: RepairTracker<G>) -> Self {
        Self { id, state: State::Idle, tracker, was_desynced: false, progress_at: Duration::ZERO }
    }

    pub(super) fn progress(&self) -> Progress {
        match &self.state {
            State::Loading(transfer) => Progress::Loading(transfer.since),
            State::Reporting(verifier) if verifier.is_ready() => {
                Progress::Reported(verifier.last())
            }
            _ => Progress::None,
        }
    }

    pub(super) fn has_verified(&self, step: u64) -> bool {
        matches!(&self.state, State::Reporting(verifier) if verifier.has_verified(step))
    }

    pub(super) fn is_desynced(&self) -> bool {
        match &self.state {
            State::Reporting(verifier) if verifier.is_ready() => verifier.is_desynced(),
            _ => self.was_desynced,
        }
    }

    /// Whether the host is searching for a patch for it.
    pub(super) fn has_attempt(&self) -> bool {
        self.tracker.attempt.is_some() || matches!(&self.state, State::Loading(it) if it.is_patch())
    }

    /// Stops sending it the match.
    pub(super) fn stop(&mut self, cx: &mut HostCtx<G>, turns: &mut TurnSender) {
        self.enter(cx, State::Idle);
        turns.stop(self.id);
    }

    /// Starts to send it the match, if it is waiting for that. It is sent a patch only if the host
    /// `has_room` for another attempt.
    pub(super) fn start(&mut self, cx: &mut HostCtx<G>, turns: &mut TurnSender, has_room: bool) {
        let player = cx.roster.get(self.id).and_then(|entry| entry.connected_player());
        let (State::Idle, Some(player), Some(remote)) =
            (&self.state, player, cx.roster.remote(self.id))
        else {
            return;
        };
        let (resume, has_state) =
            (cx.game.resume_point(remote.request.resume), remote.request.resume.has_state);
        if resume.is_none() && cx.game.state_for(cx.now, cx.delay_of(self.id)).is_none() {
            return;
        }
        lockstep::enrol(cx, self.id, player);
        self.progress_at = cx.now;
        let Some(last_turn) = resume else {
            return self.load(cx, turns, None, has_state && has_room);
        };
        turns.start(self.id, last_turn + 1);
        self.state = State::Loading(Box::new(Transfer::offer(
            cx,
            self.id,
            self.tracker.next_round(),
            last_turn + 1,
        )));
    }

    /// Sends it the newest state that it may see. If it `skips_after` a step, it keeps its turns.
    pub(super) fn load(
        &mut self,
        cx: &mut HostCtx<G>,
        turns: &mut TurnSender,
        skips_after: Option<u64>,
        is_patch: bool,
    ) {
        let Some(transfer) =
            Transfer::start(cx, self.id, self.tracker.next_round(), skips_after, is_patch)
        else {
            // It starts again from nothing once there is a state for it.
            cx.roster
                .remote_mut(self.id)
                .into_iter()
                .for_each(|it| it.request.resume.last_turn = None);
            return self.stop(cx, turns);
        };
        if let Some(step) = transfer.step.filter(|_| skips_after.is_none()) {
            turns.start(self.id, step + 1);
        }
        self.enter(cx, State::Loading(Box::new(transfer)));
    }

    /// Corrects for the host's states from this step on having been wrong, by sending the state
    /// again or comparing the last report again.
    pub(super) fn retract(
        &mut self,
        cx: &mut HostCtx<G>,
        turns: &mut TurnSender,
        first_wrong: u64,
    ) {
        match &mut self.state {
            State::Loading(transfer) if transfer.step >= Some(first_wrong) => {
                self.load(cx, turns, None, false)
            }
            State::Reporting(verifier) => verifier.reconsider(first_wrong),
            _ => {}
        }
    }

    fn enter(&mut self, cx: &mut HostCtx<G>, state: State) {
        (self.was_desynced, self.state) = (self.is_desynced(), state);
        cx.local.events.extend(self.tracker.drop_episode().map(DesyncReport::close));
    }

    /// Handles a message from the client. An error is the reason to drop the client.
    pub(super) fn on_message(
        &mut self,
        cx: &mut HostCtx<G>,
        turns: &mut TurnSender,
        message: ToHost,
    ) -> Result<(), String> {
        match (&mut self.state, message) {
            (State::Loading(transfer), ToHost::Synced { round, step })
                if round == transfer.round =>
            {
                if transfer.step.map_or(step > cx.game.log.last(), |sent| step != sent) {
                    return Err("it did not load the state that it was sent".into());
                }
                self.state = State::Reporting(ChecksumVerifier::new(step, transfer.step.is_some()));
                self.progress_at = cx.now;
                cx.roster
                    .remote_mut(self.id)
                    .into_iter()
                    .for_each(|remote| remote.has_state = true);
            }
            (State::Loading(transfer), ToHost::Attempt { round, reply }) => {
                let skips_after = transfer.skips_after;
                if let Some(PatchFailed) = transfer.on_reply(cx, round, reply)? {
                    self.load(cx, turns, skips_after, false);
                }
            }
            (State::Reporting(verifier), ToHost::Report { step, checksum }) => {
                self.progress_at = cx.now;
                verifier.report(&cx.game.checksums, step, checksum)?;
            }
            (State::Reporting(_), ToHost::Attempt { round, reply }) => {
                self.on_reply(cx, round, reply)?
            }
            // It is about a state or a round that has been replaced.
            _ => {}
        }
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
            && let Some(comparison) = verifier.next_comparison(&cx.game.checksums)
        {
            let tracker = &mut self.tracker;
            let is_first =
                tracker.repairs && tracker.bad_since().is_none() && !cx.game.is_confirmed;
            if !comparison.is_desync() {
                tracker.agreed = Some(comparison.step);
            } else if is_first && !check.is_idle() {
                return;
            } else if is_first
                && let Some(start) = check.start_for(comparison, &cx.game.history, &cx.game.log)
            {
                if may_check {
                    check.start(
                        &cx.game,
                        start,
                        comparison,
                        (&cx.roster.member(self.id).name, tracker.build.clone()),
                    );
                }
                return;
            }
            verifier.accept(comparison);
            self.act_on(cx, comparison);
        }
    }

    fn act_on(&mut self, cx: &mut HostCtx<G>, comparison: Comparison) {
        let Some(change) = self.tracker.note(comparison) else { return };
        let name = cx.roster.member(self.id).name.clone();
        let message = match change {
            Change::Opened { with_report } => {
                let (report, client) = (
                    with_report.then(|| cx.game.build.clone()),
                    (&*name, self.tracker.build.clone()),
                );
                self.tracker.report = report
                    .clone()
                    .map(|host| DesyncReport::open(&cx.game.history, comparison, host, client));
                cx.local.stats.desyncs += 1;
                ToClient::Desync { comparison, report }
            }
            Change::Closed => ToClient::Agreed(comparison),
        };
        cx.local.emit(comparison.event(name));
        cx.send(self.id, &message);
    }

    fn on_reply(
        &mut self,
        cx: &mut HostCtx<G>,
        round: u32,
        reply: AttemptReply,
    ) -> Result<(), String> {
        let tracker = &mut self.tracker;
        let Some(attempt) = tracker.attempt.as_mut().filter(|attempt| attempt.round == round)
        else {
            // A client that has applied an abandoned patch is now reporting old steps again.
            let has_gone_back = matches!(reply, AttemptReply::Patched) && tracker.repairs;
            return if has_gone_back { Err("it was patched too late".into()) } else { Ok(()) };
        };
        match reply {
            AttemptReply::Answers(answers) => {
                attempt.bytes += codec::encode(&answers).len() as u64;
                attempt.on_answers(answers, cx.game.authority.pace())?;
            }
            AttemptReply::Evidence(differences) => {
                tracker.first_differing_field =
                    differences.first.first().map(|first| printable(&first.path.to_string()));
                if let Some(mut report) = tracker.report.take() {
                    report.add_evidence(&cx.game.history, attempt.step, differences);
                    cx.local.emit(report.close());
                }
            }
            AttemptReply::Failed(reason) => {
                tracing::info!(
                    "a repair of {} failed: {}",
                    cx.roster.member(self.id).name,
                    printable(&reason)
                );
                cx.local.stats.repair_bytes += tracker.fail(cx.now);
            }
            AttemptReply::Patched => {
                let attempt = tracker.attempt.take().filter(PatchAttempt::is_sent);
                self.on_patched(cx, &attempt.ok_or("it was patched too soon")?);
            }
        }
        Ok(())
    }

    fn on_patched(&mut self, cx: &mut HostCtx<G>, attempt: &PatchAttempt) {
        let (State::Reporting(verifier), tracker) = (&mut self.state, &mut self.tracker) else {
            return;
        };
        let (name, &PatchAttempt { step, bytes, .. }) =
            (cx.roster.member(self.id).name.clone(), attempt);
        // A client that has sent no evidence must not be asked for it for ever.
        cx.local.events.extend(tracker.report.take().map(DesyncReport::close));
        self.progress_at = cx.now;
        let needs_diagnosis = tracker.succeed(cx.now, attempt, verifier.last());
        if tracker.repairs {
            verifier.rewind(step);
            cx.local.stats.repairs += 1;
            cx.local.stats.repair_bytes += bytes;
            cx.local.emit(Event::Repaired { name: name.clone(), step, bytes, rewritten: None });
        }
        if needs_diagnosis {
            cx.send(self.id, &ToClient::KeepsDiverging(tracker.first_differing_field.clone()));
            cx.local
                .emit(Event::KeepsDiverging { name, field: tracker.first_differing_field.clone() });
        }
    }

    /// Advances the client's transfer or repair. An error is the reason to stream it, or else drop
    /// it.
    pub(super) fn poll(
        &mut self,
        cx: &mut HostCtx<G>,
        turns: &mut TurnSender,
        may_attempt: bool,
    ) -> Result<(), String> {
        if let State::Loading(transfer) = &mut self.state
            && let (skips_after, Some(PatchFailed)) =
                (transfer.skips_after, transfer.poll(cx, self.id))
        {
            self.load(cx, turns, skips_after, false);
        }
        if self.tracker.keeps_diverging(cx.now)
            && cx.can_stream(self.id)
            && cx.end_of(self.id).is_none()
        {
            return Err("its state keeps diverging from the host's".into());
        }
        if may_attempt {
            self.start_attempt(cx, turns);
        }
        let (Some(attempt), Some(link)) = (&mut self.tracker.attempt, cx.roster.link(self.id))
        else {
            return Ok(());
        };
        match attempt.poll() {
            Some(Action::Ask(questions)) => {
                let message = ToClient::Ask { round: attempt.round, questions };
                attempt.bytes += codec::encode(&message).len() as u64;
                cx.send(self.id, &message);
            }
            Some(Action::Send(patch)) => {
                let blob = seal_blob(attempt.round, &patch);
                attempt.bytes += blob.len() as u64;
                cx.local.net.links.send_blob(link, || blob);
            }
            Some(Action::GiveUp) => cx.local.stats.repair_bytes += self.tracker.fail(cx.now),
            None if cx.now >= attempt.since + REPAIR_TIMEOUT => {
                return Err(format!("it did not finish a repair in {REPAIR_TIMEOUT:?}"));
            }
            None => {}
        }
        Ok(())
    }

    fn start_attempt(&mut self, cx: &mut HostCtx<G>, turns: &TurnSender) -> Option<()> {
        let (bad_since, next_turn) = self.tracker.bad_since().zip(turns.next_turn(self.id))?;
        let (end, delay, game) = (cx.end_of(self.id), cx.delay_of(self.id), &cx.game);
        let fallback = match end {
            // A client that is near its end is repaired once, when it is there.
            Some(end) if !self.has_verified(end) => return None,
            Some(end) => game.history.state(end).cloned(),
            None if delay.is_zero() => Some(game.latest().clone()),
            // A delayed spectator waits for a state that it may see and has not long since passed.
            None => {
                Some(game.state_for(cx.now, delay).map(|(state, _)| state).filter(|state| {
                    state.step() >= bad_since && state.step() + game.latest().horizon() >= next_turn
                })?)
            }
        };
        let plan = self.tracker.plan(cx.now, end.is_some())?;
        let state =
            game.history.state(plan.bad_since).filter(|_| plan.go_back).cloned().or(fallback)?;
        let checksums = game.checksums.between(plan.rewrite_from, state.step());
        let message = ToClient::Pin(Pin {
            round: plan.round,
            step: state.step(),
            checksums,
            apply: self.tracker.repairs,
        });
        let mut attempt = PatchAttempt::start(
            cx.now,
            plan.round,
            state,
            plan.is_full_state,
            game.authority.pace(),
        );
        attempt.bytes = codec::encode(&message).len() as u64;
        cx.send(self.id, &message);
        (self.tracker.attempt, self.progress_at) = (Some(attempt), cx.now);
        Some(())
    }

    /// Whether the client can be released, if its last step is `end`. It is overdue once it has
    /// made no progress for `timeout`.
    pub(super) fn departure(
        &self,
        now: Duration,
        end: u64,
        timeout: Duration,
        is_checking: bool,
    ) -> Departure {
        let (is_there, idle) = (self.has_verified(end), now.saturating_sub(self.progress_at));
        match &self.tracker.attempt {
            _ if matches!(self.state, State::Idle) => Departure::Waiting,
            None if is_there && !self.tracker.holds_client() => Departure::Ready(self.progress_at),
            // A client that only waits for other repairs, or for the host's check, is not at fault.
            None if !is_there && !is_checking && idle >= timeout => {
                Departure::Overdue(format!("it reported nothing for {timeout:?} after the end"))
            }
            Some(attempt) if idle >= timeout + attempt.transfer_time() => {
                Departure::Overdue("it did not finish its last repair in time".into())
            }
            _ => Departure::Waiting,
        }
    }
}
