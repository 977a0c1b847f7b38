//! The end of a match, and of the host's part in it.

use std::time::Duration;

use phalanx_engine::Game;

use super::confirmation::{LEAVER_PATIENCE, NOT_CONFIRMED};
use super::entry::{Entry, Remote};
use super::{Hosting, Phase};
use crate::lobby::MemberId;
use crate::message::{Parting, ToClient};
use crate::migration::Doubt;
use crate::role::Part;
use crate::{Event, Failure};

/// How long a client that is at its end may make no progress, or one that is away stay away.
const PATIENCE: Duration = Duration::from_secs(15);
/// How long the results show before the next lobby.
const RESULTS: Duration = Duration::from_secs(5);

impl<G: Game> Hosting<G> {
    pub(super) fn has_reached_its_end(&self) -> bool {
        self.play.latest().step() >= self.charter.last_step
            || self.play.authority.simulation().winner().is_some()
    }

    /// Whether all its players have left a match that others could be playing the next of.
    pub(super) fn is_deserted(&self) -> bool {
        let plays = |entry: &Entry<G>| entry.card.seat.is_some() && !entry.card.is_bot();
        self.programme.has_next() && self.play.has_had_players && !self.entries.values().any(plays)
    }

    pub(super) fn is_ending_for_good(&self) -> bool {
        matches!(self.phase, Phase::Ending { .. }) && !self.programme.has_next()
    }

    /// Seals no more turns. Each client is seen off once it has reported the last.
    pub(super) fn end(&mut self, now: Duration) {
        self.phase = Phase::Ending { since: now, until: now + PATIENCE };
        let remotes = self.entries.values_mut().filter_map(|entry| entry.remote.as_mut());
        remotes.filter_map(|it| it.course.as_mut()).for_each(|course| course.progress_at = now);
        self.feed_all(now);
    }

    /// The host's own user wants out.
    pub(super) fn quit(&mut self, now: Duration) {
        self.programme.matches = 0;
        let since = *self.quitting_since.get_or_insert(now);
        match self.phase {
            // It waits a moment to know which state to save.
            Phase::Running(_) if !self.play.check.is_idle() && now < since + LEAVER_PATIENCE => {}
            Phase::Running(_) => {
                if self.play.latest().tick() > self.play.saved_tick {
                    self.autosave();
                }
                if !self.charter.migrates {
                    self.step_out(now);
                } else if !self.hand_over(now) {
                    self.end(now);
                    self.phase = Phase::Ending { since: now, until: now };
                }
            }
            Phase::Lobby | Phase::Loading { .. } if !self.charter.migrates => self.step_out(now),
            Phase::Lobby | Phase::Loading { .. } | Phase::Results { .. } => {
                self.close(
                    now,
                    &ToClient::Farewell(Parting { desynced: false, is_confirmed: true }),
                );
            }
            Phase::Ending { since, .. } => self.phase = Phase::Ending { since, until: now },
            Phase::Sealed(..) | Phase::Closing | Phase::Ended => {}
        }
    }

    /// Quits after the last step that this machine's user has asked for, once that is confirmed.
    pub(super) fn leave_at_own_end(&mut self, now: Duration, since: Duration) {
        let is_confirmed = self.can_confirm(now, self.play.latest().step(), since);
        if is_confirmed || now >= since + LEAVER_PATIENCE {
            self.failure = (!is_confirmed).then_some(Failure::Unconfirmed(NOT_CONFIRMED));
            self.quit(now);
        }
    }

    /// With no farewell, the clients keep calling until this host is back.
    fn step_out(&mut self, now: Duration) {
        self.station.close_all(now, "the host has quit");
        self.phase = Phase::Closing;
    }

    pub(super) fn fail(&mut self, now: Duration, failure: Failure) {
        self.close(now, &ToClient::Aborted(failure.to_string()));
        self.failure = Some(failure);
    }

    /// Says the same last word to everyone.
    pub(super) fn close(&mut self, now: Duration, last: &ToClient) {
        self.phase = Phase::Closing;
        self.search_for_hosts(now);
        for id in self.ids() {
            if let Some(link) = self.entries[&id].link() {
                self.station.links.dismiss(now, link, last);
                self.unlink(now, id, String::new());
            }
        }
    }

    /// A member's last step, once that is known.
    pub(super) fn end_of(&self, id: MemberId) -> Option<u64> {
        let is_over = matches!(self.phase, Phase::Ending { .. });
        let leaves_after = self.entries.get(&id)?.course()?.leaves_after;
        leaves_after.or(is_over.then(|| self.play.latest().step()))
    }

