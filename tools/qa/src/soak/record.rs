//! What each peer did in a match, as plain data for the checkers.

use std::collections::BTreeMap;

use phalanx_engine::{Checksum, Game, GameCommand, Issuer, PlayerId, State, Turn};
use phalanx_netplay::fake::{Harness, Node};
use phalanx_netplay::{Event, Failure, Stats};

/// The record of what one peer did in a match.
#[derive(Clone, Default)]
pub(super) struct Record {
    pub(super) player: Option<PlayerId>,
    /// Its seat when it loaded, and on its last step.
    pub(super) seat: Option<u16>,
    pub(super) last_seat: Option<u16>,
    /// The step that it loaded, and the last that it ran.
    pub(super) first_step: u64,
    pub(super) last_step: u64,
    /// Its checksum of each step when it first ran it.
    pub(super) first_run: BTreeMap<u64, Checksum>,
    /// Its checksum of each step after all repairs.
    pub(super) checksums: BTreeMap<u64, Checksum>,
    /// Every checksum that it has had for a step, including those that a repair has replaced.
    pub(super) every_checksum: BTreeMap<u64, Vec<Checksum>>,
    pub(super) last_state: Vec<u8>,
    pub(super) turns: Vec<Turn>,
    /// The pause, resume and speed commands that the soak made it issue. No bot issues those, so
    /// they can be traced through the turns.
    pub(super) tracers: Vec<GameCommand>,
    /// How many of its commands were refused before they reached a turn.
    pub(super) unadmitted: i64,
    /// How many of anyone's commands it refused as they ran, by step.
    pub(super) refused: BTreeMap<u64, u64>,
    /// The step after which it took over as host.
    pub(super) took_over: Option<u64>,
    pub(super) commands_run: u64,
    /// How many requests are no longer waiting in its last state.
    pub(super) requests_settled: u64,
    /// The step that opened each of its desyncs, and the one that closed it.
    pub(super) episodes: Vec<(u64, Option<u64>)>,
    /// How many of the first `episodes` came before the last reload, and so need not have been
    /// repaired.
    pub(super) reloaded_after: usize,
    /// The step that each of its repairs patched.
    pub(super) repairs: Vec<u64>,
    pub(super) desynced: bool,
    pub(super) failure: Option<String>,
    /// Whether `failure` is one that network problems can cause.
    pub(super) was_cut_off: bool,
    /// Whether it was killed or asked to quit, and so claims no result.
    pub(super) was_stopped: bool,
    /// Whether its last state has a winner.
    pub(super) is_won: bool,
    /// Whether its seat has ever been defeated.
    pub(super) was_defeated: bool,
    pub(super) last_checksum: Option<Checksum>,
    pub(super) stats: Stats,
}

