//! A client's own copy of the match: stepping it, and issuing commands from it.

use std::time::Duration;

use phalanx_engine::files::Save;
use phalanx_engine::{Game, GameCommand, Issuer, Pace, Refusal, Simulation, Snapshot, Turn};

use super::Following;
use super::pilot::Pilot;
use crate::history::History;
use crate::message::ToHost;
use crate::text::printable;
use crate::{Event, Failure};

pub(super) struct Replica<G: Game> {
    pub(super) simulation: Simulation<G>,
    pub(super) history: History<G>,
    /// The step that it was loaded on. No repair rewrites an earlier one.
    pub(super) first_step: u64,
    pub(super) pilot: Pilot<G>,
    /// Until then its step is far from the host's, and a bot would plan for a time long past.
    pub(super) has_caught_up: bool,
}

impl<G: Game> Replica<G> {
    pub(super) fn new(simulation: Simulation<G>, pace: Pace) -> Self {
        let start = simulation.snapshot().clone();
        Self {
            simulation,
            first_step: start.step(),
            history: History::new(start),
            pilot: Pilot::new(pace),
            has_caught_up: false,
        }
    }

    pub(super) fn step(&self) -> u64 {
        self.simulation.snapshot().step()
    }

    pub(super) fn save(&self) -> Save<G> {
        (**self.simulation.snapshot()).clone().into()
    }
}

impl<G: Game> Following<G> {
    /// The step period, while there are turns to play or to expect.
    pub(super) fn playout_period(&self) -> Option<Duration> {
        let stream = self.stream.as_ref().filter(|stream| stream.is_playable)?;
        let expects_more = !stream.is_over || self.playout.held() > 0;
        // One that is to take over must run every turn first.
        let wants_more = !self.is_at_own_end() || self.mandate.is_some();
        let is_playing =
            expects_more && wants_more && self.loading.is_none() && self.leaving.is_none();
        self.replica
            .as_ref()
            .filter(|_| is_playing)
            .map(|it| it.simulation.snapshot().step_period())
    }

    pub(super) fn play(&mut self, now: Duration) -> Result<(), Failure> {
        let Some(period) = self.playout_period() else { return Ok(()) };
        if let Some((turn, is_on_time)) = self.playout.poll(now, period) {
            self.step(now, turn, is_on_time)?;
            self.horizon.adapt(now, self.playout.buffer(), period);
        }
        self.run_bot(now);
        Ok(())
    }

    /// The last step or view.
    pub(super) fn shown(&self) -> Option<&Snapshot<G>> {
        let view = self.watching.as_ref().and_then(|watching| watching.shown.as_ref());
        self.replica.as_ref().map(|replica| replica.simulation.snapshot()).or(view)
    }

    pub(super) fn has_caught_up(&self) -> bool {
        self.replica.as_ref().is_none_or(|replica| replica.has_caught_up)
    }

    fn step(&mut self, now: Duration, turn: Turn, is_on_time: bool) -> Result<(), Failure> {
        let (Some(replica), me) = (&mut self.replica, self.outbox.player) else { return Ok(()) };
        me.into_iter().for_each(|me| self.station.delays.player_ran(now, me, &turn));
        let stepped = replica.simulation.step(turn).map_err(|error| Failure::Step(error.into()))?;
        replica.history.push(&stepped, replica.simulation.bytes());
        replica.has_caught_up |= is_on_time;
        self.pinned.iter_mut().for_each(|pinned| pinned.follow(&stepped));
        for rejected in
            stepped.rejected.iter().filter(|it| Some(it.issuer) == me.map(Issuer::Player))
        {
            let reason = Refusal::new(printable(&rejected.reason.to_string()));
            self.station.events.push_back(Event::Rejected { reason });
        }
        self.send(&ToHost::Report { step: stepped.turn.step, checksum: stepped.checksum });
        self.station.show_step(now, stepped);
        self.leave_if_done(now);
        Ok(())
    }

    /// Whether it has run the last step that its user has asked for.
    pub(super) fn is_at_own_end(&self) -> bool {
        self.replica.as_ref().is_some_and(|it| it.step() >= self.settings.last_step)
    }

    pub(super) fn leave_if_done(&mut self, now: Duration) {
        if self.is_at_own_end() && self.link.is_some() {
            self.leave(now);
        }
    }

    pub(super) fn takes_commands(&self) -> bool {
        let is_on = self.stream.as_ref().is_some_and(|stream| !stream.is_over)
            || self.watching.as_ref().is_some_and(|watching| !watching.is_over);
        is_on && self.leaving.is_none() && !self.has_ended
    }

    /// A command that cannot go now goes once there is a host again.
    pub(super) fn issue(&mut self, now: Duration, command: GameCommand) -> Result<(), Refusal> {
        let frame = self.shown().filter(|_| self.takes_commands());
        let frame = frame.ok_or_else(|| Refusal::new("the match is not taking commands"))?;
        let step = frame.step() + self.horizon.steps(frame);
        let seq = self.outbox.push(&command)?;
        if self.has_caught_up() {
            self.station.delays.player_issued(now, seq);
        }
        if self.outbox.is_open {
            self.send(&ToHost::Command { seq, step, command });
        }
        Ok(())
    }
}
