//! Getting the match to a member: its state, or only what they lack of it, and then its turns.

use std::time::Duration;

use phalanx_engine::Game;

use super::attempt::{Attempt, Move};
use super::entry::{Course, Entry, Follower};
use super::judge::Judge;
use super::{Hosting, Phase};
use crate::case::Case;
use crate::lobby::MemberId;
use crate::message::{Load, Mending, ToClient, seal_parcel};

/// Turns wait in the shared log while this much is on its way to a member.
const MAX_UNACKNOWLEDGED_BYTES: usize = 256 << 10;

/// A state that is on its way, or an offer to go on without one.
pub(super) struct Transfer {
    round: u32,
    pub(super) since: Duration,
    /// Of the state, if there is one.
    pub(super) step: Option<u64>,
    keeps_turns: bool,
    /// The search for what the member lacks, unless they are sent everything.
    pub(super) attempt: Option<Attempt>,
}

impl<G: Game> Hosting<G> {
    /// Does all that is due for one member.
    pub(super) fn serve(&mut self, now: Duration, id: MemberId) {
        if self.entries.get(&id).is_some_and(|entry| entry.card.is_streaming) {
            self.start_feed(now, id);
            return self.see_off_streamer(now, id);
        }
        self.start_course(now, id);
        self.move_transfer(now, id);
        self.feed(now, id, MAX_UNACKNOWLEDGED_BYTES);
        self.mend(now, id);
        self.see_off(now, id);
    }

    /// Sends each member the turns that are theirs to see.
    pub(super) fn feed_all(&mut self, now: Duration) {
        self.ids().into_iter().for_each(|id| self.feed(now, id, MAX_UNACKNOWLEDGED_BYTES));
    }

    /// How far behind the players a member is kept. Nothing is secret after the end.
    pub(super) fn delay_of(&self, id: MemberId) -> Duration {
        let is_watching = self.entries.get(&id).is_some_and(|entry| entry.card.seat.is_none());
        let is_over = matches!(self.phase, Phase::Ending { .. });
        if is_watching && !is_over { self.charter.spectator_delay() } else { Duration::ZERO }
    }

    fn start_course(&mut self, now: Duration, id: MemberId) {
        let Some(Entry { player: Some(player), remote: Some(remote), .. }) = self.entries.get(&id)
        else {
            return;
        };
        if remote.link.is_none() || remote.course.is_some() || remote.is_done {
            return;
        }
        let (last_turn, has_state) =
            (self.play.continues(remote.holding), remote.holding.has_state);
        if last_turn.is_none() && self.play.state_for(now, self.delay_of(id)).is_none() {
            return;
        }
        let (player, next_seq) = (*player, self.play.authority.next_seq(*player));
        self.tell(id, &ToClient::Enrolled { player, next_seq });
        let Some(remote) = self.entries.get_mut(&id).and_then(|it| it.remote.as_mut()) else {
            return;
        };
        let (round, next_turn) = (remote.ward.next_round(), last_turn.map_or(0, |last| last + 1));
        remote.course = Some(Course {
            next_turn,
            transfer: Some(Transfer {
                round,
                since: now,
                step: None,
                keeps_turns: true,
                attempt: None,
            }),
            judge: Judge::new(next_turn, false),
            knows_of_end: false,
            leaves_after: None,
            progress_at: now,
        });
        match last_turn {
            Some(_) => {
                self.tell(id, &ToClient::Continue { round, term: self.play.term, next_turn })
            }
            None => self.load(now, id, false, has_state),
        }
    }

