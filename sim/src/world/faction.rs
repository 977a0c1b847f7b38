//! A side in the war.

use std::collections::{BTreeMap, BTreeSet};

use phalanx_engine::state::Dynamic;
use phalanx_engine::{Refusal, State};

use crate::{Block, FactionKey, GameEvent, PlanetKey, ShipType};

/// The faction kind that players control. Each such faction is a seat. It runs no code: its ships
/// keep their orders and fight on whether or not a player is in the seat.
pub const PLAYER: &str = "player";

#[derive(State, Clone)]
pub(crate) struct FactionState {
    pub(crate) name: String,
    pub(crate) kind: String,
    pub(crate) team: Option<String>,
    /// The slot of the first faction of its team, or its own.
    pub(crate) alliance: u8,
    pub(crate) home: Option<PlanetKey>,
    pub(crate) steered: bool,
    pub(crate) neutral: bool,
    /// Whether it only runs a game script.
    pub(crate) hidden: bool,
    /// Whether a player has ever taken its seat.
    pub(crate) seated: bool,
    /// Its kit, until that is deployed.
    pub(crate) reserve: Vec<Block>,
    pub(crate) standing: Standing,
    pub(crate) resigned: bool,
    pub(crate) treasury: Treasury,
    /// What it has of mods' resources. One that is not listed is still at its starting amount.
    pub(crate) resources: BTreeMap<String, u32>,
    pub(crate) upgrades: BTreeSet<String>,
    /// The stacks of each modifier that all its ships get the boost of.
    pub(crate) modifiers: BTreeMap<String, u8>,
    pub(crate) fleets_formed: u32,
    pub(crate) ships_lost: u64,
    /// Its kind's `Settings`.
    pub(crate) settings: Dynamic,
    /// Its kind's `Data`.
    pub(crate) data: Dynamic,
    /// The events that wait for its hooks, oldest first.
    pub(crate) inbox: Vec<GameEvent>,
}

/// Where a faction's side stands under the [victory](crate::Victory) rule.
#[derive(State, Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Standing {
    /// The side has never had a ship that the victory rule counts, so the rule does not apply to
    /// it.
    Bystander,
    /// It can still win.
    Contender,
    /// The side is defeated. Its remaining ships fight on.
    Defeated,
    /// It has won.
    Victor,
}

/// A faction's resources. The rates are as of the last game-second.
#[derive(State, Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Treasury {
    /// The metal in store.
    pub metal: u32,
    /// The science in store.
    pub science: u32,
    /// Metal earned in a second.
    pub metal_income: u32,
    /// Science earned in a second.
    pub science_income: u32,
    /// The energy that its ships produce.
    pub energy: u32,
    /// The energy that they use. Nothing is built or given that would take it past `energy`.
    pub energy_used: u32,
    /// What last kept its fleets from being refilled.
    pub shortage: Option<Shortage>,
}

/// A resource whose lack stops a faction's fleets from being refilled.
#[derive(State, Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Shortage {
    /// Its factories could spend more metal than there is.
    Metal,
    /// It has no energy for another ship.
    Energy,
    /// It has no factory.
    Factories,
}

impl Treasury {
    /// The energy that is free.
    pub fn spare_energy(&self) -> u32 {
        self.energy.saturating_sub(self.energy_used)
    }

    /// Refuses unless it holds this much metal.
    pub(crate) fn require_metal(&self, metal: u64) -> Result<(), Refusal> {
        require("metal", metal, self.metal)
    }

    /// Refuses unless it has the metal and the energy for `count` ships of this type.
    pub fn require_for(&self, ship_type: &ShipType, count: u32) -> Result<(), Refusal> {
        self.require_metal(u64::from(ship_type.cost) * u64::from(count))?;
        require("energy", u64::from(ship_type.energy) * u64::from(count), self.spare_energy())
    }

    pub(crate) fn require_science(&self, science: u32) -> Result<(), Refusal> {
        require("science", science.into(), self.science)
    }
}

pub(super) fn require(what: &str, needed: u64, held: u32) -> Result<(), Refusal> {
    if needed <= u64::from(held) {
        return Ok(());
    }
    Err(Refusal::cannot_afford(format!(
        "not enough {what}: it takes {needed}, and you have {held}"
    )))
}

/// A read-only view of one faction of a [`World`](crate::World).
#[derive(Clone, Copy)]
pub struct FactionView<'a> {
    pub(super) key: FactionKey,
    pub(crate) state: &'a FactionState,
}

impl<'a> FactionView<'a> {
    /// Its key.
    pub fn key(self) -> FactionKey {
        self.key
    }

    /// Its name, which no other faction has.
    pub fn name(self) -> &'a str {
        &self.state.name
    }

    /// [`PLAYER`], or the [`KIND`](crate::Faction::KIND) of the code that runs it.
    pub fn kind(self) -> &'a str {
        &self.state.kind
    }

    /// Its team. Factions that share one are always [allied](crate::World::stance).
    pub fn team(self) -> Option<&'a str> {
        self.state.team.as_deref()
    }

    /// The name that it wins under: its team's, or else its own.
    pub fn side(self) -> &'a str {
        self.team().unwrap_or(self.name())
    }

    /// The planet that it began on.
    pub fn home(self) -> Option<PlanetKey> {
        self.state.home
    }

    /// Whether its kit is still waiting for a player to take its seat.
    pub fn is_in_reserve(self) -> bool {
        !self.state.reserve.is_empty()
    }

    /// Whether the host's planners are to pick its ships' targets and park its crowds.
    pub fn is_steered(self) -> bool {
        self.state.steered
    }

    /// Whether it only runs a [game script](crate::Script::is_game_script). Lists of factions that
    /// players see leave it out.
    pub fn is_hidden(self) -> bool {
        self.state.hidden
    }

    /// Where its side stands. A faction that has resigned is defeated, however its allies fare.
    pub fn standing(self) -> Standing {
        self.state.standing
    }

    /// Whether it has [resigned](crate::Action::Resign).
    pub fn has_resigned(self) -> bool {
        self.state.resigned
    }

    /// Its resources.
    pub fn treasury(self) -> Treasury {
        self.state.treasury
    }

    /// Whether it has researched the upgrade of this name.
    pub fn has_upgrade(self, name: &str) -> bool {
        self.state.upgrades.contains(name)
    }

    /// The stacks of this modifier that [the whole faction](crate::Edit::SetFactionStacks) has.
    pub fn stacks_of(self, modifier: &str) -> u8 {
        self.state.modifiers.get(modifier).copied().unwrap_or(0)
    }

    /// Refuses a type that has no blueprint, or one that it has not unlocked.
    pub fn require_blueprint(self, ship_type: &ShipType) -> Result<(), Refusal> {
        let name = &ship_type.name;
        match ship_type.blueprint.as_ref().map(|blueprint| &blueprint.needs) {
            None => Err(Refusal::invalid(format!("nobody can build a {name}"))),
            Some(Some(needs)) if !self.has_upgrade(needs) => {
                Err(Refusal::unavailable(format!("a {name} needs the upgrade {needs:?}")))
            }
            Some(_) => Ok(()),
        }
    }

    /// How many of its ships have been destroyed.
    pub fn ships_lost(self) -> u64 {
        self.state.ships_lost
    }
}
