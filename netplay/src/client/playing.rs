//! A client's own copy of the match: loading it, stepping it, and issuing commands from it.

use std::time::Duration;

use phalanx_engine::{
    Checksum, Frame, Game, GameCommand, Issuer, MAX_COMMAND_BYTES, Planners, PlayerId, Refusal,
    Simulation, State, Turn,
};

use super::{Client, Phase};
use crate::history::History;
use crate::message::{ToHost, Welcome};
use crate::text::printable;
use crate::{Event, Failure};

/// A client takes no more commands while this much waits to reach the host.
const MAX_UNSENT_BYTES: usize = 4 * MAX_COMMAND_BYTES;

pub(super) struct Replica<G: Game> {
    pub(super) simulation: Simulation<G>,
    pub(super) history: History<G>,
    pub(super) first_step: u64,
    bot: Planners<G>,
    player: PlayerId,
    next_seq: u64,
    /// Until then its step is far from the host's, and a bot would plan for a time long past.
    has_caught_up: bool,
}

impl<G: Game> Client<G> {
    pub(super) fn load(
        &mut self,
        now: Duration,
        welcome: Welcome,
        packed: &[u8],
    ) -> Result<(), Failure> {
        let Welcome { player, seat, next_seq, checksum } = welcome;
        let frame = Frame::unpack(&self.game, packed, &Frame::<G>::schema())
            .map_err(|refusal| Failure::BadState(printable(&refusal.to_string())))?;
        let mut simulation = Simulation::new(self.game.clone(), frame, self.workers.clone());
        let actual = simulation.checksum();
        if actual != checksum {
            return Err(Failure::BadState(format!("it hashes to {actual}, not {checksum}")));
        }
        let snapshot = simulation.snapshot().clone();
        if seat.is_some_and(|seat| usize::from(seat) >= self.game.seats(snapshot.world()).len()) {
            return Err(Failure::BadState("it lacks the seat that was given".to_owned()));
        }
        self.options.corruptions.drain(..).for_each(|corruption| simulation.corrupt(corruption));
        let mut bot = Planners::new(self.pace);
        if let Some((make, seat)) = self.options.bot.take().zip(seat) {
            bot.add(Issuer::Player(player), make(&snapshot, seat));
        }
        let (history, first_step) = (History::new(snapshot.clone()), snapshot.step());
        self.replica = Some(Replica {
            simulation,
            history,
            first_step,
            bot,
            player,
            next_seq,
            has_caught_up: false,
        });
        self.phase = Phase::Playing;
        self.events.push_back(Event::Loaded { snapshot, seat });
        self.report(now, first_step, checksum);
        Ok(())
    }

    /// The step period, while there are turns to play or to expect.
    pub(super) fn playout_period(&self) -> Option<Duration> {
        let expects_more = !self.is_over || self.playout.held() > 0;
        let replica = self.replica.as_ref().filter(|_| matches!(self.phase, Phase::Playing));
        replica.filter(|_| expects_more).map(|replica| replica.simulation.snapshot().step_period())
    }

    pub(super) fn play(&mut self, now: Duration) -> Result<(), Failure> {
        if let Some(turn) = self.playout_period().and_then(|period| self.playout.poll(now, period))
        {
            self.step(now, turn)?;
        }
        if self.takes_commands()
            && let Some(replica) = self.replica.as_mut().filter(|replica| replica.has_caught_up)
        {
            let commands = replica.bot.poll(replica.simulation.snapshot());
            commands.into_iter().for_each(|(_, command)| self.issue(now, command));
        }
        Ok(())
    }

    fn step(&mut self, now: Duration, turn: Turn) -> Result<(), Failure> {
        let Some(replica) = &mut self.replica else { return Ok(()) };
        let me = replica.player;
        self.delays.player_ran(now, me, &turn);
        let before = replica.simulation.snapshot().clone();
        let stepped = replica.simulation.step(turn).map_err(|error| Failure::Step(error.into()))?;
        replica.history.push(&stepped, replica.simulation.tree().bytes());
        self.pinned.iter_mut().for_each(|pinned| pinned.follow(&stepped));
        replica.has_caught_up |= self.playout.held() as u64 <= stepped.snapshot.horizon() / 2;
        self.events.extend(comings_and_goings(&before, &stepped.snapshot, me));
        for rejected in stepped.rejected.iter().filter(|r| r.issuer == Issuer::Player(me)) {
            let reason = Refusal::new(printable(&rejected.reason.to_string()));
            self.events.push_back(Event::Rejected { reason });
        }
        self.report(now, stepped.turn.step, stepped.checksum);
        self.events.push_back(Event::Stepped(stepped));
        Ok(())
    }

    fn report(&mut self, now: Duration, step: u64, checksum: Checksum) {
        self.send(&ToHost::Report { step, checksum });
        if step >= self.options.steps {
            self.leave(now);
        }
    }

    fn takes_commands(&self) -> bool {
        matches!(self.phase, Phase::Playing) && !self.is_over
    }

    pub(super) fn issue(&mut self, now: Duration, command: GameCommand) {
        if let Err(reason) = self.try_issue(now, command) {
            self.events.push_back(Event::Rejected { reason: Refusal::new(reason) });
        }
    }

    fn try_issue(&mut self, now: Duration, command: GameCommand) -> Result<(), String> {
        let (true, Some(replica), Some((_, channel))) =
            (self.takes_commands(), &mut self.replica, &mut self.host)
        else {
            return Err("the match is not taking commands".to_owned());
        };
        // The host would drop a peer that sent it.
        if command.size() > MAX_COMMAND_BYTES + GameCommand::Void.size() {
            return Err(format!("it is past the limit of {MAX_COMMAND_BYTES} bytes for a command"));
        }
        if channel.backlog() > MAX_UNSENT_BYTES {
            return Err("too many commands are already on their way".to_owned());
        }
        let (frame, seq) = (replica.simulation.snapshot(), replica.next_seq);
        replica.next_seq = seq.saturating_add(1);
        channel.send(&ToHost::Command { seq, step: frame.step() + frame.horizon(), command });
        if replica.has_caught_up {
            self.delays.player_issued(now, seq);
        }
        Ok(())
    }
}

/// Who else has left or joined between two steps.
fn comings_and_goings<G: Game>(before: &Frame<G>, after: &Frame<G>, me: PlayerId) -> Vec<Event<G>> {
    let (before, after) = (before.players(), after.players());
    let left = before.iter().filter(|(id, _)| !after.contains_key(id));
    let joined = after.iter().filter(|(id, _)| **id != me && !before.contains_key(id));
    let left = left.map(|(_, who)| Event::Left { name: printable(&who.name), fault: None });
    let joined =
        joined.map(|(_, who)| Event::Joined { name: printable(&who.name), seat: who.seat });
    left.chain(joined).collect()
}
