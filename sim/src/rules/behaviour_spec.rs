//! How a ship type names the code that gives it a behaviour.

use phalanx_engine::math::Fx;
use phalanx_engine::state::Dynamic;
use phalanx_engine::{Refusal, State};

use super::{Economy, Weapon, within};
use crate::limits::{check_name, check_text};

/// One [`Behaviour`](crate::Behaviour) on a type of ship.
#[derive(State, Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct BehaviourSpec {
    /// The behaviour's [name](crate::Behaviour::NAME).
    pub behaviour: String,
    /// Its [settings](crate::Behaviour::Settings) on this type.
    pub settings: Dynamic,
    /// Ticks between calls of the timer hook. With `None`, the hook is never called.
    pub period_ticks: Option<u16>,
    /// The ability by which the ship's owner triggers the behaviour, if any.
    pub ability: Option<Ability>,
}

/// An ability that lets a ship's owner trigger a behaviour, with its cooldown, range and price.
#[derive(State, Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Ability {
    /// What commands call it.
    pub name: String,
    /// What it does, in a line.
    pub description: String,
    /// Ticks from one use by a ship to its next.
    pub cooldown_ticks: u16,
    /// How far from the ship it can be aimed. With none, the aim does not matter.
    pub range: Option<Fx>,
    /// The price of each use.
    pub metal: u32,
    /// If set, the ability locks on to an enemy whose edge is within this distance of the aim
    /// point.
    pub lock: Option<Fx>,
}

impl BehaviourSpec {
    /// The behaviour of this name, with no timer and no ability.
    pub fn new(behaviour: impl Into<String>, settings: Dynamic) -> Self {
        Self { behaviour: behaviour.into(), settings, period_ticks: None, ability: None }
    }

    /// Refuses a spec with no period, whose timer hook would never be called.
    pub fn require_timer(&self) -> Result<(), Refusal> {
        self.period_ticks
            .map(drop)
            .ok_or_else(|| Refusal::invalid("it runs on a timer, so it needs `every`"))
    }

    /// Refuses a spec with no ability, whose trigger hook would never be called.
    pub fn require_ability(&self) -> Result<(), Refusal> {
        self.ability
            .as_ref()
            .map(drop)
            .ok_or_else(|| Refusal::invalid("it is triggered, so it needs an `ability`"))
    }

    pub(super) fn check(&self) -> Result<(), Refusal> {
        within("every", self.period_ticks.unwrap_or(1), Weapon::RELOAD_TICKS)?;
        self.ability.iter().try_for_each(|ability| {
            check_name(&ability.name).and(check_text(&ability.description))?;
            within("cooldown", ability.cooldown_ticks, Weapon::RELOAD_TICKS)?;
            within("the ability's range", ability.range.unwrap_or(Fx::ONE), Weapon::REACH)?;
            within("the ability's lock", ability.lock.unwrap_or(Fx::ONE), Weapon::REACH)?;
            if ability.lock.is_some() && ability.range.is_none() {
                return Err(Refusal::invalid(
                    "an ability with a `lock` is aimed, so it needs a `range`",
                ));
            }
            within("the ability's metal", ability.metal, Economy::AMOUNT)
        })
    }
}

impl Ability {
    /// An ability that is free, and is not aimed.
    pub fn new(name: impl Into<String>, cooldown_ticks: u16) -> Self {
        Self {
            name: name.into(),
            description: String::new(),
            cooldown_ticks,
            range: None,
            metal: 0,
            lock: None,
        }
    }
}
