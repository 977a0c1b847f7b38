//! One attempt to find out and send what a client lacks of one pinned step.

use std::time::Duration;

use phalanx_engine::repair::{Answers, Differ, Questions};
use phalanx_engine::{Game, Pace, Snapshot};

use super::errand::Errand;

/// The slowest link that the end of a match waits for a patch to cross.
const MIN_BYTES_PER_SECOND: u64 = 32 << 10;

pub(super) struct Attempt {
    /// Counts a client's attempts, so that a stale message or patch is known for one.
    pub(super) round: u32,
    pub(super) step: u64,
    pub(super) since: Duration,
    pub(super) bytes: u64,
    /// The size of the patch, once it is made.
    sent: u64,
    stage: Stage,
}

enum Stage {
    Thinking(Errand<Thought>),
    Asked(Differ),
    Sent,
}

enum Thought {
    Ask(Differ, Questions),
    Patch(Vec<u8>),
    Lost,
}

/// What the host should do next for an attempt.
pub(super) enum Move {
    Ask(Questions),
    Send(Vec<u8>),
    GiveUp,
}

impl Attempt {
    /// With `blind`, it asks nothing and sends the whole state.
    pub(super) fn start<G: Game>(
        now: Duration,
        round: u32,
        state: Snapshot<G>,
        blind: bool,
        pace: Pace,
    ) -> Self {
        let step = state.step();
        let errand = Errand::start(pace, move || {
            think(if blind {
                Differ::from_nothing(&*state)
            } else {
                Differ::new(&*state, round.into())
            })
        });
        Self { round, step, since: now, bytes: 0, sent: 0, stage: Stage::Thinking(errand) }
    }

    pub(super) fn hear(&mut self, answers: Answers, pace: Pace) -> Result<(), String> {
        let Stage::Asked(mut differ) = std::mem::replace(&mut self.stage, Stage::Sent) else {
            return Err("it answered what was not asked".into());
        };
        let work = move || differ.hear(&answers).map_or(Thought::Lost, |()| think(differ));
        self.stage = Stage::Thinking(Errand::start(pace, work));
        Ok(())
    }

    pub(super) fn poll(&mut self) -> Option<Move> {
        match std::mem::replace(&mut self.stage, Stage::Sent) {
            Stage::Thinking(errand) if errand.is_done() => Some(match errand.finish() {
                Some(Thought::Ask(differ, questions)) => {
                    self.stage = Stage::Asked(differ);
                    Move::Ask(questions)
                }
                Some(Thought::Patch(patch)) => {
                    self.sent = patch.len() as u64;
                    Move::Send(patch)
                }
                Some(Thought::Lost) | None => Move::GiveUp,
            }),
            waiting => {
                self.stage = waiting;
                None
            }
        }
    }

    /// How long its patch may take to arrive.
    pub(super) fn transfer_time(&self) -> Duration {
        Duration::from_secs(self.sent / MIN_BYTES_PER_SECOND)
    }

    pub(super) fn is_sent(&self) -> bool {
        matches!(self.stage, Stage::Sent)
    }
}

fn think(differ: Differ) -> Thought {
    match differ.questions() {
        Some(questions) => Thought::Ask(differ, questions),
        None => Thought::Patch(differ.patch()),
    }
}
