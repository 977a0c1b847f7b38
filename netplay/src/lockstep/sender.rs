//! Sending a lockstep member the turns from the host's log.

use phalanx_engine::{Game, PlayerId};

use super::message::ToClient;
use crate::api::MemberId;
use crate::shared::{HostCtx, TurnLog};

/// How far a member has come through the log, on one link.
pub(crate) struct TurnSender {
    next_turn: u64,
    has_sent_end: bool,
}

impl TurnSender {
    pub(crate) fn new(next_turn: u64) -> Self {
        Self { next_turn, has_sent_end: false }
    }

    pub(crate) fn next_turn(&self) -> u64 {
        self.next_turn
    }

    /// Whether the member needs a turn that the log no longer has.
    pub(crate) fn is_too_far_behind(&self, log: &TurnLog) -> bool {
        self.next_turn <= log.last() && log.get(self.next_turn).is_none()
    }

    pub(crate) fn send<G: Game>(&mut self, cx: &mut HostCtx<G>, id: MemberId, max_backlog: usize) {
        let delay = cx.delay_of(id);
        let last = cx.game.last_turn_for(cx.now, delay);
        while self.next_turn <= last
            && cx.backlog_of(id).is_some_and(|backlog| backlog < max_backlog)
            && let Some((sealed_at, turn)) = cx.game.log.get(self.next_turn).cloned()
        {
            cx.send(id, &ToClient::Turn { due_ms: (sealed_at + delay).as_millis() as u64, turn });
            // A host that repairs itself may go on after an end that it has announced.
            (self.next_turn, self.has_sent_end) = (self.next_turn + 1, false);
        }
        if cx.is_ending() && self.next_turn > last && !self.has_sent_end {
            self.has_sent_end = true;
            cx.send(id, &ToClient::End);
        }
    }
}

/// Tells a member who they are in the simulation, and which of their commands to send again.
pub(crate) fn enrol<G: Game>(cx: &mut HostCtx<G>, id: MemberId, player: PlayerId) {
    cx.send(id, &ToClient::Enrolled { player, next_seq: cx.game.authority.next_seq(player) });
}
