//! The changes that hooks, stages and commands can all make, besides effects on ships.

use std::sync::Arc;

use phalanx_engine::Refusal;
use phalanx_engine::state::Dynamic;

use crate::accounting::victory;
use crate::faction::edit::set_field;
use crate::{FactionKey, GameEvent, PlanetKey, ShipKey, Stance, Widget, World, modifiers};

/// A change to the world. Pass it to the `edit` method of a [`Hook`](crate::Hook), a
/// [`Stage`](crate::Stage) or an [`Execution`](crate::Execution).
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Edit {
    /// Adds to a [ship field](crate::ShipField). Unlike a read followed by a write, all the
    /// additions of one tick count. The sum saturates.
    AddField {
        /// The planet that the ship is at.
        planet: PlanetKey,
        /// The ship.
        ship: ShipKey,
        /// The field's name.
        field: String,
        /// The amount, which may be negative.
        amount: i32,
    },
    /// Changes some ships' stacks of a [modifier](crate::Modifier), within that modifier's limit.
    Modify {
        /// The planet that the ships are at.
        planet: PlanetKey,
        /// The ships.
        ships: Vec<ShipKey>,
        /// The modifier's name.
        modifier: String,
        /// What happens to their stacks.
        change: StackChange,
    },
    /// Gives all of a faction's ships, present and future, the boost of this many stacks of a
    /// [modifier](crate::Modifier).
    SetFactionStacks {
        /// The faction.
        faction: FactionKey,
        /// The modifier's name.
        modifier: String,
        /// The number of stacks, which is limited to the modifier's most.
        count: u8,
    },
    /// Gives a faction the upgrade of this name for nothing, unless it has it already.
    GrantUpgrade(FactionKey, String),
    /// Sets how two factions' sides treat each other.
    SetStance(FactionKey, FactionKey, Stance),
    /// Adds to what a faction has of a [resource](World::resource). The result stays between zero
    /// and the storage limit.
    AddResource {
        /// The faction.
        faction: FactionKey,
        /// The resource's name.
        resource: String,
        /// The amount, which may be negative.
        amount: i64,
    },
    /// Ends the match with a win for this faction's side and its allies.
    DeclareVictory(FactionKey),
    /// Puts this faction's side out of the match.
    DeclareDefeat(FactionKey),
    /// Shows a widget, or replaces the one with the same id and audience.
    Show(Widget),
    /// Hides one of this faction's widgets.
    Hide {
        /// Its id.
        id: String,
        /// Whose copy to hide. With `None`, everybody's.
        audience: Option<FactionKey>,
    },
    /// Sends a [custom event](GameEvent::Custom) to every faction that listens.
    Emit {
        /// The event's name. Start it with your mod's name, as in `"trader.sold"`.
        name: String,
        /// Any value.
        argument: Dynamic,
    },
}

/// What [`Edit::Modify`] does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum StackChange {
    /// Adds one stack.
    Add {
        /// The ticks from now until the ship loses all its stacks. With `None`, it keeps them.
        ticks: Option<u16>,
    },
    /// Removes this many stacks.
    Remove(u8),
    /// Sets the number of stacks.
    Set(u8),
}

/// Who makes a change.
#[derive(Clone)]
pub(crate) struct Author {
    pub(crate) faction: FactionKey,
    /// The ship whose hook it is.
    pub(crate) ship: Option<ShipKey>,
    /// Boosts from different sources add up, and one replaces an earlier one from its own source.
    pub(crate) source: Arc<str>,
}

impl Author {
    /// A faction's own code. The source is its mod or, for built-in code, its kind.
    pub(crate) fn faction(world: &World, faction: FactionKey) -> Self {
        let kind = &world.factions[faction].kind;
        let source = world.rules.mods.of_kind(kind).map_or(kind, |script| &script.pack);
        Self { faction, ship: None, source: source.as_str().into() }
    }
}

impl Edit {
    pub(crate) fn apply(
        self,
        world: &mut World,
        faction: FactionKey,
        tick: u64,
    ) -> Result<(), Refusal> {
        match self {
            Self::AddField { planet, ship, field, amount } => {
                let (planet, row) = world.locate(planet, ship)?;
                let sum = world.planets[planet].ships.extra(&field, row).saturating_add(amount);
                set_field(world, planet, ship, &field, sum)
            }
            Self::Modify { planet, ships, modifier, change } => {
                let found = ships.iter().filter_map(|&ship| world.locate(planet, ship).ok());
                modifiers::modify(world, found.collect(), &modifier, change)
            }
            Self::SetFactionStacks { faction, modifier, count } => {
                modifiers::set_faction_stacks(world, faction, modifier, count)
            }
            Self::GrantUpgrade(faction, name) => world.grant_upgrade(faction, &name),
            Self::SetStance(a, b, stance) => world.set_stance(a, b, stance),
            Self::AddResource { faction, resource, amount } => {
                world.add_resource(faction, &resource, amount)
            }
            Self::DeclareVictory(winner) => victory::declare_victory(world, winner, tick),
            Self::DeclareDefeat(loser) => victory::declare_defeat(world, loser, tick),
            Self::Show(widget) => world.show(Widget { owner: faction, shown_at: tick, ..widget }),
            Self::Hide { id, audience } => {
                world.hide(faction, &id, audience);
                Ok(())
            }
            Self::Emit { name, argument } => {
                world.raise(GameEvent::Custom { name, argument });
                Ok(())
            }
        }
    }
}
