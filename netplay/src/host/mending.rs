//! The host's side of a repair. It never waits for one: the slow parts run as errands.

use std::time::Duration;

use phalanx_engine::{Checksum, Game, codec};

use super::Hosting;
use super::attempt::{Attempt, Move};
use super::entry::Follower;
use super::ward::Change;
use crate::Event;
use crate::case::Case;
use crate::lobby::MemberId;
use crate::message::{Mending, Pin, REPAIR_TIMEOUT, ToClient, Verdict, seal_parcel};
use crate::station::Station;
use crate::text::printable;

/// How many clients are compared with at once. Each attempt holds an encoded copy of the state.
const MAX_ATTEMPTS: usize = 4;

impl<G: Game> Hosting<G> {
    pub(super) fn hear_report(
        &mut self,
        now: Duration,
        id: MemberId,
        step: u64,
        checksum: Checksum,
    ) -> Result<(), String> {
        let follower = Follower::of(self.entries.get_mut(&id));
        if let Some(Follower { course, .. }) = follower.filter(|it| it.course.transfer.is_none()) {
            course.progress_at = now;
            course.judge.report(&self.play.roots, step, checksum)?;
            self.judge_reports(id, true);
        }
        Ok(())
    }

    /// Judges a client's reports in order. The first that differs waits until the host has checked
    /// its own state, and so do those behind it. It starts that check only if it `may_check`.
    pub(super) fn judge_reports(&mut self, id: MemberId, may_check: bool) {
        while let Some(Follower { name, course, ward, .. }) =
            Follower::of(self.entries.get_mut(&id)).filter(|it| it.course.transfer.is_none())
            && let Some(verdict) = course.judge.next_verdict(&self.play.roots)
        {
            let play = &mut self.play;
            let is_first = ward.repairs && ward.bad_since().is_none() && !play.is_confirmed;
            if !verdict.is_desync() {
                ward.agreed = Some(verdict.step);
            } else if is_first && !play.check.is_idle() {
                return;
            } else if is_first
                && let Some(start) = play.check.start_for(verdict, &play.history, &play.log)
            {
                if may_check {
                    let (name, build) = (name.to_owned(), ward.build.clone());
                    self.check_self(start, verdict, (&name, build));
                }
                return;
            }
            course.judge.accept(verdict);
            self.act_on(id, verdict);
        }
    }

    fn act_on(&mut self, id: MemberId, verdict: Verdict) {
        let Some(Follower { name, link, ward, .. }) = Follower::of(self.entries.get_mut(&id))
        else {
            return;
        };
        let (Station { links, events, stats, .. }, play) = (&mut self.station, &self.play);
        match ward.note(verdict) {
            Some(Change::Opened { with_report }) => {
                let report = with_report.then(|| play.build.clone());
                let open =
                    |host| Case::open(&play.history, verdict, host, (name, ward.build.clone()));
                ward.case = report.clone().map(open);
                stats.desyncs += 1;
                events.push_back(verdict.event(name.into()));
                links.send(link, &ToClient::Desync { verdict, report });
                // Were the host lost now, a state that is known to be wrong must not succeed it.
                self.publish();
            }
            Some(Change::Closed) => {
                events.push_back(verdict.event(name.into()));
                links.send(link, &ToClient::Agreed(verdict));
            }
            None => {}
        }
    }

    pub(super) fn hear_mending(
        &mut self,
        now: Duration,
        id: MemberId,
        round: u32,
        news: Mending,
    ) -> Result<(), String> {
        let Some(Follower { name, link, course, ward }) = Follower::of(self.entries.get_mut(&id))
        else {
            return Ok(());
        };
        let Station { links, events, stats, .. } = &mut self.station;
        let Some(attempt) = ward.attempt.as_mut().filter(|attempt| attempt.round == round) else {
            // A client that patched a round given up on is now reporting steps over again.
            let is_astray = matches!(news, Mending::Patched) && ward.repairs;
            return if is_astray { Err("it was patched too late".into()) } else { Ok(()) };
        };
        match news {
            Mending::Answers(answers) => {
                attempt.bytes += codec::encode(&answers).len() as u64;
                attempt.hear(answers, self.play.authority.pace())?;
            }
            Mending::Evidence(differences) => {
                ward.symptom =
                    differences.first.first().map(|first| printable(&first.path.to_string()));
                if let Some(mut case) = ward.case.take() {
                    case.add_evidence(&self.play.history, attempt.step, differences);
                    events.push_back(case.close());
                }
            }
            Mending::Failed(reason) => {
                tracing::info!("a repair of {name} failed: {}", printable(&reason));
                stats.repair_bytes += ward.fail(now);
            }
            Mending::Patched => {
                let attempt = ward.attempt.take().filter(Attempt::is_sent);
                let attempt = attempt.ok_or("it was patched too soon")?;
                // A client that sent no evidence must not be asked for it for ever.
                events.extend(ward.case.take().map(Case::close));
                course.progress_at = now;
                let chronic = ward.succeed(now, &attempt, course.judge.last());
                if ward.repairs {
                    let (step, bytes) = (attempt.step, attempt.bytes);
                    course.judge.rewind(step);
                    stats.repairs += 1;
                    stats.repair_bytes += bytes;
                    events.push_back(Event::Repaired {
                        name: name.into(),
                        step,
                        bytes,
                        rewritten: None,
                    });
                }
                if chronic {
                    links.send(link, &ToClient::Diagnosis(ward.symptom.clone()));
                    events.push_back(Event::Diagnosis {
                        name: name.into(),
                        field: ward.symptom.clone(),
                    });
                }
            }
        }
        Ok(())
    }

