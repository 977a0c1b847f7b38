//! New rules for a match that is under way.

use std::collections::BTreeMap;
use std::sync::Arc;

use phalanx_engine::state::Dynamic;
use phalanx_engine::{Game, MAX_COMMAND_BYTES, Refusal, State, codec};

use crate::{Rules, SpaceWar, World, strategic};

/// Other rules, and other settings for some factions. All peers take them up on one step.
///
/// Ships keep their type by its name, and their share of its hull. Scripts' data carries over by
/// field name. It is refused if the match still has a ship of a type, or a faction of a kind, that
/// would be gone.
#[derive(State, Clone, Debug, PartialEq, Eq)]
pub struct Reload {
    /// A [`Revision`], compressed. It holds its schema, so that an old replay's still reads.
    packed: Vec<u8>,
}

#[derive(State, Clone)]
struct Revision {
    rules: Rules,
    /// By the faction's name.
    settings: BTreeMap<String, Dynamic>,
}

impl Reload {
    /// A reload that `world` can take as it is now, or why it cannot. `settings` go by the
    /// faction's name, and those that it leaves out carry over.
    pub fn new(
        game: &SpaceWar,
        world: &World,
        rules: Rules,
        settings: BTreeMap<String, Dynamic>,
    ) -> Result<Self, Refusal> {
        let packed = codec::compress(&Dynamic::of(&Revision { rules, settings }).to_bytes());
        let (size, limit) = (packed.len(), MAX_COMMAND_BYTES - 16);
        if size > limit {
            return Err(Refusal::new(format!(
                "the mods compress to {size} bytes, past the limit of {limit} for a reload"
            )));
        }
        let reload = Self { packed };
        reload.applied(game, world).map(|_| reload)
    }

    pub(super) fn applied(&self, game: &SpaceWar, old: &World) -> Result<World, Refusal> {
        let revision = Dynamic::from_bytes(&codec::decompress(&self.packed)?)?;
        let Revision { rules, settings } = revision.get()?;
        rules.check()?;
        let mut world = old.clone();
        world.adopt(Arc::new(rules))?;
        let World { rules, factions, shared, .. } = &mut world;
        for (_, faction) in factions.iter_mut() {
            faction.treasury.metal = faction.treasury.metal.min(rules.economy.max_metal);
            // One that was created in play has its kind's settings, and follows them.
            if old.rules.settings.get(&faction.kind) == Some(&faction.settings) {
                faction.settings =
                    rules.settings.get(&faction.kind).unwrap_or(&faction.settings).clone();
            }
            if let Some(script) = rules.mods.of_kind(&faction.kind) {
                faction.data = script.data.carrying(&faction.data)?;
                let defaults = rules.settings.get(&faction.kind).unwrap_or(&script.settings);
                faction.settings = defaults.carrying(&faction.settings)?;
            } else if old.rules.mods.of_kind(&faction.kind).is_some() {
                let (name, kind) = (&faction.name, &faction.kind);
                return Err(Refusal::new(format!("the kind {kind:?} is gone, and {name} is one")));
            }
            faction.settings = settings.get(&faction.name).unwrap_or(&faction.settings).clone();
        }
        for (kind, data) in shared {
            if let Some(script) = rules.mods.of_kind(kind) {
                *data = script.shared.carrying(data)?;
            }
        }
        game.validate(&world)?;
        strategic::update_rates(&mut world);
        Ok(world)
    }
}
