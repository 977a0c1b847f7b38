//! What only the host does: it runs planners, admits commands, grants keys and seals turns.

mod planner;
mod roster;
mod runner;
mod save;
mod sequencer;

pub use planner::{Cadence, Memory, PlanCtx, Planner};
use roster::{Roster, SavedMember};
use runner::PlannerState;
pub use runner::{Pace, PlannerReport, Planners};
pub use save::Save;
use sequencer::{Queued, Sequencer};
use serde::{Deserialize, Serialize};

use crate::{
    Frame, Game, GameCommand, Issuer, MAX_COMMAND_BYTES, Occupant, PlayerId, Refusal, Rejected,
    Rewind, Simulation, State, StepError, Stepped, Turn, Workers,
};

/// How far ahead, in multiples of the input delay, a remote player may schedule a command.
const MAX_HORIZONS: u64 = 3;

/// A [`Simulation`] together with the host logic that decides its turns.
///
/// Solo play and headless runs use it directly. A network host wraps one and sends its turns to the
/// clients.
pub struct Authority<G: Game> {
    simulation: Simulation<G>,
    sequencer: Sequencer,
    roster: Roster,
    planners: Planners<G>,
    rewind: Rewind,
    is_solo: bool,
}

/// The next turn, and the commands that were rejected from it.
#[derive(Debug)]
#[non_exhaustive]
pub struct Sealed {
    /// The turn to run and to send.
    pub turn: Turn,
    /// The commands that were due and not admitted.
    pub rejected: Vec<Rejected>,
}

/// The host-only data in a save: the player roster, the queued commands and the planners' memory.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct HostState {
    epoch: u32,
    pub(crate) queue: Vec<Queued>,
    planners: Vec<PlannerState>,
    members: Vec<SavedMember>,
}

impl<G: Game> Authority<G> {
    /// Resumes a saved match. The players in the save leave on the next step, unless they
    /// [`join`](Self::join) again first.
    pub fn new(game: G, save: Save<G>, workers: Workers, pace: Pace) -> Self {
        Self::resume(Simulation::new(game, save.frame, workers), save.host, pace)
    }

    /// Takes over a running match from its host, and starts the epoch after `epoch`. `handed` is
    /// the state that the old host handed over. If that host died, the planners start from their
    /// defaults.
    pub fn take_over(simulation: Simulation<G>, handed: HostState, epoch: u32, pace: Pace) -> Self {
        Self::resume(simulation, HostState { epoch: epoch.saturating_add(1), ..handed }, pace)
    }

    fn resume(simulation: Simulation<G>, state: HostState, pace: Pace) -> Self {
        let HostState { epoch, queue, planners, members } = state;
        Self {
            roster: Roster::resume(simulation.snapshot(), members),
            sequencer: Sequencer::resume(epoch, queue),
            planners: Planners::resume(pace, planners),
            simulation,
            rewind: Rewind::default(),
            is_solo: false,
        }
    }

    /// The epoch of the turns that it seals.
    pub fn epoch(&self) -> u32 {
        self.sequencer.epoch
    }

    /// Sets whether the local player is the only player. If so, their commands run on the next
    /// step, because no input delay is needed for fairness.
    pub fn set_solo(&mut self, is_solo: bool) {
        self.is_solo = is_solo;
    }

    /// Turns lag compensation on or off. When it is on, which is the default, aimed commands are
    /// resolved against the state that their issuer saw. Otherwise they use the latest step.
    pub fn set_rewind(&mut self, is_on: bool) {
        self.rewind.is_off = !is_on;
    }

    /// How many steps ahead this machine's commands are queued.
    pub fn horizon(&self) -> u64 {
        if self.is_solo { 1 } else { self.simulation.snapshot().horizon() }
    }

    /// The match.
    pub fn simulation(&self) -> &Simulation<G> {
        &self.simulation
    }

    /// Replaces the state with another one for the same step, for example when the host finds that
    /// its own state is wrong.
    ///
    /// # Panics
    /// If `frame` is of another step.
    pub fn replace(&mut self, frame: Frame<G>) {
        assert_eq!(frame.step(), self.simulation.snapshot().step(), "the step must stay the same");
        self.simulation.replace(frame);
    }

    /// Discards the host logic and returns the simulation.
    pub fn into_simulation(self) -> Simulation<G> {
        self.simulation
    }

    /// Where its planners run.
    pub fn pace(&self) -> Pace {
        self.planners.pace
    }

    /// What each of its planners has done.
    pub fn planner_reports(&self) -> Vec<PlannerReport> {
        self.planners.reports()
    }

    /// Schedules a deliberate state corruption, to test desync detection.
    pub fn corrupt(&mut self, corruption: crate::Corruption) {
        self.simulation.corrupt(corruption);
    }

    /// Adds a host planner. If the save has memory under the planner's name, the planner resumes
    /// from it.
    pub fn add_planner(&mut self, planner: Box<dyn Planner<G>>) {
        self.planners.add(Issuer::Host, planner);
    }

    /// Lets a planner play for `player`, with a player's rights.
    pub fn add_bot(&mut self, player: PlayerId, bot: Box<dyn Planner<G>>) {
        self.planners.add(Issuer::Player(player), bot);
    }

    /// Takes over the bots that this machine ran as a client, along with their memory.
    pub fn adopt_bots(&mut self, bots: Planners<G>) {
        self.planners.absorb(bots);
    }