impl Record {
    /// Notes an event of the peer with this name.
    pub(super) fn note<G: Game>(&mut self, game: &G, own_name: &str, event: &Event<G>) {
        match event {
            Event::Loaded { snapshot, seat, .. } => {
                (self.first_step, self.seat, self.last_seat) = (snapshot.step(), *seat, *seat);
            }
            // The steps that the peer ran before the reload are no longer part of the match.
            Event::Reloaded { snapshot, .. } => {
                (self.first_step, self.first_run) = (snapshot.step(), BTreeMap::new());
                self.episodes
                    .iter_mut()
                    .for_each(|(opened, closed)| *closed = closed.or(Some(*opened)));
                self.reloaded_after = self.episodes.len();
            }
            Event::NewHost { is_local: true, .. } => {
                self.took_over = Some(self.last_step.max(self.first_step))
            }
            Event::Stepped(stepped) => {
                self.last_step = stepped.turn.step;
                self.first_run.insert(stepped.turn.step, stepped.checksum);
                self.every_checksum.entry(stepped.turn.step).or_default().push(stepped.checksum);
                self.player = self.player.or_else(|| {
                    let mut players = stepped.snapshot.players().iter();
                    players.find(|(_, player)| player.name == own_name).map(|(&id, _)| id)
                });
                let player = self.player.and_then(|id| stepped.snapshot.players().get(&id));
                self.last_seat = player.and_then(|player| player.seat);
                let world = stepped.snapshot.world();
                self.was_defeated |= self.last_seat.is_some_and(|it| game.is_defeated(world, it));
                let own = self.player.map(Issuer::Player);
                let rejected = stepped.rejected.iter();
                self.refused.insert(stepped.turn.step, rejected.len() as u64);
                // These commands also arrive as `Rejected` events, although they did reach a turn.
                self.unadmitted -= rejected.filter(|it| Some(it.issuer) == own).count() as i64;
            }
            Event::Rejected { .. } => self.unadmitted += 1,
            Event::Desync { name, step, .. } if name == own_name => {
                self.episodes.push((*step, None));
            }
            Event::Agreed { name, step, .. } if name == own_name => {
                self.episodes.last_mut().into_iter().for_each(|last| last.1 = Some(*step));
            }
            Event::Repaired { step, rewritten: Some(repair), .. } => {
                self.repairs.push(*step);
                for (step, &checksum) in (repair.first_step..).zip(&repair.checksums) {
                    self.every_checksum.entry(step).or_default().push(checksum);
                }
            }
            _ => {}
        }
    }

    /// Adds how the match ended for this peer.
    pub(super) fn close<G: Game>(&mut self, net: &Harness<G>, node: Node) {
        let (log, outcome) = (net.log(node), net.outcome(node));
        (self.checksums, self.turns) = (log.checksums.clone(), log.turns.clone());
        self.last_checksum = outcome.last.as_ref().map(|last| last.checksum);
        self.is_won = outcome.last.as_ref().is_some_and(|last| last.winner.is_some());
        self.was_cut_off = matches!(
            outcome.failure,
            Some(
                Failure::Unconfirmed(_)
                    | Failure::Replaced(_)
                    | Failure::HostLost(_)
                    | Failure::Refused(_)
            )
        );
        if let Some(last) = outcome.last.map(|last| last.snapshot) {
            let (made, waiting) = last.requests();
            (self.last_step, self.last_state) = (last.step(), last.to_bytes());
            self.commands_run = last.commands_run();
            self.requests_settled = made - waiting as u64;
        }
        self.failure = outcome.failure.map(|failure| failure.to_string());
        (self.desynced, self.stats) = (outcome.desynced, outcome.stats);
    }

    /// Combines the records of the successive hosts into one record of the whole match.
    /// `records[0]` must be the first host's.
    pub(super) fn of_the_match(records: &[Self]) -> Self {
        let mut successors: Vec<_> =
            records.iter().filter_map(|it| Some((it.took_over?, it))).collect();
        successors.sort_by_key(|(step, _)| *step);
        successors.into_iter().fold(records[0].clone(), |old, (step, new)| {
            let (before, after) = (..=step, step + 1..);
            let turns = old.turns.iter().filter(|turn| before.contains(&turn.step));
            let turns = turns.chain(new.turns.iter().filter(|turn| after.contains(&turn.step)));
            let checksums = old.checksums.range(before).chain(new.checksums.range(after.clone()));
            let refused = old.refused.range(before).chain(new.refused.range(after.clone()));
            Self {
                turns: turns.cloned().collect(),
                checksums: checksums.map(|(&step, &sum)| (step, sum)).collect(),
                refused: refused.map(|(&step, &count)| (step, count)).collect(),
                ..new.clone()
            }
        })
    }

    /// Whether it has reported its last step as a result of the match.
    pub(super) fn has_result(&self) -> bool {
        self.failure.is_none() && !self.desynced && !self.was_stopped
    }

    /// Whether a step falls within one of its desyncs.
    pub(super) fn was_desynced_on(&self, step: u64) -> bool {
        let mut episodes = self.episodes.iter();
        episodes.any(|&(opened, closed)| (opened..=closed.unwrap_or(u64::MAX)).contains(&step))
    }
}
