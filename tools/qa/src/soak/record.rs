//! What each peer did in a match, as plain data for the checkers.

use std::collections::BTreeMap;

use phalanx_engine::{Checksum, Game, GameCommand, Issuer, PlayerId, State, Turn};
use phalanx_netplay::fake::{Harness, Node};
use phalanx_netplay::{Event, Stats};

/// One peer's part in a match.
#[derive(Clone, Default)]
pub(super) struct Record {
    pub(super) player: Option<PlayerId>,
    pub(super) seat: Option<u16>,
    /// The step that it loaded, and the last that it ran.
    pub(super) first_step: u64,
    pub(super) last_step: u64,
    /// Its checksum of each step when it first ran it.
    pub(super) first_run: BTreeMap<u64, Checksum>,
    /// The same, as repairs have left them.
    pub(super) checksums: BTreeMap<u64, Checksum>,
    pub(super) last_state: Vec<u8>,
    pub(super) turns: Vec<Turn>,
    /// The pauses, resumes and speeds that it was made to issue. No bot issues those.
    pub(super) tracers: Vec<GameCommand>,
    /// How many of its commands were refused before they reached a turn.
    pub(super) unadmitted: i64,
    /// How many of anyone's commands it refused as they ran.
    pub(super) refused: u64,
    pub(super) commands_run: u64,
    /// How many requests are no longer waiting, by its last state.
    pub(super) requests_settled: u64,
    /// The step that opened each of its desyncs, and the one that closed it.
    pub(super) episodes: Vec<(u64, Option<u64>)>,
    /// The step that each of its repairs patched.
    pub(super) repairs: Vec<u64>,
    pub(super) desynced: bool,
    pub(super) failure: Option<String>,
    pub(super) stats: Stats,
}

impl Record {
    /// Notes an event of the peer with this name.
    pub(super) fn note<G: Game>(&mut self, own_name: &str, event: &Event<G>) {
        match event {
            Event::Loaded { snapshot, seat, .. } => {
                (self.first_step, self.seat) = (snapshot.step(), *seat);
            }
            Event::Stepped(stepped) => {
                self.first_run.insert(stepped.turn.step, stepped.checksum);
                self.player = self.player.or_else(|| {
                    let mut players = stepped.snapshot.players().iter();
                    players.find(|(_, player)| player.name == own_name).map(|(&id, _)| id)
                });
                let own = self.player.map(Issuer::Player);
                let rejected = stepped.rejected.iter();
                self.refused += rejected.len() as u64;
                // These too come as `Rejected`, though they did reach a turn.
                self.unadmitted -= rejected.filter(|it| Some(it.issuer) == own).count() as i64;
            }
            Event::Rejected { .. } => self.unadmitted += 1,
            Event::Desync { name, step, .. } if name == own_name => {
                self.episodes.push((*step, None));
            }
            Event::Agreed { name, step, .. } if name == own_name => {
                self.episodes.last_mut().into_iter().for_each(|last| last.1 = Some(*step));
            }
            Event::Repaired { name, step, .. } if name == own_name => self.repairs.push(*step),
            _ => {}
        }
    }

    /// Adds how the match ended for this peer.
    pub(super) fn close<G: Game>(&mut self, net: &Harness<G>, node: Node) {
        let (log, outcome) = (net.log(node), net.outcome(node));
        (self.checksums, self.turns) = (log.checksums.clone(), log.turns.clone());
        if let Some(last) = outcome.last.map(|last| last.snapshot) {
            let (made, waiting) = last.requests();
            (self.last_step, self.last_state) = (last.step(), last.to_bytes());
            self.commands_run = last.commands_run();
            self.requests_settled = made - waiting as u64;
        }
        self.failure = outcome.failure.map(|failure| failure.to_string());
        (self.desynced, self.stats) = (outcome.desynced, outcome.stats);
    }

    /// Whether a step falls within one of its desyncs.
    pub(super) fn was_desynced_on(&self, step: u64) -> bool {
        let mut episodes = self.episodes.iter();
        episodes.any(|&(opened, closed)| (opened..=closed.unwrap_or(u64::MAX)).contains(&step))
    }
}