    /// Sets a member's state to the newest that they may see. With `keeps_turns`, those that they
    /// have stay good, and they skip ahead.
    pub(super) fn load(&mut self, now: Duration, id: MemberId, keeps_turns: bool, as_patch: bool) {
        let Some((state, checksum)) = self.play.state_for(now, self.delay_of(id)) else {
            // They start again once there is a state for them.
            let remote = self.entries.get_mut(&id).and_then(|entry| entry.remote.as_mut());
            remote.into_iter().for_each(|remote| remote.holding.last_turn = None);
            return self.end_course(id);
        };
        let (step, is_patch) = (state.step(), as_patch && self.has_room_for_an_attempt());
        let Some(Follower { link, course, ward, .. }) = Follower::of(self.entries.get_mut(&id))
        else {
            return;
        };
        self.station.events.extend(ward.start_over().map(Case::close));
        let (round, term) = (ward.next_round(), self.play.term);
        let skipped = keeps_turns.then(|| self.play.roots.between(course.judge.last() + 1, step));
        if !keeps_turns {
            (course.next_turn, course.knows_of_end) = (step + 1, false);
        }
        let load = Load { round, term, step, checksum, is_patch, skipped };
        self.station.links.send(link, &ToClient::Load(load));
        let attempt = if is_patch {
            Some(Attempt::start(now, round, state, false, self.play.authority.pace()))
        } else {
            let pack = self.play.packer(state);
            self.station.links.send_parcel(link, move || seal_parcel(round, &pack()));
            None
        };
        course.transfer =
            Some(Transfer { round, since: now, step: Some(step), keeps_turns, attempt });
    }

    fn move_transfer(&mut self, now: Duration, id: MemberId) {
        let Some(Follower { link, course, .. }) = Follower::of(self.entries.get_mut(&id)) else {
            return;
        };
        let Some(Transfer { round, keeps_turns, attempt: Some(attempt), .. }) =
            &mut course.transfer
        else {
            return;
        };
        let (round, keeps_turns) = (*round, *keeps_turns);
        match attempt.poll() {
            Some(Move::Ask(questions)) => {
                self.station.links.send(link, &ToClient::Ask { round, questions })
            }
            Some(Move::Send(patch)) => {
                self.station.links.send_parcel(link, move || seal_parcel(round, &patch))
            }
            Some(Move::GiveUp) => self.load(now, id, keeps_turns, false),
            None => {}
        }
    }

    pub(super) fn hear_of_transfer(
        &mut self,
        now: Duration,
        id: MemberId,
        round: u32,
        news: Mending,
    ) -> Result<(), String> {
        let follower = Follower::of(self.entries.get_mut(&id));
        let transfer = follower.and_then(|follower| follower.course.transfer.as_mut());
        // Anything else is about a repair that the transfer has made needless.
        let Some(Transfer { keeps_turns, attempt: Some(attempt), .. }) =
            transfer.filter(|transfer| transfer.round == round)
        else {
            return Ok(());
        };
        match news {
            Mending::Answers(answers) => attempt.hear(answers, self.play.authority.pace()),
            _ => {
                let keeps_turns = *keeps_turns;
                self.load(now, id, keeps_turns, false);
                Ok(())
            }
        }
    }

    pub(super) fn hear_synced(
        &mut self,
        now: Duration,
        id: MemberId,
        round: u32,
        step: u64,
    ) -> Result<(), String> {
        let Some(Follower { course, .. }) = Follower::of(self.entries.get_mut(&id)) else {
            return Ok(());
        };
        let Some(transfer) = course.transfer.take_if(|it| it.round == round) else { return Ok(()) };
        if transfer.step.map_or(step > self.play.log.last(), |sent| step != sent) {
            return Err("it did not load the state that it was sent".into());
        }
        (course.judge, course.progress_at) = (Judge::new(step, transfer.step.is_some()), now);
        self.entries.entry(id).and_modify(|entry| entry.card.has_state = true);
        Ok(())
    }

    /// Sends a member their next turns, until `max_backlog` bytes are on their way.
    pub(super) fn feed(&mut self, now: Duration, id: MemberId, max_backlog: usize) {
        let (delay, links) = (self.delay_of(id), &mut self.station.links);
        let Some(Follower { link, course, .. }) = Follower::of(self.entries.get_mut(&id)) else {
            return;
        };
        let last = if delay.is_zero() {
            self.play.log.last()
        } else {
            self.play.last_turn_for(now, delay)
        };
        while course.next_turn <= last
            && links.get(link).is_some_and(|link| link.channel.backlog() < max_backlog)
        {
            let Some((sealed_at, turn)) = self.play.log.get(course.next_turn) else {
                return self.load(now, id, false, true);
            };
            let due_ms = (*sealed_at + delay).as_millis() as u64;
            links.send(link, &ToClient::Turn { due_ms, turn: turn.clone() });
            course.next_turn += 1;
        }
        if matches!(self.phase, Phase::Ending { .. })
            && course.next_turn > last
            && !course.knows_of_end
        {
            course.knows_of_end = true;
            links.send(link, &ToClient::End);
        }
    }
}