    /// Starts a client's next attempt if it is due, and moves the present one on.
    pub(super) fn mend(&mut self, now: Duration, id: MemberId) {
        let remote = self.entries.get(&id).and_then(|entry| entry.remote.as_ref());
        if remote.is_some_and(|it| it.ward.is_hopeless(now))
            && self.can_stream(id)
            && self.end_of(id).is_none()
        {
            return self.move_to_streaming(id, "its state keeps parting from the host's");
        }
        self.start_attempt(now, id);
        let Some(Follower { link, ward, .. }) = Follower::of(self.entries.get_mut(&id)) else {
            return;
        };
        let Some(attempt) = &mut ward.attempt else { return };
        match attempt.poll() {
            Some(Move::Ask(questions)) => {
                let message = ToClient::Ask { round: attempt.round, questions };
                attempt.bytes += codec::encode(&message).len() as u64;
                self.station.links.send(link, &message);
            }
            Some(Move::Send(patch)) => {
                let parcel = seal_parcel(attempt.round, &patch);
                attempt.bytes += parcel.len() as u64;
                self.station.links.send_parcel(link, || parcel);
            }
            Some(Move::GiveUp) => self.station.stats.repair_bytes += ward.fail(now),
            None if now >= attempt.since + REPAIR_TIMEOUT => {
                self.stream_or_expel(
                    now,
                    id,
                    &format!("it did not finish a repair in {REPAIR_TIMEOUT:?}"),
                );
            }
            None => {}
        }
    }

    pub(super) fn has_room_for_an_attempt(&self) -> bool {
        let remotes = self.entries.values().filter_map(|entry| entry.remote.as_ref());
        let busy = remotes.filter(|remote| {
            let transfer = remote.course.as_ref().and_then(|course| course.transfer.as_ref());
            remote.ward.attempt.is_some() || transfer.is_some_and(|it| it.attempt.is_some())
        });
        busy.count() < MAX_ATTEMPTS
    }

    fn start_attempt(&mut self, now: Duration, id: MemberId) {
        let remote = self.entries.get(&id).and_then(|entry| entry.remote.as_ref());
        let Some(bad_since) = remote.and_then(|remote| remote.ward.bad_since()) else { return };
        let (has_room, end, delay) =
            (self.has_room_for_an_attempt(), self.end_of(id), self.delay_of(id));
        let Some(Follower { link, course, ward, .. }) = Follower::of(self.entries.get_mut(&id))
        else {
            return;
        };
        // A client that is nearing its end is repaired once, when it is there.
        if !has_room
            || !self.play.check.is_idle()
            || end.is_some_and(|end| !course.judge.has_judged(end))
        {
            return;
        }
        // The newest state that it may see always serves, if it has not long gone past that one.
        let history = &self.play.history;
        let is_fresh = |step: u64| {
            step >= bad_since && step + self.play.latest().horizon() >= course.next_turn
        };
        let newest = self.play.state_for(now, delay).map(|(state, _)| state);
        let fallback = end.map_or(newest, |end| history.state(end).cloned());
        if end.is_none()
            && !delay.is_zero()
            && !fallback.as_ref().is_some_and(|it| is_fresh(it.step()))
        {
            return;
        }
        let Some(plan) = ward.plan(now, end.is_some()) else { return };
        let earliest = history.state(plan.bad_since).filter(|_| plan.go_back).cloned();
        let Some(state) = earliest.or(fallback) else { return };
        let checksums = self.play.roots.between(plan.rewrite_from, state.step());
        let pin = Pin { round: plan.round, step: state.step(), checksums, apply: ward.repairs };
        let message = ToClient::Pin(pin);
        self.station.links.send(link, &message);
        let mut attempt =
            Attempt::start(now, plan.round, state, plan.blind, self.play.authority.pace());
        attempt.bytes = codec::encode(&message).len() as u64;
        (ward.attempt, course.progress_at) = (Some(attempt), now);
    }
}
