//! The host's queue of commands, and the sealing of turns from it.

use serde::{Deserialize, Serialize};

use super::{Roster, Sealed};
use crate::step::origin_of;
use crate::{
    Frame, Game, GameCommand, Issuer, KeyRange, MAX_COMMAND_BYTES, Occupant, Origin, Player,
    Refusal, Rejected, Rewind, State, Turn, TurnCommand,
};

/// A turn takes no more queued commands once it is this large. The rest wait for the next.
const TURN_BYTES: usize = 2 * MAX_COMMAND_BYTES;
/// How much of the queue one player may hold, in bytes and in commands.
const PLAYER_SHARE: (usize, usize) = (4 * MAX_COMMAND_BYTES, 512);
/// The same limits for the host, whose planners have their own, much smaller budgets.
const HOST_SHARE: (usize, usize) = (16 * MAX_COMMAND_BYTES, 8192);

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Queued {
    pub(super) issuer: Issuer,
    /// A player's sequence number. The host numbers its own commands when it seals them.
    pub(super) seq: u64,
    pub(super) step: u64,
    pub(crate) command: GameCommand,
}

pub(super) struct Sequencer {
    pub(super) epoch: u32,
    /// In order of arrival.
    queue: Vec<Queued>,
}

impl Sequencer {
    pub(super) fn resume(epoch: u32, queue: Vec<Queued>) -> Self {
        Self { epoch, queue }
    }

    pub(super) fn save(&self) -> (u32, Vec<Queued>) {
        (self.epoch, self.queue.clone())
    }

    pub(super) fn queue(&mut self, mut new: Queued) -> Result<(), Refusal> {
        if new.command.payload_mut().is_some_and(|bytes| bytes.len() > MAX_COMMAND_BYTES) {
            return Err(too_large());
        }
        let from_player = new.issuer != Issuer::Host;
        let (mut bytes, mut count) = (new.command.size(), 1);
        for earlier in self.queue.iter().filter(|queued| queued.issuer == new.issuer) {
            bytes += earlier.command.size();
            count += 1;
            if from_player {
                // If this command ran first, the earlier one would be ignored as a duplicate.
                new.step = new.step.max(earlier.step);
            }
        }
        let share = if from_player { PLAYER_SHARE } else { HOST_SHARE };
        if bytes > share.0 || count > share.1 {
            return Err(Refusal::over_limit("too many commands are already waiting"));
        }
        self.queue.push(new);
        Ok(())
    }

    /// Builds the turn after `frame`. It holds joins and seat changes, then requests, then the
    /// commands that are due, and then leaves.
    pub(super) fn seal<G: Game>(
        &mut self,
        game: &G,
        frame: &Frame<G>,
        past: &Rewind,
        roster: &mut Roster,
    ) -> Sealed {
        let step = frame.step + 1;
        let turn = Turn { step, epoch: self.epoch, commands: Vec::new() };
        let mut draft = Draft {
            game,
            frame,
            past,
            host_seq: frame.host_seq,
            next_key: frame.next_key,
            bytes: 0,
            sealed: Sealed { turn, rejected: Vec::new() },
        };
        roster.seatings(frame).into_iter().for_each(|seating| draft.add_unchecked(seating));
        for (&id, request) in &frame.requests {
            if draft.bytes < TURN_BYTES {
                draft.add(Issuer::Request, id, None, GameCommand::play(request));
            }
        }
        for queued in std::mem::take(&mut self.queue) {
            if queued.step > step || draft.bytes >= TURN_BYTES {
                self.queue.push(queued);
            } else if let Issuer::Player(id) = queued.issuer {
                draft.add(queued.issuer, queued.seq, roster.player(id), queued.command);
            } else {
                draft.host_seq += 1;
                draft.add(Issuer::Host, draft.host_seq, None, queued.command);
            }
        }
        roster
            .leaves(self.queue.iter().map(|queued| queued.issuer))
            .into_iter()
            .for_each(|leave| draft.add_unchecked(leave));
        draft.sealed
    }
}

struct Draft<'a, G: Game> {
    game: &'a G,
    frame: &'a Frame<G>,
    past: &'a Rewind,
    host_seq: u64,
    next_key: u32,
    bytes: usize,
    sealed: Sealed,
}

impl<G: Game> Draft<'_, G> {
    fn add_unchecked(&mut self, command: GameCommand) {
        self.host_seq += 1;
        self.push(Issuer::Host, self.host_seq, KeyRange::default(), command);
    }

    fn add(&mut self, issuer: Issuer, seq: u64, player: Option<&Player>, command: GameCommand) {
        match self.admit(issuer, player, command) {
            Ok((command, keys)) => self.push(issuer, seq, keys, command),
            Err(reason) => {
                self.sealed.rejected.push(Rejected { issuer, seq, reason });
                if issuer == Issuer::Request {
                    self.push(issuer, seq, KeyRange::default(), GameCommand::Void);
                }
            }
        }
    }

    fn push(&mut self, issuer: Issuer, seq: u64, keys: KeyRange, command: GameCommand) {
        self.bytes += command.size();
        self.sealed.turn.commands.push(TurnCommand { issuer, seq, keys, command });
    }

    fn admit(
        &mut self,
        issuer: Issuer,
        player: Option<&Player>,
        mut command: GameCommand,
    ) -> Result<(GameCommand, KeyRange), Refusal> {
        let origin = origin_of(issuer, player, &command)?;
        if matches!(command, GameCommand::Pause | GameCommand::Resume | GameCommand::Speed(_)) {
            self.check_may_set_pace(origin)?;
            return Ok((command, KeyRange::default()));
        }
        let bytes = command.payload_mut();
        let bytes = bytes.ok_or_else(|| {
            Refusal::not_permitted(
                "only the host can add, reseat or remove a player, or cancel a request",
            )
        })?;
        let mut play = G::Command::from_bytes(bytes)?;
        // Other commands were compensated as they were queued.
        if self.past.is_off || issuer == Issuer::Request {
            self.game.compensate(&self.frame.world, self.past, &mut play);
        }
        let admitted = self.game.admit(&self.frame.world, origin, play)?;
        *bytes = admitted.command.to_bytes();
        if bytes.len() > MAX_COMMAND_BYTES {
            return Err(too_large());
        }
        let mut keys = KeyRange::default();
        if admitted.keys > 0 {
            keys = KeyRange { first: self.next_key, count: admitted.keys };
            let end = self.next_key.checked_add(admitted.keys);
            self.next_key =
                end.ok_or_else(|| Refusal::over_limit("the match has run out of entity keys"))?;
        }
        Ok((command, keys))
    }

    /// A defeated player may pause and set the speed only when no undefeated person is playing.
    fn check_may_set_pace(&self, origin: Origin) -> Result<(), Refusal> {
        let is_defeated = |seat| self.game.is_defeated(&self.frame.world, seat);
        let people = self.frame.players.values().filter(|it| it.occupant != Occupant::Bot);
        let mut seats = people.filter_map(|player| player.seat);
        match origin {
            Origin::Seat(own) if is_defeated(own) && seats.any(|seat| !is_defeated(seat)) => Err(
                Refusal::not_permitted("a defeated player cannot pause, resume or set the speed"),
            ),
            _ => Ok(()),
        }
    }
}

fn too_large() -> Refusal {
    Refusal::over_limit(format!("it is past the limit of {MAX_COMMAND_BYTES} bytes for a command"))
}
