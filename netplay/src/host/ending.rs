//! The end of a match, and of a member's or the host's own part in it.
//!
//! The host *confirms* a step as somebody's result once no successor could go on without that step,
//! and the players have had the chance to find a fault in the host's state.

use std::time::Duration;

use phalanx_engine::{Game, codec};

use super::HostSession;
use crate::api::MemberId;
use crate::connection::{MAX_TO_HOST_BYTES, Message};
use crate::lockstep::{FinalStatus, Progress, ToClient};
use crate::migration::{self, Endpoint, Referral};
use crate::shared::{Entry, Phase, Remote};
use crate::{Condition, Event, Failure};

/// How long a client that is at its end may make no progress, or one that is away may stay away.
const END_TIMEOUT: Duration = Duration::from_secs(15);
/// How long the host waits for the last checksums of the members who are keeping up.
const WAIT_FOR_REPORTS: Duration = Duration::from_secs(3);
/// How long a peer that leaves in mid-match waits to have its last step confirmed.
const LEAVE_TIMEOUT: Duration = Duration::from_secs(5);
/// How long the results show before the next lobby.
const RESULTS_DURATION: Duration = Duration::from_secs(5);

const NOT_CONFIRMED: Failure =
    Failure::Unconfirmed("this host has lost enough players for them to have gone on without it");

impl<G: Game> HostSession<G> {
    /// Ends the match, so that no more turns are sealed. Each client is released once it has
    /// reported the last step.
    pub(super) fn end(&mut self) {
        let now = self.cx.now;
        self.cx.phase = Phase::Ending { since: now, until: now + END_TIMEOUT };
        let remotes = self.cx.roster.remote_ids();
        remotes.into_iter().for_each(|id| self.repairs.follower(id).restart_timeout(now));
        self.repairs.send_turns(&mut self.cx);
    }

    /// Stops hosting, because this machine's user has asked for that.
    pub(crate) fn quit(&mut self) {
        let now = self.cx.now;
        let since = *self.cx.local.quitting_since.get_or_insert(now);
        self.playlist.stop();
        if matches!(self.cx.phase, Phase::Running(_)) {
            // Wait briefly for the self-check, which decides which state is the right one to save.
            if self.repairs.is_checking() && now < since + LEAVE_TIMEOUT {
                return;
            }
            if self.cx.game.latest().tick() > self.cx.game.saved_tick {
                self.cx.autosave();
            }
        }
        match self.cx.phase {
            // With no last message, the clients keep calling until this host is back.
            Phase::Lobby | Phase::Loading { .. } | Phase::Running(_)
                if !self.cx.policy.migrates =>
            {
                self.cx.local.net.close_all("the host has quit");
                self.close(&finished(true));
            }
            Phase::Running(_) => {
                if self.hand_over().is_none() {
                    self.end();
                    self.quit();
                }
            }
            Phase::Lobby | Phase::Loading { .. } | Phase::Results { .. } => {
                self.close(&finished(true))
            }
            Phase::Ending { since, .. } => self.cx.phase = Phase::Ending { since, until: now },
            Phase::Sealed(..) | Phase::Closing | Phase::Ended => {}
        }
    }

    /// Quits after the last step that this machine's user has asked for, once that is confirmed.
    pub(super) fn leave_at_own_end(&mut self, since: Duration) {
        let is_confirmed = self.can_confirm(self.cx.game.step(), since);
        if is_confirmed || self.cx.now >= since + LEAVE_TIMEOUT {
            self.cx.local.failure = (!is_confirmed).then_some(NOT_CONFIRMED);
            self.quit();
        }
    }