    /// Stops the planners that play for `player`.
    pub fn remove_bot(&mut self, player: PlayerId) {
        self.planners.remove(Issuer::Player(player));
    }

    /// Adds a guest on the next turn, in a seat or as a spectator.
    pub fn join(&mut self, name: &str, seat: Option<u16>) -> PlayerId {
        self.join_as(name, seat, Occupant::Guest)
    }

    /// Like [`join`](Self::join), for any kind of occupant.
    pub fn join_as(&mut self, name: &str, seat: Option<u16>, occupant: Occupant) -> PlayerId {
        self.roster.join(name, seat, occupant)
    }

    /// Changes a player's own seat, and the other seats that they may command, on the next turn.
    pub fn reseat(&mut self, player: PlayerId, seat: Option<u16>, lent: Vec<u16>) {
        self.roster.reseat(player, seat, lent);
    }

    /// Takes a player out, once the commands that they have already given have run.
    pub fn leave(&mut self, player: PlayerId) {
        self.remove_bot(player);
        self.roster.leave(self.simulation.snapshot(), player);
    }

    /// The lowest sequence number that a player's next command may have.
    pub fn next_seq(&self, player: PlayerId) -> u64 {
        self.roster.next_seq(player)
    }

    /// Queues a remote player's command for the step that they asked for, or for the next unsealed
    /// step if that one has passed. A duplicate sequence number is ignored.
    pub fn submit(
        &mut self,
        player: PlayerId,
        seq: u64,
        step: u64,
        command: GameCommand,
    ) -> Result<(), Refusal> {
        if !self.roster.accept(player, seq)? {
            return Ok(());
        }
        let now = self.simulation.snapshot();
        let step = step.min(now.step() + MAX_HORIZONS * now.horizon());
        self.queue(Queued { issuer: Issuer::Player(player), seq, step, command })
    }

    /// Lag compensation is applied now, because a save holds the queue and not the history.
    fn queue(&mut self, mut new: Queued) -> Result<(), Refusal> {
        let (game, frame) = (self.simulation.game(), self.simulation.snapshot());
        if let Some(bytes) = new.command.payload_mut().filter(|it| it.len() <= MAX_COMMAND_BYTES)
            && let Ok(mut play) = G::Command::from_bytes(bytes)
        {
            self.rewind.record(game, frame);
            game.compensate(&frame.world, &self.rewind, &mut play);
            *bytes = play.to_bytes();
        }
        self.sequencer.queue(new)
    }

    /// Queues a local command to run after the input delay. For a player's command, returns its
    /// sequence number.
    pub fn issue(&mut self, issuer: Issuer, command: GameCommand) -> Result<u64, Refusal> {
        self.issue_for(self.simulation.snapshot().step() + self.horizon(), issuer, command)
    }

    /// Queues a command of the host's for the very next turn, as when a match is set up.
    pub fn issue_at_once(&mut self, command: GameCommand) -> Result<(), Refusal> {
        self.issue_for(0, Issuer::Host, command).map(drop)
    }

    fn issue_for(
        &mut self,
        step: u64,
        issuer: Issuer,
        command: GameCommand,
    ) -> Result<u64, Refusal> {
        match issuer {
            Issuer::Player(player) => {
                let seq = self.next_seq(player);
                self.submit(player, seq, step, command).map(|()| seq)
            }
            Issuer::Host => self.queue(Queued { issuer, seq: 0, step, command }).map(|()| 0),
            Issuer::Request => Err(Refusal::not_permitted("only simulation code makes requests")),
        }
    }

    /// Starts the planners that are due, and queues what finished ones have issued. Returns
    /// the issuer and sequence number of each command. With [`Pace::Threads`] it never waits.
    pub fn plan(&mut self) -> Vec<(Issuer, u64)> {
        let mut queued = Vec::new();
        for (issuer, command) in self.planners.poll(self.simulation.snapshot()) {
            match self.issue(issuer, command) {
                Ok(seq) => queued.push((issuer, seq)),
                Err(reason) => tracing::warn!("a planner's command was dropped: {reason}"),
            }
        }
        queued
    }

    /// Decides the next turn. [`step`](Self::step) it before sealing another: keys are granted
    /// from the state that it will run on.
    pub fn seal(&mut self) -> Sealed {
        let (game, frame) = (self.simulation.game(), self.simulation.snapshot());
        self.rewind.record(game, frame);
        self.sequencer.seal(game, frame, &self.rewind, &mut self.roster)
    }

    /// Runs the turn that was just sealed.
    pub fn step(&mut self, turn: Turn) -> Result<Stepped<G>, StepError> {
        self.simulation.step(turn)
    }

    /// Plans, seals and steps: one step of a match with no clock and no network.
    pub fn advance(&mut self) -> Result<Stepped<G>, StepError> {
        self.plan();
        let Sealed { turn, rejected } = self.seal();
        let mut stepped = self.step(turn)?;
        stepped.rejected.splice(..0, rejected);
        Ok(stepped)
    }

    /// Creates a save from which the match can resume after the last step.
    pub fn save(&self) -> Save<G> {
        let (epoch, queue) = self.sequencer.save();
        let host =
            HostState { epoch, queue, planners: self.planners.save(), members: self.roster.save() };
        Save { frame: (**self.simulation.snapshot()).clone(), host }
    }
}
