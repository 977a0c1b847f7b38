//! Who is in a match.

use serde::{Deserialize, Serialize};

use crate::{Refusal, State};

/// A player in one match. Ids are not reused.
#[derive(State, Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct PlayerId(pub(crate) u32);

/// Someone in the match.
#[derive(State, Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Player {
    /// What to call them.
    pub name: String,
    /// Their seat, or `None` for a spectator.
    pub seat: Option<u16>,
    /// The last of their commands that has run.
    pub last_seq: u64,
    /// Who they are outside this match.
    pub occupant: Occupant,
    /// The seats that they command beside their own.
    pub lent: Vec<u16>,
}

/// Who is behind a [`Player`].
#[derive(State, Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Occupant {
    /// Nobody who can be told again later.
    Guest,
    /// Someone whose seat the match remembers.
    Person(Person),
    /// The host's bot, standing in.
    Bot,
}

/// Tells one person from another, in every match. It is a hash, and gives nothing away.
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

    /// The seat that a command of theirs is for: `asked`, if they command it, or else their own.
    pub(crate) fn seat_for(&self, asked: Option<u16>) -> Result<u16, Refusal> {
        let own = self.seat.ok_or_else(|| Refusal::new("a spectator cannot give commands"))?;
        match asked {
            Some(seat) if seat != own && !self.lent.contains(&seat) => {
                Err(Refusal::new("that seat is not yours to command"))
            }
            _ => Ok(asked.unwrap_or(own)),
        }
    }
}
