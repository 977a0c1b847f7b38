//! The host's round: plan, seal, send, step; and the end of the match.

use std::time::Duration;

use phalanx_engine::{Game, GameCommand, Issuer, Rejected, Sealed, StepClock, Stepped, codec};

use super::links::Standing;
use super::{Host, Phase};
use crate::message::ToClient;
use crate::text::printable;
use crate::{Event, Failure, LinkId};

impl<G: Game> Host<G> {
    pub(super) fn plan(&mut self, now: Duration) {
        let frame = self.authority.simulation().snapshot();
        let asked = frame.step() + frame.horizon();
        for (issuer, seq) in self.authority.plan() {
            match issuer {
                Issuer::Player(id) if Some(id) == self.local => self.delays.player_issued(now, seq),
                Issuer::Host => self.delays.planner_issued(now, asked),
                _ => {}
            }
        }
    }

    pub(super) fn seal(&mut self, now: Duration, clock: StepClock) {
        let Sealed { turn, rejected, .. } = self.authority.seal();
        self.pending_joins = 0;
        self.broadcast(&ToClient::Turn(turn.clone()));
        rejected.into_iter().for_each(|rejected| self.tell_issuer(turn.step, rejected));
        if let Some(player) = self.local {
            self.delays.player_ran(now, player, &turn);
        }
        for stamped in &turn.commands {
            if stamped.issuer == Issuer::Host && matches!(stamped.command, GameCommand::Play(_)) {
                self.delays.planner_settled(turn.step, Some(now));
            }
        }
        self.phase = Phase::Sealed(clock, turn);
    }

    /// Runs the sealed turn, if there is one.
    pub(super) fn run_sealed(&mut self, now: Duration) {
        let Phase::Sealed(clock, turn) = &mut self.phase else { return };
        let mut clock = *clock;
        let stepped = match self.authority.step(std::mem::take(turn)) {
            Ok(stepped) => stepped,
            Err(error) => return self.fail(Failure::Step(error.into())),
        };
        clock.advance(now, stepped.snapshot.step_period());
        self.phase = Phase::Running(clock);
        self.publish(stepped);
        self.autosave();
        if self.has_reached_its_end() { self.end(now) } else { self.plan(now) }
    }

    pub(super) fn has_reached_its_end(&self) -> bool {
        let simulation = self.authority.simulation();
        simulation.snapshot().step() >= self.last_step || simulation.winner().is_some()
    }

    /// Seals no more turns. Each client is dismissed once it has reported the last.
    pub(super) fn end(&mut self, now: Duration) {
        if self.is_over() {
            return;
        }
        self.phase = Phase::Ending;
        self.broadcast(&ToClient::End);
        for link in self.links() {
            match self.remotes.get_mut(&link).map(|remote| &mut remote.standing) {
                Some(Standing::Stranger { .. }) => self.refuse(now, link, "the match is over"),
                Some(Standing::Member(member)) => member.progress_at = now,
                Some(Standing::Dismissed { .. }) | None => {}
            }
        }
    }

    pub(super) fn links(&self) -> Vec<LinkId> {
        self.remotes.keys().copied().collect()
    }

    fn fail(&mut self, failure: Failure) {
        self.phase = Phase::Ending;
        let reason = format!("the host's step failed: {failure}");
        self.links().into_iter().for_each(|link| self.close(link, &reason));
        self.failure = Some(failure);
    }

    fn publish(&mut self, stepped: Stepped<G>) {
        self.roots.push(stepped.checksum);
        self.history.push(&stepped, self.authority.simulation().tree().bytes());
        // A client sees for itself which of its commands failed as they ran.
        let local = self.local.map(Issuer::Player);
        let own = stepped.rejected.iter().filter(|rejected| Some(rejected.issuer) == local);
        self.events.extend(own.map(|rejected| Event::Rejected { reason: rejected.reason.clone() }));
        self.events.push_back(Event::Stepped(stepped));
    }

    /// A save shares its columns with the snapshot, so taking one costs the step little.
    fn autosave(&mut self) {
        let simulation = self.authority.simulation();
        let tick = simulation.snapshot().tick();
        let is_due = self.autosave_ticks > 0 && tick - self.saved_tick >= self.autosave_ticks;
        if is_due && simulation.winner().is_none() {
            self.saved_tick = tick;
            self.events.push_back(Event::Autosave(Box::new(self.authority.save())));
        }
    }

    fn broadcast(&mut self, message: &ToClient) {
        let encoded = codec::encode(message);
        for remote in self.remotes.values_mut().filter(|remote| remote.member().is_some()) {
            remote.channel.send_encoded(&encoded);
        }
    }

    fn tell_issuer(&mut self, step: u64, Rejected { issuer, reason, .. }: Rejected) {
        let Issuer::Player(player) = issuer else {
            if issuer == Issuer::Host {
                self.delays.planner_settled(step, None);
            }
            return tracing::debug!("a command from {issuer:?} was not admitted: {reason}");
        };
        if Some(player) == self.local {
            return self.events.push_back(Event::Rejected { reason });
        }
        let mut remotes = self.remotes.values_mut();
        if let Some(remote) = remotes.find(|r| r.member().is_some_and(|m| m.player == player)) {
            let reason = printable(&reason.to_string());
            remote.channel.send(&ToClient::Rejected(reason));
        }
    }
}
