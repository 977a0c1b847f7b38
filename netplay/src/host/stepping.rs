//! The host's round: plan, seal, send, step.

use std::time::Duration;

use phalanx_engine::{Game, GameCommand, Issuer, Rejected, Sealed, StepClock, Stepped};

use super::{Hosting, Phase};
use crate::message::ToClient;
use crate::{Event, Failure};

/// The most periods that a step is held back for a slow player.
const MAX_HELD_PERIODS: u32 = 9;

impl<G: Game> Hosting<G> {
    pub(super) fn plan(&mut self, now: Duration) {
        let (local, authority) = (self.local_player(), &mut self.play.authority);
        let asked = authority.simulation().snapshot().step() + authority.horizon();
        for (issuer, seq) in authority.plan() {
            match issuer {
                Issuer::Player(id) if Some(id) == local => {
                    self.station.delays.player_issued(now, seq)
                }
                Issuer::Host => self.station.delays.planner_issued(now, asked),
                _ => {}
            }
        }
    }

    pub(super) fn is_due(&self, now: Duration, clock: StepClock) -> bool {
        let held = if self.waits_for_a_player(now) { MAX_HELD_PERIODS } else { 0 };
        !self.play.check.is_repairing()
            && now >= clock.due() + self.play.latest().step_period() * held
    }

    pub(super) fn seal(&mut self, now: Duration, clock: StepClock) {
        let has_company =
            self.entries.values().any(|it| it.remote.is_some() && it.card.seat.is_some());
        self.play.authority.set_solo(self.local.is_some() && !has_company);
        self.play.authority.set_rewind(self.charter.rewinds);
        let Sealed { turn, rejected, .. } = self.play.authority.seal();
        self.play.log.push(now, turn.clone());
        rejected.into_iter().for_each(|rejected| self.tell_issuer(turn.step, rejected));
        if let Some(player) = self.local_player() {
            self.station.delays.player_ran(now, player, &turn);
        }
        for stamped in &turn.commands {
            if stamped.issuer == Issuer::Host && matches!(stamped.command, GameCommand::Play(_)) {
                self.station.delays.planner_settled(turn.step, Some(now));
            }
        }
        self.phase = Phase::Sealed(clock, turn);
        self.feed_all(now);
    }

    /// Runs the sealed turn, if there is one.
    pub(super) fn run_sealed(&mut self, now: Duration) {
        let Phase::Sealed(clock, turn) = &mut self.phase else { return };
        let mut clock = *clock;
        let stepped = match self.play.authority.step(std::mem::take(turn)) {
            Ok(stepped) => stepped,
            Err(error) => return self.fail(now, Failure::Step(error.into())),
        };
        clock.advance(now, stepped.snapshot.step_period());
        self.phase = Phase::Running(clock);
        self.show(now, stepped);
        let ticks =
            u64::from(self.station.profile.autosave_seconds) * u64::from(G::STEPS_PER_SECOND);
        if self.play.latest().tick() - self.play.saved_tick >= ticks {
            self.autosave();
        }
        if self.has_reached_its_end() || self.is_deserted() {
            self.end(now);
        } else {
            self.plan(now);
        }
        self.send_views(now);
    }

    fn show(&mut self, now: Duration, stepped: Stepped<G>) {
        self.play.note(now, &stepped, self.charter.spectator_delay());
        self.echo(&stepped);
        // A lockstep client sees for itself which of its commands failed as they ran.
        let local = self.local_player().map(Issuer::Player);
        let own = stepped.rejected.iter().filter(|rejected| Some(rejected.issuer) == local);
        self.station.events.extend(own.map(|it| Event::Rejected { reason: it.reason.clone() }));
        self.station.show_step(now, stepped);
    }

    /// A save shares its columns with the snapshot, so taking one costs the step little.
    pub(super) fn autosave(&mut self) {
        let authority = &self.play.authority;
        if self.station.profile.autosave_seconds > 0 && authority.simulation().winner().is_none() {
            self.play.saved_tick = self.play.latest().tick();
            self.station.events.push_back(Event::Autosave(Box::new(authority.save())));
        }
    }

    fn tell_issuer(&mut self, step: u64, Rejected { issuer, seq, reason, .. }: Rejected) {
        let is_theirs = |player| issuer == Issuer::Player(player);
        match self.entries.values().find(|entry| entry.player.is_some_and(is_theirs)) {
            Some(entry) if entry.card.is_host => {
                self.station.events.push_back(Event::Rejected { reason })
            }
            Some(entry) => {
                self.tell(entry.card.id, &ToClient::Rejected { seq, reason: reason.to_string() })
            }
            None => {
                if issuer == Issuer::Host {
                    self.station.delays.planner_settled(step, None);
                }
                tracing::debug!("a command from {issuer} was not admitted: {reason}");
            }
        }
    }
}
