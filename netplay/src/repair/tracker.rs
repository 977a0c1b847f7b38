//! The host's record of one client's desyncs, and its attempts to repair them.
//!
//! An *episode* of desync opens with a checksum report that differs. It closes once the client has
//! been patched and its later checksums agree, so a fault that comes straight back is still one
//! episode.

use std::time::Duration;

use phalanx_engine::Game;

use super::attempt::PatchAttempt;
use super::backoff::Backoff;
use super::message::{AttemptReply, Comparison, Pin, REPAIR_TIMEOUT, ToClient};
use super::report::{DesyncReport, MAX_REPORTS};
use super::verifier::ChecksumVerifier;
use crate::Event;
use crate::api::MemberId;
use crate::shared::HostCtx;
use crate::text::printable;

pub(super) struct RepairTracker<G: Game> {
    id: MemberId,
    /// Whether both ends allow repairs. If not, an attempt only gathers a desync report's evidence.
    pub(super) may_repair: bool,
    /// When an attempt last started or succeeded.
    pub(super) active_at: Duration,
    episode: Option<Episode>,
    report: Option<DesyncReport<G>>,
    pub(super) attempt: Option<PatchAttempt>,
    /// The first field that differed in the latest comparison.
    differing_field: Option<String>,
    backoff: Backoff,
    episodes: u32,
    /// Whether the client has been told that it keeps diverging.
    is_diagnosed: bool,
}

struct Episode {
    /// The first step that has differed since the last patch.
    bad_since: Option<u64>,
    /// The step whose checksum must agree for the episode to close.
    must_agree_at: u64,
    has_had_attempt: bool,
}

impl<G: Game> RepairTracker<G> {
    pub(super) fn new(id: MemberId) -> Self {
        Self {
            id,
            may_repair: true,
            active_at: Duration::ZERO,
            episode: None,
            report: None,
            attempt: None,
            differing_field: None,
            backoff: Backoff::default(),
            episodes: 0,
            is_diagnosed: false,
        }
    }

    /// The first step that an attempt has yet to deal with.
    pub(super) fn bad_since(&self) -> Option<u64> {
        self.episode.as_ref()?.bad_since.filter(|_| self.may_repair || self.report.is_some())
    }

    /// Whether a client that is at its last step must wait for another attempt before it can leave.
    pub(super) fn holds_client(&self) -> bool {
        self.bad_since().is_some() && self.backoff.allows_attempt_at_end()
    }

    /// Whether it has diverged once more, after many repairs in a row.
    pub(super) fn keeps_diverging(&self, now: Duration) -> bool {
        let needs_repair = self.may_repair && self.attempt.is_none() && self.bad_since().is_some();
        needs_repair && self.backoff.keeps_diverging(now)
    }

    /// Drops the episode, because the client's reports are to start again.
    pub(super) fn drop_episode(&mut self, cx: &mut HostCtx<G>) {
        (self.episode, self.attempt, self.backoff.attempts_at_end) = (None, None, 0);
        self.close_report(cx);
    }

    /// Finishes any report that is still waiting for evidence.
    fn close_report(&mut self, cx: &mut HostCtx<G>) {
        let report = self.report.take().map(|it| it.with_other_clients(cx).close());
        cx.local.events.extend(report);
    }

    /// Opens or closes the episode, as the client's next checksum calls for.
    pub(super) fn compare(&mut self, cx: &mut HostCtx<G>, comparison: Comparison) {
        let step = comparison.step;
        let message = match &mut self.episode {
            None if comparison.is_desync() => {
                let bad_since = Some(step);
                self.episode =
                    Some(Episode { bad_since, must_agree_at: 0, has_had_attempt: false });
                self.episodes += 1;
                cx.local.stats.desyncs += 1;
                let has_report = self.episodes <= MAX_REPORTS && !self.is_diagnosed;
                self.report = has_report.then(|| DesyncReport::on_host(cx, self.id, comparison));
                let host_build = has_report.then(|| cx.game.build.clone());
                ToClient::Desync { comparison, host_build }
            }
            Some(it) if comparison.is_desync() => {
                return it.bad_since = it.bad_since.or(Some(step));
            }
            // A fault that disappears by itself is still patched, which corrects the recording.
            Some(it) if self.may_repair && (it.bad_since.is_some() || step < it.must_agree_at) => {
                return;
            }
            Some(_) if self.attempt.is_none() && self.report.is_none() => {
                self.episode = None;
                ToClient::Agreed(comparison)
            }
            Some(_) | None => return,
        };
        cx.local.emit(comparison.event(cx.roster.name(self.id)));
        cx.send(self.id, &message);
    }

