//! A client's own commands, kept until no loss of link or host can lose them.

use std::collections::VecDeque;

use phalanx_engine::{GameCommand, Issuer, MAX_COMMAND_BYTES, PlayerId, Refusal, Turn};

use crate::message::ToHost;

/// How much may be on its way, in commands and in bytes.
const MAX_UNCONFIRMED: (usize, usize) = (512, 4 * MAX_COMMAND_BYTES);
/// A command is kept for this many steps after its turn, which a successor may not have had.
const KEPT_STEPS: u64 = 64;

#[derive(Default)]
pub(super) struct Outbox {
    pub(super) player: Option<PlayerId>,
    /// Whether the host at the end of the present link has said which commands it has.
    pub(super) is_open: bool,
    next_seq: u64,
    /// In order. Each has the step of the turn that has had it or passed it by, once one has.
    sent: VecDeque<(u64, GameCommand, Option<u64>)>,
}

impl Outbox {
    /// Numbers a command, and keeps it.
    pub(super) fn push(&mut self, command: &GameCommand) -> Result<u64, Refusal> {
        // The host would drop a peer that sent it.
        if command.size() > MAX_COMMAND_BYTES + GameCommand::Void.size() {
            let limit = format!("it is past the limit of {MAX_COMMAND_BYTES} bytes for a command");
            return Err(Refusal::new(limit));
        }
        let (count, bytes) =
            self.unconfirmed().fold((0, 0), |sum, it| (sum.0 + 1, sum.1 + it.size()));
        if count >= MAX_UNCONFIRMED.0 || bytes > MAX_UNCONFIRMED.1 {
            return Err(Refusal::new("too many commands are already on their way"));
        }
        let seq = self.next_seq;
        self.next_seq = seq.saturating_add(1);
        self.sent.push_back((seq, command.clone(), None));
        Ok(seq)
    }

    /// The commands that no turn has had yet.
    pub(super) fn unconfirmed(&self) -> impl Iterator<Item = &GameCommand> {
        self.sent.iter().rev().take_while(|(.., turn)| turn.is_none()).map(|(_, it, _)| it)
    }

    /// Takes the host's word on who this client is, and returns the commands to send again.
    pub(super) fn enrol(&mut self, player: PlayerId, next_seq: u64) -> Vec<ToHost> {
        if self.player != Some(player) {
            *self = Self { player: Some(player), ..Self::default() };
        }
        (self.is_open, self.next_seq) = (true, self.next_seq.max(next_seq));
        let lacked = self.sent.iter_mut().filter(|(seq, ..)| *seq >= next_seq);
        let again = lacked.map(|(seq, command, turn)| {
            *turn = None;
            ToHost::Command { seq: *seq, step: 0, command: command.clone() }
        });
        again.collect()
    }

    pub(super) fn confirm(&mut self, turn: &Turn) {
        let own =
            turn.commands.iter().filter(|it| Some(it.issuer) == self.player.map(Issuer::Player));
        if let Some(last) = own.map(|stamped| stamped.seq).max() {
            for (.., confirmed) in self.sent.iter_mut().take_while(|(seq, ..)| *seq <= last) {
                confirmed.get_or_insert(turn.step);
            }
        }
        let is_old = |step: u64| step.saturating_add(KEPT_STEPS) < turn.step;
        while self.sent.pop_front_if(|(.., confirmed)| confirmed.is_some_and(is_old)).is_some() {}
    }

    /// The host has refused it.
    pub(super) fn forget(&mut self, seq: u64) {
        self.sent.retain(|(kept, ..)| *kept != seq);
    }

    pub(super) fn into_commands(self) -> Vec<(u64, GameCommand)> {
        self.sent.into_iter().map(|(seq, command, _)| (seq, command)).collect()
    }
}