    /// Leaves the match to a successor, if there is one.
    fn hand_over(&mut self) -> Option<()> {
        self.check_members();
        let is_able = |&id: &MemberId| {
            self.progress(id).is_following()
                && self.cx.roster.member(id).condition != Condition::Silent
                && self.cx.end_of(id).is_none()
        };
        let id = self.succession().into_iter().find(is_able)?;
        let (member, link) = (self.cx.roster.member(id), self.cx.roster.link(id)?);
        let (name, endpoint) = (member.name.clone(), Endpoint::of(member)?);
        let successor = Referral { member: Some(id), name: name.clone(), endpoint };
        if self.migration.is_in_doubt() {
            self.cx.local.failure = Some(NOT_CONFIRMED);
        }
        self.publish();
        self.repairs.follower(id).send_turns(&mut self.cx, usize::MAX);
        // Without this state the planners start again, and the players resend their commands.
        let state = Some(self.cx.game.authority.save().host)
            .filter(|it| codec::encode(it).len() <= MAX_TO_HOST_BYTES);
        let handover = migration::ToClient::Handover { successor: successor.clone(), state };
        self.cx.local.net.send_last(link, &handover);
        self.disconnect(id, String::new());
        self.cx.local.emit(Event::NewHost { name, is_local: false, address: None });
        self.close(&migration::ToClient::Handover { successor, state: None });
        // Their desyncs are now the successor's to repair.
        let remotes = self.cx.roster.remote_ids();
        remotes.into_iter().for_each(|id| self.repairs.follower(id).forget_state());
        Some(())
    }

    /// Sends the members to another host of this match, and then follows that one or quits.
    pub(super) fn yield_to(&mut self, successor: Referral) {
        self.close(&migration::ToClient::Replaced(successor.clone()));
        match self.cx.roster.local {
            Some(_) if self.cx.local.quitting_since.is_none() => self.successor = Some(successor),
            _ => self.cx.local.failure = Some(Failure::Replaced(successor.name)),
        }
    }

    pub(super) fn fail(&mut self, failure: Failure) {
        self.close(&ToClient::Aborted(failure.to_string()));
        self.cx.local.failure = Some(failure);
    }

    /// Sends every member the same last message.
    fn close(&mut self, last: &impl Message) {
        self.cx.phase = Phase::Closing;
        self.migration.make_calls(&mut self.cx);
        for id in self.cx.roster.ids() {
            if let Some(link) = self.cx.roster.link(id) {
                self.cx.local.net.send_last(link, last);
                self.disconnect(id, String::new());
            }
        }
    }

    /// Releases a member who has had their last step or view, and expels one who makes no progress
    /// toward it.
    pub(super) fn poll_departure(&mut self, id: MemberId) {
        let Some(&Remote { leaves_after, ref request, .. }) = self.cx.roster.remote(id) else {
            return;
        };
        let (own_last_step, is_checking) = (request.last_step, self.repairs.is_checking());
        let (step, since, leaves) = match (self.streams.last_view(id), self.cx.end_of(id)) {
            (Some((step, at)), _) => (step, at, leaves_after.is_some() || step >= own_last_step),
            (None, Some(end)) => {
                let follower = self.repairs.follower(id);
                match follower.finished_at(self.cx.now, end, END_TIMEOUT, is_checking) {
                    Ok(Some(at)) => (end, at, leaves_after.is_some()),
                    Ok(None) => return,
                    Err(reason) => return self.expel(id, &reason),
                }
            }
            (None, None) => return,
        };
        let is_confirmed = if self.cx.is_ending() && step == self.cx.game.step() {
            self.confirm_end()
        } else {
            // A member who was only asked to quit claims no result, and need not wait.
            let is_confirmed = self.can_confirm(step, since);
            (is_confirmed || step < own_last_step || self.cx.now >= since + LEAVE_TIMEOUT)
                .then_some(is_confirmed)
        };
        let Some(is_confirmed) = is_confirmed else { return };
        if leaves || !self.playlist.has_next() {
            return self.dismiss(id, is_confirmed);
        }
        let status = FinalStatus { desynced: self.repairs.is_desynced(id), is_confirmed };
        self.cx.send(id, &ToClient::Results(status));
        self.stop_sending(id);
        self.cx.roster.remote_mut(id).is_done = true;
    }

