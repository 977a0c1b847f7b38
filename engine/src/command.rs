//! Commands and turns, which are the simulation's only input.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::{KeyRange, Occupant, PlayerId, Refusal, State};

/// The largest encoded command. An order for 200,000 scattered ships fits.
pub const MAX_COMMAND_BYTES: usize = 256 * 1024;

/// The final list of commands for one step, as decided by the host.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Turn {
    /// The step that this turn produces.
    pub step: u64,
    /// The number of times that the host has changed.
    pub epoch: u32,
    /// The commands to run, in order.
    pub commands: Vec<TurnCommand>,
}

/// A command, with the issuer, sequence number and keys that the host recorded for it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct TurnCommand {
    /// Who issued it.
    pub issuer: Issuer,
    /// The issuer's sequence number, or the request's id. A duplicate command is ignored.
    pub seq: u64,
    /// The keys granted to it.
    pub keys: KeyRange,
    /// What it does.
    pub command: GameCommand,
}

/// Where a command came from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Issuer {
    /// The host or one of its planners.
    Host,
    /// A request made by simulation code.
    Request,
    /// A player.
    Player(PlayerId),
}

impl fmt::Display for Issuer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Host => f.write_str("the host"),
            Self::Request => f.write_str("a request"),
            Self::Player(id) => write!(f, "player {}", id.0),
        }
    }
}

/// Anything that changes a match from outside.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum GameCommand {
    /// An encoded [`Game::Command`](crate::Game::Command). Make it with [`play`](Self::play).
    Play(Vec<u8>),
    /// Stops game time. Steps continue, so commands still run.
    Pause,
    /// Starts game time again.
    Resume,
    /// Sets the game speed.
    Speed(Speed),
    /// Adds a player to the match. Only the host issues it.
    Join {
        /// The new player's id.
        player: PlayerId,
        /// The player's display name.
        name: String,
        /// Their seat, or `None` for a spectator.
        seat: Option<u16>,
        /// The player's identity outside this match.
        occupant: Occupant,
    },
    /// Removes a player from the match. Only the host issues it.
    Leave(PlayerId),
    /// Does nothing. It takes the place of a request that the host rejected, so that the request is
    /// no longer pending.
    Void,
    /// A player's seats change. Only the host issues it.
    Reseat {
        /// The player whose seats change.
        player: PlayerId,
        /// Their own seat from now on.
        seat: Option<u16>,
        /// The other seats that the player may command.
        lent: Vec<u16>,
    },
    /// [`Play`](Self::Play) for a seat that was lent. Make it with [`play_for`](Self::play_for).
    PlayFor(u16, Vec<u8>),
}

impl GameCommand {
    /// Wraps one of the game's own commands.
    pub fn play(command: &impl State) -> Self {
        Self::Play(command.to_bytes())
    }

    /// Wraps one of the game's own commands, for a seat that its issuer has been lent.
    pub fn play_for(seat: u16, command: &impl State) -> Self {
        Self::PlayFor(seat, command.to_bytes())
    }

    /// The encoded game-specific command inside this one, if there is any.
    pub(crate) fn payload(&self) -> Option<&[u8]> {
        match self {
            Self::Play(bytes) | Self::PlayFor(_, bytes) => Some(bytes),
            _ => None,
        }
    }

    pub(crate) fn payload_mut(&mut self) -> Option<&mut Vec<u8>> {
        match self {
            Self::Play(bytes) | Self::PlayFor(_, bytes) => Some(bytes),
            _ => None,
        }
    }

    /// About how many bytes it adds to a turn.
    pub fn size(&self) -> usize {
        const STAMP_BYTES: usize = 16;
        STAMP_BYTES
            + match self {
                Self::Play(bytes) | Self::PlayFor(_, bytes) => bytes.len(),
                Self::Reseat { lent, .. } => 2 * lent.len(),
                Self::Join { name, .. } => name.len(),
                _ => 0,
            }
    }
}

/// The game speed, from a tenth to a hundred times the normal step rate.
#[derive(State, Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Speed(u32);

impl Speed {
    /// The game's own step rate.
    pub const NORMAL: Self = Self(100);

    /// This percentage of normal, if it is from 10 to 10,000.
    pub fn from_percent(percent: u32) -> Option<Self> {
        Some(Self(percent)).filter(|speed| speed.percent() == percent)
    }

    /// The speed as a percentage of normal.
    pub fn percent(self) -> u32 {
        self.0.clamp(10, 10_000)
    }
}

/// A command that was not carried out.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Rejected {
    /// Who issued it.
    pub issuer: Issuer,
    /// Its sequence number.
    pub seq: u64,
    /// The reason for the rejection.
    pub reason: Refusal,
}
