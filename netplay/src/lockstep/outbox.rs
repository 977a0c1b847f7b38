//! A client's own commands, kept for resending until neither a lost link nor a lost host can lose
//! them.

use std::collections::VecDeque;

use phalanx_engine::{GameCommand, Issuer, MAX_COMMAND_BYTES, PlayerId, Refusal, Turn};

use super::message::ToHost;

/// The limit on unconfirmed commands, as a count and in bytes.
const MAX_UNCONFIRMED: (usize, usize) = (512, 4 * MAX_COMMAND_BYTES);
/// A command is kept for this many steps after its turn, because a successor may lack that turn.
const KEPT_STEPS: u64 = 64;

#[derive(Default)]
pub(super) struct Outbox {
    pub(super) player: Option<PlayerId>,
    /// Whether the current host has said which commands it already has, so that new ones may be
    /// sent.
    pub(super) is_open: bool,
    next_seq: u64,
    /// Commands with a lower sequence number were sent on an earlier link, so a refusal of one may
    /// have been lost with that link.
    first_on_link: u64,
    /// The step of the last turn that has arrived.
    last_turn: u64,
    /// The commands, in order of sequence number. The last field is the step of the turn that
    /// included or skipped the command, once there is one.
    pub(super) sent: VecDeque<(u64, GameCommand, Option<u64>)>,
}

impl Outbox {
    /// Assigns a command its sequence number, and stores it.
    pub(super) fn push(&mut self, command: &GameCommand) -> Result<u64, Refusal> {
        // The host would drop a peer that sent a command this large.
        if command.size() > MAX_COMMAND_BYTES + GameCommand::Void.size() {
            let limit = format!("it is past the limit of {MAX_COMMAND_BYTES} bytes for a command");
            return Err(Refusal::new(limit));
        }
        let (count, bytes) =
            self.unconfirmed().fold((0, 0), |sum, it| (sum.0 + 1, sum.1 + it.size()));
        if count >= MAX_UNCONFIRMED.0 || bytes > MAX_UNCONFIRMED.1 {
            return Err(Refusal::new("too many commands are already waiting to run"));
        }
        let seq = self.next_seq;
        self.next_seq = seq.saturating_add(1);
        self.sent.push_back((seq, command.clone(), None));
        Ok(seq)
    }

    /// The commands that have not appeared in a turn yet.
    pub(super) fn unconfirmed(&self) -> impl Iterator<Item = &GameCommand> {
        self.sent.iter().rev().take_while(|(.., turn)| turn.is_none()).map(|(_, it, _)| it)
    }

    /// Takes the id that the host has given this client, and returns the commands to send again.
    pub(super) fn enrol(&mut self, player: PlayerId, next_seq: u64) -> Vec<ToHost> {
        if self.player != Some(player) {
            *self = Self { player: Some(player), ..Self::default() };
        }
        (self.is_open, self.next_seq) = (true, self.next_seq.max(next_seq));
        self.first_on_link = next_seq;
        let lacked = self.sent.iter_mut().filter(|(seq, ..)| *seq >= next_seq);
        let again = lacked.map(|(seq, command, turn)| {
            *turn = None;
            ToHost::Command { seq: *seq, step: 0, command: command.clone() }
        });
        again.collect()
    }

    /// Marks the commands in a turn as confirmed. Returns how many commands the turn skips, which
    /// the host must have refused while the link was down.
    pub(super) fn confirm(&mut self, turn: &Turn) -> usize {
        if std::mem::replace(&mut self.last_turn, turn.step).saturating_add(1) != turn.step {
            // The commands may have been in the turns that this client was not sent.
            self.first_on_link = 0;
        }
        let issuer = self.player.map(Issuer::Player);
        let own = || turn.commands.iter().filter(|it| Some(it.issuer) == issuer).map(|it| it.seq);
        let (last, before) = (own().max(), self.sent.len());
        self.sent.retain_mut(|(seq, _, confirmed)| {
            if confirmed.is_some() || Some(*seq) > last {
                return true;
            }
            *confirmed = Some(turn.step);
            *seq >= self.first_on_link || own().any(|had| had == *seq)
        });
        let refused = before - self.sent.len();
        let is_old = |step: u64| step.saturating_add(KEPT_STEPS) < turn.step;
        while self.sent.pop_front_if(|(.., confirmed)| confirmed.is_some_and(is_old)).is_some() {}
        refused
    }

    /// Drops a command that the host has refused.
    pub(super) fn forget(&mut self, seq: u64) {
        self.sent.retain(|(kept, ..)| *kept != seq);
    }
}
