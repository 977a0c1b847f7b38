//! Who is in a match.

use serde::{Deserialize, Serialize};

use crate::{Refusal, State};

/// Identifies a player within one match. Ids are not reused.
#[derive(State, Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct PlayerId(pub(crate) u32);

/// Someone in the match.
#[derive(State, Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Player {
    /// The player's display name.
    pub name: String,
    /// Their seat, or `None` for a spectator.
    pub seat: Option<u16>,
    /// The sequence number of the player's last command that has run.
    pub last_seq: u64,
    /// The player's identity outside this match.
    pub occupant: Occupant,
    /// The other seats that the player may command.
    pub lent: Vec<u16>,
}

/// The identity of whoever controls a [`Player`].
#[derive(State, Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Occupant {
    /// An anonymous player, who cannot be recognised later.
    Guest,
    /// Someone whose seat the match remembers.
    Person(Person),
    /// A bot that the host runs in place of a person.
    Bot,
}

/// Identifies a person across matches. It is a hash, and reveals nothing about them.
#[derive(State, Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Person {
    high: u64,
    low: u64,
}

impl Person {
    /// The person with this hash.
    pub fn from_hash(hash: u128) -> Self {
        Self { high: (hash >> 64) as u64, low: hash as u64 }
    }
}

impl Player {
    pub(crate) fn new(name: String, seat: Option<u16>, occupant: Occupant) -> Self {
        Self { name, seat, last_seq: 0, occupant, lent: Vec::new() }
    }

    /// The seat that this player's command applies to: `asked` if it is given, and otherwise their
    /// own. Fails for a spectator, or if the player may not command that seat.
    pub(crate) fn seat_for(&self, asked: Option<u16>) -> Result<u16, Refusal> {
        let own =
            self.seat.ok_or_else(|| Refusal::not_permitted("a spectator cannot give commands"))?;
        match asked {
            Some(seat) if seat != own && !self.lent.contains(&seat) => {
                Err(Refusal::not_permitted("that seat is not yours to command"))
            }
            _ => Ok(asked.unwrap_or(own)),
        }
    }
}