    /// Tells a member that their part is over, and removes them.
    pub(super) fn dismiss(&mut self, id: MemberId, is_confirmed: bool) {
        self.migration.release(&self.cx, id);
        if let Some(link) = self.cx.roster.link(id) {
            let status = FinalStatus { desynced: self.repairs.is_desynced(id), is_confirmed };
            self.cx.local.net.send_last(link, &ToClient::Finished(status));
        }
        let is_all_over = self.cx.is_ending() && !self.playlist.has_next();
        match is_all_over && self.has_step(id, self.cx.game.step()) {
            true => self.remove_quietly(id),
            false => self.remove(id, None),
        }
    }

    pub(super) fn poll_ending(&mut self, until: Duration) {
        let now = self.cx.now;
        let is_awaited = |remote: &Remote| {
            !remote.is_done
                && (remote.link.is_some() || now < until.min(remote.lost.0 + 2 * END_TIMEOUT))
        };
        if self.cx.roster.iter().filter_map(|entry| entry.remote.as_deref()).any(is_awaited) {
            return;
        }
        let Some(is_confirmed) = self.confirm_end() else { return };
        let failure = (!is_confirmed).then_some(NOT_CONFIRMED);
        if !self.playlist.has_next() {
            self.cx.local.failure = failure;
            return self.close(&finished(is_confirmed));
        }
        self.cx.local.finish_match(self.outcome().with_failure(failure));
        self.cx.phase = Phase::Results { until: now + RESULTS_DURATION };
        self.migration.end_match();
        self.cx.roster.iter_mut().flat_map(|it| &mut it.remote).for_each(|it| it.is_done = true);
        if let Err(reason) = self.playlist.open_next(&self.cx) {
            self.fail(Failure::NoMatch(reason.to_string()));
        }
    }

    /// Whether a member has this step, and so would not vote for a successor that lacks it.
    fn has_step(&self, id: MemberId, step: u64) -> bool {
        self.repairs.has_verified(id, step)
            || self.streams.last_view(id).is_some_and(|(last, _)| last >= step)
    }

    /// Whether a step can be confirmed. `since` is when the host began to wait for that.
    fn can_confirm(&self, step: u64, since: Duration) -> bool {
        let is_about_to_report = |Entry { member, remote, .. }: &Entry| {
            member.condition == Condition::Fine
                && self.repairs.progress(member.id) != Progress::None
                && remote.as_ref().is_some_and(|remote| remote.leaves_after.is_none())
                && !self.has_step(member.id, step)
                && self.cx.delay_of(member.id).is_zero()
        };
        self.cx.game.is_confirmed
            || !self.repairs.is_checking()
                && self.migration.is_committed(|id| self.has_step(id, step))
                && (self.cx.now >= since + WAIT_FOR_REPORTS
                    || !self.cx.roster.iter().any(is_about_to_report))
    }

    /// Whether the last step of a match that is over is its result, or `None` while the host may
    /// yet find out. Once it has returned true, the host's state is final.
    fn confirm_end(&mut self) -> Option<bool> {
        let Phase::Ending { since, until } = self.cx.phase else { return None };
        let last = self.cx.game.step();
        if self.can_confirm(last, since) {
            self.migration.confirm(&mut self.cx);
            return Some(true);
        }
        let is_coming = |entry: &Entry| {
            entry.connected_player().is_some() && !self.has_step(entry.member.id, last)
        };
        let may_find_out = self.cx.now < until
            || self.repairs.is_checking()
            || self.cx.roster.iter().any(is_coming);
        (!may_find_out).then_some(false)
    }
}

fn finished(is_confirmed: bool) -> ToClient {
    ToClient::Finished(FinalStatus { desynced: false, is_confirmed })
}
