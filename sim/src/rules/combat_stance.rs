//! Fire and move stances: how much ships may decide for themselves in a fight.

use phalanx_engine::State;

/// When a ship fires without an [attack order](crate::Order::Attack).
#[derive(State, Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum FireStance {
    /// It fires at any enemy in range.
    #[default]
    AtWill,
    /// It fires only at a ship that has hit it.
    ReturnFire,
    /// It does not fire.
    HoldFire,
}

/// How a ship moves in a fight, while it has an order to attack, attack-move or sweep.
#[derive(State, Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum MoveStance {
    /// It approaches an enemy that is nearby, stays near the end of its own range, and backs away
    /// if the enemy comes closer. If it is faster and outranges the enemy, it kites.
    #[default]
    KeepRange,
    /// It approaches to a third of its range, and never backs away.
    Charge,
    /// It stops when an enemy is in range. It neither turns aside for one nor backs away.
    StandGround,
}

impl FireStance {
    /// Every stance, with the name that files and scripts use for it.
    pub const NAMES: [(&'static str, Self); 3] = [
        ("at_will", Self::AtWill),
        ("return_fire", Self::ReturnFire),
        ("hold_fire", Self::HoldFire),
    ];

    /// The name that files and scripts use.
    pub fn name(self) -> &'static str {
        Self::NAMES[self as usize].0
    }
}

impl MoveStance {
    /// Every stance, with the name that files and scripts use for it.
    pub const NAMES: [(&'static str, Self); 3] = [
        ("keep_range", Self::KeepRange),
        ("charge", Self::Charge),
        ("stand_ground", Self::StandGround),
    ];

    /// The name that files and scripts use.
    pub fn name(self) -> &'static str {
        Self::NAMES[self as usize].0
    }
}
