//! Sending each lockstep member the turns from the host's log.

use std::collections::BTreeMap;

use phalanx_engine::{Game, PlayerId};

use super::message::ToClient;
use crate::api::MemberId;
use crate::shared::HostCtx;

/// Turns wait in the log while a member has this much to acknowledge.
const MAX_BACKLOG_BYTES: usize = 256 << 10;

#[derive(Default)]
pub(crate) struct TurnSender {
    cursors: BTreeMap<MemberId, TurnCursor>,
}

/// How far a member has come through the log, on one link.
struct TurnCursor {
    next_turn: u64,
    has_sent_end: bool,
}

impl TurnSender {
    /// Sends a member the turns from this one on.
    pub(crate) fn start(&mut self, id: MemberId, next_turn: u64) {
        self.cursors.insert(id, TurnCursor { next_turn, has_sent_end: false });
    }

    pub(crate) fn stop(&mut self, id: MemberId) {
        self.cursors.remove(&id);
    }

    pub(crate) fn next_turn(&self, id: MemberId) -> Option<u64> {
        Some(self.cursors.get(&id)?.next_turn)
    }

    /// Whether a member needs a turn that the log no longer has.
    pub(crate) fn is_too_far_behind<G: Game>(&self, cx: &HostCtx<G>, id: MemberId) -> bool {
        self.next_turn(id)
            .is_some_and(|next| next <= cx.game.log.last() && cx.game.log.get(next).is_none())
    }

    /// Sends every member the turns that they may see, as far as their links have room.
    pub(crate) fn send_all<G: Game>(&mut self, cx: &mut HostCtx<G>) {
        for (&id, cursor) in &mut self.cursors {
            cursor.send(cx, id, MAX_BACKLOG_BYTES);
        }
    }

    /// Sends a member all their turns, whatever their link's backlog.
    pub(crate) fn flush<G: Game>(&mut self, cx: &mut HostCtx<G>, id: MemberId) {
        self.cursors.get_mut(&id).into_iter().for_each(|cursor| cursor.send(cx, id, usize::MAX));
    }
}

impl TurnCursor {
    fn send<G: Game>(&mut self, cx: &mut HostCtx<G>, id: MemberId, max_backlog: usize) {
        let delay = cx.delay_of(id);
        let last =
            if delay.is_zero() { cx.game.log.last() } else { cx.game.last_turn_for(cx.now, delay) };
        while self.next_turn <= last
            && cx.backlog_of(id).is_some_and(|backlog| backlog < max_backlog)
            && let Some((sealed_at, turn)) = cx.game.log.get(self.next_turn).cloned()
        {
            cx.send(id, &ToClient::Turn { due_ms: (sealed_at + delay).as_millis() as u64, turn });
            // A host that repairs itself may go on after an end that it has announced.
            (self.next_turn, self.has_sent_end) = (self.next_turn + 1, false);
        }
        if cx.is_ending()
            && self.next_turn > last
            && !std::mem::replace(&mut self.has_sent_end, true)
        {
            cx.send(id, &ToClient::End);
        }
    }
}

/// Tells a member who they are in the simulation, and which of their commands to send again.
pub(crate) fn enrol<G: Game>(cx: &mut HostCtx<G>, id: MemberId, player: PlayerId) {
    cx.send(id, &ToClient::Enrolled { player, next_seq: cx.game.authority.next_seq(player) });
}
