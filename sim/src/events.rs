//! Events that factions can listen to, and their delivery.

use std::collections::BTreeMap;

use phalanx_engine::state::Dynamic;
use phalanx_engine::{Refusal, State, TickCtx};

use crate::limits::{HOOK_OPERATIONS, MAX_WAITING_CALLS};
use crate::{FactionKey, Hit, PlanetKey, ShipKey, SpaceWar, World};

/// Something that has happened in the match, as [`Faction::on_event`](crate::Faction::on_event)
/// is told of it. Use [`World::ship_or_wreck`] to read an event's ship.
#[derive(State, Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum GameEvent {
    /// A ship has been destroyed.
    ShipDestroyed {
        /// Where it was.
        planet: PlanetKey,
        /// The ship.
        ship: ShipKey,
        /// What destroyed it.
        blow: Option<Hit>,
    },
    /// A factory has launched a ship, or a building site has been finished.
    ShipBuilt {
        /// Where it was built.
        planet: PlanetKey,
        /// The ship.
        ship: ShipKey,
    },
    /// A planet's owner has changed.
    Captured {
        /// The planet.
        planet: PlanetKey,
        /// Its owner until now.
        from: Option<FactionKey>,
        /// Its new owner.
        to: Option<FactionKey>,
    },
    /// A faction has researched an upgrade.
    Researched {
        /// The faction.
        faction: FactionKey,
        /// The upgrade's name.
        upgrade: String,
    },
    /// A faction is out of the match.
    Defeated(FactionKey),
    /// A player or a bot has taken this faction's seat, for the first time in the match.
    Joined(FactionKey),
    /// Some code has [emitted](crate::Edit::Emit) an event of its own.
    Custom {
        /// The event's name.
        name: String,
        /// Its value.
        argument: Dynamic,
    },
}

impl GameEvent {
    /// The ships that the event tells of.
    pub(crate) fn ships(&self) -> [Option<ShipKey>; 2] {
        match *self {
            Self::ShipDestroyed { ship, blow, .. } => [Some(ship), blow.and_then(|it| it.attacker)],
            Self::ShipBuilt { ship, .. } => [Some(ship), None],
            _ => [None; 2],
        }
    }

    /// How many calls it counts as while it waits, so that large values cannot fill the memory.
    fn weight(&self) -> usize {
        match self {
            Self::Custom { argument, .. } => 1 + argument.size() / 64,
            _ => 1,
        }
    }

    /// Checks the keys that a faction's code is given, so that it can use them unchecked.
    pub(crate) fn check(&self, world: &World) -> Result<(), Refusal> {
        let (planet, factions) = match *self {
            Self::ShipDestroyed { planet, blow, .. } => {
                (Some(planet), [blow.map(|it| it.by), None])
            }
            Self::ShipBuilt { planet, .. } => (Some(planet), [None; 2]),
            Self::Captured { planet, from, to } => (Some(planet), [from, to]),
            Self::Researched { faction, .. } | Self::Defeated(faction) | Self::Joined(faction) => {
                (None, [Some(faction), None])
            }
            Self::Custom { .. } => (None, [None; 2]),
        };
        planet.map(|it| world.planet_state(it)).transpose()?;
        factions.into_iter().flatten().try_for_each(|it| world.slot_of(it).map(drop))
    }
}

impl World {
    /// Notes an event. The factions that listen get it at the end of this tick or, if their hooks
    /// have raised it or it comes from a command, at the end of the next.
    pub(crate) fn raise(&mut self, event: GameEvent) {
        self.events.push(event);
    }
}

/// Whether any faction listens for destroyed ships. Those events are raised only if one does.
pub(crate) fn listens_for_deaths(game: &SpaceWar, world: &World) -> bool {
    let event =
        GameEvent::ShipDestroyed { planet: PlanetKey::NONE, ship: ShipKey::NONE, blow: None };
    world.factions().any(|it| game.code_of(it.kind()).is_some_and(|code| code.listens_to(&event)))
}

/// Hands the new events to the factions that listen, and calls their hooks in parallel. A faction
/// that uses up its share of the operations keeps the rest of its events for the next tick.
pub(crate) fn deliver(game: &SpaceWar, cx: &mut TickCtx<'_, SpaceWar>, world: &mut World) {
    let dropped = match world.events.is_empty() {
        true => BTreeMap::new(),
        false => cx.write("the delivery of events", world, |world| fill_inboxes(game, world)),
    };
    let waiting = world.factions.iter().filter(|(_, faction)| !faction.inbox.is_empty());
    let waiting = Vec::from_iter(waiting.map(|(key, _)| (key.number().into(), key)));
    let Some(fuel) = HOOK_OPERATIONS.checked_div(waiting.len() as u64) else { return };
    let done = cx.stage("events", waiting, |cx, faction| {
        let state = &world.factions[faction];
        if let Some((&count, script)) =
            dropped.get(&faction).zip(world.rules.mods.of_kind(&state.kind))
        {
            game.report_dropped(script, cx.step(), &state.name, count);
        }
        let code = game.code_of(&state.kind);
        let done = code.map(|code| code.handle_events(cx, world, faction, fuel));
        (faction, done.unwrap_or((state.inbox.len(), Vec::new())))
    });
    for (faction, (handled, changes)) in done {
        let state = &world.factions[faction];
        let writer = format!("an event hook of the faction {} ({})", state.name, state.kind);
        cx.write(writer, world, |world| {
            world.faction_at(faction).inbox.drain(..handled);
            // A change that fails is ignored, in the same way on every peer.
            changes.into_iter().for_each(|change| drop(change(world)));
        });
    }
}

/// Returns how many events did not fit, for each faction that has lost any.
fn fill_inboxes(game: &SpaceWar, world: &mut World) -> BTreeMap<FactionKey, u64> {
    let (World { events, factions, .. }, mut dropped) = (world, BTreeMap::new());
    for (key, faction) in factions.iter_mut() {
        let Some(code) = game.code_of(&faction.kind) else { continue };
        let mut weight: usize = faction.inbox.iter().map(GameEvent::weight).sum();
        for event in events.iter().filter(|event| code.listens_to(event)) {
            weight += event.weight();
            match weight <= MAX_WAITING_CALLS as usize {
                true => faction.inbox.push(event.clone()),
                false => *dropped.entry(key).or_default() += 1,
            }
        }
    }
    events.clear();
    dropped
}
