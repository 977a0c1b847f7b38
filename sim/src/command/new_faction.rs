//! Creating a faction.

use std::collections::{BTreeMap, BTreeSet};

use phalanx_engine::state::Dynamic;
use phalanx_engine::{CommandCtx, Refusal, State};

use crate::limits::{MAX_FACTIONS, MAX_SCRIPTED_FACTIONS, check_count, clean_name};
use crate::world::FactionState;
use crate::{FactionKey, SpaceWar, Standing, Treasury, World};

/// A faction to create.
#[derive(State, Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct NewFaction {
    /// A name that no other faction has.
    pub name: String,
    /// [`PLAYER`](crate::PLAYER), or the [`KIND`](crate::Faction::KIND) of the code to run it.
    pub kind: String,
    /// Its team. With none, it is a side of its own.
    pub team: Option<String>,
    /// Its kind's [settings](crate::Faction::Settings). By default, those that the rules have.
    pub settings: Option<Dynamic>,
    /// Whether the host's planners pick its ships' targets and park its crowds. By default they do.
    pub steered: bool,
    /// Whether its side starts out [neutral](crate::Stance::Neutral) to all others, and takes no
    /// part in the victory condition. A team follows its first faction.
    pub neutral: bool,
}

impl NewFaction {
    /// A faction with no team.
    pub fn new(name: impl Into<String>, kind: impl Into<String>) -> Self {
        let (name, kind) = (name.into(), kind.into());
        Self { name, kind, team: None, settings: None, steered: true, neutral: false }
    }
}

pub(crate) fn create(
    game: &SpaceWar,
    cx: &mut CommandCtx,
    world: &mut World,
    new: &NewFaction,
) -> Result<FactionKey, Refusal> {
    let NewFaction { name, kind, team, settings, steered, neutral } = new.clone();
    let (name, team) = (clean_name(&name)?, team.as_deref().map(clean_name).transpose()?);
    check_count("factions", world.factions.len() as u64 + 1, MAX_FACTIONS)?;
    if world.factions().any(|faction| faction.name() == name) {
        return Err(Refusal::unavailable(format!("a faction is already called {name:?}")));
    }
    if world.rules.mods.of_kind(&kind).is_some() {
        check_count(
            "scripted factions",
            world.scripted_factions() as u64 + 1,
            MAX_SCRIPTED_FACTIONS,
        )?;
    }
    let data = game.new_data(&kind)?;
    let settings = settings.or_else(|| world.rules.settings.get(&kind).cloned());
    let settings = settings.or_else(|| game.faction_settings(&kind)).unwrap_or_default();
    game.check_faction_settings(&world.rules, &kind, &settings)
        .map_err(|cause| cause.context(format_args!("the settings of {name:?}")))?;
    cx.grant().require(1)?;

    let ally = world.factions().position(|other| team.is_some() && other.team() == team.as_deref());
    let alliance = ally.unwrap_or(world.factions.len()) as u8;
    let economy = &world.rules.economy;
    let state = FactionState {
        hidden: world.rules.mods.of_kind(&kind).is_some_and(|script| script.is_game_script),
        neutral,
        name,
        kind,
        team,
        alliance,
        home: None,
        steered,
        seated: false,
        reserve: Vec::new(),
        standing: Standing::Bystander,
        resigned: false,
        treasury: Treasury {
            metal: economy.start_metal,
            science: economy.start_science,
            ..Treasury::default()
        },
        resources: BTreeMap::new(),
        upgrades: BTreeSet::new(),
        modifiers: BTreeMap::new(),
        fleets_formed: 0,
        ships_lost: 0,
        settings,
        data,
        inbox: Vec::new(),
    };
    Ok(world.factions.create(cx.grant(), state))
}