    /// Lets a member go who has reported their last step and had their last repair, and puts out
    /// one who is not getting there.
    pub(super) fn see_off(&mut self, now: Duration, id: MemberId) {
        let Some(end) = self.end_of(id) else { return };
        let Some(Remote { course: Some(course), ward, .. }) = self.entries[&id].remote.as_deref()
        else {
            return;
        };
        let is_there = course.transfer.is_none() && course.judge.has_judged(end);
        let idle = now.saturating_sub(course.progress_at);
        match &ward.attempt {
            None if is_there && !ward.holds_client() => {
                self.part_with(now, id, (end, course.progress_at), course.leaves_after.is_some())
            }
            // One that only waits for other clients' repairs is not to blame.
            None if !is_there && self.play.check.is_idle() && idle >= PATIENCE => {
                self.expel(now, id, &format!("it reported nothing for {PATIENCE:?} after the end"));
            }
            Some(attempt) if idle >= PATIENCE + attempt.transfer_time() => {
                self.expel(now, id, "it did not finish its last repair in time");
            }
            _ => {}
        }
    }

    /// Lets a streaming member go who has had their last view.
    pub(super) fn see_off_streamer(&mut self, now: Duration, id: MemberId) {
        if let Some(Remote { feed: Some(feed), last_step, .. }) =
            self.entries[&id].remote.as_deref()
            && let Some((step, at)) = feed.seen_last_view()
        {
            self.part_with(now, id, (step, at), feed.is_leaving || step >= *last_step);
        }
    }

    /// Tells a member whether their last step is confirmed, once that is known. They have been
    /// waiting `since` then. One who was only asked to quit claims no result, and need not wait.
    fn part_with(
        &mut self,
        now: Duration,
        id: MemberId,
        (step, since): (u64, Duration),
        leaves: bool,
    ) {
        let is_over = matches!(self.phase, Phase::Ending { .. });
        let is_confirmed = if is_over && step == self.play.latest().step() {
            self.confirm_end(now)
        } else {
            let waits = self.entries[&id].remote.as_ref().is_some_and(|it| step >= it.last_step);
            let is_confirmed = self.can_confirm(now, step, since);
            (is_confirmed || !waits || now >= since + LEAVER_PATIENCE).then_some(is_confirmed)
        };
        match is_confirmed {
            Some(it) if leaves || !self.programme.has_next() => self.say_farewell(now, id, it),
            Some(it) => self.show_results(id, it),
            None => {}
        }
    }

    pub(super) fn say_farewell(&mut self, now: Duration, id: MemberId, is_confirmed: bool) {
        self.release_voter(now, id);
        let entry = &self.entries[&id];
        let latest = self.play.latest().step();
        let saw_it_out = self.is_ending_for_good()
            && (entry.feed().is_some()
                || entry.course().is_some_and(|it| it.judge.has_judged(latest)));
        if let Some(link) = entry.link() {
            let parting = Parting { desynced: entry.is_desynced(), is_confirmed };
            self.station.links.dismiss(now, link, &ToClient::Farewell(parting));
        }
        if saw_it_out { drop(self.forget(id)) } else { self.remove(id, None) }
    }

    fn show_results(&mut self, id: MemberId, is_confirmed: bool) {
        let desynced = self.entries[&id].is_desynced();
        self.tell(id, &ToClient::Results(Parting { desynced, is_confirmed }));
        self.end_course(id);
        let remote = self.entries.get_mut(&id).and_then(|entry| entry.remote.as_mut());
        remote.into_iter().for_each(|remote| remote.is_done = true);
    }

    pub(super) fn tend_ending(&mut self, now: Duration, until: Duration) {
        let is_awaited = |remote: &Remote<G>| match remote.link {
            _ if remote.is_done => false,
            Some(_) => true,
            None => now < until.min(remote.lost.0 + 2 * PATIENCE),
        };
        if self.entries.values().filter_map(|entry| entry.remote.as_deref()).any(is_awaited) {
            return;
        }
        let Some(is_confirmed) = self.confirm_end(now) else { return };
        let failure = (!is_confirmed).then_some(Failure::Unconfirmed(NOT_CONFIRMED));
        if !self.programme.has_next() {
            self.failure = failure;
            return self.close(now, &ToClient::Farewell(Parting { desynced: false, is_confirmed }));
        }
        let outcome = self.outcome().with_failure(failure);
        self.station.events.push_back(Event::Results(Box::new(outcome.clone())));
        self.play.doubt = Doubt::default();
        (self.phase, self.finished) = (Phase::Results { until: now + RESULTS }, Some(outcome));
        let remotes = self.entries.values_mut().filter_map(|entry| entry.remote.as_mut());
        remotes.for_each(|remote| remote.is_done = true);
        if let Err(reason) = self.open_next() {
            self.fail(now, Failure::NoMatch(reason.to_string()));
        }
    }
}
