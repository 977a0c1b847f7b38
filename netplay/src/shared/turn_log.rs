//! The latest turns. A host sends turns from this log, and a client keeps one in case it takes
//! over.

use std::collections::VecDeque;
use std::time::Duration;

use phalanx_engine::{Turn, TurnCommand};
use serde::{Deserialize, Serialize};

/// How far back a log goes: about an hour at normal speed, unless its turns are large.
pub(crate) const MAX_STEPS: usize = 32_768;
const MAX_BYTES: usize = 16 << 20;

/// Identifies a *term*, which is the period in which one host is in charge of one match. Two turn
/// logs of the same term agree on every step that both have.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Term {
    /// The first host chooses it at random, and each successor keeps it.
    pub(crate) match_id: [u8; 8],
    /// Counts the changes of host. The two sides of a network split can have the same epoch.
    pub(crate) epoch: u32,
    /// A random value that distinguishes two terms with the same epoch.
    pub(crate) nonce: [u8; 8],
}

pub(crate) struct TurnLog {
    /// The step of the first turn, or of the next if there is none.
    first: u64,
    /// The turns, each with the time at which it was sealed or received.
    turns: VecDeque<(Duration, Turn)>,
    bytes: usize,
}

impl TurnLog {
    /// Creates an empty log whose first turn will follow this step.
    pub(crate) fn after(step: u64) -> Self {
        Self { first: step.saturating_add(1), turns: VecDeque::new(), bytes: 0 }
    }

    /// Adds the next turn.
    pub(crate) fn push(&mut self, now: Duration, turn: Turn) {
        self.bytes += size(&turn);
        self.turns.push_back((now, turn));
        while (self.turns.len() > MAX_STEPS || self.bytes > MAX_BYTES)
            && let Some((_, oldest)) = self.turns.pop_front()
        {
            self.bytes -= size(&oldest);
            self.first += 1;
        }
    }

    pub(crate) fn get(&self, step: u64) -> Option<&(Duration, Turn)> {
        self.turns.get(usize::try_from(step.checked_sub(self.first)?).ok()?)
    }

    /// The turns that follow on from this step.
    pub(crate) fn turns_after(&self, step: u64) -> impl Iterator<Item = &Turn> {
        (step..self.last()).map_while(|step| self.get(step + 1)).map(|(_, turn)| turn)
    }

    pub(crate) fn last(&self) -> u64 {
        self.first - 1 + self.turns.len() as u64
    }

    /// Whether it has every turn after this step.
    pub(crate) fn follows(&self, step: u64) -> bool {
        (self.first - 1..=self.last()).contains(&step)
    }

    /// The step of the last turn that was added by this time.
    pub(crate) fn last_added_before(&self, time: Duration) -> u64 {
        self.first - 1 + self.turns.partition_point(|(at, _)| *at <= time) as u64
    }
}

/// About how much memory a turn takes.
pub(crate) fn size(turn: &Turn) -> usize {
    let commands = turn.commands.iter().map(|it| size_of::<TurnCommand>() + it.command.size());
    size_of::<(Duration, Turn)>() + commands.sum::<usize>()
}
