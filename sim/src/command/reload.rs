//! New rules for a match that is under way.

use std::collections::BTreeMap;
use std::sync::Arc;

use phalanx_engine::state::Dynamic;
use phalanx_engine::{Game, MAX_COMMAND_BYTES, Refusal, State, codec};

use crate::{Rules, SpaceWar, World, accounting};

/// A command that replaces the rules, and the settings of some factions. All peers apply it on the
/// same step.
///
/// Ship types are matched by name, and each ship keeps the same fraction of its hull. Scripts' data
/// carries over by field name. A name that the new rules list among their
/// [renames](crate::Renames) counts as its new name. The reload is refused if it removes a ship
/// type or a faction kind that the match still uses.
#[derive(State, Clone, Debug, PartialEq, Eq)]
pub struct Reload {
    /// A compressed [`Revision`]. It includes its schema, so that reloads in old replays still
    /// decode.
    packed: Vec<u8>,
}

#[derive(State, Clone)]
struct Revision {
    rules: Rules,
    /// By the faction's name.
    settings: BTreeMap<String, Dynamic>,
}

impl Reload {
    /// Makes a reload that is valid for `world` as it is now, or returns why it is not. `settings`
    /// is keyed by faction name, and factions that it leaves out keep their settings.
    pub fn new(
        game: &SpaceWar,
        world: &World,
        rules: Rules,
        settings: BTreeMap<String, Dynamic>,
    ) -> Result<Self, Refusal> {
        let packed = codec::compress(&Dynamic::of(&Revision { rules, settings }).to_bytes());
        let (size, limit) = (packed.len(), MAX_COMMAND_BYTES - 16);
        if size > limit {
            return Err(Refusal::over_limit(format!(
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
        let old = &old.renamed_for(&rules)?;
        let mut world = old.clone();
        world.change_rules(Arc::new(rules))?;
        let World { rules, factions, shared, .. } = &mut world;
        for (_, faction) in factions.iter_mut() {
            faction.treasury.metal = faction.treasury.metal.min(rules.economy.max_metal);
            // A faction that was created during play has its kind's default settings, so it gets
            // the new defaults.
            if old.rules.settings.get(&faction.kind) == Some(&faction.settings) {
                faction.settings =
                    rules.settings.get(&faction.kind).unwrap_or(&faction.settings).clone();
            }
            if let Some(script) = rules.mods.of_kind(&faction.kind) {
                faction.data = script.data.with_values_from(&faction.data)?;
                let defaults = rules.settings.get(&faction.kind).unwrap_or(&script.settings);
                faction.settings = defaults.with_values_from(&faction.settings)?;
            } else if old.rules.mods.of_kind(&faction.kind).is_some() {
                let (name, kind) = (&faction.name, &faction.kind);
                return Err(Refusal::unavailable(format!(
                    "the new rules remove the faction kind {kind:?}, which {name} still uses"
                )));
            }
            faction.settings = settings.get(&faction.name).unwrap_or(&faction.settings).clone();
        }
        for (kind, data) in shared {
            if let Some(script) = rules.mods.of_kind(kind) {
                *data = script.shared.with_values_from(data)?;
            }
        }
        game.validate(&world)?;
        accounting::update_rates(&mut world);
        Ok(world)
    }
}
