//! Measuring how long commands take from issue to execution.

use std::collections::{BTreeMap, VecDeque};
use std::time::Duration;

use phalanx_engine::{Issuer, PlayerId, Turn};

use crate::Percentiles;

/// How many commands are timed at once. It is more than the host queues for anyone.
const MAX_TIMED: usize = 16_384;
/// Longer delays count as this, which bounds the histogram.
const MAX_DELAY_MS: u128 = 60_000;

#[derive(Default)]
pub(crate) struct Delays {
    /// The sequence number and issue time of each of the local player's pending commands.
    player: VecDeque<(u64, Duration)>,
    /// The requested step and issue time of each pending planner command. These have no sequence
    /// number until they are sealed.
    planners: VecDeque<(u64, Duration)>,
    count_by_ms: BTreeMap<u64, u64>,
}

impl Delays {
    pub(crate) fn player_issued(&mut self, now: Duration, seq: u64) {
        push_bounded(&mut self.player, (seq, now));
    }

    pub(crate) fn planner_issued(&mut self, now: Duration, step: u64) {
        push_bounded(&mut self.planners, (step, now));
    }

    /// Records the delay of each of `player`'s commands in a turn that runs `now`.
    pub(crate) fn player_ran(&mut self, now: Duration, player: PlayerId, turn: &Turn) {
        for stamped in turn.commands.iter().filter(|c| c.issuer == Issuer::Player(player)) {
            // A player's commands run in order, so any earlier ones that are still pending were
            // refused.
            while let Some((seq, issued)) = self.player.pop_front_if(|(seq, _)| *seq <= stamped.seq)
            {
                if seq == stamped.seq {
                    self.record(now.saturating_sub(issued));
                }
            }
        }
    }

    /// Stops timing the oldest planner command that was due by `step`. `ran` is when it ran, or
    /// `None` if it was refused.
    pub(crate) fn planner_settled(&mut self, step: u64, ran: Option<Duration>) {
        let place = self.planners.iter().position(|&(asked, _)| asked <= step);
        if let Some(((_, issued), now)) = place.and_then(|at| self.planners.remove(at)).zip(ran) {
            self.record(now.saturating_sub(issued));
        }
    }

    /// Stops timing the pending commands, because sequence numbers and steps are about to restart.
    pub(crate) fn forget_pending(&mut self) {
        (self.player, self.planners) = Default::default();
    }

    pub(crate) fn percentiles(&self) -> Option<Percentiles> {
        let total: u64 = self.count_by_ms.values().sum();
        let at = |percent: u64| {
            let mut seen = 0;
            self.count_by_ms.iter().find_map(|(&ms, count)| {
                seen += count;
                (seen * 100 >= total * percent).then_some(ms)
            })
        };
        Some(Percentiles { p50: at(50)?, p99: at(99)? })
    }

    fn record(&mut self, delay: Duration) {
        *self.count_by_ms.entry(delay.as_millis().min(MAX_DELAY_MS) as u64).or_default() += 1;
    }
}

fn push_bounded(timed: &mut VecDeque<(u64, Duration)>, entry: (u64, Duration)) {
    if timed.len() == MAX_TIMED {
        timed.pop_front();
    }
    timed.push_back(entry);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn percentiles_go_by_rank() {
        let mut delays = Delays::default();
        assert_eq!(delays.percentiles(), None);
        (1..=200).for_each(|ms| delays.record(Duration::from_millis(ms)));
        assert_eq!(delays.percentiles(), Some(Percentiles { p50: 100, p99: 198 }));
    }
}
