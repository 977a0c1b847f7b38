//! What a host does when a [self-check](super::self_check) is called for, and when it finds a fault.

use std::time::Duration;

use phalanx_engine::files::Build;
use phalanx_engine::{Game, Snapshot, StepClock};

use super::entry::Follower;
use super::errand::Errand;
use super::self_check::{Rerun, Suspicion};
use super::ward::MAX_REPORTS;
use super::{Hosting, Phase};
use crate::case::{Case, evidence};
use crate::message::Verdict;
use crate::news::News;
use crate::{Event, Failure};

/// How many of its repairs a host announces. After that it gives one diagnosis.
const MAX_ANNOUNCED: u32 = 3;

impl<G: Game> Hosting<G> {
    /// Starts to re-simulate from `start` up to the step that this client disagrees on.
    pub(super) fn check_self(
        &mut self,
        start: Snapshot<G>,
        verdict: Verdict,
        client: (&str, Build),
    ) {
        let play = &mut self.play;
        let turns = play.log.turns_after(start.step()).take_while(|turn| turn.step <= verdict.step);
        let turns = turns.map(|turn| (turn.clone(), play.roots.get(turn.step))).collect();
        let work = Rerun::errand(play.authority.simulation(), play.history.clone(), start, turns);
        let case = Case::open(&play.history, verdict, play.build.clone(), client);
        play.check.start(Errand::start(play.authority.pace(), work), Suspicion { verdict, case });
    }

    /// Holds on to a state from which every client's next report can be checked.
    pub(super) fn keep_agreed_state(&mut self) {
        let lockstep = self.entries.values().filter(|entry| !entry.card.is_streaming);
        let agreed = lockstep.filter_map(|entry| entry.remote.as_ref()?.ward.agreed).min();
        self.play.check.note_agreement(&self.play.history, agreed);
    }

    /// Moves a self-check on, and when it is over, judges the reports that have waited for it. The
    /// next check starts only at the end of this tick, so a run of them cannot hold up all else.
    pub(super) fn tend_self_check(&mut self, now: Duration) {
        let play = &mut self.play;
        if play.check.is_idle() || !matches!(self.phase, Phase::Running(_) | Phase::Ending { .. }) {
            return;
        }
        match play.check.advance(&play.log, &play.roots) {
            Ok(Some((rerun, suspicion))) => self.repair_self(now, rerun, suspicion),
            Ok(None) => {}
            Err(error) => return self.fail(now, Failure::Step(error.into())),
        }
        if self.play.check.is_idle() {
            self.ids().into_iter().for_each(|id| self.judge_reports(id, false));
        }
    }

    fn repair_self(&mut self, now: Duration, rerun: Rerun<G>, suspicion: Suspicion<G>) {
        let (Some(repair), Suspicion { verdict, mut case }) = (rerun.repair, suspicion) else {
            return;
        };
        let (step, name, play) = (repair.first_step, self.own_name(), &mut self.play);
        let first = play.history.state(verdict.step).zip(rerun.history.state(verdict.step));
        let (wrong, right) = first.unwrap_or((play.latest(), &repair.latest));
        let differences = evidence(wrong, right);
        let field = differences.first.first().map(|first| first.path.to_string());
        case.add_evidence(&play.history, wrong.step(), differences);

        let had_winner = play.authority.simulation().winner().is_some();
        let has_saved_the_fault = play.saved_tick >= repair.patched.tick();
        play.repair(&repair, rerun.history);
        play.check.repairs += 1;
        let count = play.check.repairs;
        let is_chronic =
            count > MAX_ANNOUNCED && !std::mem::replace(&mut play.check.is_diagnosed, true);

        self.station.stats.desyncs += 1;
        self.station.stats.repairs += 1;
        let (events, rewritten) = (&mut self.station.events, Some(repair));
        events.extend((count <= MAX_REPORTS).then(|| case.close()));
        events.push_back(Event::Repaired { name: name.clone(), step, bytes: 0, rewritten });
        events.extend(is_chronic.then_some(Event::Diagnosis { name, field }));
        if count <= MAX_ANNOUNCED {
            self.announce(News::HostRepaired { step }, |_| true);
        }
        if has_saved_the_fault {
            self.autosave();
        }
        self.correct_members(now, step);
        match self.phase {
            Phase::Running(_) if self.has_reached_its_end() => self.end(now),
            Phase::Ending { .. }
                if had_winner && !self.has_reached_its_end() && self.quitting_since.is_none() =>
            {
                self.phase = Phase::Running(StepClock::starting_at(now));
            }
            _ => {}
        }
    }

    /// Takes back what members have been sent of the host's states from this step on.
    fn correct_members(&mut self, now: Duration, first_wrong: u64) {
        for id in self.ids() {
            let remote = self.entries.get_mut(&id).and_then(|entry| entry.remote.as_mut());
            // Any other view is corrected by the next.
            remote.and_then(|remote| remote.feed.take_if(|feed| feed.last_view.is_some()));
            let Some(Follower { course, .. }) = Follower::of(self.entries.get_mut(&id)) else {
                continue;
            };
            course.knows_of_end = false;
            match &course.transfer {
                Some(transfer) if transfer.step >= Some(first_wrong) => {
                    self.load(now, id, false, false)
                }
                Some(_) => {}
                None => course.judge.reconsider(first_wrong),
            }
        }
    }
}
