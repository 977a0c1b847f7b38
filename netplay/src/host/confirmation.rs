//! When a host can say that a step is the match's result.
//!
//! It can once no successor could go on without that step, and its players have had the chance to
//! find a fault in its state.

use std::time::Duration;

use phalanx_engine::Game;

use super::entry::Entry;
use super::{Hosting, Phase};
use crate::Condition;

/// How long the host waits for the checksums of members who are in step.
const WAIT_FOR_REPORTS: Duration = Duration::from_secs(3);
/// How long a peer that leaves in mid-match waits to have its last step confirmed.
pub(super) const LEAVER_PATIENCE: Duration = Duration::from_secs(5);

/// Why a host has no result.
pub(super) const NOT_CONFIRMED: &str =
    "this host has lost enough players for them to have gone on without it";

impl<G: Game> Hosting<G> {
    /// Whether a step is confirmed, which the host has been waiting for `since` then.
    pub(super) fn can_confirm(&self, now: Duration, step: u64, since: Duration) -> bool {
        let has_step = |id| self.entries.get(&id).is_some_and(|entry| entry.has_step(step));
        let is_checking = |entry: &Entry<G>| {
            entry.card.condition == Condition::Fine
                && entry.course().is_some_and(|it| it.leaves_after.is_none())
                && !entry.has_step(step)
                && self.delay_of(entry.card.id).is_zero()
        };
        self.play.is_confirmed
            || self.play.check.is_idle()
                && self.play.doubt.quorum.is_committed(has_step)
                && (now >= since + WAIT_FOR_REPORTS || !self.entries.values().any(is_checking))
    }

    /// Whether the last step of a match that is over is its result, or `None` while the host may
    /// yet find out. Once it has said yes, its state is final.
    pub(super) fn confirm_end(&mut self, now: Duration) -> Option<bool> {
        let Phase::Ending { since, until } = self.phase else { return None };
        let last = self.play.latest().step();
        if self.can_confirm(now, last, since) {
            self.play.is_confirmed = true;
            self.play.doubt.quorum.clear();
            return Some(true);
        }
        let is_coming = |entry: &Entry<G>| {
            entry.remote.as_ref().is_some_and(|it| it.link.is_some() && !it.is_done)
                && !entry.has_step(last)
        };
        let may_find_out =
            now < until || !self.play.check.is_idle() || self.entries.values().any(is_coming);
        (!may_find_out).then_some(false)
    }
}
