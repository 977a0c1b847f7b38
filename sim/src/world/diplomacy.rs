//! Who is hostile, neutral or allied to whom.

use phalanx_engine::{Refusal, State};

use crate::{FactionKey, World};

/// How two [sides](crate::FactionView::side) treat each other. It is the same both ways.
#[derive(State, Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stance {
    /// They fire on each other.
    Hostile,
    /// They leave each other alone.
    Neutral,
    /// They also share their sight and their planets, repair each other's ships, can give each
    /// other gifts, and win together.
    Allied,
}

impl Stance {
    /// Each stance, with the name that mods use for it.
    pub const NAMES: [(&'static str, Self); 3] =
        [("hostile", Self::Hostile), ("neutral", Self::Neutral), ("allied", Self::Allied)];
}

/// Two different alliances, the lower first.
#[derive(State, Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct AlliancePair {
    pub(crate) low: u8,
    pub(crate) high: u8,
}

impl AlliancePair {
    fn of(a: u8, b: u8) -> Self {
        Self { low: a.min(b), high: a.max(b) }
    }
}

impl World {
    /// How two factions treat each other, or `None` if one does not exist.
    ///
    /// Factions of one team are always allied. Other sides start out hostile, or neutral if the
    /// first faction of either is [neutral](crate::NewFaction::neutral).
    pub fn stance(&self, a: FactionKey, b: FactionKey) -> Option<Stance> {
        Some(self.stance_between(self.factions.get(a)?.alliance, self.factions.get(b)?.alliance))
    }

    /// Whether two factions' ships fire on each other.
    pub fn are_hostile(&self, a: FactionKey, b: FactionKey) -> bool {
        self.stance(a, b) == Some(Stance::Hostile)
    }

    /// Whether two factions are the same, share a team, or have become allies.
    pub fn are_allied(&self, a: FactionKey, b: FactionKey) -> bool {
        self.stance(a, b) == Some(Stance::Allied)
    }

    pub(crate) fn stance_between(&self, a: u8, b: u8) -> Stance {
        match self.stances.get(&AlliancePair::of(a, b)) {
            _ if a == b => Stance::Allied,
            Some(&stance) => stance,
            None if self.is_neutral(a) || self.is_neutral(b) => Stance::Neutral,
            None => Stance::Hostile,
        }
    }

    pub(crate) fn is_neutral(&self, alliance: u8) -> bool {
        self.factions.at(alliance.into()).is_some_and(|(_, first)| first.neutral)
    }

    /// The alliances that have become allies of this one.
    pub(crate) fn allies_of(&self, alliance: u8) -> impl Iterator<Item = u8> {
        let allied = self.stances.iter().filter(|(_, stance)| **stance == Stance::Allied);
        allied.filter_map(move |(&AlliancePair { low, high }, _)| {
            (low == alliance).then_some(high).or((high == alliance).then_some(low))
        })
    }

    /// Refuses a change of stance within a team.
    pub fn check_stance(&self, a: FactionKey, b: FactionKey) -> Result<(), Refusal> {
        let (a, b) = (self.faction_view(a)?, self.faction_view(b)?);
        if a.state.alliance == b.state.alliance {
            let (a, b) = (a.name(), b.name());
            return Err(Refusal::invalid(format!("{a} and {b} are one side, and always allied")));
        }
        Ok(())
    }

    pub(crate) fn set_stance(
        &mut self,
        a: FactionKey,
        b: FactionKey,
        stance: Stance,
    ) -> Result<(), Refusal> {
        self.check_stance(a, b)?;
        let pair = AlliancePair::of(self.factions[a].alliance, self.factions[b].alliance);
        self.stances.insert(pair, stance);
        Ok(())
    }
}