    /// Starts an attempt, if one is due. `next_turn` is the first that the client has not been sent.
    pub(super) fn start_attempt(
        &mut self,
        cx: &mut HostCtx<G>,
        verifier: &ChecksumVerifier,
        next_turn: u64,
    ) -> Option<()> {
        let bad_since = self.bad_since().filter(|_| self.attempt.is_none())?;
        let (end, history) = (cx.end_of(self.id), &cx.game.history);
        let newest = match end {
            // Once a client's last step is known, its repair waits until it has reported that step.
            Some(end) if !verifier.has_verified(end) => return None,
            Some(end) => history.state(end).cloned(),
            None if cx.delay_of(self.id).is_zero() => Some(cx.game.latest().clone()),
            // A delayed spectator waits for a state that it may see and has not long since passed.
            None => {
                let oldest = bad_since.max(next_turn.saturating_sub(cx.game.latest().horizon()));
                Some(cx.state_for(self.id).filter(|state| state.step() >= oldest)?)
            }
        };
        self.backoff.start(cx.now, end.is_some())?;
        // Only the first attempt pins the first bad step. Later ones gain nothing by going back.
        let is_first = !std::mem::replace(&mut self.episode.as_mut()?.has_had_attempt, true);
        let state = history.state(bad_since).filter(|_| is_first).cloned().or(newest)?;
        let checksums = history.checksums.between(bad_since, state.step());
        let mut attempt = PatchAttempt::start(cx, state, self.backoff.do_patches_fail());
        let pin =
            Pin { round: attempt.round, step: attempt.step, checksums, apply: self.may_repair };
        attempt.send(cx, self.id, &ToClient::Pin(pin));
        (self.attempt, self.active_at) = (Some(attempt), cx.now);
        Some(())
    }

    /// Advances the attempt. An error is the reason to give the client up.
    pub(super) fn poll(&mut self, cx: &mut HostCtx<G>) -> Result<(), String> {
        match self.attempt.as_mut().map(|attempt| attempt.advance(cx, self.id)) {
            Some(false) => self.fail(cx),
            Some(true) if cx.now >= self.active_at + REPAIR_TIMEOUT => {
                return Err(format!("it did not finish a repair in {REPAIR_TIMEOUT:?}"));
            }
            _ => {}
        }
        Ok(())
    }

    /// An error is the reason to drop the client.
    pub(super) fn on_reply(
        &mut self,
        cx: &mut HostCtx<G>,
        verifier: &mut ChecksumVerifier,
        round: u32,
        reply: AttemptReply,
    ) -> Result<(), String> {
        match (self.attempt.as_mut().filter(|attempt| attempt.round == round), reply) {
            // A client that has applied an abandoned patch is now reporting old steps again.
            (None, AttemptReply::Patched) if self.may_repair => {
                return Err("it was patched too late".into());
            }
            (None, _) => {}
            (Some(attempt), AttemptReply::Answers(answers)) => attempt.on_answers(cx, answers)?,
            (Some(attempt), AttemptReply::Evidence(found)) => {
                self.differing_field =
                    found.first.first().map(|it| printable(&it.path.to_string()));
                if let Some(report) = self.report.take().map(|it| it.with_other_clients(cx)) {
                    cx.local.emit(report.close_with(&cx.game.history, attempt.step, found));
                }
            }
            (Some(_), AttemptReply::Failed(reason)) => {
                let name = cx.roster.name(self.id);
                tracing::info!("a repair of {name} failed: {}", printable(&reason));
                self.fail(cx);
            }
            (Some(_), AttemptReply::Patched) => {
                let sent = self.attempt.take().filter(|attempt| attempt.transfer_time().is_some());
                self.succeed(cx, verifier, sent.ok_or("it was patched too soon")?);
            }
        }
        Ok(())
    }

    fn fail(&mut self, cx: &mut HostCtx<G>) {
        let bytes = self.attempt.take().map_or(0, |attempt| attempt.bytes);
        self.backoff.fail(cx.now, bytes);
        cx.local.stats.repair_bytes += if self.may_repair { bytes } else { 0 };
    }

    fn succeed(
        &mut self,
        cx: &mut HostCtx<G>,
        verifier: &mut ChecksumVerifier,
        done: PatchAttempt,
    ) {
        let (name, PatchAttempt { step, bytes, .. }) = (cx.roster.name(self.id), done);
        // A client that has sent no evidence must not be asked for it for ever.
        self.close_report(cx);
        self.active_at = cx.now;
        self.backoff.succeed(cx.now, bytes);
        if let Some(episode) = self.episode.as_mut().filter(|_| self.may_repair) {
            (episode.bad_since, episode.must_agree_at) = (None, verifier.last().max(step + 1));
            verifier.rewind(step);
            cx.local.stats.repairs += 1;
            cx.local.stats.repair_bytes += bytes;
            cx.local.emit(Event::Repaired { name: name.clone(), step, bytes, rewritten: None });
        }
        if self.backoff.is_diagnosis_due() && !std::mem::replace(&mut self.is_diagnosed, true) {
            cx.send(self.id, &ToClient::KeepsDiverging(self.differing_field.clone()));
            cx.local.emit(Event::KeepsDiverging { name, field: self.differing_field.clone() });
        }
    }
}
